"""Known geometries on the unit cube, and the verdict on a MetricNet fitted to their distances."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from curvimeter.geometry.riemann.learned import MetricNet
from curvimeter.geometry.riemann.metrics import segment_length
from curvimeter.geometry.riemann.readings import read_curvature
from curvimeter.models.heads.ensemble import Batch, fit_together, seeded
from curvimeter.stats.verdicts import Decision, decide

DIMENSION = 5
PAIRS, PAIR_SPREAD, NOISE = 20_000, 0.05, 0.01
Distance = Callable[[Tensor, Tensor], Tensor]


def _chord(first: Tensor, second: Tensor, curvature: float) -> Tensor:
    """In the conformal chart G = I / (1 + K|x − ½|²/4)², whose curvature is K."""
    near, far = (1 + curvature * ((x - 0.5) ** 2).sum(-1) / 4 for x in (first, second))
    return (first - second).norm(dim=-1) / (near * far).sqrt()


def sphere(first: Tensor, second: Tensor) -> Tensor:
    return 2 * (_chord(first, second, 1) / 2).asin()


def hyperbolic(first: Tensor, second: Tensor) -> Tensor:
    return 2 * (_chord(first, second, -1) / 2).asinh()


def warped_flat(first: Tensor, second: Tensor) -> Tensor:
    """Euclidean space, seen through a chart that bends every axis."""
    here, there = (x + 0.2 * (2 * x.roll(1, -1)).sin() + 0.2 * x**2 for x in (first, second))
    return (here - there).norm(dim=-1)


GEOMETRIES = {"sphere": sphere, "hyperbolic": hyperbolic, "warped_flat": warped_flat}


class _PairFit(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.metric = MetricNet(DIMENSION)
        # The default tanh units are nearly linear over the cube, and slow to learn any bend.
        with torch.no_grad():
            layer = self.metric.network.hidden[0]
            layer.weight.mul_(3)
            layer.bias.mul_(3).sub_(layer.weight.sum(1) / 2)

    def forward(self, batch: Batch) -> Tensor:
        # The pairs are close, so the midpoint's metric gives their length.
        length = segment_length(self.metric, batch["first"], batch["second"], nodes=1)
        return ((length / batch["distance"]).log() ** 2).mean()


def planted_verdict(
    distance: Distance, seed: int, steps: int = 2000, seeds: int = 5, nulls: int = 9
) -> Decision:
    """Fit to noisy distances of nearby pairs. The null's are those of the best diagonal metric."""
    generator = np.random.default_rng(seed)
    first = torch.from_numpy(generator.random((PAIRS, DIMENSION)))
    second = first + PAIR_SPREAD * torch.from_numpy(generator.standard_normal(first.shape))
    noise = torch.from_numpy(generator.lognormal(0, NOISE, (1 + nulls, PAIRS)))
    observed, squares = distance(first, second) * noise[0], (first - second) ** 2
    diagonal = np.linalg.lstsq(squares.numpy(), observed.numpy() ** 2)[0]
    flat = (squares @ torch.from_numpy(diagonal)).sqrt() * noise[1:]
    targets = torch.cat([observed.expand(seeds, -1), flat]).float()
    first, second = first.float(), second.float()

    def next_batch() -> Batch:
        rows = torch.from_numpy(generator.integers(PAIRS, size=(len(targets), 256)))
        return {"first": first[rows], "second": second[rows], "distance": targets.gather(1, rows)}

    fits = seeded(_PairFit, len(targets), generator)
    fit_together(fits, next_batch, steps, lambda _: 2e-2)
    held_out = torch.from_numpy(generator.random((500, DIMENSION)))
    readings = [read_curvature(fit.metric, held_out) for fit in fits]
    return decide(readings[:seeds], readings[seeds:])
