"""A metric's curvature at a sample of points, in units that rescaling leaves alone."""

import torch
from torch import Tensor

from curvimeter.geometry.riemann.curvature import invariants
from curvimeter.geometry.riemann.metrics import Metric, in_float64, segment_length
from curvimeter.stats.verdicts import Reading


@torch.no_grad()
def squared_median_distance(metric: Metric, points: Tensor) -> float:
    """The squared median length of straight segments between points half the sample apart."""
    places = points.double()
    lengths = segment_length(in_float64(metric), places, places.roll(len(places) // 2, 0))
    return float(lengths.median()) ** 2


def read_curvature(metric: Metric, points: Tensor) -> Reading:
    scale = squared_median_distance(metric, points)
    return Reading(*(scale * values.numpy() for values in invariants(metric, points)))
