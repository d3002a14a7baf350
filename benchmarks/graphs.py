"""Seeded graphs for the benchmarks, as pairs of node numbers."""

from pathlib import Path

import numpy as np

EXPONENT = 2.1


def heavy_tailed(nodes: int, edges: int) -> np.ndarray:
    weights = np.arange(1, nodes + 1) ** (-1 / (EXPONENT - 1))
    pairs = np.random.default_rng(0).choice(nodes, (2 * edges, 2), p=weights / weights.sum())
    pairs[:nodes, 0] = np.arange(nodes)  # every node has an edge
    pairs = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1)
    return pairs[np.sort(np.unique(pairs @ [nodes, 1], return_index=True)[1])[:edges]]


def save_with_lengths(path: Path, pairs: np.ndarray) -> None:
    lengths = np.random.default_rng(1).uniform(0.5, 2, len(pairs))
    np.savetxt(path, np.c_[pairs, lengths], "%d %d %.6f")
