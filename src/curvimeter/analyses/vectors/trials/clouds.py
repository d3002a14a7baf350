"""Point clouds of known curvature. The tests and benchmarks use them too."""

import numpy as np

from curvimeter.stats.nulls import Stream


def turned(points: np.ndarray, stream: Stream, width: int = 50, noise: float = 0) -> np.ndarray:
    """Into more dimensions, moved, and at any scale."""
    width = max(width, points.shape[1])
    rotation = np.linalg.qr(stream.normal(size=(width, points.shape[1]))).Q.T
    placed = points @ rotation + stream.normal(size=width)
    return (placed + noise * stream.normal(size=placed.shape)) * 10 ** stream.uniform(-6, 6)


def sphere(stream: Stream, dimension: int = 2, count: int = 2000) -> np.ndarray:
    points = stream.normal(size=(count, dimension + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def cube(stream: Stream, dimension: int = 2, count: int = 2000) -> np.ndarray:
    return stream.random((count, dimension))


def torus(stream: Stream, dimension: int = 2, count: int = 2000) -> np.ndarray:
    angles = stream.uniform(0, 2 * np.pi, (count, dimension))
    return np.c_[np.cos(angles), np.sin(angles)]


def roll(stream: Stream, dimension: int = 2, count: int = 2000) -> np.ndarray:
    angle = stream.uniform(1.5 * np.pi, 4.5 * np.pi, count)
    return np.c_[
        angle * np.cos(angle), angle * np.sin(angle), 21 * cube(stream, dimension - 1, count)
    ]


def gaussian(stream: Stream, dimension: int = 2, count: int = 2000) -> np.ndarray:
    return stream.normal(size=(count, dimension))


def stretched(stream: Stream, dimension: int = 2, count: int = 2000) -> np.ndarray:
    return gaussian(stream, dimension, count) / np.arange(1, dimension + 1)


def clusters(stream: Stream, dimension: int = 2, count: int = 2000) -> np.ndarray:
    """From 3 to 200 of them, each in a subspace of its own."""
    number, spread = int(np.exp(stream.uniform(np.log(3), np.log(200)))), stream.uniform(0.3, 3)
    centres = spread * stream.normal(size=(number, 50))
    parts = np.array_split(gaussian(stream, dimension, count), number)
    axes = np.linalg.qr(stream.normal(size=(number, 50, dimension))).Q
    return np.concatenate(
        [part @ basis.T + centre for part, basis, centre in zip(parts, axes, centres, strict=True)]
    )


def hyperbolic_distances(stream: Stream, radius: float = 3, count: int = 2000) -> np.ndarray:
    """Of points spread evenly over a disc of curvature −1."""
    far = np.arccosh(1 + stream.random(count) * (np.cosh(radius) - 1))
    space = np.sinh(far)[:, None] * sphere(stream, 1, count)
    distances = np.arccosh((np.outer(np.cosh(far), np.cosh(far)) - space @ space.T).clip(1))
    np.fill_diagonal(distances, 0)
    return distances


def cap(stream: Stream, degrees: float = 25, count: int = 2000) -> np.ndarray:
    height = stream.uniform(np.cos(np.radians(degrees)), 1, (count, 1))
    return np.c_[np.sqrt(1 - height**2) * sphere(stream, 1, count), height]


def doughnut(stream: Stream, radius: float = 1.2, count: int = 2000) -> np.ndarray:
    """Spread evenly over a torus whose tube has radius 1."""
    tube = stream.uniform(0, 2 * np.pi, 4 * count)
    tube = tube[stream.uniform(0, radius + 1, len(tube)) < radius + np.cos(tube)][:count, None]
    return np.c_[(radius + np.cos(tube)) * sphere(stream, 1, count), np.sin(tube)]


def tree_distances(stream: Stream, count: int = 500) -> np.ndarray:
    """Each node hangs from an earlier one, by a branch of random length."""
    distances = np.zeros((count, count))
    for node in range(1, count):
        to_earlier = distances[stream.integers(node), :node] + stream.uniform(0.5, 2)
        distances[node, :node] = distances[:node, node] = to_earlier
    return distances
