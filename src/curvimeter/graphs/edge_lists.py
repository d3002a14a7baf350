"""Node pairs from Parquet and from delimited edge lists, as people type them."""

import csv
import logging
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from curvimeter.errors import InputError
from curvimeter.files import tables
from curvimeter.graphs.structure import check_size

SAMPLE_LINES = 200
END_NAMES = [
    ("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "tgt"),
    ("source", "destination"), ("head", "tail"), ("start", "end"), ("fromnodeid", "tonodeid"),
    ("from_node", "to_node"), ("source_id", "target_id"), ("source_node", "target_node"),
]  # fmt: skip
# These could as well be nodes, so they count as a header only if they never come again.
_PAIRED_NAMES = re.compile(r"u v|(node|word|token|vertex|id)_?[1a] \1_?[2b]")
_NETWORKX_DATA = re.compile(r" \{('.*)?\}$")
# Not before exactly three digits, where it may separate thousands.
_DECIMAL_COMMA = re.compile(r"^(\d+),(?!\d{3}$)(\d+)$")

log = logging.getLogger(__name__)
Line = tuple[int, list[str]]


@dataclass(frozen=True)
class GraphFile:
    """A file and how to read it. A `header` of None is decided from the file."""

    path: Path
    length: str | None = None
    header: bool | None = None
    undirected: bool = False
    encoding: str = "utf-8"


def read_pairs(file: GraphFile) -> tuple[list[tuple[Any, Any]], list[Any]]:
    """The node pairs of a table, and their lengths if asked for."""
    if tables.suffix_of(file.path) in tables.PARQUET_SUFFIXES:
        return _parquet_pairs(file)
    return _listed_pairs(file)


def _named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    for pair in END_NAMES:
        source, target = (tables.match_column(wanted, names) for wanted in pair)
        if source and target:
            return names.index(source), names.index(target)
    return None


def _end_positions(names: Sequence[str]) -> tuple[int, int]:
    index_column = int(len(names) > 2 and not names[0])  # as pandas and R write it
    return _named_ends(names) or (index_column, index_column + 1)


def length_position(file: GraphFile, names: Sequence[str]) -> int:
    name = tables.match_column(str(file.length), names)
    if name is None:
        missing = tables.MissingColumnError(file.path, str(file.length), names)
        raise InputError(f"{missing} Set --length to a column's name, or its number from 1.")
    return names.index(name)


def _parquet_pairs(file: GraphFile) -> tuple[list[tuple[Any, Any]], list[Any]]:
    with tables.parquet_file(file.path) as parquet:
        check_size(parquet.metadata.num_rows)
        names = parquet.schema_arrow.names
        if len(names) < 2:
            raise InputError(f"{file.path} has one column. Give it source and target columns.")
        table = parquet.read()
    source, target = (table[at] for at in _end_positions(names))
    if source.null_count or target.null_count:
        raise InputError(f"{file.path} has an edge without a source or target. Remove that row.")
    lengths = table[length_position(file, names)].to_pylist() if file.length else []
    return list(zip(source.to_pylist(), target.to_pylist(), strict=True)), lengths


def _split(line: str, delimiter: str) -> list[str]:
    if '"' in line:
        cells = next(csv.reader([line.rstrip()], delimiter=delimiter, skipinitialspace=True))
        # Quotes keep the space that tells the token " the" from "the".
        cells = [c if '"{}"'.format(c.replace('"', '""')) in line else c.strip() for c in cells]
    else:
        cells = [cell.strip() for cell in line.split(None if delimiter == " " else delimiter)]
    for at, cell in enumerate(cells):
        if cell == "#" or cell.startswith("# "):
            if at >= 2:
                del cells[at:]
                break
        elif " # " in cell and at == len(cells) - 1 and '"' not in line:
            cells[at] = cell.partition(" # ")[0].strip()
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _split_lines(file: GraphFile) -> Iterator[Line]:
    """Numbered rows of cells, by the delimiter that most of the first lines hold."""
    lines = (
        (number, _NETWORKX_DATA.sub("", line))
        for number, line in enumerate(tables.read_lines(file.path, file.encoding), 1)
        if line.strip(f"{tables.DELIMITERS} \n") and not line.lstrip().startswith(("#", "% "))
    )
    sample = list(islice(lines, SAMPLE_LINES))
    if any("\0" in line for _, line in sample):
        raise InputError(f"{file.path} is not {file.encoding} text. Set --encoding.")
    holding = {d: sum(len(_split(line, d)) > 1 for _, line in sample) for d in "\t;,|"}
    delimiter = max(holding, key=holding.__getitem__)
    if 2 * holding[delimiter] < len(sample):
        delimiter = " "
    elif indented := [number for number, line in sample if line.startswith(" ")]:
        log.warning(
            "%s line %d: space around a name is dropped. To keep it, put names in double quotes.",
            file.path,
            indented[0],
        )
    for number, line in chain(sample, lines):
        yield number, _split(line, delimiter)


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", cell) is not None


def _usual_width(sample: list[Line]) -> int:
    return statistics.mode(len(cells) for _, cells in reversed(sample))


def _skip_title(file: GraphFile, sample: list[Line]) -> list[Line]:
    """Drop what stands above a recognised header, or above the first row of the usual shape."""
    for index, (_, cells) in enumerate(sample[:10]):
        if file.header is not False and _named_ends(cells):
            return sample[index:]
    usual = _usual_width(sample)
    later = {cell for _, cells in sample if len(cells) == usual for cell in cells[:2]}
    for index, (number, cells) in enumerate(sample):
        like_an_edge = len(cells) > 1 and (later & set(cells[:2]) or all(map(_is_number, cells)))
        if len(cells) == usual or like_an_edge:
            return sample[index:]
        log.warning("%s line %d is read as a title, not as an edge.", file.path, number)
    return sample


def _names_the_length(file: GraphFile, cells: list[str]) -> bool:
    named = file.length and not file.length.isdigit()
    return bool(named and tables.match_column(str(file.length), cells[2:]))


def _has_header(file: GraphFile, sample: list[Line]) -> bool:
    if file.header is not None:
        return file.header
    (number, first), rest = sample[0], [cells for _, cells in sample[1:]]
    if _named_ends(first) or _names_the_length(file, first):
        return True
    if not rest or any(set(first[:2]) & set(cells[:2]) for cells in rest):
        return False
    words_over_numbers = any(
        not _is_number(name) and all(at < len(row) and _is_number(row[at]) for row in rest)
        for at, name in enumerate(first)
    )
    if words_over_numbers or _PAIRED_NAMES.fullmatch(" ".join(first[:2]).lower()):
        return True
    if not any(map(_is_number, first)):
        log.warning(
            "%s line %d is read as an edge. If it is a header, pass --header.", file.path, number
        )
    return False


def _listed_pairs(file: GraphFile) -> tuple[list[tuple[Any, Any]], list[Any]]:
    lines = _split_lines(file)
    sample = list(islice(lines, SAMPLE_LINES))
    if not sample:
        raise InputError(f"{file.path} lists no edges. Give it one pair of nodes a line.")
    sample = _skip_title(file, sample)
    header = sample.pop(0)[1] if _has_header(file, sample) else []
    source, target = _end_positions(header)
    length = None
    if file.length:
        by_number = file.length.isdigit() and int(file.length) > 0 and file.length not in header
        length = int(file.length) - 1 if by_number else length_position(file, header)
    width = len(header) or _usual_width(sample)
    pairs, lengths = [], []
    for number, cells in chain(sample, lines):
        if header and cells == header:
            continue
        if len(cells) <= max(source, target) or not (cells[source] and cells[target]):
            raise InputError(
                f"{file.path} line {number} does not name two nodes. Correct it, or save the "
                "graph as Parquet if a name holds a line break or a lone quote."
            )
        if len(cells) > width and (header or not all(map(_is_number, cells[width:]))):
            raise InputError(
                f"{file.path} line {number} has {len(cells)} cells where {width} are expected. "
                "Put names that hold the separator inside double quotes."
            )
        pairs.append((cells[source], cells[target]))
        check_size(len(pairs))
        if length is not None:
            lengths.append(_DECIMAL_COMMA.sub(r"\1.\2", "".join(cells[length : length + 1])))
    return pairs, lengths
