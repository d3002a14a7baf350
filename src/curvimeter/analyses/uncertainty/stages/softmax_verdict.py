from curvimeter.analyses.uncertainty.parameters import SOFTMAX, P, Work
from curvimeter.analyses.uncertainty.records.states import OTHER_STATES, STATES
from curvimeter.analyses.uncertainty.records.verdict import SoftmaxVerdict
from curvimeter.pipeline.stage import Change, Stage


@Stage(
    each=[SOFTMAX],
    reads=[STATES, OTHER_STATES],
    writes=[SoftmaxVerdict],
    uses=[P.seed, P.evaluation.resamples],
    changes=[Change("0.3.0", "it set medians of different states side by side")],
)
def softmax_verdict(work: Work) -> None:
    """Set that curvature against its nulls, and test what it adds to entropy."""
    import pandas as pd

    from curvimeter.analyses.uncertainty.measure.verdict import verdict_on
    from curvimeter.io.results import read_parquet

    states = pd.DataFrame(read_parquet(work.path(STATES)))
    others = pd.DataFrame(read_parquet(work.path(OTHER_STATES)))
    work.write(verdict_on(states, others, work.params.evaluation.resamples, work.params.seed))
