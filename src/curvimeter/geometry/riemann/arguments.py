"""What a caller hands to the geometry functions, made float64 or refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from curvimeter.errors import InputError, first_line
from curvimeter.geometry.riemann.metrics import Metric, evaluate, in_float64

EPSILON, FLOAT32_EPSILON = torch.finfo(torch.float64).eps, torch.finfo(torch.float32).eps
_COMPLEX_CAUSE = "found complex numbers"


def as_points(points: Any, name: str) -> Tensor:
    try:
        tensor = _as_tensor(points)
    except (TypeError, ValueError, RuntimeError, OverflowError) as error:
        raise InputError(
            f"{name} cannot be read: {first_line(error)}. Give real numbers in rows of one length."
        ) from error
    if not tensor.ndim or not tensor.shape[-1] or not tensor.isfinite().all():
        raise InputError(f"{name} must be finite, with coordinates on the last axis.")
    return tensor


def _as_tensor(values: Any) -> Tensor:
    if isinstance(values, list | tuple) and any(
        isinstance(part, Tensor | list | tuple) for part in values
    ):
        return torch.stack([_as_tensor(part) for part in values])
    is_complex = values.is_complex() if isinstance(values, Tensor) else np.iscomplexobj(values)
    if is_complex:
        raise TypeError(_COMPLEX_CAUSE)
    if isinstance(values, Tensor):
        return values.detach().to_dense().double()
    # A copy, since torch cannot share a read-only or reversed array.
    return torch.from_numpy(np.array(values, dtype=float))


def as_bounds(bounds: Any) -> tuple[float, float]:
    if bounds is None:
        return -torch.inf, torch.inf
    try:
        low, high = map(float, bounds)
        if low <= high:
            return low, high
    except (TypeError, ValueError, RuntimeError):
        pass
    raise InputError("bounds must be two numbers (low, high), in that order, for every coordinate.")


@contextmanager
def blaming_the_metric() -> Iterator[None]:
    """Turn an exception from the caller's metric into an `InputError` with advice."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"the metric raised {type(error).__name__}: {first_line(error)}. It must take float64 "
            "points [..., n] with the right n: write x[..., 1] and not x[1], and use torch "
            "operations and not NumPy, math or .item()."
        ) from error


class GuardedMetric:
    """A caller's metric in float64. It sees only `[m, n]` batches, and fails by `InputError`."""

    def __init__(self, metric: Metric) -> None:
        if not callable(metric):
            raise InputError(
                f"the metric is of type {type(metric).__name__}. Pass a function of the points "
                "first, such as `lambda x: matrix`."
            )
        with blaming_the_metric():
            self.inner: Any = in_float64(metric) if isinstance(metric, nn.Module) else metric
        self.epsilon = EPSILON  # of the type that the metric last returned

    def __call__(self, points: Tensor) -> Tensor:
        flat = points.reshape(-1, points.shape[-1]).clone()  # the metric may write into it
        with blaming_the_metric():
            matrix = evaluate(self.inner, flat)
        self.epsilon = EPSILON if matrix.dtype == torch.float64 else FLOAT32_EPSILON
        return matrix.double().reshape(*points.shape, points.shape[-1])
