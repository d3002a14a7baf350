from curvimeter.analyses.heads.parameters import P, Work
from curvimeter.analyses.heads.records.comparison import Comparison
from curvimeter.analyses.heads.records.evaluation import PREDICTIONS
from curvimeter.pipeline.stage import Change, Stage


@Stage(
    reads=[PREDICTIONS],
    writes=[Comparison],
    uses=[P.seed],
    changes=[Change("0.3.0", "its intervals for ECE left out the bias of binning")],
)
def compare(work: Work) -> None:
    """Compare the branches' confidences on the same test tokens."""
    from curvimeter.analyses.heads.measure.comparison import compare_branches
    from curvimeter.io.results import read_parquet

    predictions = {
        branch: read_parquet(path, ["document", "confidence", "correct"])
        for branch, path in work.each(PREDICTIONS).items()
    }
    work.write(compare_branches(predictions, work.params.seed))
