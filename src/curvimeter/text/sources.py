"""Documents from a local file or folder, a hub data set or a built-in corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from curvimeter.errors import InputError, first_line
from curvimeter.files import tables
from curvimeter.text import pydocs

TEXT_SUFFIXES = (".txt", ".md", ".text", ".markdown", ".rst", ".raw")


class Document(NamedTuple):
    text: str
    domain: str = ""


@dataclass(frozen=True)
class Source:
    """Where text comes from. Exactly one of `path`, `dataset` and `builtin` is set."""

    path: str | None = None
    dataset: str | None = None
    builtin: str | None = None
    config: str | None = None
    split: str = "train"
    revision: str | None = None
    column: str = "text"
    domain_column: str | None = None
    encoding: str = "utf-8"
    documents: str = "file"

    @property
    def label(self) -> str:
        return str(self.path or self.dataset or self.builtin)


def read_documents(source: Source) -> Iterator[Document]:
    """The source's documents in order, lazily, without the blank ones."""
    documents: Iterable[Document]
    if source.builtin:
        corpus = pydocs.prose if source.builtin == "pydocs" else pydocs.code
        documents = map(Document._make, corpus())
    elif source.dataset:
        documents = _from_rows(source, _hub_rows(source))
    else:
        documents = _local_documents(source)
    empty = True
    for document in documents:
        if document.text.strip():
            empty = False
            yield document
    if empty:
        raise InputError(f"{source.label} holds no text. Name a source that has some.")


def source_files(path: Path) -> list[Path]:
    """The file itself, or the text files below a folder (its tables, if it has no text files)."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} does not exist. Correct the path, or run `dvc pull`.")
    visible = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts)
    ]
    texts = [file for file in visible if tables.suffix_of(file) in TEXT_SUFFIXES]
    rows = [file for file in visible if tables.suffix_of(file) in tables.TABLE_SUFFIXES]
    if texts and rows:
        raise InputError(
            f"{path} holds both text files ({texts[0].name}) and tables ({rows[0].name}). "
            "Name one file, or a folder with one kind."
        )
    if not texts + rows:
        raise InputError(f"{path} holds no .txt, .md or table files. Name a folder that does.")
    return texts + rows


def resolved_revision(source: Source) -> dict[str, str]:
    """`{data set: commit}` for a hub source, and nothing for any other."""
    if not source.dataset or Path(source.dataset).is_dir():
        return {}
    from huggingface_hub import HfApi

    try:
        info = HfApi().dataset_info(source.dataset, revision=source.revision, timeout=30)
    except Exception as error:
        raise _unreachable(source, error) from error
    return {source.dataset: str(info.sha)}


def _local_documents(source: Source) -> Iterator[Document]:
    root = Path(str(source.path)).expanduser()
    for file in source_files(root):
        if tables.suffix_of(file) in tables.TABLE_SUFFIXES:
            rows = tables.read_rows(file, *_wanted_columns(source), encoding=source.encoding)
            yield from _from_rows(source, rows)
        else:
            folders = file.relative_to(root).parts[:-1]
            for text in _split_text(file, source):
                yield Document(text, folders[0] if folders else "")


def _split_text(file: Path, source: Source) -> Iterator[str]:
    lines = tables.read_lines(file, source.encoding)
    texts: Iterable[str] = lines
    if source.documents == "file":
        texts = ["".join(lines)]
    elif source.documents == "paragraph":
        texts = ("".join(block) for _, block in groupby(lines, str.isspace))
    for text in texts:
        if "\0" in text:
            raise InputError(
                f"{file} holds NUL bytes, so it is not {source.encoding} text. "
                "Name a text file, or set <setting>encoding."
            )
        yield text


def _wanted_columns(source: Source) -> tuple[list[str], list[str]]:
    if source.domain_column:
        return [source.column, source.domain_column], []
    return [source.column], ["domain"]


def _from_rows(source: Source, rows: Iterable[tables.Row]) -> Iterator[Document]:
    try:
        for row in rows:
            text, domain = row[source.column], row.get(source.domain_column or "domain")
            if text is None:
                continue
            if not isinstance(text, str):
                raise InputError(
                    f'column "{source.column}" of {source.label} holds {type(text).__name__} '
                    "values, not text. Set <setting>column."
                )
            # JSON can spell half of a surrogate pair, which no tokenizer accepts.
            text = text.encode(errors="replace").decode().replace("\r\n", "\n")
            yield Document(text, tables.as_label(domain))
    except tables.MissingColumnError as error:
        setting = "column" if error.column == source.column else "domain_column"
        raise InputError(f"{error} Set <setting>{setting}.") from error


def _hub_rows(source: Source) -> Iterator[tables.Row]:
    import datasets

    try:
        stream = datasets.load_dataset(
            source.dataset,
            source.config,
            split=source.split,
            revision=source.revision,
            streaming=True,
        )
        for row in stream:
            columns = tables.select_columns(source.label, list(row), *_wanted_columns(source))
            yield {wanted: row[name] for wanted, name in columns.items()}
    except InputError:
        raise
    except Exception as error:  # datasets raises from several unrelated families
        raise _unreachable(source, error) from error


def _unreachable(source: Source, error: Exception) -> InputError:
    return InputError(
        f"cannot read the data set {source.dataset} from the hub ({first_line(error)}). "
        "Check its name and the network, or download it and set <setting>path."
    )
