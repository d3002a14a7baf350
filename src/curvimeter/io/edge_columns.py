"""Which columns of a table are an edge's ends, and what else such a table may be."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from curvimeter.errors import InputError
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
_NAME_THEM = "name its ends with --source and --target"


def named_ends(names: Sequence[str]) -> list[int] | None:
    for pair in END_NAMES:
        source, target = (match_column(wanted, names) for wanted in pair)
        if source and target:
            return [names.index(source), names.index(target)]
    first_two = [at for at, name in enumerate(names) if name][:2]
    paired = _PAIRED_NAMES.fullmatch(" ".join(plain_name(names[at]) for at in first_two))
    return first_two if paired else None


def find_ends(file: GraphFile, table: Table) -> list[int]:
    header = table.header
    if file.source and file.target:
        named = {"--source": file.source, "--target": file.target}
        return [
            column_place(file.path, header, name, flag.removeprefix("--"))
            for flag, name in named.items()
        ]
    if ends := named_ends(header):
        return ends
    places = list(table.sampled_columns)
    if len(places) > 2 and header and not table.heading(places[0]):  # pandas' and R's row names
        places = places[1:]
    if not file.format and len(places) > 1:
        _refuse_other_tables(table)
        _refuse_other_ends(file, table, places)
    return [*places, places[-1] + 1][:2]


def _refuse_other_tables(table: Table) -> None:
    """Of numbers that are no edge list."""
    header, rows = table.header, [[c for c in cells if c] for cells in table.sample]
    first, *others = table.sampled_columns.values()
    numeric, even = len(others) > 1 and all(map(all_numbers, others)), len({*map(len, rows)}) == 1
    if numeric and not header and all_numbers(first):
        if even and len(rows) == 2 and not any(map(is_fraction, rows[0] + rows[1])):
            raise InputError(
                f"{table.place} may be two edges, or the two rows of an edge index. "
                "Pass --format edges or --format edge-index."
            )
        if not even and rows[0][0] == str(sum(1 for _ in table.rows()) - 1):
            raise InputError(
                f"{table.place} seems to be METIS, with sizes and then each node's neighbours, "
                "which is not read. Save it as an edge list, or if it is one, pass --format edges."
            )
        if not even and set(others[1]) & {*first, *others[0]} - {""}:
            raise InputError(
                f"{table.place} has rows of nodes that differ in length. If each names a node and "
                "then its neighbours, pass --format adjlist; for an edge list, --format edges."
            )
    names = {name for name in header if name and not is_number(name)}
    repeats_header = any(len(names & set(column)) > 2 for column in (first, *others))
    labelled = (
        bool(header) and not table.heading(min(table.sampled_columns)) and not all_numbers(first)
    )
    wide = even and not header and len(others) > 3 and len(others) >= len(rows) - 1
    sparse = all(4 * sum(not c.strip("0.,-") for c in own) >= len(own) for own in others)
    if repeats_header or (numeric and (labelled or wide or (sparse and (even or header)))):
        raise InputError(
            f"{table.place} is a grid of numbers, but no square adjacency matrix. If its rows and "
            "columns are two kinds of node, pass --format two-mode-matrix; for an edge list, "
            f"{_NAME_THEM}."
        )


def _refuse_other_ends(file: GraphFile, table: Table, places: list[int]) -> None:
    """Nothing names the ends, so the data must show that they are the first two columns."""
    columns = [table.sampled_columns[at] for at in places]
    first, second, third = (set(column) - {""} for column in [*columns, ()][:3])
    for own, other in (first, second), (second, first):
        fractions = set(filter(is_fraction, own))
        if all_numbers(own) and 2 * len(fractions) > len(own) and not fractions & other:
            raise InputError(
                f"{table.place} has no column of nodes: it holds measurements such as "
                f"{min(fractions)}. Give an edge list, or if it is one, {_NAME_THEM}."
            )
    one, two, three = (at + 1 for at in [*places, 0][:3])
    name = plain_name(table.heading(three - 1) if three > 1 else "")
    if _AMOUNT_NAME.fullmatch(name) or {name, str(three)} & {*file.named_amounts.values()}:
        third = set()
    numbers_rows = counts_up(columns[0]) or (len(first) == len(columns[0]) and not first & second)
    if numbers_rows and len(first) > 2 and len(third) > 1 and second & third:
        raise InputError(
            f"{table.place}: its first column may number the rows or hold nodes. Pass "
            f"--source {two} --target {three}, or --source {one} --target {two}."
        )
    if not first & second and len(first & third) > 1:
        raise InputError(
            f"{table.place}: its second column may hold relations or nodes. Pass "
            f"--source {one} --target {three}, or --source {one} --target {two}."
        )
    numbered = table.header and first & second and all_numbers(first | second)
    if numbered and not (_alike(table, places[:2]) or _avoids_loops(table, places[:2])):
        raise InputError(
            f"{table.place}: {table.name_of(places[0])} and {table.name_of(places[1])} may number "
            "two kinds of node, or one. Pass --format two-mode, or --format edges."
        )
    pairs = list(map("".join, zip(*columns[:2], strict=True)))
    for mark in SEPARATORS if table.separator and not (file.separator or first & second) else "":
        if len(pairs) > 1 and all(mark in pair for pair in pairs):
            raise InputError(
                f"{table.place}: both {table.separator!r} and {mark!r} divide every row. "
                "Pass the separator as --separator."
            )


def _alike(table: Table, ends: list[int]) -> bool:
    """Names such as `citing_paper` and `cited_paper`, or `a` and `b`, are of one kind of node."""
    first, second = (_NUMBERING.sub("", plain_name(table.heading(at))) for at in ends)
    return first[:4] == second[:4] or first[-4:] == second[-4:] or len(first + second) == 2


def _avoids_loops(table: Table, ends: list[int]) -> bool:
    """Numbers for two kinds of node would often meet themselves, by chance."""
    pairs = [row.cells for row in islice(table.cells(ends), 10**6)]
    sources, targets = map(Counter, zip(*pairs, strict=True))
    expected = sum(count * targets[name] for name, count in sources.items()) / len(pairs)
    return expected > 5 and all(source != target for source, target in pairs)


def refuse_a_false_first_edge(file: GraphFile, table: Table, found: EdgeList) -> None:
    """Once all edges are known. A header, units or sizes differ from the rows below them."""
    count, columns = len(found.ends) // 2, table.sampled_columns.values()
    if count < 3 or file.header is not None:
        return
    cells = [column[0] for column in columns]
    alone = min(found.ends[2:]) > 1  # it shares no node with any other
    over_numbers = [
        bool(top) and not is_number(top) and all(map(is_number, rest)) for top, *rest in columns
    ]
    shown = f"{file.path}: its first row ({', '.join(cells)[:40]}) may"
    if table.header:
        if alone and any(over_numbers):
            raise InputError(f"{shown} give units. Delete it, or if it is an edge, pass --header.")
        return
    nodes = len({*found.ends[2:]})
    gives_sizes = str(count - 1) in cells[1:3] and (alone or cells[0] == str(nodes))
    gives_names = any(over_numbers[2:]) or (alone and not any(map(is_number, cells[:2])))
    if gives_names or (gives_sizes and all_numbers(cells)):
        raise InputError(
            f"{shown} be an edge, or may give names or sizes. "
            "Pass --no-header if it is an edge, and otherwise --header."
        )
