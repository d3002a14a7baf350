"""Formats that list a node and then its neighbours: adjacency lists and SIF."""

import re
from collections.abc import Callable
from functools import partial

from curvimeter import limits
from curvimeter.errors import InputError, setting
from curvimeter.io.delimited import quotes_its_cells, rows_in
from curvimeter.io.edges import AMOUNTS, EdgeList, GraphFile
from curvimeter.io.layout import Hints, find_separator, is_marked
from curvimeter.io.streams import line_batches, read_blocks, read_lines


def read_adjacency_list(file: GraphFile, edge_list: EdgeList) -> None:
    lines = partial(read_lines, file.path, file.encoding)
    separator = file.separator or find_separator(lines, Hints())
    _check_size(file, separator, leading=1)
    edge_list.read_as = "an adjacency list"
    heads = []  # the first name on each line
    possible_rows = []  # the line and cells of each comment that might be data
    for row in rows_in(lines(), separator, quotes_its_cells(lines(), separator)):
        cells = [cell for cell in row.cells if cell]
        if file.comments is not False and is_marked(row.text):
            edge_list.notes.pass_over("comments", row.line)
            if len(cells) > 1 and file.comments is None:
                possible_rows.append((row.line, cells))
            continue
        if file.comments is not False and "#" in cells[1:]:
            edge_list.notes.pass_over("remarks after #", row.line)
            remark_start = cells.index("#", 1)
            if file.comments is None:
                possible_rows.append((row.line, cells[remark_start:]))
            del cells[remark_start:]
        if row.broken or re.search(r"\s\{('.*)?\}$", row.text):
            raise InputError(
                f"{file.path} line {row.line} holds an open quote or edge attributes. "
                f"List names alone, or choose another {setting('format')}."
            )
        heads.append(cells[0])
        for other in cells[1:]:
            edge_list.add(cells[0], other)
    nodes = {*heads, *edge_list.position}
    for line, (name, *others) in possible_rows:
        if nodes.issuperset(others):
            raise InputError(
                f"{file.path} line {line} may be a comment, or the neighbours of {name}. "
                f"Use {setting('comments', True)} for the first, or {setting('comments', False)}."
            )
    if all(head.endswith(":") for head in heads):  # as in "a: b c"
        edge_list.rename(lambda name: name.removesuffix(":"), "names joined to those with a colon")
        heads = [head.removesuffix(":") for head in heads]
    edge_list.count_lone_nodes(heads)
    edge_list.merge_accents()


def read_sif(file: GraphFile, edge_list: EdgeList) -> None:
    """Read SIF by Cytoscape's rule: tabs separate if the file has any, and otherwise spaces do."""
    tabs = any("\t" in block for block in read_blocks(file.path, file.encoding))
    separator = file.separator or ("\t" if tabs else " ")
    edge_list.read_as = "SIF (a node, a relation, its neighbours)"
    _check_size(file, separator, leading=2)
    heads = []  # the first name on each line
    for row in rows_in(read_lines(file.path, file.encoding), separator, quoted=False):
        cells = [cell for cell in row.cells if cell]
        if len(cells) == 2:
            raise InputError(
                f"{file.path} line {row.line} has two cells, and SIF puts a relation between the "
                f"nodes. For an edge list, use {setting('format', 'edges')}."
            )
        heads.append(cells[0])
        for other in cells[2:]:
            edge_list.add(cells[0], other)
    edge_list.count_lone_nodes(heads)
    edge_list.merge_accents()


def count_edges(file: GraphFile, count: Callable[[list[str]], int]) -> None:
    """A quick pass that keeps nothing, so that too many edges are refused before any is read."""
    total = 0
    for lines in line_batches(file.path, file.encoding):
        total += count(lines)
        limits.check_edges(total, file.path)


def _check_size(file: GraphFile, separator: str, leading: int) -> None:
    """Refuse too many edges. `leading` cells of each line come before the neighbours."""
    file.refuse_options(*AMOUNTS, because="is in a format without lengths or weights")

    def edges(lines: list[str]) -> int:
        text = "".join(lines)
        if separator != " " or len(text) > 2**22:  # one long line is not worth splitting
            return text.count(separator) - (leading - 1) * len(lines)
        filled_lines = sum(map(bool, map(str.strip, lines)))
        return len(text.split()) - leading * filled_lines

    count_edges(file, edges)
