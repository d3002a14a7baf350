"""From an entry of `params.yaml` to its table, with any names and labels."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from curvimeter.io.hub import ModelRef
from curvimeter.io.paths import expanded
from curvimeter.io.vector_files import read_labels, read_vectors
from curvimeter.pipeline.settings import DataFile
from curvimeter.text.row_names import without_running_text
from curvimeter.toolkit.parameters import VectorSource


@dataclass
class Table:
    values: np.ndarray
    names: list[str] | None = None
    labels: list[str] | None = None
    reading: list[str] = field(default_factory=list)
    revisions: dict[str, str] = field(default_factory=dict)


def read_table(
    entry: VectorSource,
    model_of: Callable[[str], ModelRef],
    label_column: str | None = None,
    label_file: DataFile | None = None,
) -> Table:
    if entry.model:
        table = _embeddings(model_of(entry.model), entry.array)
    else:
        path = expanded(str(entry.path))
        file = read_vectors(path, entry.array, label_column, entry.columns, entry.encoding)
        names, labels = file.names_and_labels()
        table = Table(file.values, names, labels, file.notes.for_the_page)
    if label_file:
        path = expanded(label_file.path)
        names, table.labels = read_labels(path, label_file.encoding, len(table.values))
        table.names = table.names or names
    if not entry.public:
        table.labels = without_running_text(table.labels, "label of row")
        if not entry.model:  # a model's rows are named by its tokens
            table.names = without_running_text(table.names, "row")
    return table


def _embeddings(model: ModelRef, tensor: str | None) -> Table:
    """Without the rows that pad the table beyond the vocabulary."""
    from curvimeter.models.backbones.embeddings import input_embeddings
    from curvimeter.text.tokenizing import load_tokenizer, token_texts

    table = Table(input_embeddings(model, slice(None), tensor, "array"), revisions=model.resolved())
    tokenizer_file = None if tensor else model.find("tokenizer.json")
    if tokenizer_file:
        tokenizer = load_tokenizer(tokenizer_file)
        table.values = table.values[: tokenizer.get_vocab_size()]
        table.names = token_texts(tokenizer, range(len(table.values)))
    return table
