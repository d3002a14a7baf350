from typing import TYPE_CHECKING

from curvimeter.pipeline.stage import File, Needs, Record, Stage
from curvimeter.studies.parameters import BRANCH, IN_BRANCH, P, Work
from curvimeter.studies.uncertainty.stages.eval import FITTED

if TYPE_CHECKING:
    from curvimeter.studies.uncertainty import claims, evidence, probes, senses


class Probed(Record):
    file = File("probe", IN_BRANCH + "probe.json")
    metric: str
    verdict: str
    conclusions: dict[str, str]
    curvature: "evidence.Evidence"
    metric_variation: dict[str, float | str]
    quadrature: "probes.Quadrature"
    prompts: list["probes.PromptReading"]
    distances: dict[str, "probes.Distances"]
    word_senses: dict[str, dict[str, "senses.Separation | None"]]  # by file, then place read
    density: dict[str, "claims.Trend"]
    map: "probes.CurvatureMap"


@Stage(
    each=[BRANCH],
    reads=FITTED,
    writes=[Probed],
    uses=[P.seed, P.evaluation, P.probes],
    needs=Needs(mem_mb=4000, runtime=60, seconds=9),
)
def probe(work: Work) -> None:
    """The flat-or-curved verdict, the published diagnostics, and the probes."""
    import numpy as np

    from curvimeter.geometry.riemann.metrics import metric_variation
    from curvimeter.report.branch_sentences import probe_sentences
    from curvimeter.stats.bootstrap import DocumentBootstrap
    from curvimeter.studies.uncertainty.branches import named_under, read_branch
    from curvimeter.studies.uncertainty.evidence import curvature_verdict, density_claim
    from curvimeter.studies.uncertainty.probes import Prober

    checkpoint, features, layout = read_branch(work)
    params, test = work.params, features["test"]
    generator = np.random.default_rng(params.seed)
    held_out = test[np.sort(generator.permutation(len(test))[: params.probes.tokens])]
    resampler = DocumentBootstrap(held_out["document"], params.evaluation.resamples, params.seed)
    curvature = curvature_verdict(checkpoint, features["train"], held_out, generator)
    prober = Prober(checkpoint, held_out)
    prompts, distances = prober.prompts(features["prompts"], layout.prompts)
    result = Probed(
        metric=checkpoint.kind,
        verdict=curvature["verdict"],
        conclusions={},
        curvature=curvature,
        metric_variation=metric_variation(prober.metric, prober.confident, prober.unconfident),
        quadrature=prober.quadrature(),
        prompts=prompts,
        distances=distances,
        word_senses={
            name: prober.word_senses(
                part, layout.senses[name], params.probes.permutations, generator
            )
            for name, part in named_under("senses/", features).items()
        },
        density=density_claim(checkpoint, features["train"], held_out, resampler),
        map=prober.curvature_map(),
    )
    result.conclusions = probe_sentences(result)
    work.write(result)
