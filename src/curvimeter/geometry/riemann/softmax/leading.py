"""Planes among the directions in which a prediction changes fastest."""

from collections.abc import Sequence

import numpy as np

from curvimeter.geometry.eigen import leading_eigenpairs
from curvimeter.geometry.riemann.softmax.family import Family
from curvimeter.geometry.riemann.softmax.sampled import weighted_tokens


def leading_planes(
    family: Family,
    probability: np.ndarray,
    counts: Sequence[int],
    planes: int,
    stream: np.random.Generator,
) -> np.ndarray:
    """`[counts, planes, 2, d]`: random planes among the Fisher metric's top k eigenvectors.

    The directions are those of the hidden state's own coordinates. Within them the planes are
    uniform under the metric, so that with k as the rank their mean curvature is that of all planes.
    """
    tokens, weights = weighted_tokens(probability, family.rank, stream)
    rows = family.algebra.get(family.rows[family.algebra.put(tokens)])
    rows -= (weights @ rows / weights.sum()).astype(rows.dtype)
    rows *= np.sqrt(weights / weights.max())[:, None].astype(rows.dtype)
    metric = family.to_span @ (rows.T @ rows).astype(float) @ family.to_span.T
    rates, axes = leading_eigenpairs(metric, max(counts))
    unit_steps = (axes / np.sqrt(rates.clip(1e-12 * rates[-1] + 1e-300)))[:, ::-1].T
    return np.array([stream.normal(size=(planes, 2, k)) @ unit_steps[:k] for k in counts])
