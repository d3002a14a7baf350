"""Points in a space of constant curvature: their distances, and their usual coordinates."""

from dataclasses import dataclass

import numpy as np

from curvimeter.analyses.spaces.measure.loss import lifted


@dataclass(frozen=True)
class Layout:
    points: np.ndarray  # [n, d]: tangent vectors at the origin
    curvature: float

    def distances(self) -> np.ndarray:
        left, right, _ = lifted(np.ascontiguousarray(self.points), self.curvature)
        squared = left @ right.T
        sines = np.sqrt((squared + squared.T).clip(0) / 2)
        np.fill_diagonal(sines, 0)
        if not self.curvature:
            return np.asarray(2 * sines)
        root = np.sqrt(abs(self.curvature))
        angles = (
            np.arcsinh(root * sines) if self.curvature < 0 else np.arcsin((root * sines).clip(0, 1))
        )
        return np.asarray(2 * angles / root)

    def coordinates(self) -> np.ndarray:
        """Flat points as they are. Otherwise `[n, d + 1]`, on the unit sphere or hyperboloid."""
        if not self.curvature:
            return self.points.copy()
        left, _, _ = lifted(np.ascontiguousarray(self.points), self.curvature)
        return np.c_[1 - self.curvature * left[:, -2], np.sqrt(abs(self.curvature)) * left[:, :-2]]

    def only(self, rows: np.ndarray) -> "Layout":
        return Layout(self.points[rows], self.curvature)

    def scaled(self, unit: float) -> "Layout":
        """With every distance `unit` times as long."""
        return Layout(self.points * unit, self.curvature / unit**2)
