"""Trainable metrics, with closed-form derivatives where curvature needs them."""

import math
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from curvimeter.manifold.curvature import form_from_derivatives, gauss_form

DIAGONAL_FLOOR = 1e-3
VARIANCE_FLOOR = 1e-8


class TanhNetwork(nn.Module):
    """A perceptron that can carry its own derivatives forward."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.hidden: Any = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(widths[:-1]))
        self.last = nn.Linear(widths[-2], widths[-1])

    def forward(self, points: Tensor) -> Tensor:
        for layer in self.hidden:
            points = layer(points).tanh()
        return self.last(points)

    def with_slope(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The value `[..., out]` and its first derivatives `[..., n, out]`."""
        slope = torch.eye(points.shape[-1]).to(points)
        for layer in self.hidden:
            points = layer(points).tanh()
            slope = slope @ layer.weight.mT * (1 - points**2)[..., None, :]
        return self.last(points), slope @ self.last.weight.mT

    def with_bend(self, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Also the second derivatives `[m, n, n, out]`."""
        slope, bend = torch.eye(points.shape[-1]).to(points), None
        for layer in self.hidden:
            points, slope = layer(points).tanh(), slope @ layer.weight.mT
            rate = (1 - points**2)[:, None]
            own = (
                slope[..., :, None, :]
                * slope[..., None, :, :]
                * (-2 * points[:, None] * rate)[:, None]
            )
            bend = own if bend is None else own + bend @ layer.weight.mT * rate[:, None]
            slope = slope * rate
        assert bend is not None
        return self.last(points), slope @ self.last.weight.mT, bend @ self.last.weight.mT


class BayesianTau(nn.Module):
    """A diagonal metric 1/τ², with an inverse-gamma prior on each variance τ²."""

    PRIOR_SHAPE, PRIOR_MODE = 2.0, 0.25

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


class _CholeskyMetric(nn.Module):
    """G = LLᵀ, with L's lower triangle filled from a vector and its diagonal kept positive."""

    placement: Tensor
    on_diagonal: Tensor

    def __init__(self, dimension: int) -> None:
        super().__init__()
        rows, columns = torch.tril_indices(dimension, dimension)
        self.dimension, self.entries = dimension, len(rows)
        placement = torch.eye(dimension**2)[rows * dimension + columns]
        self.register_buffer("placement", placement, persistent=False)
        self.register_buffer("on_diagonal", rows == columns, persistent=False)

    def placed(self, entries: Tensor) -> Tensor:
        return (entries @ self.placement).unflatten(-1, (self.dimension, self.dimension))

    def factor(self, raw: Tensor) -> Tensor:
        return self.placed(torch.where(self.on_diagonal, softplus(raw) + DIAGONAL_FLOOR, raw))


class ConstantMetric(_CholeskyMetric):
    def __init__(self, dimension: int) -> None:
        super().__init__(dimension)
        self.raw = nn.Parameter(torch.zeros(self.entries))

    def forward(self, points: Tensor) -> Tensor:
        factor = self.factor(self.raw)
        return (factor @ factor.mT).expand(*points.shape, -1)


class MetricNet(_CholeskyMetric):
    """The published position-dependent metric. It starts at 0.4818·I everywhere."""

    def __init__(self, dimension: int = 5, width: int = 32) -> None:
        super().__init__(dimension)
        self.network = TanhNetwork(dimension, width, self.entries)
        nn.init.zeros_(self.network.last.weight)
        nn.init.zeros_(self.network.last.bias)

    def forward(self, points: Tensor) -> Tensor:
        factor = self.factor(self.network(points))
        return factor @ factor.mT

    def curvature_form(self, points: Tensor) -> tuple[Tensor, Tensor]:
        count, n = points.shape
        raw, slope, bend = self.network.with_bend(points)
        gate = raw.sigmoid()[:, None]  # the derivative of softplus
        rate = torch.where(self.on_diagonal, gate, 1)
        turn = slope * (gate * (1 - gate) * self.on_diagonal)
        bend = torch.addcmul(bend * rate[:, None], slope[:, :, None], turn[:, None])
        factor, slope, bend = self.factor(raw), self.placed(slope * rate), self.placed(bend)
        # Each derivative of LLᵀ is a matrix plus its transpose.
        stacked = slope.view(count, n * n, n)
        first = (stacked @ factor.mT).view(count, n, n, n)
        second = (bend.view(count, n**3, n) @ factor.mT).view(bend.shape)
        second += (stacked @ stacked.mT).view(bend.shape).transpose(2, 3)
        matrix = factor @ factor.mT
        return matrix, form_from_derivatives(matrix, first + first.mT, second + second.mT)


class FisherMetric(nn.Module):
    """The Fisher information of a smooth map from points to probability vectors.

    G = JᵀJ, with J the Jacobian of 2√p: the metric that the map inherits from a sphere of radius 2.
    """

    def __init__(self, dimension: int, outcomes: int, width: int = 48) -> None:
        super().__init__()
        self.decoder = TanhNetwork(dimension, width, width, outcomes)

    def root_probabilities(self, points: Tensor) -> Tensor:
        return (self.decoder(_centred(points)).log_softmax(-1) / 2).exp()

    def forward(self, points: Tensor) -> Tensor:
        logits, slope = self.decoder.with_slope(_centred(points))
        probability = logits.softmax(-1)[..., None, :]
        score = _less_mean(_SPREAD * slope, probability)
        return (score * probability) @ score.mT

    def curvature_form(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """By Gauss's equation, which needs two derivatives of the decoder and not three."""
        logits, slope, bend = self.decoder.with_bend(_centred(points))
        probability = logits.softmax(-1)[:, None]
        score = _less_mean(_SPREAD * slope, probability)
        jacobian = score * probability.sqrt()
        matrix = jacobian @ jacobian.mT
        score_slope = _less_mean(_SPREAD**2 * bend, probability[:, None]) - matrix[..., None]
        hessian = (score_slope + score[:, :, None] * score[:, None] / 2).flatten(
            1, 2
        ) * probability.sqrt()
        tangent = torch.linalg.qr(jacobian.mT).Q
        normal = hessian - hessian @ tangent @ tangent.mT
        return matrix, gauss_form((normal @ normal.mT).view(*bend.shape[:3], *bend.shape[1:3]))


_SPREAD = 4.0


def _centred(points: Tensor) -> Tensor:
    return _SPREAD * (points - 0.5)


def _less_mean(values: Tensor, probability: Tensor) -> Tensor:
    return values - (values * probability).sum(-1, keepdim=True)
