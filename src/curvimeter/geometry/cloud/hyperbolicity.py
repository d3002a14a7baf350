"""Gromov's δ. It is a maximum and grows with the sample, whose size is therefore fixed."""

import numpy as np

from curvimeter.geometry.cloud.points import Points
from curvimeter.kernels import kernel

SIZE, SAMPLES = 100, 4


def relative_delta(points: Points, stream: np.random.Generator) -> float:
    """2δ / diameter, averaged over samples that share no point. A tree has 0, and a circle 1."""
    order = stream.permutation(len(points))
    deltas = []
    for sample in range(max(1, min(SAMPLES, len(points) // SIZE))):
        chosen = order[sample * SIZE :][:SIZE]
        distances = np.sqrt(points.squared(chosen, chosen))
        deltas.append(2 * four_point_delta(distances) / distances.max())
    return float(np.mean(deltas))


@kernel(fastmath={"nnan", "nsz"})
def four_point_delta(distances: np.ndarray) -> float:
    """The largest, over any four points, of half the gap between the two largest pair sums."""
    gaps = np.zeros(len(distances))  # by the last point, so that the inner loop is a vector one
    for a in range(len(distances)):
        for b in range(a):
            for c in range(b):
                ab, ac, bc = distances[a, b], distances[a, c], distances[b, c]
                from_a, from_b, from_c = distances[a], distances[b], distances[c]
                for d in range(c):
                    x, y, z = ab + from_c[d], ac + from_b[d], bc + from_a[d]
                    low, high = min(x, y), max(x, y)
                    gaps[d] = max(gaps[d], max(high, z) - max(low, min(high, z)))
    return float(gaps.max() / 2)
