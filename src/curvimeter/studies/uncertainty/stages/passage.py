"""The passages that the report colours. They are the only results that may quote running text."""

from dataclasses import field

from curvimeter.pipeline.stage import File, Floats, Needs, Record, Stage
from curvimeter.studies.parameters import BRANCH, IN_BRANCH, IN_SOFTMAX, SOFTMAX, P, Params, Work
from curvimeter.studies.uncertainty.stages.eval import PREDICTIONS
from curvimeter.studies.uncertainty.stages.softmax_states import CONTEXTS
from curvimeter.studies.uncertainty.stages.windows import Splits


class BranchPassage(Record):
    """Empty for private text. With the model, even the values would give the tokens away."""

    file = File("passage", IN_BRANCH + "passage.json")
    tokens: list[str] = field(default_factory=list)
    values: dict[str, Floats] = field(default_factory=dict)  # by measure, one a token


class SoftmaxPassage(BranchPassage):
    file = File("softmax_passage", IN_SOFTMAX + "passage.json")


def _of_the_test_text(params: Params, _: str) -> Needs:
    source = P.text.test if params.text.test else P.text.source
    return Needs(uses=[source.quotable])  # type: ignore[union-attr]


def _of_its_own_text(params: Params, name: str) -> Needs:
    if not params.softmax[name].text:
        return _of_the_test_text(params, name)
    return Needs(uses=[P.softmax[name].text.quotable])  # type: ignore[union-attr]


def _may_quote(work: Work) -> bool:
    (quotable,) = work.job.settings.values()
    return bool(quotable)


@Stage(each=[BRANCH], reads=[Splits, PREDICTIONS], writes=[BranchPassage], needs=_of_the_test_text)
def passage(work: Work) -> None:
    """The first test tokens with a head's confidence and curvature, if the text is public."""
    from curvimeter.io.results import read_parquet

    found = BranchPassage()
    if _may_quote(work):
        found.tokens = work.read(Splits).passage
        columns = read_parquet(work.path(PREDICTIONS), ["confidence", "curvature", "correct"])
        found.values = {name: values[: len(found.tokens)] for name, values in columns.items()}
    work.write(found)


@Stage(each=[SOFTMAX], reads=[CONTEXTS], writes=[SoftmaxPassage], needs=_of_its_own_text)
def softmax_passage(work: Work) -> None:
    """Consecutive tokens with the curvature of each prediction, if the text is public."""
    from curvimeter.io.results import read_parquet

    found = SoftmaxPassage()
    if _may_quote(work):
        columns = read_parquet(work.path(CONTEXTS))
        own = columns["set"] == "passage"
        found.tokens = columns["token"][own].tolist()
        found.values = {name: columns[name][own] for name in ("sectional", "entropy")}
    work.write(found)
