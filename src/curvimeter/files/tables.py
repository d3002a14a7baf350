"""Rows from the files that people bring: text lines, CSV, TSV, JSON Lines and Parquet."""

import csv
import gzip
import json
import unicodedata
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from curvimeter.errors import InputError, first_line

MAX_LINE_CHARACTERS = 2**28
DELIMITERS = ",\t;|"
HEADER_SEARCH_LINES = 50
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PARQUET_SUFFIXES = (".parquet", ".pq")
TABLE_SUFFIXES = (".csv", ".tsv", *JSON_SUFFIXES, *PARQUET_SUFFIXES)

Row = dict[str, Any]


def suffix_of(path: Path) -> str:
    """The lower-case suffix that names the format, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path, encoding: str | None = None) -> Iterator[Any]:
    """Open a file, gzipped or not, as bytes or, given an encoding, as text with `\\n` lines."""
    if not path.is_file():
        raise InputError(f"{path} does not exist or is not a file. Correct the path.")
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt" if encoding else "rb", encoding=encoding) as stream:
            yield stream
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding} text. Set <setting>encoding (such as cp1252 or utf-16)."
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} is not a whole gzip file ({first_line(error)}). Copy or compress it again."
        ) from error


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Each line with its newline, without a byte-order mark."""
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f'"{encoding}" is no text encoding. Correct <setting>encoding.') from None
    with opened(path, encoding) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS), ""), 1):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{path} line {number} passes the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters. Break it into lines."
                )
            yield line.removeprefix("\ufeff") if number == 1 else line


def match_column(wanted: str, names: Sequence[str]) -> str | None:
    """The name that equals `wanted`, exactly or else but for case and surrounding space."""
    if wanted in names:
        return wanted
    return next((name for name in names if _plain(name) == _plain(wanted)), None)


def as_label(value: object) -> str:
    """One spelling for a label, whatever its letter case, spacing or way of storing accents."""
    return "" if value is None else unicodedata.normalize("NFKC", str(value)).strip().lower()


def read_rows(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), encoding: str = "utf-8"
) -> Iterator[Row]:
    """The named columns of each row. An absent optional column is left out."""
    suffix = suffix_of(path)
    if suffix in PARQUET_SUFFIXES:
        return _parquet_rows(path, required, optional)
    if suffix in JSON_SUFFIXES:
        return _json_rows(path, required, optional, encoding)
    return _delimited_rows(path, required, optional, encoding)


@contextmanager
def parquet_file(path: Path) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with opened(path) as stream:
        try:
            yield pq.ParquetFile(stream)
        except pa.ArrowException as error:
            raise InputError(
                f"{path} is not a whole Parquet file ({first_line(error)}). Write it again."
            ) from error


class MissingColumnError(InputError):
    """A table lacks a column. Callers add the cure, which depends on what the table is for."""

    def __init__(self, place: object, column: str, found: Sequence[str]) -> None:
        listed = ", ".join(name[:30].strip() for name in found[:12]) or "nothing"
        super().__init__(f'{place} has no column "{column}" (found: {listed}).')
        self.column = column


def select_columns(
    place: object, names: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> dict[str, str]:
    """Map each wanted column to its name in the table."""
    found = {wanted: match_column(wanted, names) for wanted in (*required, *optional)}
    for wanted in required:
        if found[wanted] is None:
            raise MissingColumnError(place, wanted, names)
        if names.count(found[wanted]) > 1:
            raise InputError(f'{place} has two columns named "{wanted}". Rename one.')
    return {wanted: name for wanted, name in found.items() if name is not None}


def _plain(name: str) -> str:
    return name.strip().casefold().replace(" ", "_")


def _parquet_rows(path: Path, required: Sequence[str], optional: Sequence[str]) -> Iterator[Row]:
    with parquet_file(path) as table:
        columns = select_columns(path, table.schema_arrow.names, required, optional)
        for batch in table.iter_batches(256, columns=list(set(columns.values()))):
            for row in batch.to_pylist():
                yield {wanted: row[name] for wanted, name in columns.items()}


def _json_rows(
    path: Path, required: Sequence[str], optional: Sequence[str], encoding: str
) -> Iterator[Row]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        place = f"{path} line {number}"
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(f"{place} is not a JSON object. Save one whole object on each line.")
        columns = select_columns(place, list(row), required, optional)
        yield {wanted: row[name] for wanted, name in columns.items()}


def _find_header(path: Path, head: list[str], required: Sequence[str]) -> tuple[int, str]:
    """The first line that names every required column, and the delimiter that splits it."""
    widest: list[str] = []
    usual = "\t" if suffix_of(path) == ".tsv" else ","
    for index, line in enumerate(head):
        for delimiter in usual + DELIMITERS:
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if all(match_column(wanted, names) for wanted in required):
                return index, delimiter
            if index == 0 and len(names) > len(widest):
                widest = names
    absent = next(wanted for wanted in required if not match_column(wanted, widest))
    raise MissingColumnError(path, absent, widest)


def _quotes_its_cells(lines: Iterator[str]) -> bool:
    """Spreadsheets quote cells in TSV as in CSV, and most other programs write quotes as text."""
    try:
        deque(csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True), maxlen=0)
    except csv.Error:
        return False
    return True


def _delimited_rows(
    path: Path, required: Sequence[str], optional: Sequence[str], encoding: str
) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines = read_lines(path, encoding)
    head = list(islice(lines, HEADER_SEARCH_LINES))
    start, delimiter = _find_header(path, head, required)
    literal = delimiter == "\t" and not _quotes_its_cells(read_lines(path, encoding))
    reader = csv.reader(
        chain(head[start:], lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    try:
        names = next(reader)
        columns = select_columns(path, names, required, optional)
        positions = {wanted: names.index(name) for wanted, name in columns.items()}
        for cells in reader:
            if not "".join(cells).strip() or cells == names:
                continue
            if "".join(cells[len(names) :]).strip():
                raise csv.Error(f"{len(cells)} cells under {len(names)} column names")
            yield {key: cells[at] if at < len(cells) else None for key, at in positions.items()}
    except csv.Error as error:
        raise InputError(
            f"{path} line {start + reader.line_num}: {error}. Put cells that hold {delimiter!r} "
            "or quotes inside double quotes, and double the quotes within."
        ) from error
