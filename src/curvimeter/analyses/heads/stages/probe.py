from curvimeter.analyses.heads.parameters import BRANCH, P, Work
from curvimeter.analyses.heads.records.features import FEATURES
from curvimeter.analyses.heads.records.probe import Probed
from curvimeter.analyses.heads.records.training import CHECKPOINT, TRAINED_FEATURES
from curvimeter.analyses.heads.records.windows import Splits
from curvimeter.pipeline.stage import Change, Needs, Stage


@Stage(
    each=[BRANCH],
    reads=[CHECKPOINT, FEATURES, TRAINED_FEATURES, Splits],
    writes=[Probed],
    uses=[P.seed, P.evaluation, P.probes],
    needs=Needs(mem_mb=4000, runtime=60, seconds=9),
    changes=[
        Change(
            "0.3.0",
            "its verdict took no account of the flat twin",
            lambda job: job.params.branches[job.keys[BRANCH.name]].metric == "position_dependent",
        )
    ],
)
def probe(work: Work) -> None:
    """The flat-or-curved verdict, the published diagnostics, and the probes."""
    from curvimeter.analyses.heads.measure.probing import probe_branch
    from curvimeter.analyses.heads.stages._reading import read_branch

    params = work.params
    checkpoint, features, layout = read_branch(work)
    resamples = params.evaluation.resamples
    work.write(probe_branch(checkpoint, features, layout, params.probes, resamples, params.seed))
