"""The leading eigenvectors of a symmetric matrix."""

import numpy as np
from scipy.linalg import eigh


def leading_eigenpairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenvalues in rising order, and their vectors as columns."""
    size = len(matrix)
    values, vectors = eigh(matrix, subset_by_index=(size - count, size - 1))
    if len(values) < count:  # LAPACK's search for a subset can lose some among many equal values
        values, vectors = np.linalg.eigh(matrix)
    return values[-count:], vectors[:, -count:]
