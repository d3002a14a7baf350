"""The distributions that one output layer can predict, and their curvature."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from curvimeter.errors import InputError
from curvimeter.geometry.riemann.softmax.algebra import Algebra, Array, algebra_on
from curvimeter.geometry.riemann.softmax.coordinates import ROWS_AT_ONCE, is_small, whitened
from curvimeter.geometry.riemann.softmax.exact import exact_sum
from curvimeter.geometry.riemann.softmax.sampled import sampled_sums
from curvimeter.io.arrays import as_numbers, finite_numbers
from curvimeter.progress import progress
from curvimeter.threads import blocks, run_threaded, serial_blas

STATES_AT_ONCE = 32
# Shares of the value, or of 1 if that is more. Rounding below the first is ignored, and above the
# second it makes the value NaN.
ROUNDING, UNUSABLE = 1e-9, 0.25
Probabilities = Callable[[slice], np.ndarray]  # `[states, V]`, for some of the states


@dataclass(frozen=True)
class Family:
    rows: Array  # [V, r]
    to_span: np.ndarray  # [d, r]
    shift: np.ndarray  # [V]
    tokens: np.ndarray  # [V]; masked ones are no part of the family
    algebra: Algebra
    threads: int

    @classmethod
    def of(cls, weight: Any, bias: ArrayLike | None, threads: int, device: str = "cpu") -> Self:
        """The family of an output layer. `weight` is any array or tensor, and is read in blocks."""
        size, width = weight.shape
        shift = np.zeros(size) if bias is None else as_numbers(bias, "bias")
        if shift.shape != (size,):
            raise InputError(
                f"bias has shape {shift.shape}. Give one number for each row of weight."
            )
        tokens = np.flatnonzero(shift != -np.inf)
        shift = finite_numbers(shift[tokens], "bias")

        def read(block: slice) -> np.ndarray:
            unmasked = block if len(tokens) == size else tokens[block]
            return finite_numbers(weight[unmasked], "weight")

        with serial_blas():
            stored_as = str(weight.dtype).removeprefix("torch.")
            rows, to_span = whitened(read, len(tokens), width, stored_as, threads)
        algebra = algebra_on("cpu" if is_small(*rows.shape) else device)
        return cls(algebra.put(rows), to_span, shift, tokens, algebra, threads)

    @property
    def rank(self) -> int:
        return int(self.rows.shape[1])

    def logits(self, states: np.ndarray) -> np.ndarray:
        inside = self.algebra.put(states @ self.to_span, self.rows.dtype)
        with serial_blas():
            logits = self.algebra.get(inside @ self.rows.T) + self.shift
        return np.asarray(logits - logits.max(axis=1, keepdims=True))

    def probabilities(self, states: np.ndarray) -> np.ndarray:
        probability = np.exp(self.logits(states))
        return np.asarray(probability / probability.sum(axis=1, keepdims=True))

    def gaussian(self, stream: np.random.Generator) -> Self:
        """Gaussian rows with the same covariance. They replace this family's, to save memory."""
        get = self.algebra.get
        size = len(self.rows)
        parts = blocks(size, ROWS_AT_ONCE)
        mean = sum(get(self.rows[part]).sum(axis=0, dtype=float) for part in parts) / size
        with serial_blas():
            squares = sum(get(self.rows[part].T @ self.rows[part]) / size for part in parts)
            colouring = np.linalg.cholesky(squares - np.outer(mean, mean))
        for part in parts:
            noise = stream.standard_normal((part.stop - part.start, self.rank), np.float32)
            self.rows[part] = self.algebra.put(noise)
        return replace(self, to_span=self.to_span @ colouring)

    def curvature(
        self,
        probabilities: Probabilities,
        count: int,
        planes: Mapping[str, np.ndarray],
        seed: int,
        label: str = "states",
    ) -> pd.DataFrame:
        """The columns of `softmax_curvature` at `count` states.

        Each of `planes` is `[count, 2, d]`, and gives a column of its name and one of its error.
        """
        chosen = np.empty((count, len(planes), 2, self.rank))
        # For all planes and for each chosen one: K, its error and its rounding.
        estimates = np.empty((count, 1 + len(planes), 3))
        with serial_blas(), progress(None, label, total=count) as bar:
            for place, directions in enumerate(planes.values()):
                chosen[:, place] = directions @ self.to_span
            for batch in blocks(count, STATES_AT_ONCE):
                streams = [np.random.default_rng([seed, state]) for state in range(count)[batch]]
                estimates[batch] = self._sums(probabilities(batch), chosen[batch], streams)
                bar.update(len(streams))
        value, error, rounding = estimates.T
        scale = np.maximum(np.abs(value), 1)
        error = np.hypot(error, rounding * (rounding > ROUNDING * scale))
        value, error = np.where(rounding < UNUSABLE * scale, [value, error], np.nan)
        scalar = value[0] * self.rank * (self.rank - 1)
        table = pd.DataFrame({"scalar": scalar, "sectional": value[0], "error": error[0]})
        table["dimension"] = self.rank
        for place, name in enumerate(planes, start=1):
            table[name], table[f"{name}_error"] = value[place], error[place]
        return table

    def _sums(
        self,
        probabilities: np.ndarray,
        planes: np.ndarray,
        streams: list[np.random.Generator],
    ) -> list[np.ndarray]:
        if is_small(*self.rows.shape):
            states = zip(probabilities, planes, streams, strict=True)
            return run_threaded(lambda state: exact_sum(self.rows, *state), states, self.threads)
        return sampled_sums(self.algebra, self.rows, probabilities, planes, streams, self.threads)
