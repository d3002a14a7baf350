"""Formats that list a node and then its neighbours: adjacency lists and SIF."""

import re
from collections.abc import Callable
from functools import partial

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.io.delimited import quotes_its_cells, rows_in
from curvimeter.io.edges import AMOUNTS, EdgeList, GraphFile
from curvimeter.io.layout import Hints, find_separator, is_marked
from curvimeter.io.streams import line_batches, read_blocks, read_lines


def read_adjacency_list(file: GraphFile, found: EdgeList) -> None:
    lines = partial(read_lines, file.path, file.encoding)
    separator = file.separator or find_separator(lines, Hints())
    _check_size(file, separator, 1)
    found.read_as, heads, marked = "an adjacency list", [], []
    for row in rows_in(lines(), separator, quotes_its_cells(lines(), separator)):
        cells = [cell for cell in row.cells if cell]
        if file.comments is not False and is_marked(row.text):
            found.notes.pass_over("comments", row.line)
            marked += [(row.line, cells)] if cells[1:] and file.comments is None else []
            continue
        if file.comments is not False and "#" in cells[1:]:
            found.notes.pass_over("remarks after #", row.line)
            marked += [(row.line, cells[cells.index("#", 1) :])] * (file.comments is None)
            del cells[cells.index("#", 1) :]
        if row.broken or re.search(r"\s\{('.*)?\}$", row.text):
            raise InputError(
                f"{file.path} line {row.line} holds an open quote or edge attributes. "
                "List names alone, or choose another --format."
            )
        heads.append(cells[0])
        for other in cells[1:]:
            found.add(cells[0], other)
    nodes = {*heads, *found.position}
    for line, (name, *others) in marked:
        if nodes.issuperset(others):
            raise InputError(
                f"{file.path} line {line} may be a comment, or the neighbours of {name}. "
                "Pass --comments for the first, or --no-comments."
            )
    if all(head.endswith(":") for head in heads):  # as in "a: b c"
        found.rename(lambda name: name.removesuffix(":"), "names joined to those with a colon")
        heads = [head.removesuffix(":") for head in heads]
    found.count_lone_nodes(heads)
    found.merge_accents()


def read_sif(file: GraphFile, found: EdgeList) -> None:
    """Cytoscape's rule: tabs separate if the file has any, and otherwise spaces do."""
    tabs = any("\t" in block for block in read_blocks(file.path, file.encoding))
    separator = file.separator or ("\t" if tabs else " ")
    found.read_as, heads = "SIF (a node, a relation, its neighbours)", []
    _check_size(file, separator, 2)
    for row in rows_in(read_lines(file.path, file.encoding), separator, quoted=False):
        cells = [cell for cell in row.cells if cell]
        if len(cells) == 2:
            raise InputError(
                f"{file.path} line {row.line} has two cells, and SIF puts a relation between the "
                "nodes. For an edge list, pass --format edges."
            )
        heads.append(cells[0])
        for other in cells[2:]:
            found.add(cells[0], other)
    found.count_lone_nodes(heads)
    found.merge_accents()


def count_edges(file: GraphFile, count: Callable[[list[str]], int]) -> None:
    """A quick pass that keeps nothing, so that too many edges are refused before any is read."""
    total = 0
    for lines in line_batches(file.path, file.encoding):
        total += count(lines)
        limits.check_edges(total, file.path)


def _check_size(file: GraphFile, separator: str, leading: int) -> None:
    file.refuse_options(*AMOUNTS, because="is in a format without lengths or weights")

    def edges(lines: list[str]) -> int:
        text = "".join(lines)
        if separator != " " or len(text) > 2**22:  # one long line is not worth splitting
            return text.count(separator) - (leading - 1) * len(lines)
        return len(text.split()) - leading * sum(map(bool, map(str.strip, lines)))

    count_edges(file, edges)
