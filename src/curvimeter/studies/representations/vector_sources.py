"""From an entry under `vectors` to its geometry."""

import numpy as np

from curvimeter.errors import InputError
from curvimeter.io.hub import ModelRef
from curvimeter.io.paths import expanded, shown
from curvimeter.io.vector_files import read_labels, read_vectors
from curvimeter.studies.parameters import Work
from curvimeter.studies.representations.api import vector_geometry
from curvimeter.studies.representations.stages.vector_geometry import VectorGeometry

_NAME_WORDS, _NAME_BYTES = 3, 40  # anything longer is running text


def geometry_of_source(work: Work) -> VectorGeometry:
    own, labels, revisions, reading = work.params.vectors[work.key], None, {}, []
    if own.model:
        values, names = _embedding_table(model := work.job.model(own.model), own.array)
        revisions = model.resolved()
    else:
        path = expanded(str(own.path))
        file = read_vectors(path, own.array, own.label_column, own.columns, own.encoding)
        values, (names, labels) = file.values, file.names_and_labels()
        reading = file.notes.for_the_page
    if own.label_file:
        path = expanded(own.label_file.path)
        other_names, labels = read_labels(path, own.label_file.encoding, len(values))
        names = names or other_names
    if not own.public:
        names = names if own.model else _without_running_text(names, "row")
        labels = _without_running_text(labels, "label of row")
    try:
        settings = {"sample": own.sample, "seed": work.params.seed, "threads": work.threads}
        found = vector_geometry(values, own.metric, labels=labels, names=names, **settings)
    except InputError as error:
        raise InputError(f"{own.model or own.path}: {error.message}") from error
    found.source = shown(str(own.model or own.path))
    found.revisions, found.reading = revisions, reading
    return found


def _without_running_text(texts: list[str] | None, kind: str) -> list[str] | None:
    """A long one is called by the first row that has it."""
    first: dict[str, int] = {}

    def called(row: int, text: str) -> str:
        short = (
            len(text.split()) <= _NAME_WORDS and len(text.encode(errors="replace")) <= _NAME_BYTES
        )
        return text if short else f"{kind} {first.setdefault(text, row)}"

    return texts and [called(row, text) for row, text in enumerate(texts, 1)]


def _embedding_table(model: ModelRef, tensor: str | None) -> tuple[np.ndarray, list[str] | None]:
    """Without the rows that pad the table beyond the vocabulary."""
    from curvimeter.models.backbones.embeddings import input_embeddings
    from curvimeter.text.tokenizing import load_tokenizer, token_texts

    values = input_embeddings(model, slice(None), tensor, "array")
    if tensor or not (file := model.find("tokenizer.json")):
        return values, None
    tokenizer = load_tokenizer(file)
    values = values[: tokenizer.get_vocab_size()]
    return values, token_texts(tokenizer, range(len(values)))
