"""Gromov's δ. It is a maximum and grows with the sample, whose size is therefore fixed."""

import numpy as np

from curvimeter.geometry.cloud.points import Points
from curvimeter.geometry.compiling import compiled
from curvimeter.geometry.graph.lanes import WIDTH, greater, least, lesser, load, spread, where_set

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


def four_point_delta(distances: np.ndarray) -> float:
    """The largest, over any four points, of half the gap between the two largest pair sums."""
    by_rows = np.ascontiguousarray(distances, float)  # since lanes are loaded along them
    return float(_largest_gap(np.pad(by_rows, [(0, 0), (0, WIDTH)])) / 2)


@compiled
def _largest_gap(padded: np.ndarray) -> float:
    """The last of the four points takes a lane each."""
    count, step = padded.shape
    zero = largest = spread(0.0)
    for a in range(count):
        for b in range(a):
            for c in range(b):
                ab, ac, bc = spread(padded[a, b]), spread(padded[a, c]), spread(padded[b, c])
                for d in range(0, c, WIDTH):
                    x = ab + load(padded, c * step + d)
                    y = ac + load(padded, b * step + d)
                    z = bc + load(padded, a * step + d)
                    low, high = lesser(x, y), greater(x, y)
                    gap = greater(high, z) - greater(low, lesser(high, z))
                    before_c = (1 << min(c - d, WIDTH)) - 1
                    largest = greater(largest, where_set(before_c, gap, zero))
    return float(-least(zero - largest))
