"""A caller's list, array or tensor, as float64."""

from typing import Any

import numpy as np

from curvimeter.errors import InputError, first_line


def as_numbers(values: Any, name: str) -> np.ndarray:
    try:
        array = np.asarray(_without_tensors(values))
        if array.dtype.kind in "cmM" or np.ma.is_masked(values):
            cause = "it holds complex numbers, times or masked values"
            raise TypeError(cause)
        return array.astype(float)
    except (TypeError, ValueError, RuntimeError, OverflowError) as error:
        raise InputError(
            f"{name} is not an array of real numbers ({first_line(error)}). "
            "Give a list, an array or a tensor."
        ) from error


def finite_numbers(values: Any, name: str) -> np.ndarray:
    array = as_numbers(values, name)
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or an infinity. Give finite numbers.")
    return array


def _without_tensors(values: Any) -> Any:
    """Convert tensors here, since NumPy takes none with a gradient, on a GPU or in bfloat16."""
    if isinstance(values, list | tuple):
        return [_without_tensors(value) for value in values]
    if not hasattr(values, "detach"):
        return values
    tensor = values.detach().cpu()
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
