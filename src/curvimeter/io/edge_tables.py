"""Graphs in tables: edge lists, edge indexes and matrices."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.io.attributes import infer_numbers
from curvimeter.io.cells import Cells, NumberReader, Row, all_numbers, mostly_numbers, trimmed
from curvimeter.io.columns import as_label, match_column
from curvimeter.io.delimited import rows_in
from curvimeter.io.edge_columns import find_ends, named_ends, refuse_a_false_first_edge
from curvimeter.io.edges import EdgeList, Format, GraphFile, sided
from curvimeter.io.layout import Hints, Layout, is_marked
from curvimeter.io.matrices import add_matrix, is_matrix
from curvimeter.io.spreadsheets import guarded, unguarded
from curvimeter.io.streams import opening_of, read_lines
from curvimeter.io.table import Table
from curvimeter.io.tables import open_table

_KONECT = re.compile(r"% *(a?sym|bip)\b *(\w*)")
_MATRIX_MARKET = re.compile(r"%+matrixmarket +\w+ +(\w+) +(\w+) +([\w-]+)")
_SAYS_DIRECTED = re.compile(r"^[#%]+ *directed (graph|network)\b", re.MULTILINE)
_NETWORKX_ROW = re.compile(r"^\S+ \S+ \{('.*)?\}$", re.MULTILINE)
_NETWORKX_ITEM = re.compile(r"[{ ]'([^']+)': (?:np\.\w+\(|')?([^,')}]*)")


def read_text_table(file: GraphFile, found: EdgeList) -> None:
    """Follows what a banner states: Matrix Market's, KONECT's or SNAP's."""
    opening = opening_of(file.path, file.encoding)[:4096]
    if banner := _MATRIX_MARKET.match(opening.lower()):
        _read_matrix_market(file, found, *banner.groups())
        return
    found.directed = bool(_SAYS_DIRECTED.search(opening.lower()))
    if konect := _KONECT.match(opening.lower()):
        found.directed = konect[1] == "asym"
        kind: Format = "two-mode" if konect[1] == "bip" else "edges"
        comments = file.comments is not False
        file = replace(
            file, format=file.format or kind, header=bool(file.header), comments=comments
        )
    if _NETWORKX_ROW.search(opening):
        table = _networkx_table(file, found)
    else:
        table = open_table(file.path, file.encoding, _hints(file), found.notes)
    if konect and konect[2] in ("posweighted", "weighted", "signed"):
        table.header = ["source", "target", "weight"]
    add_table(file, table, found)
    if konect and konect[1] == "sym":
        found.two_way = list(range(len(found.ends) // 2))
    names = [name for name in found.position if isinstance(name, str)]
    if all(guarded(unguarded(name)) == name for name in names):  # as we write them
        found.rename(unguarded, "")


def read_typed_table(file: GraphFile, found: EdgeList) -> None:
    add_table(file, open_table(file.path, file.encoding, _hints(file), found.notes), found)


def add_table(file: GraphFile, table: Table, found: EdgeList) -> None:
    if not table.sample:
        raise InputError(f"{file.path} lists no edges. Give it one pair of nodes a line.")
    if file.format == "edge-index":
        _add_edge_index(file, table, found)
    elif is_matrix(file, table):
        add_matrix(file, table, found)
    else:
        table.check_size(partial(limits.check_edges, place=file.path))
        _add_edges(file, table, found)
        if table.separator is not None:
            refuse_a_false_first_edge(file, table, found)
            infer_numbers(found.attributes)
    found.merge_accents()


def _hints(file: GraphFile) -> Hints:
    ends = [name for name in (file.source, file.target) if name and not name.isdecimal()]

    def names(cells: Cells) -> object:
        return all(match_column(name, cells) for name in ends) if ends else named_ends(cells)

    hints = Hints(names, header=file.header, comments=file.comments)
    return replace(hints, separators=file.separator or hints.separators)


def _read_matrix_market(
    file: GraphFile, found: EdgeList, form: str, values: str, symmetry: str
) -> None:
    if form != "coordinate":
        raise InputError(f"{file.path} is a dense Matrix Market array. Save it as coordinates.")
    file.refuse_options("header", because="is Matrix Market, whose first row gives its sizes")
    table = open_table(file.path, file.encoding, Hints(header=True, comments=True), found.notes)
    sizes = trimmed(table.header)
    if len(sizes) != 3 or not all(size.isdecimal() for size in sizes):
        raise InputError(f"{file.path} lacks Matrix Market's line of three sizes. Save it again.")
    table.header = ["row", "column", "weight"][: 2 if values == "pattern" else 3]
    table.width, square = len(table.header), sizes[0] == sizes[1]
    kind = file.format or ("edges" if square else "two-mode")
    add_table(replace(file, format=kind, header=True), table, found)
    arcs = list(zip(found.ends[::2], found.ends[1::2], *found.amounts.values(), strict=True))
    if len(arcs) < int(sizes[2]):
        raise InputError(
            f"{file.path} is cut short: it has {len(arcs):,} of {int(sizes[2]):,} entries. "
            "Copy it again."
        )
    if symmetry != "general":
        found.two_way = list(range(len(arcs)))
    elif square:
        found.directed = set(arcs) != {(head, tail, *rest) for tail, head, *rest in arcs}


def _networkx_table(file: GraphFile, found: EdgeList) -> Table:
    """`write_edgelist` puts a dictionary after each pair. Its keys become columns."""

    def pairs() -> Iterator[Row]:
        for row in rows_in(read_lines(file.path, file.encoding), " ", quoted=False):
            braces = (at for at, cell in enumerate(row.cells) if at > 1 and cell[0] == "{")
            yield row._replace(cells=row.cells[: next(braces, None)])

    layout = Layout(pairs, " ", Hints(header=False, comments=file.comments), found.notes)
    keys = list({key: 0 for row in layout.rows() for key, _ in _NETWORKX_ITEM.findall(row.text)})

    def rows() -> Iterator[Row]:
        for row in layout.rows():
            own = {"weight": "1"} | dict(_NETWORKX_ITEM.findall(row.text))  # as NetworkX takes it
            yield row._replace(cells=[*row.cells, *(own.get(key, "") for key in keys)])

    return Table(found.notes, ["source", "target", *keys], 2 + len(keys), rows, separator=" ")


def _add_edge_index(file: GraphFile, table: Table, found: EdgeList) -> None:
    two = [[cell for cell in row.cells if cell != ""] for row in islice(table.rows(), 3)]
    if len(two) != 2 or len(two[0]) != len(two[1]) or file.named_amounts or file.source:
        raise InputError(
            f"{file.path} is no edge index: that is two equal rows, with no columns to name. "
            "Choose another --format."
        )
    limits.check_edges(len(two[0]), file.path)
    found.read_as = "an edge index"
    for source, target in zip(*two, strict=True):
        found.add(source, target)


def _add_edges(file: GraphFile, table: Table, found: EdgeList) -> None:
    ends, columns = find_ends(file, table), table.sampled_columns
    numeric = {at for at, column in columns.items() if mostly_numbers(column)} - set(ends)
    amounts = file.amount_places(table.header, numeric)
    table.check_points(amounts.values())
    kept = _further_columns(table, ends, amounts) if file.attributes else {}
    direction, number = _direction_column(table), NumberReader()
    found.read_as = _described(file, table, ends, amounts, direction)
    if table.separator:
        _refuse_lost_spaces(table)
    width = max(table.width, *(at + 1 for at in (*ends, *amounts.values())))
    for row in table.rows():
        cells = row.cells + [None] * (width - len(row.cells))
        source, target = pair = [cells[at] for at in ends]
        _check_row(table, row, pair)
        if file.format == "two-mode":
            source, target = sided(0, source), sided(1, target)
        stated = "" if direction is None else as_label(cells[direction])
        found.directed |= stated == "directed"
        found.add(source, target, two_way=stated in ("undirected", "mutual"))
        for option, at in amounts.items():
            found.measure(option, _amount(number, cells[at]))
        if file.attributes:
            own = {name: cells[at] for at, name in kept.items()}
            found.attributes.append(own | {kept[amounts[o]]: found.amounts[o][-1] for o in amounts})
    number.check_marks(file.path)


def _check_row(table: Table, row: Row, ends: list[Any]) -> None:
    typed = table.separator is None
    for end in ends:
        if end is None or end != end or (end == "" and not typed):
            shown = ", ".join(str(cell)[:20] for cell in row.cells[:4])
            raise InputError(
                f"{table.place_of(row)} ({shown}) lacks a source or a target. Fill it in, or "
                "delete it if it is a note. For an adjacency list, pass --format adjlist."
            )
        if isinstance(end, list | dict):
            raise InputError(f"{table.place} has lists for nodes. Set --source and --target.")
    if typed or (len(row.cells) <= table.width and '"' not in row.text):
        return
    extra = trimmed(row.cells[table.width :])
    if extra and (table.header or not all_numbers(extra)):
        raise InputError(
            f"{table.place_of(row)} has {table.width + len(extra)} cells where {table.width} are "
            "expected. Put names that hold the separator inside double quotes. For an adjacency "
            "list, pass --format adjlist."
        )
    lines = row.text.splitlines()
    if len(lines) > 1 and all(
        line.count(str(table.separator)) >= table.width - 1 for line in lines
    ):
        raise InputError(
            f"{table.place_of(row)} opens a quote that a later line closes. Write a quote in a "
            'name as "" within quotes, or use Parquet for names with line breaks.'
        )


def _amount(number: NumberReader, cell: object) -> object:
    """What is no number stays as it is, to be named with its edge."""
    try:
        return number(cell)
    except (TypeError, ValueError):
        return cell


def _direction_column(table: Table) -> int | None:
    """Gephi's `Type`."""
    for at, cells in table.sampled_columns.items() if table.header else ():
        stated = {"directed", "undirected", "mutual"}.intersection(map(as_label, cells))
        if stated and as_label(table.heading(at)) == "type":
            return at
    return None


def _refuse_lost_spaces(table: Table) -> None:
    """Space around a name is padding, but in a graph of tokens " the" is not "the"."""
    rows = [row for row in islice(table.rows(), 5000) if not is_marked(row.text)]
    spaced = Counter(row.cells[0] for row in rows if row.text.startswith(" "))
    bare = {row.cells[0] for row in rows if not row.text.startswith(" ")}
    if table.separator != " " and 2 * spaced.total() > len(rows) and (both := bare & {*spaced}):
        raise InputError(
            f'{table.place} has both "{min(both)}" and " {min(both)}". If they are two nodes, put '
            "every name inside double quotes. If they are one, remove the spaces."
        )


def _further_columns(table: Table, ends: list[int], amounts: dict[str, int]) -> dict[int, str]:
    """Each under a name of its own."""
    names: dict[int, str] = {}
    used = {at: option for option, at in amounts.items()}
    for at in sorted({*range(table.width)} - {*ends} | {*used}):
        name = table.heading(at) or used.get(at, "")
        names[at] = name if name and name not in names.values() else f"{name or 'column'}_{at + 1}"
    return names


def _described(
    file: GraphFile, table: Table, ends: list[int], amounts: dict[str, int], direction: int | None
) -> str:
    source, target = map(table.name_of, ends)
    unused = [at for at in table.sampled_columns if at not in (*ends, *amounts.values(), direction)]
    return (
        f"{'a two-mode' if file.format == 'two-mode' else 'an'} edge list of {source} and {target}"
        + "".join(f", with {option}s from {table.name_of(at)}" for option, at in amounts.items())
        + (f" (not used: {', '.join(map(table.name_of, unused[:12]))})" if unused else "")
    )
