from curvimeter.analyses.heads.parameters import BRANCH, HeadsParams, Work
from curvimeter.analyses.heads.records.evaluation import PREDICTIONS
from curvimeter.analyses.heads.records.passage import BranchPassage
from curvimeter.analyses.heads.records.windows import Splits
from curvimeter.pipeline.stage import Needs, Stage
from curvimeter.toolkit.parameters import quotable_key


def _needs(params: HeadsParams, _: str) -> Needs:
    return Needs(uses=[quotable_key(params)])


@Stage(each=[BRANCH], reads=[Splits, PREDICTIONS], writes=[BranchPassage], needs=_needs)
def passage(work: Work) -> None:
    """The first test tokens with a head's confidence and curvature, if the text is public."""
    from curvimeter.io.results import read_parquet

    (is_quotable,) = work.job.settings.values()
    quoted = BranchPassage()
    if is_quotable:
        quoted.tokens = work.read(Splits).passage
        columns = read_parquet(work.path(PREDICTIONS), ["confidence", "curvature", "correct"])
        quoted.values = {name: values[: len(quoted.tokens)] for name, values in columns.items()}
    work.write(quoted)
