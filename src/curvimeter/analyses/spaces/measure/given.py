"""From a file, or from what a caller holds, to the subject that it stands for."""

from collections.abc import Hashable, Sequence
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from curvimeter.analyses.spaces.measure.subjects import Subject
from curvimeter.errors import InputError, setting
from curvimeter.geometry.graph.named import Amount, named_graph
from curvimeter.io.cells import is_fraction, mostly_numbers
from curvimeter.io.edge_columns import named_ends
from curvimeter.io.graph_files import is_of_graphs_alone
from curvimeter.io.notes import Notes
from curvimeter.io.streams import suffix_of
from curvimeter.io.vector_tables import list_columns, open_vector_table

_OF_VECTORS = ".npy", ".npz", ".safetensors", ".vec", ".emb", ".pt", ".pkl", ".bin"
_WIDE = 4  # columns of numbers, which is more than an edge list has
_CURE = f"Set {setting('kind', 'graph')} or {setting('kind', 'vectors')}."


def kind_of_file(path: Path, encoding: str) -> str:
    """`graph`, or `vectors`, which may be a table of distances."""
    if suffix_of(path) in _OF_VECTORS:
        return "vectors"
    if is_of_graphs_alone(path, encoding):
        return "graph"
    table, is_word2vec = open_vector_table(path, encoding, Notes(path).again())
    if is_word2vec or list_columns(table):
        return "vectors"
    columns = list(table.sampled_columns.values())
    numeric = [cells for cells in columns if mostly_numbers(cells)]
    rows = sum(1 for _ in islice(table.rows(), len(columns) + 3))
    # A square comes first, since its headings, such as "town a" and "town b", can look like ends.
    if len(numeric) >= _WIDE and abs(rows - len(numeric)) < 2:
        cells = [cell for column in numeric for cell in column]
        zeros = sum(not cell.strip("0.,") for cell in cells)
        return "graph" if 2 * zeros > len(cells) else "vectors"  # few distances are 0
    if named_ends(table.header):
        return "graph"
    if len(numeric) >= _WIDE:
        return "vectors"
    first, second = (*columns, ())[:2]
    if any(mostly_numbers(cells) and any(map(is_fraction, cells)) for cells in (first, second)):
        return "vectors"
    if len(numeric) < 2 or not table.header:
        return "graph"
    raise InputError(f"{path} may hold a graph's edges, or points with whole coordinates. {_CURE}")


def subject_in_memory(data: Any, metric: str | None, length: Amount, seed: int) -> Subject:
    if metric is None and (length or _is_a_graph(data)):
        return Subject.of_a_graph(named_graph(data, length, directed=False))
    if length:
        raise InputError("length is for a graph, and metric for a table. Leave one out.")
    if metric is None and _may_be_edges(data):
        raise InputError(
            "the table may hold a graph's edges, or points with whole coordinates. Give edges as a "
            "list of tuples, or set metric='euclidean'."
        )
    names: Sequence[Hashable] | None = list(data.index) if isinstance(data, pd.DataFrame) else None
    return Subject.of_a_table(data, metric, names, seed)


def _may_be_edges(data: Any) -> bool:
    """Whether it is a narrow array or DataFrame that begins with two columns of integers."""
    if getattr(data, "ndim", 0) != 2 or not 2 <= data.shape[1] < _WIDE:
        return False
    types = list(data.dtypes)[:2] if isinstance(data, pd.DataFrame) else [data.dtype]
    return all(map(pd.api.types.is_integer_dtype, types))


def _is_a_graph(data: Any) -> bool:
    """Tuples are edges unless they hold fractions, and lists of numbers are vectors."""
    if isinstance(data, pd.DataFrame):
        if data.index.equals(data.columns) and len(data) >= _WIDE:  # a table of distances
            return False
        has_text = data.iloc[:, :2].select_dtypes("number").empty
        return has_text or bool(named_ends(list(map(str, data.columns))))
    if isinstance(data, list | tuple) and len(data) and isinstance(data[0], list | tuple):
        ends = data[0][:2]
        if not all(isinstance(end, Real) for end in ends):
            return True
        is_whole = not any(isinstance(end, float | np.floating) for end in ends)
        return isinstance(data[0], tuple) and len(data[0]) <= 3 and is_whole
    return hasattr(data, "tocsr") or not (hasattr(data, "shape") or isinstance(data, list | tuple))
