"""An `.npz` file of predictions, as a table."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from curvimeter import limits
from curvimeter.errors import InputError, first_line
from curvimeter.io.cells import Row
from curvimeter.io.notes import Notes
from curvimeter.io.predictions.names import named_for
from curvimeter.io.streams import opened
from curvimeter.io.table import Table

Arrays = dict[str, np.ndarray]


class ArchiveTable(Table):
    """Each array is a column. Predictions `[sequences, positions]` are grouped by sequence."""

    def __init__(self, path: Path, notes: Notes) -> None:
        arrays = _load(path)
        shape = _shape_of_predictions(arrays)
        if len(shape) == 2:
            _refuse_unshifted(path, arrays, shape)
            arrays = {"group": np.indices(shape)[0]} | arrays
        fitting = {name: own for name, own in arrays.items() if own.shape[: len(shape)] == shape}
        count = int(np.prod(shape))
        self._arrays = [own.reshape(count, *own.shape[len(shape) :]) for own in fitting.values()]

        def rows() -> Iterator[Row]:
            for at in range(count):
                yield Row(at + 1, [own[at].tolist() for own in self._arrays])

        super().__init__(notes, list(fitting), len(fitting), rows)

    def column(self, place: int) -> list[Any]:
        own = self._arrays[place]
        return list((own.astype(str) if own.dtype.kind == "S" else own).tolist())

    def numbers(self, places: Sequence[int]) -> np.ndarray:
        arrays = [self._arrays[at] for at in places]
        if any(own.dtype.kind not in "fiub" or own.ndim > 2 for own in arrays):
            return super().numbers(places)
        return arrays[0] if arrays[0].ndim == 2 else np.column_stack(arrays)


def _load(path: Path) -> Arrays:
    try:
        with opened(path) as stream, np.load(stream, allow_pickle=False) as arrays:
            limits.check_numbers(sum(own.file_size for own in arrays.zip.infolist()) // 8, path)
            return dict(arrays)
    except InputError:
        raise
    except (ValueError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} is no whole .npz file without pickles ({first_line(error)}). Save it again."
        ) from error


def _shape_of_predictions(arrays: Arrays) -> tuple[int, ...]:
    """That of the largest array, less its axis of classes."""
    shapes = [own.shape for own in arrays.values() if own.ndim] or [(0,)]
    largest = max(shapes, key=lambda shape: (len(shape), shape[0]))
    of_outcomes = named_for("correct", list(arrays)) and all(len(own) == 2 for own in shapes)
    return largest[:2] if len(largest) == 3 or of_outcomes else largest[:1]


def _refuse_unshifted(path: Path, arrays: Arrays, shape: tuple[int, ...]) -> None:
    """A causal model's scores at one position are for the label at the next."""
    for scores in (own for own in arrays.values() if own.ndim == 3):
        top = scores.argmax(axis=2)
        for labels in (own for own in arrays.values() if own.shape == shape):
            if (top[:, :-1] == labels[:, 1:]).sum() > 2 * (top == labels).sum() + 10:
                raise InputError(
                    f"{path}: the scores at each position fit the next one's label, as a causal "
                    "model's do. Save logits[:, :-1] with labels[:, 1:]."
                )
