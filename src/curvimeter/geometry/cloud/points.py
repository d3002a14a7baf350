"""Points that are known by their distances, whether these come from vectors or from a matrix."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from scipy.linalg import eigh

Rows = slice | np.ndarray
_NO_VARIANCE = 1e-10  # as a share of the largest


class Points(Protocol):
    def __len__(self) -> int: ...

    def squared(self, rows: Rows, columns: Rows) -> np.ndarray:
        """Squared distances."""


@dataclass(frozen=True)
class Vectors:
    """Centred, so that distances lose little to rounding. `origin` is where zero went."""

    values: np.ndarray
    origin: np.ndarray
    on_sphere: bool

    @classmethod
    def of(cls, values: np.ndarray, cosine: bool = False) -> Self:
        """Scale and centre `values`. With `cosine`, distances are chords of the unit sphere."""
        values = values / max(float(values.max()), -float(values.min()), 1e-300)
        if cosine:
            values /= np.abs(values).max(axis=1, keepdims=True).clip(np.finfo(values.dtype).tiny)
            values /= np.linalg.norm(values, axis=1, keepdims=True).clip(1)
        mean = values.mean(axis=0, dtype=float).astype(values.dtype)
        values -= mean
        return cls(values, -mean, cosine)

    def __len__(self) -> int:
        return len(self.values)

    def only(self, rows: Rows) -> Self:
        return type(self)(self.values[rows], self.origin, self.on_sphere)

    def squared(self, rows: Rows, columns: Rows) -> np.ndarray:
        first, second = self.values[rows].astype(float), self.values[columns].astype(float)
        centre = first[0].copy()
        first -= centre
        second -= centre
        norms = np.einsum("ij,ij->i", first, first)[:, None] + np.einsum("ij,ij->i", second, second)
        return np.asarray((norms - 2 * first @ second.T).clip(0))

    def principal(self) -> np.ndarray:
        """Coordinates on the axes that have variance, about the first origin if that matters."""
        mean = self.values.mean(axis=0, dtype=float)
        centred = self.values - mean
        if centred.shape[1] > len(centred):
            coordinates = _from_gram(centred @ centred.T)
            along = coordinates.T @ (centred @ (mean - self.origin)) / (coordinates**2).sum(axis=0)
        else:
            variances, axes = np.linalg.eigh(centred.T @ centred)
            axes = axes[:, variances > _NO_VARIANCE * variances[-1]]
            coordinates = centred @ axes
            along = (mean - self.origin) @ axes
        if not self.on_sphere:
            return coordinates
        across = np.sqrt(max(((mean - self.origin) ** 2).sum() - along @ along, 0))
        return np.c_[coordinates + along, np.full(len(coordinates), across)]


@dataclass(frozen=True)
class Distances:
    matrix: np.ndarray
    on_sphere = False

    def __len__(self) -> int:
        return len(self.matrix)

    def only(self, rows: Rows) -> Self:
        return type(self)(self.matrix[rows][:, rows])

    def squared(self, rows: Rows, columns: Rows) -> np.ndarray:
        return np.asarray(self.matrix[rows][:, columns].astype(float) ** 2)

    def principal(self) -> np.ndarray:
        """Coordinates by classical scaling, which keeps the Euclidean part."""
        return _from_gram(gram(self.squared(slice(None), slice(None))))


def gram(squared: np.ndarray) -> np.ndarray:
    """Inner products about the centroid, from squared distances `[..., n, n]`."""
    rows = squared - squared.mean(axis=-1, keepdims=True)
    return np.asarray((rows.mean(axis=-2, keepdims=True) - rows) / 2)


def _from_gram(inner: np.ndarray) -> np.ndarray:
    variances, axes = eigh(inner, driver="evd")
    kept = variances > _NO_VARIANCE * variances[-1]
    return np.asarray(axes[:, kept] * np.sqrt(variances[kept]))
