"""Which columns of a table are an edge's ends, and what else such a table may be."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from curvimeter.errors import InputError, setting
from curvimeter.io.cells import all_numbers, counts_up, is_fraction, is_number
from curvimeter.io.columns import column_place, match_column, plain_name
from curvimeter.io.delimited import SEPARATORS
from curvimeter.io.edges import EdgeList, GraphFile
from curvimeter.io.table import Table

END_NAMES = [
    ("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "tgt"),
    ("source", "destination"), ("head", "tail"), ("start", "end"), ("fromnodeid", "tonodeid"),
    ("from_node", "to_node"), ("source_id", "target_id"), ("source_node", "target_node"),
    ("origin", "destination"), ("sender", "recipient"), ("sender", "receiver"),
    ("subject", "object"), ("parent", "child"), ("citing", "cited"), ("follower", "followee"),
    ("ego", "alter"), ("left", "right"),
]  # fmt: skip
# Such as node1 and node2. They name the ends only as the first two columns.
_PAIRED_NAMES = re.compile(r"u v|i j|([a-z_]{2,}?)_?[1a] \1_?[2b]|from_?(\w+) to_?\2")
_AMOUNT_NAME = re.compile(r"w|weight|length|dist(ance)?|cost|count|value|time|rating|score")
_NUMBERING = re.compile(r"^id_?|_?(id|idx|index|number|code)$")
_NAME_ENDS_CURE = f"name its ends with {setting('source')} and {setting('target')}"


def named_ends(names: Sequence[str]) -> list[int] | None:
    """The places of two columns whose names say that they are an edge's ends, if there are any."""
    for pair in END_NAMES:
        source, target = (match_column(wanted, names) for wanted in pair)
        if source and target:
            return [names.index(source), names.index(target)]
    first_two = [place for place, name in enumerate(names) if name][:2]
    paired = _PAIRED_NAMES.fullmatch(" ".join(plain_name(names[place]) for place in first_two))
    return first_two if paired else None


def find_ends(file: GraphFile, table: Table) -> list[int]:
    """The places of source and target: as the user or the header says, or else the first two."""
    header = table.header
    if file.source and file.target:
        return [
            column_place(file.path, header, file.source, "source"),
            column_place(file.path, header, file.target, "target"),
        ]
    if ends := named_ends(header):
        return ends
    places = list(table.sampled_columns)
    if len(places) > 2 and header and not table.heading(places[0]):  # pandas' and R's row names
        places = places[1:]
    if len(places) == 1:
        return [places[0], places[0] + 1]  # to be refused, by its line, for lacking a target
    if not file.format:
        _refuse_other_tables(table)
        _refuse_other_ends(file, table, places)
    return places[:2]


def _refuse_other_tables(table: Table) -> None:
    """Refuse what looks like an edge index, METIS, an adjacency list or a two-mode matrix."""
    header = table.header
    rows = [list(filter(None, cells)) for cells in table.sample]
    first, *others = table.sampled_columns.values()
    numeric = len(others) > 1 and all(map(all_numbers, others))
    equally_long = len(set(map(len, rows))) == 1
    if numeric and not header and all_numbers(first):
        if equally_long and len(rows) == 2 and not any(map(is_fraction, rows[0] + rows[1])):
            raise InputError(
                f"{table.place} may be two edges, or the two rows of an edge index. "
                f"Use {setting('format', 'edges')} or {setting('format', 'edge-index')}."
            )
        if not equally_long and rows[0][0] == str(sum(1 for _ in table.rows()) - 1):
            raise InputError(
                f"{table.place} seems to be METIS, with sizes and then each node's neighbours, "
                "which is not read. Save it as an edge list, or if it is one, "
                f"use {setting('format', 'edges')}."
            )
        nodes = {*first, *others[0]} - {""}
        if not equally_long and nodes.intersection(others[1]):
            raise InputError(
                f"{table.place} has rows of nodes that differ in length. If each names a node and "
                f"then its neighbours, use {setting('format', 'adjlist')}; for an edge list, "
                f"{setting('format', 'edges')}."
            )
    names = {name for name in header if name and not is_number(name)}
    repeats_header = any(len(names & set(column)) > 2 for column in (first, *others))
    labelled = (
        bool(header) and not table.heading(min(table.sampled_columns)) and not all_numbers(first)
    )
    wide = equally_long and not header and len(others) > 3 and len(others) >= len(rows) - 1
    sparse = all(map(_is_sparse, others)) and (equally_long or bool(header))
    if repeats_header or (numeric and (labelled or wide or sparse)):
        raise InputError(
            f"{table.place} is a grid of numbers, but no square adjacency matrix. If its rows and "
            f"columns are two kinds of node, use {setting('format', 'two-mode-matrix')}; "
            f"for an edge list, {_NAME_ENDS_CURE}."
        )


def _is_sparse(column: Sequence[str]) -> bool:
    """Whether a quarter or more of its cells are zero or empty."""
    zeros = sum(not cell.strip("0.,-") for cell in column)
    return 4 * zeros >= len(column)


def _refuse_other_ends(file: GraphFile, table: Table, places: list[int]) -> None:
    """Refuse a table with unnamed ends, unless the data shows them to be the first two columns."""
    columns = [table.sampled_columns[place] for place in places]
    first = set(columns[0]) - {""}
    second = set(columns[1]) - {""}
    third: set[str] = set()  # stays empty if that column can hold no nodes
    if len(places) > 2 and not _holds_amounts(file, table, places[2]):
        third = set(columns[2]) - {""}
    for cells, other_cells in (first, second), (second, first):
        fractions = set(filter(is_fraction, cells))
        if all_numbers(cells) and 2 * len(fractions) > len(cells) and not fractions & other_cells:
            raise InputError(
                f"{table.place} has no column of nodes: it holds measurements such as "
                f"{min(fractions)}. Give an edge list, or if it is one, {_NAME_ENDS_CURE}."
            )
    numbers_rows = counts_up(columns[0]) or (len(first) == len(columns[0]) and not first & second)
    if numbers_rows and len(first) > 2 and len(third) > 1 and second & third:
        raise InputError(
            f"{table.place}: its first column may number the rows or hold nodes. Use "
            f"{_end_settings(places[1], places[2])}, or {_end_settings(places[0], places[1])}."
        )
    if not first & second and len(first & third) > 1:
        raise InputError(
            f"{table.place}: its second column may hold relations or nodes. Use "
            f"{_end_settings(places[0], places[2])}, or {_end_settings(places[0], places[1])}."
        )
    numbered = table.header and first & second and all_numbers(first | second)
    if numbered and not (_alike(table, places[:2]) or _avoids_loops(table, places[:2])):
        raise InputError(
            f"{table.place}: {table.name_of(places[0])} and {table.name_of(places[1])} may number "
            "two kinds of node, or one. "
            f"Use {setting('format', 'two-mode')}, or {setting('format', 'edges')}."
        )
    if table.separator and not (file.separator or first & second):
        pairs = [source + target for source, target in zip(*columns[:2], strict=True)]
        for mark in SEPARATORS:
            if len(pairs) > 1 and all(mark in pair for pair in pairs):
                raise InputError(
                    f"{table.place}: both {table.separator!r} and {mark!r} divide every row. "
                    f"Give the separator as {setting('separator')}."
                )


def _holds_amounts(file: GraphFile, table: Table, place: int) -> bool:
    """Whether a column's name, or the user, says that it holds lengths, weights or the like."""
    name = plain_name(table.heading(place))
    chosen = file.named_amounts.values()
    return bool(_AMOUNT_NAME.fullmatch(name)) or name in chosen or str(place + 1) in chosen


def _end_settings(source: int, target: int) -> str:
    """The two settings that would choose these places, for a message."""
    return f"{setting('source', str(source + 1))} {setting('target', str(target + 1))}"


def _alike(table: Table, ends: list[int]) -> bool:
    """Whether both headings name one kind of node, like `citing_paper` and `cited_paper`."""
    first, second = (_NUMBERING.sub("", plain_name(table.heading(place))) for place in ends)
    return first[:4] == second[:4] or first[-4:] == second[-4:] or len(first + second) == 2


def _avoids_loops(table: Table, ends: list[int]) -> bool:
    """Whether no row pairs a number with itself, as two kinds of node often would by chance."""
    pairs = [row.cells for row in islice(table.cells(ends), 10**6)]
    sources, targets = map(Counter, zip(*pairs, strict=True))
    expected = sum(count * targets[name] for name, count in sources.items()) / len(pairs)
    return expected > 5 and all(source != target for source, target in pairs)


def refuse_a_false_first_edge(file: GraphFile, table: Table, edge_list: EdgeList) -> None:
    """Refuse a first edge that looks like a header, units or sizes, once all edges are known."""
    edge_count = len(edge_list.ends) // 2
    if edge_count < 3 or file.header is not None:
        return
    columns = table.sampled_columns.values()
    cells = [column[0] for column in columns]
    alone = min(edge_list.ends[2:]) > 1  # it shares no node with any other
    word_over_numbers = [
        bool(top) and not is_number(top) and all(map(is_number, rest)) for top, *rest in columns
    ]
    shown = ", ".join(cells)[:40]
    if table.header:
        if alone and any(word_over_numbers):
            raise InputError(
                f"{file.path}: its first row ({shown}) may give units. "
                f"Delete it, or if it is an edge, use {setting('header', True)}."
            )
        return
    node_count = len(set(edge_list.ends[2:]))
    gives_sizes = str(edge_count - 1) in cells[1:3] and (alone or cells[0] == str(node_count))
    gives_names = any(word_over_numbers[2:]) or (alone and not any(map(is_number, cells[:2])))
    if gives_names or (gives_sizes and all_numbers(cells)):
        raise InputError(
            f"{file.path}: its first row ({shown}) may be an edge, or may give names or sizes. "
            f"Use {setting('header', False)} if it is an edge, "
            f"and otherwise {setting('header', True)}."
        )
