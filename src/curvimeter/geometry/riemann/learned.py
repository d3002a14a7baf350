"""Trainable metrics, with closed-form derivatives where curvature needs them."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, softplus

from curvimeter.geometry.riemann.curvature import (
    form_from_derivatives,
    gauss_form,
    row_products,
    self_products,
)
from curvimeter.geometry.riemann.metrics import quadrature, segment_length

SMOOTHNESS_NOISE = 0.01
DIAGONAL_FLOOR = 1e-3
VARIANCE_FLOOR = 1e-8


class TanhNetwork(nn.Module):
    """A perceptron that can carry its own derivatives forward."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.hidden: Any = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(widths[:-1]))
        self.last = nn.Linear(widths[-2], widths[-1])

    def forward(self, points: Tensor) -> Tensor:
        # tanh z = 2σ(2z) − 1 is folded into the weights, since torch's σ can be ten times as fast.
        layers: list[Any] = [*self.hidden, self.last]
        weight, bias = layers[0].weight, layers[0].bias
        for layer in layers[1:]:
            points = linear(points, 2 * weight, 2 * bias).sigmoid()
            weight, bias = 2 * layer.weight, layer.bias - layer.weight.sum(1)
        return linear(points, weight, bias)

    def with_slope(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The value `[..., out]` and its first derivatives `[..., n, out]`."""
        slope = torch.eye(points.shape[-1]).to(points)
        for layer in self.hidden:
            points = layer(points).tanh()
            slope = slope @ layer.weight.mT * (1 - points**2)[..., None, :]
        return self.last(points), slope @ self.last.weight.mT

    def with_bend(self, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The value and its first two derivatives at `[m, n]` points, with the batch last.

        Their shapes are `[out, m]`, `[n, out, m]` and `[n, n, out, m]`.
        """
        layers: list[Any] = [*self.hidden, self.last]
        first, *later = layers
        value = first(points).T.contiguous()
        slope = first.weight.T[..., None]
        bend = None
        for layer in later:
            value = value.tanh()
            rate = 1 - value**2
            outer = slope[:, None] * slope
            if bend is None:  # the slope is the same at every point, so fold it into the weights
                bend = (layer.weight * outer.mT) @ (-2 * value * rate)
            else:
                bend = layer.weight @ (torch.addcmul(bend, outer, value, value=-2) * rate)
            value = layer.weight @ value + layer.bias[:, None]
            slope = layer.weight @ (slope * rate)
        assert bend is not None
        return value, slope, bend


class AnchoredMetric(nn.Module):
    """A metric that a head measures from its anchor. `forward` gives G, and is all it must have.

    Curvature comes by autodiff, unless it offers `curvature_form`.
    """

    # The first value of the learnt divisor of squared distances, at which a head starts where the
    # diagonal one does.
    INITIAL_SCALE: float | None = 0.12
    CONSTANT = False
    LEARNS_FAST = False

    def squared_distance(self, points: Tensor, anchor: Tensor) -> Tensor:
        if not self.CONSTANT:
            return segment_length(self, points, anchor) ** 2
        step = points - anchor
        return (step @ self(anchor) * step).sum(-1)

    def penalty(self, points: Tensor, smoothness_weight: float) -> Tensor | float:
        if self.CONSTANT:
            return 0.0
        nearby = (points + SMOOTHNESS_NOISE * torch.randn_like(points)).clamp(0, 1)
        change = self(points) - self(nearby).detach()
        return smoothness_weight * (change**2).sum((-2, -1)).mean()


class BayesianTau(AnchoredMetric):
    """A diagonal metric 1/τ², with an inverse-gamma prior on each variance τ²."""

    PRIOR_SHAPE, PRIOR_MODE, PRIOR_WEIGHT = 2.0, 0.25, 1e-4
    CONSTANT = True
    INITIAL_SCALE = None

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.log_variance = nn.Parameter(torch.full((dimension,), math.log(self.PRIOR_MODE)))

    def variance(self) -> Tensor:
        return self.log_variance.exp().clamp_min(VARIANCE_FLOOR)

    def forward(self, points: Tensor) -> Tensor:
        return torch.diag_embed(1 / self.variance()).expand(*points.shape, -1)

    def negative_log_prior(self) -> Tensor:
        variance = self.variance()
        return (self.PRIOR_SHAPE + 1) * (variance.log() + self.PRIOR_MODE / variance).sum()

    def penalty(self, points: Tensor, smoothness_weight: float) -> Tensor:
        return self.PRIOR_WEIGHT * self.negative_log_prior()


class _CholeskyMetric(AnchoredMetric):
    """G = LLᵀ, with L's lower triangle filled from a vector and its diagonal kept positive."""

    placement: Tensor
    on_diagonal: Tensor

    def __init__(self, dimension: int) -> None:
        super().__init__()
        rows, columns = torch.tril_indices(dimension, dimension)
        self.dimension = dimension
        self.entries = len(rows)
        placement = torch.eye(dimension**2)[rows * dimension + columns]
        self.register_buffer("placement", placement, persistent=False)
        self.register_buffer("on_diagonal", rows == columns, persistent=False)

    def factor(self, raw: Tensor) -> Tensor:
        return (self._triangle(raw) @ self.placement).unflatten(-1, (self.dimension,) * 2)

    def _triangle(self, raw: Tensor) -> Tensor:
        return torch.where(self.on_diagonal, softplus(raw) + DIAGONAL_FLOOR, raw)


class ConstantMetric(_CholeskyMetric):
    CONSTANT = True

    def __init__(self, dimension: int) -> None:
        super().__init__(dimension)
        self.raw = nn.Parameter(torch.zeros(self.entries))

    def forward(self, points: Tensor) -> Tensor:
        factor = self.factor(self.raw)
        return (factor @ factor.mT).expand(*points.shape, -1)


class MetricNet(_CholeskyMetric):
    """The published position-dependent metric. It starts at 0.4818·I everywhere."""

    LEARNS_FAST = True

    def __init__(self, dimension: int = 5, width: int = 32) -> None:
        super().__init__(dimension)
        self.network = TanhNetwork(dimension, width, self.entries)
        nn.init.zeros_(self.network.last.weight)
        nn.init.zeros_(self.network.last.bias)

    def forward(self, points: Tensor) -> Tensor:
        factor = self.factor(self.network(points))
        return factor @ factor.mT

    def squared_distance(self, points: Tensor, anchor: Tensor) -> Tensor:
        # From the speeds ‖Lᵀ step‖, since forming G takes many tiny products.
        places, weights = quadrature(points, anchor, 5)
        square = self.placement.unflatten(1, (self.dimension,) * 2)
        step = ((anchor - points) @ square.sum(2).T)[..., None, :]
        moved = (self._triangle(self.network(places)) * step) @ square.sum(1)
        return (moved.norm(dim=-1) @ weights) ** 2

    def curvature_form(self, points: Tensor) -> tuple[Tensor, Tensor]:
        raw, slope, bend = self.network.with_bend(points)
        diagonal = self.on_diagonal.nonzero()[:, 0]
        gate = raw[diagonal].sigmoid()  # softplus′ is the sigmoid
        along = slope[:, diagonal]
        bend[:, :, diagonal] = gate * (bend[:, :, diagonal] + (1 - gate) * along[:, None] * along)
        slope[:, diagonal] = gate * along
        factor = self.factor(raw.T).movedim(0, -1).contiguous()
        slope, bend = self._lower_triangle(slope), self._lower_triangle(bend)
        # Each derivative of LLᵀ is a matrix plus its transpose.
        first = row_products(slope, factor)
        second = row_products(bend, factor)
        for axis, along_axis in enumerate(slope):
            row_products(slope, along_axis, second[axis])
        matrix = row_products(factor, factor)
        return matrix, form_from_derivatives(matrix, first + first.transpose(1, 2), second)

    def _lower_triangle(self, entries: Tensor) -> Tensor:
        """`[..., entries, m]` to `[..., n, n, m]`."""
        square = entries.new_zeros(*entries.shape[:-2], self.dimension**2, entries.shape[-1])
        square.index_copy_(-2, self.placement.argmax(1), entries)
        return square.unflatten(-2, (self.dimension, self.dimension))


ANCHORED_METRICS: dict[str, Callable[[int], AnchoredMetric]] = {
    "diagonal": BayesianTau,
    "constant": ConstantMetric,
    "position_dependent": MetricNet,
}


class FisherMetric(nn.Module):
    """The Fisher information of a smooth map from points to probability vectors.

    G = JᵀJ, with J the Jacobian of 2√p: the metric that the map inherits from a sphere of radius 2.
    """

    def __init__(self, dimension: int, outcomes: int, width: int = 48) -> None:
        super().__init__()
        self.decoder = TanhNetwork(dimension, width, width, outcomes)

    def root_probabilities(self, points: Tensor) -> Tensor:
        # Along a short last axis, torch's softmax uses no vector instructions.
        logits = self.decoder(_centred(points)).movedim(-1, 0)
        return (logits.log_softmax(0) / 2).exp().movedim(0, -1)

    def forward(self, points: Tensor) -> Tensor:
        logits, slope = self.decoder.with_slope(_centred(points))
        probability = logits.softmax(-1)[..., None, :]
        score = _less_mean(_SPREAD * slope, probability)
        return (score * probability) @ score.mT

    def curvature_form(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """G and R by Gauss's equation, which needs two derivatives of the decoder and not three."""
        derivatives = self.decoder.with_bend(_centred(points))
        logits, slope, bend = (part.movedim(-1, 0) for part in derivatives)
        probability = logits.softmax(-1)[:, None]
        score = _less_mean(_SPREAD * slope, probability)
        jacobian = score * probability.sqrt()
        matrix = jacobian @ jacobian.mT
        score_slope = _less_mean(_SPREAD**2 * bend, probability[:, None]) - matrix[..., None]
        hessian = (score_slope + score[:, :, None] * score[:, None] / 2).flatten(1, 2)
        normals = torch.linalg.qr(jacobian.mT, "complete").Q[..., points.shape[1] :]
        normal_part = (hessian * probability.sqrt() @ normals).unflatten(1, bend.shape[1:3])
        form = gauss_form(self_products(normal_part.movedim(0, -1).contiguous()))
        return matrix.movedim(0, -1), form


_SPREAD = 4.0


def _centred(points: Tensor) -> Tensor:
    return _SPREAD * (points - 0.5)


def _less_mean(values: Tensor, probability: Tensor) -> Tensor:
    return values - (values * probability).sum(-1, keepdim=True)
