"""Set a head beside its flat twin: a flat metric that its loss cannot tell from its own."""

import copy

import torch
from torch import Tensor

from curvimeter.analyses.heads.records.probe import Twin
from curvimeter.geometry.riemann.curvature import riemann_tensor
from curvimeter.geometry.riemann.flat_twin import flat_twin
from curvimeter.geometry.riemann.metrics import Metric, metric_variation, segment_length
from curvimeter.models.heads.heads import AnchoredHead

TOKENS, CURVATURE_TOKENS = 200, 16
NODES = 24  # enough that the twin's lengths are exact to rounding


def twin_of(head: AnchoredHead) -> Metric:
    """`head` is in float64."""

    def distance(points: Tensor) -> Tensor:
        return head.metric.squared_distance(points, head.anchor).sqrt()

    return flat_twin(distance, head.anchor, head.metric(head.anchor))


def against_the_twin(head: AnchoredHead, points: Tensor, ends: tuple[Tensor, Tensor]) -> Twin:
    """At held-out `points`. The article's rule is applied between the two `ends`."""
    head = copy.deepcopy(head).double().requires_grad_(False)
    twin, points = twin_of(head), points[:: len(points) // TOKENS + 1]
    # The twin's confidence comes from integrating its own metric, and not from the head's distance.
    lengths = segment_length(twin, points, head.anchor, NODES) / head.distance_unit()
    difference = torch.exp(-(lengths**2) / 2) - head.confidence(points)
    few = points[:: len(points) // CURVATURE_TOKENS + 1]
    variation = metric_variation(twin, *ends)
    return Twin(
        tokens=len(points),
        confidence_difference=float(difference.abs().max()),
        riemann=float(riemann_tensor(twin, few).abs().max()),
        riemann_of_the_head=float(riemann_tensor(head.metric, few).abs().max()),
        variation=float(variation["max"]),
        published_verdict=str(variation["published_verdict"]),
    )
