"""Choose a graph file's reader."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from curvimeter.errors import InputError, setting
from curvimeter.io import edge_tables, markup, neighbour_lists, pajek, parquet, workbooks
from curvimeter.io.edges import EdgeList, Format, GraphFile
from curvimeter.io.notes import Notes
from curvimeter.io.streams import opening_of, suffix_of

_READERS: dict[Format | None, Callable[[GraphFile, EdgeList], None]] = {
    "graphml": markup.read_xml,
    "gexf": markup.read_xml,
    "gml": markup.read_gml,
    "pajek": pajek.read_pajek,
    "adjlist": neighbour_lists.read_adjacency_list,
    "sif": neighbour_lists.read_sif,
}
# Of the options for tables, those that another format has a use for.
_OPTIONS: dict[Format | None, set[str]] = {
    "adjlist": {"separator", "comments"},
    "sif": {"separator"},
}
_BY_SUFFIX: dict[str, Format] = {
    ".graphml": "graphml", ".graphmlz": "graphml", ".xml": "graphml", ".gexf": "gexf",
    ".gml": "gml", ".adjlist": "adjlist", ".sif": "sif",
}  # fmt: skip
# Files named .net or .txt hold any of these, or a table.
_BY_OPENING: dict[Format, str] = {
    "pajek": r"(?i)([%#].*\s+)*\*(vertices\s+\d|(network|partition|vector)\b)",
    "graphml": r"<\?xml |<graphml\b|<gexf\b",
    "gml": r"((#|Creator |Version ).*\s+)*graph\s*\[\s",
}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_UNREAD_SUFFIXES = {
    ".npy", ".npz", ".mat", ".pt", ".pkl", ".pickle", ".gpickle",
    ".zip", ".tar", ".tgz", ".json", ".jsonl", ".dot", ".gv",
}  # fmt: skip


class _UnreadFormat(NamedTuple):
    opening: str  # a pattern
    name_in_message: str


_UNREAD_FORMATS = (
    _UnreadFormat(r'[\[{]\s*[\[{]|\[\s*"|\{\s*"', name_in_message="JSON"),
    _UnreadFormat(r"(?i)<!doctype html|<html[\s>]", name_in_message="a web page"),
    _UnreadFormat(r'(strict )?(di)?graph( [\w"]+)?\s*\{\s', name_in_message="Graphviz"),
    _UnreadFormat(r"(?i)dl[\s,]+n\s*=", name_in_message="UCINET DL"),
    _UnreadFormat(r"nodedef>", name_in_message="GDF"),
)


def is_of_graphs_alone(path: Path, encoding: str) -> bool:
    """Whether its suffix or its opening names a format that holds nothing else."""
    suffix = suffix_of(path)
    if suffix in (*_BY_SUFFIX, ".edges", ".edgelist", ".mtx", ".net", ".paj"):
        return True
    is_text = suffix not in (*parquet.SUFFIXES, *workbooks.SUFFIXES)
    opening = opening_of(path, encoding) if is_text else ""
    return any(re.match(pattern, opening) for pattern in _BY_OPENING.values())


def read_edges(file: GraphFile) -> EdgeList:
    file = _checked(file)
    edge_list = EdgeList(Notes(file.path))
    suffix = suffix_of(file.path)
    if suffix in (*parquet.SUFFIXES, *workbooks.SUFFIXES):
        file.refuse_options("separator", "comments", because="is no text file")
        if file.format in _READERS:
            file.refuse_options("format", because=f"is a table, and not {file.format}")
        edge_tables.read_typed_table(file, edge_list)
        return edge_list
    if not (file.format or file.source):
        file = replace(file, format=_BY_SUFFIX.get(suffix) or _by_opening(file, suffix))
    if file.format in _READERS:
        unused = {"source", "header", "separator", "comments"} - _OPTIONS.get(file.format, set())
        file.refuse_options(*sorted(unused), because=f"is {file.format}, and no table")
    read = _READERS.get(file.format, edge_tables.read_text_table)
    read(file, edge_list)
    return edge_list


def _checked(file: GraphFile) -> GraphFile:
    """Refuse options that conflict, and turn a separator's name into its character."""
    if bool(file.source) != bool(file.target) or (file.source and file.source == file.target):
        raise InputError(
            f"{setting('source')} and {setting('target')} must name two different columns. "
            "Set both."
        )
    if file.directed and file.undirected:
        raise InputError(
            f"{setting('directed', True)} and {setting('undirected', True)} exclude each other. "
            "Use one."
        )
    if file.unweighted and file.named_amounts:
        option = next(iter(file.named_amounts))
        raise InputError(
            f"{setting(option)} and {setting('unweighted', True)} exclude each other. Use one."
        )
    separator = _SEPARATOR_NAMES.get(str(file.separator).lower(), file.separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"{setting('separator')} is {separator!r}. Give one character, or tab.")
    return replace(file, separator=separator)


def _by_opening(file: GraphFile, suffix: str) -> Format | None:
    """The format that the file's first characters show, or None for a table."""
    if suffix in _UNREAD_SUFFIXES:
        raise _not_a_graph(file, suffix)
    opening = opening_of(file.path, file.encoding)[:4096]
    for unread in _UNREAD_FORMATS:
        if re.match(unread.opening, opening):
            raise _not_a_graph(file, unread.name_in_message)
    return next((kind for kind, pattern in _BY_OPENING.items() if re.match(pattern, opening)), None)


def _not_a_graph(file: GraphFile, kind: str) -> InputError:
    return InputError(
        f"{file.path} is {kind}, which is not read as a graph. Save it as a CSV edge list "
        f"or as GraphML, or name its format with {setting('format')}."
    )
