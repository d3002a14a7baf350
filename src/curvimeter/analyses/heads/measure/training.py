"""Fit a branch's head, with the seeds, flat null and baseline that its verdict needs."""

from collections.abc import Mapping

import numpy as np
import torch

from curvimeter.analyses.heads.parameters import Heads
from curvimeter.geometry.riemann.readings import squared_median_distance
from curvimeter.models.features.reference import Reference
from curvimeter.models.features.store import Features
from curvimeter.models.heads.checkpoints import Checkpoint, FittedOn, unique_state
from curvimeter.models.heads.fitting import Curve, FitSettings, Fitter, locate
from curvimeter.models.training.joint_model import JointModel

_QUANTILES = np.linspace(0, 1, 1001)


def fit_checkpoint(
    metric: str,
    model: FittedOn,
    features: Mapping[str, Features],
    settings: Heads,
    seed: int,
    joint: JointModel | None = None,
) -> tuple[Checkpoint, Curve]:
    """With the losses of the first seed. The head of a `joint` model takes that seed's place."""
    train = features["train"]
    reference = Reference(train["hidden"].shape[1])
    reference.fit(train)
    fitting = FitSettings(**settings.model_dump(exclude={"max_tokens"}))
    fitter = Fitter(reference, train, features["validation"], fitting)
    generator = np.random.default_rng(seed)
    baseline = fitter.fit_one("plain", generator)  # first, so that all branches get the same one
    by_role, curve = fitter.fit_branch(metric, model["vocabulary"], generator)
    head = joint.head.cpu() if joint else by_role["seeds"][0]
    _, validation = fitter.splits
    points, _ = locate(head, reference, validation)
    checkpoint = Checkpoint(
        metric,
        model,
        reference,
        {"head": [head], "mlp": [baseline], **by_role},
        torch.from_numpy(np.quantile(reference.distances_of(validation), _QUANTILES)),
        squared_median_distance(head.metric, points),
        unique_state(joint.backbone) if joint else {},
    )
    return checkpoint, curve
