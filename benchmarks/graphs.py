"""Seeded graphs for the benchmarks, as pairs of node numbers."""

from pathlib import Path

import numpy as np

EXPONENT = 2.1


def heavy_tailed(nodes: int, edges: int) -> np.ndarray:
    weights = np.arange(1, nodes + 1) ** (-1 / (EXPONENT - 1))
    pairs = np.random.default_rng(0).choice(nodes, (2 * edges, 2), p=weights / weights.sum())
    pairs[:nodes, 0] = np.arange(nodes)  # every node has an edge
    return _distinct(pairs, edges)


def nearest_in_a_cube(edges: int) -> np.ndarray:
    """Uniform points in three dimensions, each joined to its ten nearest."""
    from scipy.spatial import KDTree

    points = np.random.default_rng(0).random((round(edges / 5.7), 3))
    nearest = KDTree(points).query(points, 11)[1][:, 1:]
    return _distinct(np.c_[np.arange(len(points)).repeat(10), nearest.ravel()], edges)


def planted_groups(edges: int) -> np.ndarray:
    """A small world with a mean degree of 10. Groups of 50 keep 85% of their edges inside."""
    stream, nodes = np.random.default_rng(0), edges // 5
    first, anywhere = stream.integers(nodes, size=(2, 2 * edges))
    inside = first // 50 * 50 + anywhere % 50
    second = np.where(stream.random(2 * edges) < 0.85, inside, anywhere)
    return _distinct(stream.permutation(nodes)[np.c_[first, second]], edges)


def _distinct(pairs: np.ndarray, edges: int) -> np.ndarray:
    pairs = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1)
    return pairs[np.sort(np.unique(pairs @ [2**32, 1], return_index=True)[1])[:edges]]


def save_with_lengths(path: Path, pairs: np.ndarray) -> None:
    lengths = np.random.default_rng(1).uniform(0.5, 2, len(pairs))
    np.savetxt(path, np.c_[pairs, lengths], "%d %d %.6f")
