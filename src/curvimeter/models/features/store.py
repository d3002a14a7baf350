"""Features on disk: a record a prediction, split after split, read through a memory map."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch

from curvimeter.models.features.logit_statistics import BUCKETS, Columns

# A structured array of `record_type`.
Features: TypeAlias = np.ndarray
_SCALARS = ("entropy", "recent_surprisal", "position", "correct", "surprisal")


def record_type(width: int) -> np.dtype:
    return np.dtype(
        [
            ("split", "i4"),
            ("document", "i4"),
            ("profile", "f4", (BUCKETS,)),
            *((name, "f4") for name in (*_SCALARS, "temperature", "tempered_confidence")),
            ("precision", "S8"),  # the backbone's, where the record was made
            ("weights", "S16"),  # its digest
            ("hidden", "f2", (width,)),
        ],
    )


def write_no_features(path: Path) -> None:
    np.save(path, np.zeros(0, record_type(1)))


def read_features(path: Path, splits: Iterable[str]) -> dict[str, Features]:
    """The features of each of `splits`, which are in the order of `windows.json`.

    The result is empty for a file with no features.
    """
    records = np.load(path, mmap_mode="r", allow_pickle=False)
    if not len(records):
        return {}
    names = list(splits)
    bounds = np.searchsorted(records["split"], np.arange(len(names) + 1))
    return {name: records[bounds[split] : bounds[split + 1]] for split, name in enumerate(names)}


def backbone_field(features: Features, name: str) -> str | None:
    """The `precision` or `weights` of the backbone that made them, or None if they do not say."""
    return features[name][0].decode() if name in (features.dtype.names or ()) else None


def as_columns(features: Features) -> Columns:
    names = ("hidden", "profile", *_SCALARS)
    return {name: torch.from_numpy(features[name].copy()).float() for name in names}
