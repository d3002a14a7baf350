from curvimeter.analyses.heads.parameters import BRANCH, P, Work
from curvimeter.analyses.heads.records.evaluation import PREDICTIONS, RELIABILITY, Evaluated
from curvimeter.analyses.heads.records.features import FEATURES
from curvimeter.analyses.heads.records.training import CHECKPOINT, TRAINED_FEATURES
from curvimeter.analyses.heads.records.windows import Splits
from curvimeter.pipeline.stage import Change, Needs, Stage


@Stage(
    each=[BRANCH],
    reads=[CHECKPOINT, FEATURES, TRAINED_FEATURES, Splits],
    writes=[Evaluated, RELIABILITY, PREDICTIONS],
    uses=[P.seed, P.evaluation],
    needs=Needs(mem_mb=4000, runtime=60, seconds=8),
    changes=[Change("0.3.0", "it quotes the text, and its interval for ECE was too narrow")],
)
def eval(work: Work) -> None:
    """Calibration in and out of distribution, and what curvature adds to it."""
    from curvimeter.analyses.heads.measure.evaluation import evaluate_branch
    from curvimeter.analyses.heads.stages._reading import read_branch
    from curvimeter.io.results import write_parquet, write_plot_rows

    resamples, seed = work.params.evaluation.resamples, work.params.seed
    evaluated, predictions = evaluate_branch(*read_branch(work), resamples, seed)
    work.write(evaluated)
    write_parquet(work.path(PREDICTIONS), predictions)
    bins = evaluated.test["confidence"]["manifold"]["reliability"]
    rows = (dict(zip(bins, row, strict=True)) for row in zip(*bins.values(), strict=True))
    write_plot_rows(work.path(RELIABILITY), list(bins), rows)
