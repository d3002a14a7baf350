"""True lengths of polylines, by bisecting wherever two quadratures disagree."""

from typing import NamedTuple

import torch
from torch import Tensor

from curvimeter.geometry.riemann.metrics import Metric, squared_speeds

PIECE_TOLERANCE, PATH_TOLERANCE = 1e-6, 1e-4
MOST_HALVINGS, MOST_PIECES = 200, 2**12
# Lobatto's five-point rule includes the ends, and so sees a spike that lies beyond Gauss's nodes.
LOBATTO_PLACES = 0, (1 - (3 / 7) ** 0.5) / 2, 0.5, (1 + (3 / 7) ** 0.5) / 2, 1
LOBATTO_WEIGHTS = 1 / 20, 49 / 180, 16 / 45, 49 / 180, 1 / 20


class Pieces(NamedTuple):
    """One polyline, cut until the metric is nearly even along each piece."""

    corners: Tensor
    lengths: Tensor
    errors: Tensor

    @property
    def length(self) -> Tensor:
        """The total length, or infinity if the metric is invalid or the integral is unsettled."""
        total = self.lengths.sum()
        return torch.where(self.errors.sum() <= PATH_TOLERANCE * total, total, torch.inf)

    def evenly(self, segments: int) -> Tensor:
        """The corners of a polyline along this one, with `segments` steps of equal length."""
        reached = torch.cat([self.lengths.new_zeros(1), self.lengths.cumsum(0)])
        wanted = torch.arange(1, segments).to(reached) / segments * reached[-1]
        piece = (torch.searchsorted(reached, wanted) - 1).clamp(0, len(self.lengths) - 1)
        share = ((wanted - reached[piece]) / self.lengths[piece]).nan_to_num(0).clamp(0, 1)
        inner = self.corners[piece].lerp(self.corners[piece + 1], share[:, None])
        return torch.cat([self.corners[:1], inner, self.corners[-1:]])


def subdivided(path: Tensor, segments: int) -> Tensor:
    """The same polyline, in a multiple of its segments."""
    parts = segments // (path.shape[1] - 1)
    shares = torch.arange(parts).to(path)[:, None] / parts
    finer = path[:, :-1, None].lerp(path[:, 1:, None], shares)
    return torch.cat([finer.flatten(1, 2), path[:, -1:]], 1)


def measure(metric: Metric, corners: Tensor) -> Pieces:
    """Halve the polyline's segments until the length of each is known well enough."""
    lengths, errors = _two_rules(metric, corners[:-1], corners[1:])
    for _ in range(MOST_HALVINGS):
        middles = (corners[:-1] + corners[1:]) / 2
        split = errors > PIECE_TOLERANCE * (lengths + lengths.sum() / MOST_PIECES)
        split &= (middles != corners[:-1]).any(1) & (middles != corners[1:]).any(1)
        if not split.any() or len(lengths) > MOST_PIECES:
            break
        source = torch.repeat_interleave(1 + split)  # for each new piece, the old one it lies in
        is_second_half = torch.cat([split.new_zeros(1), source[1:] == source[:-1]])
        starts = torch.where(is_second_half[:, None], middles[source], corners[source])
        corners = torch.cat([starts, corners[-1:]])
        fresh = split[source]
        lengths, errors = lengths[source], errors[source]
        lengths[fresh], errors[fresh] = _two_rules(metric, starts[fresh], corners[1:][fresh])
    else:  # still growing, as across the edge of the half-plane
        errors = errors + torch.inf
    return Pieces(corners, lengths, errors)


def _two_rules(metric: Metric, start: Tensor, end: Tensor) -> tuple[Tensor, Tensor]:
    """Gauss's length of each segment, and its distance from Lobatto's."""
    squared, weights = squared_speeds(metric, start, end, 5)
    gauss = squared.sqrt() @ weights
    step = end - start
    places = start[:, None].lerp(end[:, None], start.new_tensor(LOBATTO_PLACES)[:, None])
    speeds = torch.einsum("si,skij,sj->sk", step, metric(places), step).sqrt()
    # A metric may be singular at an end, and the path still have a length.
    lobatto = speeds.nan_to_num(0, 0) @ start.new_tensor(LOBATTO_WEIGHTS)
    return gauss, (gauss - lobatto).abs()
