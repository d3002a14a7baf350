"""Choose a graph file's reader."""

import re
from collections.abc import Callable
from dataclasses import replace

from curvimeter.errors import InputError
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
_UNREAD_OPENINGS = {
    "JSON": r'[\[{]\s*[\[{]|\[\s*"|\{\s*"',
    "a web page": r"(?i)<!doctype html|<html[\s>]",
    "Graphviz": r'(strict )?(di)?graph( [\w"]+)?\s*\{\s',
    "UCINET DL": r"(?i)dl[\s,]+n\s*=",
    "GDF": r"nodedef>",
}


def read_edges(file: GraphFile) -> EdgeList:
    file, found = _checked(file), EdgeList(Notes(file.path))
    suffix = suffix_of(file.path)
    if suffix in (*parquet.SUFFIXES, *workbooks.SUFFIXES):
        file.refuse_options("separator", "comments", because="is no text file")
        if file.format in _READERS:
            file.refuse_options("format", because=f"is a table, and not {file.format}")
        edge_tables.read_typed_table(file, found)
        return found
    if not (file.format or file.source):
        file = replace(file, format=_BY_SUFFIX.get(suffix) or _by_opening(file, suffix))
    if file.format in _READERS:
        unused = {"source", "header", "separator", "comments"} - _OPTIONS.get(file.format, set())
        file.refuse_options(*sorted(unused), because=f"is {file.format}, and no table")
    _READERS.get(file.format, edge_tables.read_text_table)(file, found)
    return found


def _checked(file: GraphFile) -> GraphFile:
    if bool(file.source) != bool(file.target) or (file.source and file.source == file.target):
        raise InputError("--source and --target must name two different columns. Pass both.")
    if file.directed and file.undirected:
        raise InputError("--directed and --undirected exclude each other. Pass one.")
    for option in file.named_amounts if file.unweighted else ():
        raise InputError(f"--{option} and --unweighted exclude each other. Pass one.")
    separator = _SEPARATOR_NAMES.get(str(file.separator).lower(), file.separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"--separator is {separator!r}. Give one character, or tab.")
    return replace(file, separator=separator)


def _by_opening(file: GraphFile, suffix: str) -> Format | None:
    unread = suffix if suffix in _UNREAD_SUFFIXES else None
    opening = "" if unread else opening_of(file.path, file.encoding)[:4096]
    for kind, pattern in _UNREAD_OPENINGS.items():
        unread = kind if re.match(pattern, opening) else unread
    if unread:
        raise InputError(
            f"{file.path} is {unread}, which is not read as a graph. Save it as a CSV edge list "
            "or as GraphML, or name its format with --format."
        )
    return next((kind for kind, pattern in _BY_OPENING.items() if re.match(pattern, opening)), None)
