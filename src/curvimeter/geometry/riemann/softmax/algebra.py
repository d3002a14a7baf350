"""The few array operations in which NumPy and torch differ, so that one estimator serves both."""

import ctypes
from collections.abc import Callable
from functools import cache, lru_cache
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import solve_triangular

Array: TypeAlias = Any  # NumPy's or torch's


class Algebra(NamedTuple):
    xp: ModuleType
    put: Callable[..., Array]  # on the device, in an optional dtype
    get: Callable[[Array], np.ndarray]
    solve: Callable[[Array, Array, bool], Array]  # a triangular matrix, a right side, and "lower"
    cholesky: Callable[[Array], Array | None]  # may overwrite, and gives None if it fails


def algebra_on(device: str) -> Algebra:
    """torch's operations on a CUDA device, and NumPy's anywhere else.

    Apple's GPUs have no float64, and on a CPU NumPy's Gram matrix is the faster.
    """
    if device.startswith("cuda"):
        return torch_algebra(device)
    return Algebra(
        np,
        np.asarray,
        np.asarray,
        lambda matrix, right, lower: solve_triangular(matrix, right, 0, lower, check_finite=False),
        _cholesky,
    )


@cache
def _potrf() -> Callable[..., None]:
    from numba.extending import get_cython_function_address

    signature = ctypes.CFUNCTYPE(None, ctypes.c_char_p, *[ctypes.c_void_p] * 4)
    return signature(get_cython_function_address("scipy.linalg.cython_lapack", "dpotrf"))


@lru_cache(1)
def _upper(size: int) -> np.ndarray:
    return np.triu(np.ones((size, size)))


def _cholesky(matrix: np.ndarray) -> np.ndarray | None:
    """The lower Cholesky factor, or None if there is none. It may overwrite `matrix`.

    LAPACK is called directly: NumPy's copies double the time, and SciPy's wrapper holds the GIL.
    """
    matrix = np.ascontiguousarray(matrix, float)
    size, failed = ctypes.c_int(len(matrix)), ctypes.c_int()
    _potrf()(b"L", ctypes.byref(size), matrix.ctypes.data, ctypes.byref(size), ctypes.byref(failed))
    if failed.value:
        return None
    return np.multiply(matrix, _upper(len(matrix)), out=matrix).T


def torch_algebra(device: str) -> Algebra:
    import torch

    def cholesky(matrix: Array) -> Array | None:
        factor, failed = torch.linalg.cholesky_ex(matrix)
        return None if failed else factor

    # torch loads its CUDA solvers on first use, and fails if two threads do so (pytorch#90613).
    cholesky(torch.eye(2, device=device))
    return Algebra(
        torch,
        lambda array, dtype=None: torch.as_tensor(array, dtype=dtype, device=device),
        lambda tensor: tensor.cpu().numpy(),
        lambda matrix, right, lower: torch.linalg.solve_triangular(matrix, right, upper=not lower),
        cholesky,
    )
