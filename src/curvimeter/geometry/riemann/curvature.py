"""Curvature of any metric, batched, in float64.

Conventions: `Γ[k, i, j]` is Γᵏᵢⱼ. The Riemann tensor has all indices down, with
`R[i, j, k, l] = K·(g[i, k]·g[j, l] − g[i, l]·g[j, k])` where the sectional curvature is a
constant K, and `Ric[j, l] = g^{ik}·R[i, j, k, l]`. Spheres are positive.

R is antisymmetric in (i, j) and in (k, l), so it is held as a matrix over the pairs i < j.
A metric may offer `curvature_form(points)`, returning G and that matrix, in place of autodiff.

Inside, the batch is the *last* axis: products of many tiny matrices then run along it at full
vector width, several times faster than batched matrix multiplication.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from curvimeter.errors import InputError
from curvimeter.geometry.riemann.arguments import GuardedMetric, as_points, blaming_the_metric
from curvimeter.geometry.riemann.checks import check_metric
from curvimeter.geometry.riemann.degeneracy import check_off_the_poles, check_regular
from curvimeter.geometry.riemann.derivatives import Derivatives, Mode, forward_mode, modes
from curvimeter.geometry.riemann.metrics import Metric

ENTRIES_AT_ONCE = 2**17
Points = Tensor | ArrayLike


class Invariants(NamedTuple):
    scalar: Tensor
    norm: Tensor  # of the Riemann tensor: zero only where the space is flat


class _CheckedMetric(GuardedMetric):
    """A metric, with a mode of autodiff that agrees with finite differences near `points`."""

    def __init__(self, metric: Metric, points: Tensor) -> None:
        super().__init__(metric)
        if hasattr(self.inner, "curvature_form"):
            self.mode: Mode = forward_mode
            return
        self.mode, fallback = modes(self, points)
        try:
            check_metric(self, points, self.mode)
        except InputError:
            self.mode = fallback
        if self.mode is fallback:
            check_metric(self, points, fallback)

    def derivatives(self, points: Tensor) -> Derivatives:
        with blaming_the_metric():
            derivatives = self.mode(self, points)
        check_regular(points, *derivatives)
        return derivatives


def christoffel_symbols(metric: Metric, points: Points) -> Tensor:
    """Γᵏᵢⱼ at `[m, n]` points, as `[m, k, i, j]`."""

    def symbols(metric: _CheckedMetric, batch: Tensor) -> Tensor:
        matrix, slope, _ = metric.derivatives(batch)
        return torch.einsum("klm,ijlm->mkij", _inverse(matrix), _first_kind(slope))

    return _in_batches(symbols, metric, points)


def riemann_tensor(metric: Metric, points: Points) -> Tensor:
    """R with all indices down, as `[m, n, n, n, n]`."""
    return _in_batches(lambda metric, batch: _full_tensor(metric, batch)[1], metric, points)


def ricci_tensor(metric: Metric, points: Points) -> Tensor:
    """The Ricci tensor, as `[m, n, n]`."""

    def ricci(metric: _CheckedMetric, batch: Tensor) -> Tensor:
        return torch.einsum("ikm,mijkl->mjl", *_full_tensor(metric, batch))

    return _in_batches(ricci, metric, points)


def scalar_curvature(metric: Metric, points: Points) -> Tensor:
    """Scalar curvature `[m]` of a torch function `[..., n] → [..., n, n]` at `[m, n]` points.

    >>> half_plane = lambda x: torch.eye(2) / x[..., 1, None, None] ** 2
    >>> scalar_curvature(half_plane, [[0.3, 2.0]]).tolist()
    [-2.0]
    """
    return invariants(metric, points).scalar


@torch.no_grad()
def sectional_curvature(metric: Metric, points: Points, first: Points, second: Points) -> Tensor:
    """Curvature `[m]` of the plane spanned by two vectors, each `[n]` or `[m, n]`."""
    places = as_points(points, "points")
    u, v = (as_points(vector, "vectors") for vector in (first, second))
    for vector in u, v:
        sizes = zip(vector.shape[:-1][::-1], places.shape[:-1][::-1], strict=False)
        fits = vector.ndim <= places.ndim and all(size in (1, full) for size, full in sizes)
        if not fits or vector.shape[-1] != places.shape[-1]:
            raise InputError(
                f"a vector has shape {tuple(vector.shape)} and the points {tuple(places.shape)}. "
                "Give each vector as [n], or as [m, n] with a row for each point."
            )
    u, v = (vector.to(places).expand_as(places) for vector in (u, v))
    riemann, matrix = riemann_tensor(metric, places), GuardedMetric(metric)(places)
    uu, vv, uv = (
        torch.einsum("...i,...ij,...j", a, matrix, b) for a, b in ((u, u), (v, v), (u, v))
    )
    # Only v's part at right angles to u matters, and without the rest nothing cancels.
    v = v - (uv / uu)[..., None] * u
    height = torch.einsum("...i,...ij,...j", v, matrix, v)
    if not (height > 1e-14 * vv).all():
        raise InputError("the two vectors are parallel. Choose vectors that span a plane.")
    return torch.einsum("...ijkl,...i,...j,...k,...l", riemann, u, v, u, v) / (uu * height)


def invariants(metric: Metric, points: Points) -> Invariants:
    """The scalar curvature and the norm of the Riemann tensor at each point."""

    def both(metric: _CheckedMetric, batch: Tensor) -> Tensor:
        matrix, form = _curvature_form(metric, batch)
        inverse = _inverse(matrix)
        wedge = gauss_form(inverse[:, :, None, None] * inverse)  # the inverse metric on pairs
        operator = row_products(wedge, form)
        squared = (operator * operator.transpose(0, 1)).sum((0, 1)).clamp_min(0)
        return 2 * torch.stack([operator.diagonal().sum(1), squared.sqrt()], -1)

    return Invariants(*_in_batches(both, metric, points).unbind(-1))


def row_products(first: Tensor, second: Tensor, total: Tensor | None = None) -> Tensor:
    """Dot each row of `[..., k, m]` with each of `[q, k, m]`, adding `[..., q, m]` to `total`."""
    if total is None:
        total = first.new_zeros(*first.shape[:-2], len(second), first.shape[-1])
    for inner in range(second.shape[1]):
        total.addcmul_(first[..., inner, None, :], second[:, inner])
    return total


def self_products(rows: Tensor) -> Tensor:
    """The dot products of all pairs of rows: `[a, b, k, m]` to `[a, b, a, b, m]`."""
    return row_products(rows, rows.flatten(0, 1)).unflatten(2, rows.shape[:2])


def on_pairs(tensor: Tensor, order: str) -> Tensor:
    """Entries of `[n, n, n, n, m]` at the indices `order`, as a matrix over i < j and k < l."""
    index = _pair_index(len(tensor), order).to(tensor.device)
    entries = tensor.flatten(0, 3).index_select(0, index.flatten())
    return entries.view(*index.shape, tensor.shape[-1])


def gauss_form(products: Tensor) -> Tensor:
    """⟨A_ik, A_jl⟩ − ⟨A_il, A_jk⟩, from `products[i, k, j, l]` = ⟨A_ik, A_jl⟩."""
    return on_pairs(products, "ikjl") - on_pairs(products, "iljk")


def form_from_derivatives(matrix: Tensor, slope: Tensor, half_bend: Tensor) -> Tensor:
    """R over pairs. `slope[a, i, j]` is ∂ₐgᵢⱼ, and ∂ₐ∂_b gᵢⱼ is H[a, b, i, j] + H[a, b, j, i]."""
    symbols = row_products(_first_kind(slope), _inverse_factor(matrix))
    form = gauss_form(self_products(symbols)).neg_()
    for sign, orders in (1, "jkil jkli iljk ilkj"), (-1, "ikjl iklj jlik jlki"):
        for order in orders.split():
            form.add_(on_pairs(half_bend, order), alpha=sign / 2)
    return form


@cache
def _pair_index(dimension: int, order: str) -> Tensor:
    low, high = torch.triu_indices(dimension, dimension, 1)
    letters = {"i": low[:, None], "j": high[:, None], "k": low, "l": high}
    index = torch.zeros(len(low), len(low), dtype=torch.long)
    for letter in order:
        index = index * dimension + letters[letter]
    return index


def _first_kind(slope: Tensor) -> Tensor:
    """Christoffel symbols of the first kind, `[i, j, l, m]` with l the lowered index."""
    return (slope + slope.transpose(0, 1) - slope.permute(1, 2, 0, 3)) / 2


def _inverse_factor(matrix: Tensor) -> Tensor:
    """L⁻¹, where G = LLᵀ."""
    factor, failed = torch.linalg.cholesky_ex(matrix.movedim(-1, 0))
    if failed.any() or not matrix.isfinite().all():
        raise InputError(
            "the metric is not positive definite at some of the points. Keep them inside its chart."
        )
    identity = torch.eye(len(matrix)).to(matrix)
    return torch.linalg.solve_triangular(factor, identity, upper=False).movedim(0, -1).contiguous()


def _inverse(matrix: Tensor) -> Tensor:
    columns = _inverse_factor(matrix).transpose(0, 1)
    return row_products(columns, columns)


def _curvature_form(metric: _CheckedMetric, points: Tensor) -> tuple[Tensor, Tensor]:
    """G, and R as a matrix over pairs of axes."""
    if hasattr(metric.inner, "curvature_form"):
        with blaming_the_metric():
            matrix, form = metric.inner.curvature_form(points)
        return matrix, form
    matrix, slope, bend = metric.derivatives(points)
    form = form_from_derivatives(matrix, slope, bend / 2)
    check_off_the_poles(points, matrix, slope, form, metric.epsilon)
    return matrix, form


def _full_tensor(metric: _CheckedMetric, points: Tensor) -> tuple[Tensor, Tensor]:
    """The inverse metric and all n⁴ components of R."""
    matrix, form = _curvature_form(metric, points)
    axes = torch.eye(points.shape[1], dtype=points.dtype, device=points.device)
    low, high = axes[torch.triu_indices(len(axes), len(axes), 1)]
    planes = low[:, :, None] * high[:, None] - high[:, :, None] * low[:, None]
    return _inverse(matrix), torch.einsum("pij,pqm,qkl->mijkl", planes, form, planes)


@torch.inference_mode(False)
@torch.no_grad()
def _in_batches(
    compute: Callable[[_CheckedMetric, Tensor], Tensor], metric: Metric, points: Points
) -> Tensor:
    """Check the metric, and apply `compute` to as many points at a time as fit in memory."""
    places = as_points(points, "points")
    flat = places.reshape(-1, places.shape[-1])
    checked = _CheckedMetric(metric, flat)
    batches = flat.split(max(1, ENTRIES_AT_ONCE // flat.shape[1] ** 4))
    result = torch.cat([compute(checked, batch) for batch in batches])
    return result.reshape(places.shape[:-1] + result.shape[1:])
