"""Windows on disk: one padded row each, split after split, read through a memory map."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

PADDING = -1


def window_type(length: int) -> np.dtype:
    return np.dtype([("document", "i4"), ("ids", "i4", (length + 1,))])


def write_windows(
    path: Path, windows: Iterable[tuple[str, tuple[int, list[int]]]], length: int
) -> dict[str, list[int]]:
    """Store `(split, (document, ids))` in any order. Returns each split's first and last+1 row."""
    row = np.zeros((), window_type(length))
    counts: dict[str, int] = {}
    with TemporaryDirectory(dir=path.parent) as folder:
        for split, (document, ids) in windows:
            counts[split] = counts.get(split, 0) + 1
            row["document"] = document
            row["ids"] = ids + [PADDING] * (length + 1 - len(ids))
            index = list(counts).index(split)
            with Path(folder, str(index)).open("ab") as spool:
                spool.write(row.tobytes())
        with path.open("wb") as stream:
            shape = (sum(counts.values()),)
            header = {"descr": row.dtype.descr, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(stream, header)
            for index in range(len(counts)):
                with Path(folder, str(index)).open("rb") as spooled:
                    shutil.copyfileobj(spooled, stream)
    ends = np.cumsum(list(counts.values())).tolist()
    return {split: [end - counts[split], end] for split, end in zip(counts, ends, strict=True)}


def read_windows(path: Path, ranges: dict[str, list[int]]) -> dict[str, np.ndarray]:
    rows = np.load(path, mmap_mode="r", allow_pickle=False)
    return {split: rows[first:end] for split, (first, end) in ranges.items()}


def predictions_in(windows: np.ndarray) -> np.ndarray:
    """How many tokens each window predicts: all but its first and its padding."""
    return np.asarray((windows["ids"][:, 1:] != PADDING).sum(axis=1))


def first_tokens(windows: np.ndarray, count: int) -> np.ndarray:
    """The fewest leading windows that hold `count` predictions."""
    running_total = predictions_in(windows[:count]).cumsum()
    return windows[: np.searchsorted(running_total, count) + 1]
