"""The flat-or-curved verdict on one branch, with the published diagnostics and the probes."""

from collections.abc import Mapping

import numpy as np

from curvimeter.analyses.heads.measure.evidence import curvature_verdict, density_claim
from curvimeter.analyses.heads.measure.probes import Prober
from curvimeter.analyses.heads.measure.splits import named_under
from curvimeter.analyses.heads.measure.twin import against_the_twin
from curvimeter.analyses.heads.parameters import Probes
from curvimeter.analyses.heads.records.probe import Probed
from curvimeter.analyses.heads.records.windows import Splits
from curvimeter.geometry.riemann.metrics import metric_variation
from curvimeter.models.features.store import Features
from curvimeter.models.heads.checkpoints import Checkpoint
from curvimeter.models.heads.heads import AnchoredHead
from curvimeter.stats.bootstrap import DocumentBootstrap


def probe_branch(
    checkpoint: Checkpoint,
    features: Mapping[str, Features],
    layout: Splits,
    settings: Probes,
    resamples: int,
    seed: int,
) -> Probed:
    generator, test = np.random.default_rng(seed), features["test"]
    held_out = test[np.sort(generator.permutation(len(test))[: settings.tokens])]
    bootstrap = DocumentBootstrap(held_out["document"], resamples, seed)
    curvature = curvature_verdict(checkpoint, features["train"], held_out, generator)
    prober = Prober(checkpoint, held_out)
    prompts, distances = prober.prompts(features["prompts"], layout.prompts)
    head, twin = checkpoint.head, None
    if isinstance(head, AnchoredHead) and not head.metric.CONSTANT:
        twin = against_the_twin(head, prober.points, (prober.confident, prober.unconfident))
        # However the fits came out, a flat metric and a curved one meet the loss equally well.
        curvature["verdict"], curvature["sign"] = "undetermined", None
    return Probed(
        metric=checkpoint.kind,
        verdict=curvature["verdict"],
        curvature=curvature,
        metric_variation=metric_variation(prober.metric, prober.confident, prober.unconfident),
        quadrature=prober.quadrature(),
        prompts=prompts,
        distances=distances,
        word_senses={
            name: prober.word_senses(split, layout.senses[name], settings.permutations, generator)
            for name, split in named_under("senses/", features).items()
        },
        density=density_claim(checkpoint, features["train"], held_out, bootstrap),
        map=prober.curvature_map(),
        flat_twin=twin,
    )
