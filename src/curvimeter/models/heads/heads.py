"""Heads: from a token's state to a point in [0,1]⁵ and a confidence. `forward` gives the loss."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from curvimeter.geometry.riemann.learned import (
    ANCHORED_METRICS,
    AnchoredMetric,
    FisherMetric,
    TanhNetwork,
)
from curvimeter.models.features.logit_statistics import BUCKETS
from curvimeter.models.features.reference import DISTANCE, STATISTICS, Batch

AXES = ("entropy", "distance", "recent_surprisal", "margin", "correctness")
ANCHOR = (0.1, 0.1, 0.5, 0.9, 0.9)


@dataclass(frozen=True)
class LossWeights:
    axis_weight: float = 0.1
    smoothness_weight: float = 0.1


class Head(nn.Module):
    metric: AnchoredMetric | FisherMetric

    def coordinates(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def confidence(self, points: Tensor) -> Tensor:
        raise NotImplementedError

    def fit_loss(self, batch: Batch) -> Tensor:
        """The loss without its penalties, which chooses among checkpoints on validation."""
        return self(batch)

    def distance_unit(self) -> float:
        """Lengths under `metric`, divided by this, are the distances that confidence uses."""
        return 1.0

    def learns_fast(self, parameter: str) -> bool:
        """Whether the parameter of this name takes the metric's higher learning rate."""
        return False


class Encoder(nn.Module):
    """Reads the logit statistics and a narrow projection of the hidden state."""

    visible: Tensor

    def __init__(self, width: int, outputs: int, projected: int = 16) -> None:
        super().__init__()
        self.project = nn.Linear(width, projected, bias=False)
        self.mix = nn.Sequential(
            nn.Linear(projected + len(STATISTICS), 64), nn.GELU(), nn.Linear(64, outputs)
        )
        self.register_buffer("visible", torch.ones(len(STATISTICS)))

    def forward(self, batch: Batch) -> Tensor:
        # Damped, or hundreds of noisy inputs would be learnt faster than the few telling ones.
        projected = self.project(batch["hidden"]) / math.sqrt(self.project.in_features)
        return self.mix(torch.cat([projected, batch["statistics"] * self.visible], -1))


class PlainHead(Head):
    """The baseline with the heads' inputs and no geometry: its one coordinate is a logit."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.encoder = Encoder(width, 1)

    def coordinates(self, batch: Batch) -> Tensor:
        return self.encoder(batch)

    def confidence(self, points: Tensor) -> Tensor:
        return points[..., 0].sigmoid()

    def forward(self, batch: Batch) -> Tensor:
        return binary_cross_entropy_with_logits(self.coordinates(batch)[..., 0], batch["correct"])


class AnchoredHead(Head):
    """The published head: confidence is exp(−d²/2), d being the distance to a fixed anchor."""

    anchor: Tensor
    metric: AnchoredMetric

    def __init__(self, width: int, metric: AnchoredMetric, weights: LossWeights) -> None:
        super().__init__()
        self.encoder = Encoder(width, len(AXES))
        self.metric = metric
        self.weights = weights
        self.register_buffer("anchor", torch.tensor(ANCHOR), persistent=False)
        scale = metric.INITIAL_SCALE
        self.log_scale = None if scale is None else nn.Parameter(torch.tensor(math.log(scale)))

    def hide_distance(self) -> None:
        """Neither show the head its state's distance from training, nor tie an axis to it."""
        self.encoder.visible[DISTANCE] = 0

    def coordinates(self, batch: Batch) -> Tensor:
        return self.encoder(batch).sigmoid()

    def distance_unit(self) -> float:
        return 1.0 if self.log_scale is None else math.exp(self.log_scale.item() / 2)

    def squared_distance(self, points: Tensor) -> Tensor:
        squared = self.metric.squared_distance(points, self.anchor)
        return squared if self.log_scale is None else squared / self.log_scale.exp()

    def confidence(self, points: Tensor) -> Tensor:
        return (-self.squared_distance(points) / 2).exp()

    def fit_loss(self, batch: Batch) -> Tensor:
        return self._cross_entropy(self.coordinates(batch), batch["correct"])

    def forward(self, batch: Batch) -> Tensor:
        points = self.coordinates(batch)
        loss = self._cross_entropy(points, batch["correct"])
        loss = loss + self.weights.axis_weight * self._axis_loss(points, batch)
        return loss + self.metric.penalty(points, self.weights.smoothness_weight)

    def _cross_entropy(self, points: Tensor, correct: Tensor) -> Tensor:
        half = (self.squared_distance(points) / 2).clamp_min(1e-7)
        log_doubt = (-(-half).expm1()).log()  # ln(1 − confidence), where ln(confidence) is −half
        return (correct * half - (1 - correct) * log_doubt).mean()

    def _axis_loss(self, points: Tensor, batch: Batch) -> Tensor:
        """The squared error of four axes from their statistics, and of the last from `correct`."""
        tied = (1.5 * batch["statistics"][..., :4]).sigmoid()
        errors = (points - torch.cat([tied, batch["correct"][..., None]], -1)) ** 2
        return (errors * self.encoder.visible[: len(AXES)]).sum(-1).mean()

    def learns_fast(self, parameter: str) -> bool:
        return self.metric.LEARNS_FAST and parameter.startswith("metric.")


class FisherHead(Head):
    """An autoencoder of uncertainty profiles, with a read-out that does not move its points."""

    metric: FisherMetric
    # Only matters for choosing checkpoints: it puts the two losses' changes on one scale.
    HELLINGER_WEIGHT = 100

    def __init__(self) -> None:
        super().__init__()
        self.encoder = TanhNetwork(2 * BUCKETS, 64, len(AXES))
        self.metric = FisherMetric(len(AXES), BUCKETS)
        self.read_out = TanhNetwork(len(AXES), 32, 1)

    def coordinates(self, batch: Batch) -> Tensor:
        profile = batch["profile"]
        spread = torch.cat([4 * profile.sqrt() - 1, (profile + 1e-5).log() / 3 + 1], -1)
        return self.encoder(spread).sigmoid()

    def confidence(self, points: Tensor) -> Tensor:
        return self._logit(points).sigmoid()

    def squared_hellinger(self, points: Tensor, profile: Tensor) -> Tensor:
        return ((self.metric.root_probabilities(points) - profile.sqrt()) ** 2).sum(-1).mean() / 2

    def forward(self, batch: Batch) -> Tensor:
        points = self.coordinates(batch)
        read_out = binary_cross_entropy_with_logits(self._logit(points.detach()), batch["correct"])
        return self.HELLINGER_WEIGHT * self.squared_hellinger(points, batch["profile"]) + read_out

    def learns_fast(self, parameter: str) -> bool:
        return True  # it is as small as MetricNet

    def _logit(self, points: Tensor) -> Tensor:
        return self.read_out(4 * points - 2)[..., 0]


def build_head(kind: str, width: int, weights: LossWeights) -> Head:
    if kind == "fisher_rao":
        return FisherHead()
    if kind == "plain":
        return PlainHead(width)
    return AnchoredHead(width, ANCHORED_METRICS[kind](len(AXES)), weights)
