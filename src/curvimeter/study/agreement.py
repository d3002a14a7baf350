"""When two runs' numbers count as the same. `docs/sharing.md` states these tolerances."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd

from curvimeter.errors import InputError
from curvimeter.stats.bootstrap import Estimate

# A float32 holds seven digits, and long sums lose two or three of them.
RELATIVE, ABSOLUTE = 1e-4, 1e-6


def agree(first: str | Estimate | None, second: str | Estimate | None) -> bool:
    """Two verdicts are equal, or two 95% intervals overlap.

    >>> agree({"value": 1, "interval": [0, 2]}, {"value": 3, "interval": [1.5, 4]})
    True
    >>> agree({"value": 1, "interval": None}, {"value": 1.01, "interval": None})
    False
    """
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return first == second
    if within_rounding(first["value"], second["value"]):
        return True
    if not (first["interval"] and second["interval"]):
        return False
    # An end that is undefined becomes NaN, which overlaps nothing.
    (low, high), (other_low, other_high) = np.array([first["interval"], second["interval"]], float)
    return bool(low <= other_high and other_low <= high)


def within_rounding(first: object, second: object) -> bool:
    """Of two values as JSON holds them.

    >>> within_rounding({"a": [0.3, 7]}, {"a": [0.1 + 0.2, 7]}), within_rounding(100_000, 100_001)
    (True, False)
    """
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(
            within_rounding(first[key], second[key]) for key in first
        )
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(within_rounding, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return first == second


def files_agree(first: Path, second: Path) -> bool | None:
    """Whether all their numbers are within rounding. None if one is absent, or is no record."""
    if not (first.is_file() and second.is_file()):
        return None
    try:
        if first.suffix == ".json":
            return within_rounding(json.loads(first.read_bytes()), json.loads(second.read_bytes()))
        if read := {".csv": pd.read_csv, ".parquet": pd.read_parquet}.get(first.suffix):
            return _tables_agree(read(first), read(second))
    except ValueError as error:
        raise InputError(f"the published {second.name} is not as curvimeter writes it.") from error
    return None


def _tables_agree(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    try:
        pd.testing.assert_frame_equal(first, second, rtol=RELATIVE, atol=ABSOLUTE)
    except AssertionError:
        return False
    return True
