"""Planes among the directions in which a prediction changes fastest."""

from collections.abc import Sequence

import numpy as np

COUNTS, PLANES_A_COUNT = (3, 10, 30, 100, 300), 2


def leading_planes(
    root: np.ndarray, counts: Sequence[int], planes: int, stream: np.random.Generator
) -> np.ndarray:
    """`[counts, planes, 2, d]`: random planes among the top k eigenvectors of `root @ root.T`.

    Within those the planes are uniform under that metric, so that with k as the rank their mean
    curvature is that of all planes.
    """
    rates, axes = np.linalg.eigh(root @ root.T)
    unit_steps = (axes / np.sqrt(rates.clip(1e-12 * rates[-1] + 1e-300)))[:, ::-1].T
    return np.array([stream.normal(size=(planes, 2, k)) @ unit_steps[:k] for k in counts])
