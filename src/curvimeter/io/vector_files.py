"""A table of vectors from NumPy's formats, safetensors, Parquet or text."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import IO, Any

import numpy as np

from curvimeter import limits
from curvimeter.errors import InputError, first_line, setting
from curvimeter.io import vector_tables
from curvimeter.io.columns import MissingColumnError, column_place, match_column
from curvimeter.io.delimited import SEPARATORS
from curvimeter.io.layout import Hints
from curvimeter.io.notes import Notes
from curvimeter.io.streams import is_compressed, opened, read_lines, suffix_of
from curvimeter.io.table import Table
from curvimeter.io.tables import open_table

_PICKLES = ".pt", ".pth", ".pkl", ".pickle", ".bin", ".joblib", ".model", ".ckpt"
Texts = list[str] | None


@dataclass
class VectorFile:
    values: Any  # `[points, width]`, perhaps mapped from the disk
    notes: Notes
    texts: dict[str, list[str]] = field(default_factory=dict)  # columns that are no coordinates
    label_column: str | None = None

    def names_and_labels(self) -> tuple[Texts, Texts]:
        return names_and_labels(self.texts, self.label_column)


def names_and_labels(texts: dict[str, list[str]], chosen: str | None = None) -> tuple[Texts, Texts]:
    """Names are the first column whose cells mostly differ, and labels the first other one."""
    naming = [key for key, cells in texts.items() if 2 * len(set(cells)) > len(cells)]
    chosen = chosen or next((key for key in texts if key not in naming), None)
    names = texts[naming[0]] if naming else None
    labels = texts[chosen] if chosen else None
    return names, labels


def read_vectors(
    path: Path,
    array: str | None = None,
    label_column: str | None = None,
    columns: str | None = None,
    encoding: str = "utf-8",
) -> VectorFile:
    notes = Notes(path)
    suffix = suffix_of(path)
    if suffix in _PICKLES:
        raise InputError(
            f"{path} is binary or pickled, and pickles are never loaded. "
            "Save it as .npy, safetensors or text."
        )
    if suffix not in (".npy", ".npz", ".safetensors"):
        table, promised = vector_tables.open_vector_table(path, encoding, notes)
        vectors = _from_table(table, array, label_column, columns, promised)
    elif columns or (array and suffix == ".npy"):
        option = "columns" if columns else "array"
        raise InputError(f"{path} has no named {option} to choose. Leave {setting(option)} out.")
    else:
        vectors = _binary(path, suffix, array, notes)
        if label_column:
            vectors.label_column = match_column(label_column, list(vectors.texts))
            if not vectors.label_column:
                missing = MissingColumnError(path, label_column, list(vectors.texts))
                raise InputError(f"{missing} Name one that holds labels, or a file of them.")
    if len(vectors.values.shape) != 2:
        raise InputError(
            f"{path} has shape {tuple(vectors.values.shape)}. Give a row for each vector."
        )
    besides = f", beside {', '.join(list(vectors.texts)[:12])}" if vectors.texts else ""
    rows, width = vectors.values.shape
    notes.say(f"{rows:,} rows of {width:,} numbers{besides}")
    return vectors


def read_labels(path: Path, encoding: str, count: int) -> tuple[Texts, Texts]:
    """Read names and labels from a file with a label on each line, or a table with a header."""
    lines = [line.removesuffix("\n") for line in read_lines(path, encoding)]
    filled = [line for line in lines if line.strip()]
    if count in (len(lines), len(filled)):
        return None, lines if len(lines) == count else filled
    table = open_table(path, encoding, Hints(separators=SEPARATORS, header=True), Notes(path))
    texts = {table.heading(place): table.column(place) for place in range(table.width)}
    headed = table.width > 1 or match_column("label", table.header)
    if not headed or len(next(iter(texts.values()))) != count:
        raise InputError(
            f"{path} has {len(filled):,} labels for {count:,} vectors. Give one on each line, or "
            "a table with a header and a row for each."
        )
    return names_and_labels(texts)


def _from_table(
    table: Table, array: str | None, label: str | None, columns: str | None, promised: int | None
) -> VectorFile:
    label_place = column_place(table.place, table.header, label, "label_column") if label else None
    if label_place is not None and label_place not in table.sampled_columns:
        raise InputError(f"{table.place} has no column {label}. Name one that holds labels.")
    names = {place: table.name_of(place).strip('"') for place in table.sampled_columns}
    lists = {names[place]: place for place in vector_tables.list_columns(table)}
    if array and (columns or not lists):
        raise InputError(f"{table.place} has no list to choose. Leave {setting('array')} out.")
    if columns:
        used = vector_tables.chosen_columns(table, columns)
    elif lists:
        shapes = dict.fromkeys(lists, (0, 0))  # any two axes make it a table to choose from
        used = [lists[_choice(table.place, shapes, array)]]
    else:
        used = vector_tables.coordinate_columns(table, label_place)
    values = table.numbers(used)
    if promised not in (None, len(values)):
        raise InputError(
            f"{table.place} promises {promised:,} vectors and holds {len(values):,}, so it is cut "
            "short or has been edited. Copy it again, or correct its first line."
        )
    others = sorted(names.keys() - {*used, *lists.values()})
    rows = [row.cells for row in table.cells(others)] if others else []
    texts = {}
    for index, place in enumerate(others):
        texts[names[place]] = [str(cells[index]) for cells in rows]
    return VectorFile(
        values, table.notes, texts, None if label_place is None else names[label_place]
    )


def read_tensor(path: Path, name: str | None) -> np.ndarray:
    from safetensors import safe_open

    with safe_open(path, "numpy") as tensors:
        slices = {key: tensors.get_slice(key) for key in list(tensors.keys())}
        # A quantized table's scales and biases are no tables of their own.
        offered = [key for key in slices if name or not key.endswith((".scales", ".biases"))]
        name = _choice(path, {key: slices[key].get_shape() for key in offered}, name)
        if name.removesuffix("weight") + "scales" in slices or f"{name}.absmax" in slices:
            raise InputError(
                f"{name} in {path} is quantized, so it holds packed codes and no coordinates. "
                "Choose the model that it was made from."
            )
        if not re.match("BF16|F8", slices[name].get_dtype()):
            return np.asarray(tensors.get_tensor(name))
    with safe_open(path, "pt") as tensors:  # NumPy has no such types
        return np.asarray(tensors.get_tensor(name).float().numpy())


def _binary(path: Path, suffix: str, array: str | None, notes: Notes) -> VectorFile:
    from safetensors import SafetensorError

    packed = is_compressed(path)
    if packed and suffix == ".safetensors":
        raise InputError(f"{path} is compressed, and safetensors are read in place. Unpack it.")
    try:
        with opened(path) as stream:
            if suffix == ".safetensors":
                return VectorFile(read_tensor(path, array), notes)
            if suffix == ".npz":
                return _archive(path, stream, array, notes)
            shape = _shape(path, stream)
            if packed:
                limits.check_numbers(prod(shape), path)
            stream.seek(0)
            return VectorFile(np.load(stream) if packed else np.load(path, "r"), notes)
    except InputError:
        raise
    except (ValueError, EOFError, zipfile.BadZipFile, SafetensorError) as error:
        raise InputError(
            f"{path} is no whole {suffix} file ({first_line(error)}). Save it again."
        ) from error


def _shape(place: object, stream: IO[bytes]) -> tuple[int, ...]:
    """The shape that an `.npy` header states. An array of pickled objects is refused."""
    if np.lib.format.read_magic(stream) == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
    if dtype.hasobject:
        raise InputError(
            f"{place} holds pickled objects, which are never loaded. "
            "Save an array of numbers whose rows are equally long."
        )
    return shape


def _archive(path: Path, stream: IO[bytes], array: str | None, notes: Notes) -> VectorFile:
    """Read one table of an `.npz` file, and each list that has an entry for every row."""
    with np.load(stream) as arrays:
        shapes = {}
        pickled = []  # the error of each array that cannot be loaded
        for member in arrays.zip.infolist():
            name = member.filename.removesuffix(".npy")
            limits.check_numbers(member.file_size // 8, path)
            try:
                shapes[name] = _shape(f"{name} in {path}", arrays.zip.open(member))
            except InputError as error:
                pickled.append(error)
        if pickled and not any(len(shape) == 2 for shape in shapes.values()):
            raise pickled[0]
        notes.count("arrays of pickled objects passed over", times=len(pickled))
        values = arrays[_choice(path, shapes, array)]
        beside = (name for name, shape in shapes.items() if shape == values.shape[:1])
        texts = {name: arrays[name].astype(str).tolist() for name in beside}
        return VectorFile(values, notes, texts)


def _choice(path: object, shapes: Mapping[str, Sequence[int]], wanted: str | None) -> str:
    """The name of the wanted array with two axes, or of the only one."""
    tables = [name for name, shape in shapes.items() if len(shape) == 2]
    if not tables:
        raise InputError(f"{path} holds no array with a row for each vector. Save one.")
    only = tables[0] if len(tables) == 1 else None
    chosen = match_column(wanted, tables) if wanted else only
    if chosen:
        return chosen
    listed = ", ".join(tables[:6]) + (", ..." if len(tables) > 6 else "")
    raise InputError(f"{path} holds the tables {listed}. Choose one with {setting('array')}.")
