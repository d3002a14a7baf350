"""Sectional curvature from the distances within small patches, by the Gauss equation.

A patch is fitted as a quadric over its tangent space. Only inner products of the quadric's
coefficients are needed, and distances give those, even where no Euclidean space holds the points.
Bending that is only extrinsic cancels.
"""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.cloud.points import Points, gram

ANCHORS, MIN_PATCHES = 32, 6
POINTS_A_TERM, MIN_PATCH, MAX_PATCH = 3, 24, 256
SPECTRUM_PATCH, GAP = 128, 3
MARGIN = 0.25  # of K · R², which is 4 for the whole 2-sphere


class Fit(NamedTuple):
    """Curvature is K · R², for the flat ball of radius R that would hold every point."""

    curvature: float
    low: float
    high: float
    # What the quadrics leave, over a patch's mean squared radius: the inner product of a point's
    # residue with itself, and the root mean square of that between two points.
    noise: float
    cross_noise: float
    squared_radius: float
    # The shares of patches beyond the margin, on either side.
    positive: float
    negative: float


def least_patch(dimension: int) -> int:
    return max(MIN_PATCH, POINTS_A_TERM * (dimension + 1) * (dimension + 2) // 2)


def patch_size(count: int, dimension: int) -> int | None:
    """The number of points in a patch, or None unless patches of twice that also fit."""
    size = max(least_patch(dimension), min(count // ANCHORS, MAX_PATCH // 2))
    return size if size <= min(MAX_PATCH, count // (2 * MIN_PATCHES)) else None


def tangent_dimension(points: Points, stream: np.random.Generator) -> int | None:
    """The place of the first clear gap in the variances of a patch, if there is one."""
    size = min(SPECTRUM_PATCH, max(MIN_PATCH, len(points) // 16))
    variances = np.linalg.eigvalsh(patch_products(points, size, stream))[:, ::-1].clip(0)
    typical = np.median(variances / variances[:, :1], axis=0)[: size // 2]
    gaps = np.flatnonzero(typical[:-1] > GAP * typical[1:])
    return int(gaps[0]) + 1 if len(gaps) else None


def fit_patches(points: Points, dimension: int, size: int, stream: np.random.Generator) -> Fit:
    """Fit a quadric to each of some random patches, and give their median curvature."""
    inner = patch_products(points, size, stream)
    variances, axes = np.linalg.eigh(inner)
    variances = variances[:, -dimension:].clip(0)
    squared_radius = variances.sum(axis=1) / size
    inner /= squared_radius[:, None, None]
    tangent = axes[..., -dimension:] * np.sqrt(variances / squared_radius[:, None])[:, None]
    first, second = np.triu_indices(dimension, 1)
    terms = [tangent**2, tangent[..., first] * tangent[..., second], tangent]
    design = np.concatenate([*terms, np.ones((ANCHORS, size, 1))], axis=2)
    solver = np.linalg.pinv(design, 1e-8)
    residual = np.eye(size) - design @ solver
    unexplained = residual @ inner @ residual
    freedom = size - design.shape[2]
    noise = np.trace(unexplained, axis1=1, axis2=2) / freedom
    cross = np.linalg.norm(unexplained - noise[:, None, None] * residual, axis=(1, 2)) / freedom
    # Noise adds to each point's product with itself, which would bias the coefficients' products.
    products = solver @ (inner - noise[:, None, None] * np.eye(size)) @ solver.mT
    diagonal = np.diagonal(products, axis1=1, axis2=2)
    squares = products[:, :dimension, :dimension].sum(axis=(1, 2))
    squares -= diagonal[:, :dimension].sum(axis=1)
    scalar = 4 * squares - 2 * diagonal[:, dimension : dimension + len(first)].sum(axis=1)
    extent = (dimension + 2) / dimension * (len(points) / size) ** (2 / dimension)
    values = scalar / (dimension * (dimension - 1)) * extent
    # The 95% interval of a median, counting only as many patches as need not overlap.
    reach = 0.98 / np.sqrt(min(ANCHORS, len(points) / size))
    middle, low, high = np.quantile(values, [0.5, 0.5 - reach, 0.5 + reach]).round(6) + 0.0
    noise, cross, squared_radius = np.median([noise, cross, squared_radius], axis=1)
    signs = (values > MARGIN).mean(), (values < -MARGIN).mean()
    return Fit(middle, low, high, noise, cross, squared_radius, *signs)


def patch_products(points: Points, size: int, stream: np.random.Generator) -> np.ndarray:
    """`[ANCHORS, size, size]`: inner products among the points nearest to each random anchor."""
    apart = points.squared(stream.choice(len(points), ANCHORS, len(points) < ANCHORS), slice(None))
    patches = np.argpartition(apart, size - 1)[:, :size]
    return gram(np.array([points.squared(patch, patch) for patch in patches]))
