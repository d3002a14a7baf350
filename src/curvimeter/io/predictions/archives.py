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
        fitting = {
            name: array for name, array in arrays.items() if array.shape[: len(shape)] == shape
        }
        count = int(np.prod(shape))
        self._arrays = [
            array.reshape(count, *array.shape[len(shape) :]) for array in fitting.values()
        ]

        def rows() -> Iterator[Row]:
            for index in range(count):
                yield Row(index + 1, [array[index].tolist() for array in self._arrays])

        super().__init__(notes, list(fitting), len(fitting), rows)

    def column(self, place: int) -> list[Any]:
        array = self._arrays[place]
        return list((array.astype(str) if array.dtype.kind == "S" else array).tolist())

    def numbers(self, places: Sequence[int]) -> np.ndarray:
        arrays = [self._arrays[place] for place in places]
        if any(array.dtype.kind not in "fiub" or array.ndim > 2 for array in arrays):
            return super().numbers(places)
        return arrays[0] if arrays[0].ndim == 2 else np.column_stack(arrays)


def _load(path: Path) -> Arrays:
    try:
        with opened(path) as stream, np.load(stream, allow_pickle=False) as arrays:
            size = sum(member.file_size for member in arrays.zip.infolist())
            limits.check_numbers(size // 8, path)
            return dict(arrays)
    except InputError:
        raise
    except (ValueError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} is no whole .npz file without pickles ({first_line(error)}). Save it again."
        ) from error


def _shape_of_predictions(arrays: Arrays) -> tuple[int, ...]:
    """The shape of the largest array, less its axis of classes."""
    shapes = [array.shape for array in arrays.values() if array.ndim] or [(0,)]
    largest = max(shapes, key=lambda shape: (len(shape), shape[0]))
    of_outcomes = named_for("correct", list(arrays)) and all(len(shape) == 2 for shape in shapes)
    return largest[:2] if len(largest) == 3 or of_outcomes else largest[:1]


def _refuse_unshifted(path: Path, arrays: Arrays, shape: tuple[int, ...]) -> None:
    """Refuse scores that fit the next position's label, as a causal model's do."""
    possible_scores = [array for array in arrays.values() if array.ndim == 3]
    possible_labels = [array for array in arrays.values() if array.shape == shape]
    for scores in possible_scores:
        top = scores.argmax(axis=2)
        for labels in possible_labels:
            if (top[:, :-1] == labels[:, 1:]).sum() > 2 * (top == labels).sum() + 10:
                raise InputError(
                    f"{path}: the scores at each position fit the next one's label, as a causal "
                    "model's do. Save logits[:, :-1] with labels[:, 1:]."
                )
