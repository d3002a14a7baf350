"""Spaces of known curvature, at the dimension, size and noise of some data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from curvimeter.geometry.cloud.patches import Fit
from curvimeter.geometry.cloud.points import Rows

MAX_NOISE_DIMENSIONS = 64
_SINE = {1: np.sin, 0: np.positive, -1: np.sinh}
_ARCSINE: dict[int, Callable[[np.ndarray], np.ndarray]] = {
    1: lambda x: np.arcsin(x.clip(max=1)),
    0: np.positive,
    -1: np.arcsinh,
}


@dataclass(frozen=True)
class Planted:
    """The unit sphere, or a flat or hyperbolic ball of its volume, in polar coordinates."""

    sign: int
    radius: np.ndarray
    direction: np.ndarray
    noise: np.ndarray  # further coordinates, across the space

    @classmethod
    def draw(cls, sign: int, count: int, dimension: int, stream: np.random.Generator) -> Self:
        grid = np.linspace(0, np.pi, 2001)
        volume = np.cumsum(_SINE[sign](grid) ** (dimension - 1))
        sphere = np.cumsum(np.sin(grid) ** (dimension - 1))
        radius = np.interp(stream.uniform(0, sphere[-1], count), volume, grid)
        direction = stream.standard_normal((count, dimension))
        direction /= np.linalg.norm(direction, axis=1, keepdims=True)
        return cls(sign, radius, direction, np.zeros((count, 0)))

    def as_noisy_as(self, data: Fit, clean: Fit, stream: np.random.Generator) -> Self:
        """These points, with noise like that of `data`. `clean` is their fit without noise.

        m coordinates of variance v give a noise of m·v, and a cross noise of √m·v.
        """
        ratio = data.noise / max(data.cross_noise, 1e-30)
        width = int(np.clip(ratio**2, 1, MAX_NOISE_DIMENSIONS))
        variance = data.cross_noise * clean.squared_radius / np.sqrt(width)
        return replace(self, noise=stream.normal(0, np.sqrt(variance), (len(self), width)))

    def __len__(self) -> int:
        return len(self.radius)

    def squared(self, rows: Rows, columns: Rows) -> np.ndarray:
        """Squared distances, by the haversine formula, which holds in all three geometries."""
        sine = _SINE[self.sign]
        first, second = self.radius[rows, None], self.radius[columns]
        turn = (1 - self.direction[rows] @ self.direction[columns].T).clip(0) / 2
        half = np.sqrt(sine((first - second) / 2) ** 2 + sine(first) * sine(second) * turn)
        near, far = self.noise[rows], self.noise[columns]
        across = (near**2).sum(axis=1)[:, None] + (far**2).sum(axis=1) - 2 * near @ far.T
        return np.asarray((2 * _ARCSINE[self.sign](half)) ** 2 + across)
