from curvimeter.analyses.heads.parameters import P, Work
from curvimeter.analyses.heads.records.comparison import Comparison
from curvimeter.analyses.heads.records.evaluation import PREDICTIONS
from curvimeter.pipeline.stage import Stage


@Stage(reads=[PREDICTIONS], writes=[Comparison], uses=[P.seed, P.evaluation])
def compare(work: Work) -> None:
    """Compare the branches' confidences by a paired bootstrap over test documents."""
    from curvimeter.analyses.heads.measure.comparison import compare_branches
    from curvimeter.io.results import read_parquet

    predictions = {
        branch: read_parquet(path, ["document", "confidence", "correct"])
        for branch, path in work.each(PREDICTIONS).items()
    }
    work.write(compare_branches(predictions, work.params.evaluation.resamples, work.params.seed))
