"""Documents from a local file or folder, a hub data set or a built-in corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from curvimeter.errors import InputError, concerning, setting
from curvimeter.io.columns import MissingColumnError, as_label, plain_name
from curvimeter.io.hub_data import dataset_rows
from curvimeter.io.hub_repository import Repository
from curvimeter.io.notes import Notes, log
from curvimeter.io.paths import expanded, shown
from curvimeter.io.streams import read_blocks
from curvimeter.io.tables import Names, Record, read_records
from curvimeter.text import chats, kinds, pydocs
from curvimeter.text.documents import WIKI_TITLE, Document, articles, divided
from curvimeter.text.folders import source_files


class InMemory(NamedTuple):
    """Documents that a program holds, which are read as a table's rows are."""

    name: str
    texts: Sequence[object]  # each a string, or a list of messages
    domains: Sequence[object] | None = None

    def rows(self) -> Iterator[Record]:
        domains = self.domains or [None] * len(self.texts)
        for text, domain in zip(self.texts, domains, strict=True):
            yield {"text": text, "domain": domain}


@dataclass(frozen=True)
class Source:
    """Where text comes from. Exactly one of `path`, `dataset`, `builtin` and `in_memory` is set.

    An option that is None is decided from the source. One that is set is obeyed, or refused.
    """

    path: str | None = None
    dataset: str | None = None
    builtin: str | None = None
    in_memory: InMemory | None = None
    config: str | None = None
    split: str | None = None
    revision: str | None = None
    column: str | None = None
    domain_column: str | None = None
    encoding: str = "utf-8"
    documents: str | None = None
    take: str | None = None
    turns: str | None = None
    takes_chats: bool = False  # whether its reader knows what to do with them

    @property
    def name(self) -> str:
        """As the user gave it."""
        if self.in_memory:
            return self.in_memory.name
        return str(self.path or self.dataset or self.builtin)

    @property
    def label(self) -> str:
        """For results and pages."""
        return shown(self.name)

    @property
    def is_drawn(self) -> bool:
        """Whether a cap takes documents from throughout it. A hub's stream may have no end."""
        return self.take != "first" and self.is_local and not self.builtin

    @property
    def is_local(self) -> bool:
        return not self.dataset or Path(self.dataset).is_dir()


def read_documents(source: Source, notes: Notes | None = None) -> Iterator[Document]:
    """The source's documents in order, lazily, without the blank ones. Says what it read."""
    notes, count = notes or Notes(source.name), 0
    documents: Iterable[Document]
    if source.builtin:
        for caveat in pydocs.version_caveats():
            log.warning("warning: %s", caveat)
        corpus = pydocs.prose if source.builtin == "pydocs" else pydocs.code
        documents = (Document(text, domain) for text, domain in corpus())
    elif source.in_memory:
        in_memory = source.in_memory
        documents = _from_rows(source, lambda *_: in_memory.rows(), notes)
    elif source.dataset:
        place = source.dataset, source.config, source.split or "train", source.revision
        documents = _from_rows(source, partial(dataset_rows, *place), notes)
    else:
        documents = _local_documents(source, notes)
    try:
        for document in kinds.refusing_markers(documents, source.name):
            if source.turns and document.text.strip() and not document.turns:
                raise InputError(f"{source.name} holds no chats. Leave {setting('turns')} out.")
            if document.text.strip():
                count += 1
                yield document
            else:
                notes.count("empty documents passed over")
    except GeneratorExit:
        notes.say(f"as much as was needed of its first {_counted(count, notes)}")
        raise
    if not count:
        what = "no turn of the assistant" if source.turns == chats.ASSISTANT else "no text"
        raise InputError(f"{source.name} holds {what}. Name a source that has some.")
    notes.say(_counted(count, notes))


def opens_with_a_chat(source: Source) -> bool:
    documents = read_documents(replace(source, takes_chats=True), Notes(source.name).again())
    return bool(next(documents).turns)


def resolved_revision(source: Source) -> dict[str, str]:
    """`{data set: commit}` for a hub source, and nothing for any other."""
    if source.is_local:
        return {}
    return {source.name: Repository(source.name, source.revision, "dataset").commit}


def _counted(count: int, notes: Notes) -> str:
    noun = "documents" if count > 1 else "document"
    return f"{count:,} {noun}{notes.form}"


def _local_documents(source: Source, notes: Notes) -> Iterator[Document]:
    root = expanded(source.name)
    files = source_files(root, source.split, source.config, notes)
    chosen = [name for name in (source.split, source.config) if name]
    # One file speaks for the others of its suffix.
    examples = {file.suffix: file for file in reversed(files)}
    are_tables = {suffix: _is_table(file, source) for suffix, file in examples.items()}
    if tables := [file for file in files if are_tables[file.suffix]]:

        def rows(required: Names, optional: Names) -> Iterator[Record]:
            for file in tables:
                yield from read_records(file, required, optional, source.encoding, notes)

        yield from _from_rows(source, rows, notes)
    for file in (file for file in files if not are_tables[file.suffix]):
        folders = [name for name in file.relative_to(root).parts[:-1] if name not in chosen]
        notes.form = (
            f" of plain text, by {source.documents}" if source.documents else " of plain text"
        )
        blocks = read_blocks(file, source.encoding)
        yield from divided(blocks, source.documents, "".join(folders[:1]), notes)


def _is_table(file: Path, source: Source) -> bool:
    if kinds.is_table(file, source.column, source.encoding):
        return True
    if source.column or source.domain_column:
        option = "column" if source.column else "domain_column"
        raise InputError(
            f'{file} is plain text, or has no header that names "{getattr(source, option)}". '
            f"Give it one, or leave {setting(option)} out."
        )
    if not source.documents:
        kinds.check_prose(file, source.encoding)
    return False


def _wanted_columns(source: Source) -> tuple[list[str], list[str]]:
    column = source.column or "text"
    return ([column, source.domain_column], []) if source.domain_column else ([column], ["domain"])


def _from_rows(
    source: Source, rows: Callable[[Names, Names], Iterable[Record]], notes: Notes
) -> Iterator[Document]:
    """`rows` reads the required columns, and the optional ones."""
    column = source.column or "text"
    documents = (_from_row(source, column, row) for row in rows(*_wanted_columns(source)))
    try:
        first = list(islice(documents, 2))
    except MissingColumnError as error:
        names = [name for name in error.available if chats.COLUMN.fullmatch(plain_name(name))]
        if names and not source.column and error.column == column:
            yield from _from_rows(replace(source, column=names[0]), rows, notes)
            return
        raise _with_a_cure(error, column) from error
    # WikiText has a line in each row, and begins with a title, after an empty row.
    titled = any(row.text.startswith(" = ") and WIKI_TITLE.fullmatch(row.text) for row in first)
    kind = source.documents or ("article" if titled else "file")
    place = "in memory" if source.in_memory else f'from the column "{column}"'
    notes.form = f" {place}, by {'row' if kind == 'file' else kind}"
    if any(document.turns for document in first):
        which = "the assistant's" if source.turns == chats.ASSISTANT else "all"
        notes.form += f", as chats, with {which} turns"
    try:
        if kind == "article":
            yield from articles(chain(first, documents))
            return
        for document in chain(first, documents):
            if document.turns or (kind == "file" and "<" not in document.text):
                yield document
            else:
                yield from divided([document.text], kind, document.domain, notes)
    except MissingColumnError as error:  # in a later file
        raise _with_a_cure(error, column) from error


def _with_a_cure(error: MissingColumnError, column: str) -> InputError:
    return InputError(
        f"{error} Set {setting('column' if error.column == column else 'domain_column')}."
    )


def _from_row(source: Source, column: str, row: Record) -> Document:
    text = "" if row[column] in (None, []) else row[column]
    domain = as_label(row.get(source.domain_column or "domain"))
    if chats.is_a_chat(text):
        return _from_a_chat(source, text, domain)
    if not isinstance(text, str):
        raise InputError(
            f'column "{column}" of {source.name} holds {type(text).__name__} '
            f"values, not text. Set {setting('column')}."
        )
    # JSON can spell half of a surrogate pair, which no tokenizer accepts.
    return Document(text.encode(errors="replace").decode().replace("\r\n", "\n"), domain)


def _from_a_chat(source: Source, cell: object, domain: str) -> Document:
    if not source.takes_chats:
        raise InputError(
            f"{source.name} holds chats, which the heads and the published protocol do not read. "
            "Save the turns that you want as plain text."
        )
    if source.documents not in (None, "file"):
        raise InputError(f"each chat is one document. Leave {setting('documents')} out.")
    with concerning(source.name):
        turns = chats.turns_of(cell)
    wanted = [turn.content.strip() for turn in turns if chats.is_wanted(turn, source.turns)]
    return Document("\n\n".join(filter(None, wanted)), domain, turns=turns)
