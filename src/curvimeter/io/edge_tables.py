"""Graphs in tables: edge lists, edge indexes and matrices."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from curvimeter import limits
from curvimeter.errors import InputError, setting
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

_KONECT = re.compile(r"% *(?P<links>a?sym|bip)\b *(?P<weights>\w*)")
_MATRIX_MARKET = re.compile(r"%+matrixmarket +\w+ +(\w+) +(\w+) +([\w-]+)")
_SAYS_DIRECTED = re.compile(r"^[#%]+ *directed (graph|network)\b", re.MULTILINE)
_NETWORKX_ROW = re.compile(r"^\S+ \S+ \{('.*)?\}$", re.MULTILINE)
_NETWORKX_ITEM = re.compile(r"[{ ]'([^']+)': (?:np\.\w+\(|')?([^,')}]*)")


def read_text_table(file: GraphFile, edge_list: EdgeList) -> None:
    """Read a graph from delimited text, following a Matrix Market, KONECT or SNAP banner."""
    opening = opening_of(file.path, file.encoding)[:4096]
    if banner := _MATRIX_MARKET.match(opening.lower()):
        _read_matrix_market(file, edge_list, *banner.groups())
        return
    edge_list.directed = bool(_SAYS_DIRECTED.search(opening.lower()))
    konect = _KONECT.match(opening.lower())
    if konect:
        edge_list.directed = konect["links"] == "asym"
        kind: Format = "two-mode" if konect["links"] == "bip" else "edges"
        comments = file.comments is not False
        file = replace(
            file, format=file.format or kind, header=bool(file.header), comments=comments
        )
    if _NETWORKX_ROW.search(opening):
        table = _networkx_table(file, edge_list)
    else:
        table = open_table(file.path, file.encoding, _hints(file), edge_list.notes)
    if konect and konect["weights"] in ("posweighted", "weighted", "signed"):
        table.header = ["source", "target", "weight"]
    add_table(file, table, edge_list)
    if konect and konect["links"] == "sym":
        edge_list.two_way = list(range(len(edge_list.ends) // 2))
    names = [name for name in edge_list.position if isinstance(name, str)]
    if all(guarded(unguarded(name)) == name for name in names):  # as we write them
        edge_list.rename(unguarded, "")


def read_typed_table(file: GraphFile, edge_list: EdgeList) -> None:
    add_table(file, open_table(file.path, file.encoding, _hints(file), edge_list.notes), edge_list)


def add_table(file: GraphFile, table: Table, edge_list: EdgeList) -> None:
    if not table.sample:
        raise InputError(f"{file.path} lists no edges. Give it one pair of nodes a line.")
    if file.format == "edge-index":
        _add_edge_index(file, table, edge_list)
    elif is_matrix(file, table):
        add_matrix(file, table, edge_list)
    else:
        table.check_size(partial(limits.check_edges, place=file.path))
        _add_edges(file, table, edge_list)
        if table.separator is not None:
            refuse_a_false_first_edge(file, table, edge_list)
            infer_numbers(edge_list.attributes)
    edge_list.merge_accents()


def _hints(file: GraphFile) -> Hints:
    ends = [name for name in (file.source, file.target) if name and not name.isdecimal()]

    def names(cells: Cells) -> object:
        return all(match_column(name, cells) for name in ends) if ends else named_ends(cells)

    hints = Hints(names, header=file.header, comments=file.comments)
    return replace(hints, separators=file.separator or hints.separators)


def _read_matrix_market(
    file: GraphFile, edge_list: EdgeList, form: str, values: str, symmetry: str
) -> None:
    if form != "coordinate":
        raise InputError(f"{file.path} is a dense Matrix Market array. Save it as coordinates.")
    file.refuse_options("header", because="is Matrix Market, whose first row gives its sizes")
    table = open_table(file.path, file.encoding, Hints(header=True, comments=True), edge_list.notes)
    sizes = trimmed(table.header)
    if len(sizes) != 3 or not all(size.isdecimal() for size in sizes):
        raise InputError(f"{file.path} lacks Matrix Market's line of three sizes. Save it again.")
    table.header = ["row", "column"] if values == "pattern" else ["row", "column", "weight"]
    table.width = len(table.header)
    square = sizes[0] == sizes[1]
    kind = file.format or ("edges" if square else "two-mode")
    add_table(replace(file, format=kind, header=True), table, edge_list)
    arcs = list(
        zip(edge_list.ends[::2], edge_list.ends[1::2], *edge_list.amounts.values(), strict=True)
    )
    if len(arcs) < int(sizes[2]):
        raise InputError(
            f"{file.path} is cut short: it has {len(arcs):,} of {int(sizes[2]):,} entries. "
            "Copy it again."
        )
    if symmetry != "general":
        edge_list.two_way = list(range(len(arcs)))
    elif square:
        edge_list.directed = set(arcs) != {(head, tail, *rest) for tail, head, *rest in arcs}


def _networkx_table(file: GraphFile, edge_list: EdgeList) -> Table:
    """Read what `write_edgelist` wrote, with a column for each key of its dictionaries."""

    def pairs() -> Iterator[Row]:
        for row in rows_in(read_lines(file.path, file.encoding), " ", quoted=False):
            braces = (place for place, cell in enumerate(row.cells) if place > 1 and cell[0] == "{")
            yield row._replace(cells=row.cells[: next(braces, None)])

    layout = Layout(pairs, " ", Hints(header=False, comments=file.comments), edge_list.notes)
    keys: dict[str, str] = {}  # a dictionary keeps them in their order
    for row in layout.rows():
        keys.update(_NETWORKX_ITEM.findall(row.text))

    def rows() -> Iterator[Row]:
        for row in layout.rows():
            # NetworkX takes a missing weight for 1.
            attributes = {"weight": "1"} | dict(_NETWORKX_ITEM.findall(row.text))
            yield row._replace(cells=row.cells + [attributes.get(key, "") for key in keys])

    return Table(edge_list.notes, ["source", "target", *keys], 2 + len(keys), rows, separator=" ")


def _add_edge_index(file: GraphFile, table: Table, edge_list: EdgeList) -> None:
    rows = []
    for row in islice(table.rows(), 3):  # a third is enough to refuse it
        rows.append([cell for cell in row.cells if cell != ""])
    if len(rows) != 2 or len(rows[0]) != len(rows[1]) or file.named_amounts or file.source:
        raise InputError(
            f"{file.path} is no edge index: that is two equal rows, with no columns to name. "
            f"Choose another {setting('format')}."
        )
    sources, targets = rows
    limits.check_edges(len(sources), file.path)
    edge_list.read_as = "an edge index"
    for source, target in zip(sources, targets, strict=True):
        edge_list.add(source, target)


def _add_edges(file: GraphFile, table: Table, edge_list: EdgeList) -> None:
    ends = find_ends(file, table)
    numeric = {place for place, column in table.sampled_columns.items() if mostly_numbers(column)}
    amounts = file.amount_places(table.header, numeric - set(ends))
    table.check_points(amounts.values())
    attribute_names = _further_columns(table, ends, amounts) if file.attributes else {}
    direction = _direction_column(table)
    edge_list.read_as = _described(file, table, ends, amounts, direction)
    if table.separator:
        _refuse_lost_spaces(table)
    read_number = NumberReader()
    width = max(table.width, *(place + 1 for place in (*ends, *amounts.values())))
    for row in table.rows():
        cells = row.cells + [None] * (width - len(row.cells))
        source, target = cells[ends[0]], cells[ends[1]]
        _check_row(table, row, [source, target])
        if file.format == "two-mode":
            source, target = sided(0, source), sided(1, target)
        stated = "" if direction is None else as_label(cells[direction])
        edge_list.directed |= stated == "directed"
        edge_list.add(source, target, two_way=stated in ("undirected", "mutual"))
        for option, place in amounts.items():
            edge_list.measure(option, _amount(read_number, cells[place]))
        if file.attributes:
            attributes = {name: cells[place] for place, name in attribute_names.items()}
            for option, place in amounts.items():  # as numbers, not as they were spelt
                attributes[attribute_names[place]] = edge_list.amounts[option][-1]
            edge_list.attributes.append(attributes)
    read_number.check_marks(file.path)


def _check_row(table: Table, row: Row, ends: list[Any]) -> None:
    typed = table.separator is None
    for end in ends:
        if end is None or end != end or (end == "" and not typed):  # only NaN differs from itself
            shown = ", ".join(str(cell)[:20] for cell in row.cells[:4])
            raise InputError(
                f"{table.place_of(row)} ({shown}) lacks a source or a target. Fill it in, or "
                "delete it if it is a note. "
                f"For an adjacency list, use {setting('format', 'adjlist')}."
            )
        if isinstance(end, list | dict):
            raise InputError(
                f"{table.place} has lists for nodes. "
                f"Set {setting('source')} and {setting('target')}."
            )
    if typed or (len(row.cells) <= table.width and '"' not in row.text):
        return
    extra = trimmed(row.cells[table.width :])
    if extra and (table.header or not all_numbers(extra)):
        raise InputError(
            f"{table.place_of(row)} has {table.width + len(extra)} cells where {table.width} are "
            "expected. Put names that hold the separator inside double quotes. For an adjacency "
            f"list, use {setting('format', 'adjlist')}."
        )
    lines = row.text.splitlines()
    if len(lines) > 1 and all(
        line.count(str(table.separator)) >= table.width - 1 for line in lines
    ):
        raise InputError(
            f"{table.place_of(row)} opens a quote that a later line closes. Write a quote in a "
            'name as "" within quotes, or use Parquet for names with line breaks.'
        )


def _amount(read_number: NumberReader, cell: object) -> object:
    """The cell as a number, or else unchanged, so that it can be refused with its edge's name."""
    try:
        return read_number(cell)
    except (TypeError, ValueError):
        return cell


def _direction_column(table: Table) -> int | None:
    """The place of Gephi's `Type` column, which says whether each edge is directed."""
    if not table.header:
        return None
    for place, cells in table.sampled_columns.items():
        stated = {"directed", "undirected", "mutual"}.intersection(map(as_label, cells))
        if stated and as_label(table.heading(place)) == "type":
            return place
    return None


def _refuse_lost_spaces(table: Table) -> None:
    """Refuse a file where stripping unquoted space would merge tokens such as " the" and "the"."""
    rows = [row for row in islice(table.rows(), 5000) if not is_marked(row.text)]
    spaced = Counter(row.cells[0] for row in rows if row.text.startswith(" "))
    bare = {row.cells[0] for row in rows if not row.text.startswith(" ")}
    both = bare.intersection(spaced)
    if table.separator != " " and 2 * spaced.total() > len(rows) and both:
        raise InputError(
            f'{table.place} has both "{min(both)}" and " {min(both)}". If they are two nodes, put '
            "every name inside double quotes. If they are one, remove the spaces."
        )


def _further_columns(table: Table, ends: list[int], amounts: dict[str, int]) -> dict[int, str]:
    """The columns to keep as attributes of the edges: a distinct name for each place."""
    names: dict[int, str] = {}
    options = {place: option for option, place in amounts.items()}
    beside_ends = set(range(table.width)) - set(ends)
    for place in sorted(beside_ends | set(options)):
        name = table.heading(place) or options.get(place, "")
        if not name or name in names.values():
            name = f"{name or 'column'}_{place + 1}"
        names[place] = name
    return names


def _described(
    file: GraphFile, table: Table, ends: list[int], amounts: dict[str, int], direction: int | None
) -> str:
    """How the table was read, in words for the notes."""
    source, target = map(table.name_of, ends)
    kind = "a two-mode" if file.format == "two-mode" else "an"
    description = f"{kind} edge list of {source} and {target}"
    for option, place in amounts.items():
        description += f", with {option}s from {table.name_of(place)}"
    used = (*ends, *amounts.values(), direction)
    unused = [place for place in table.sampled_columns if place not in used]
    if unused:
        description += f" (not used: {', '.join(map(table.name_of, unused[:12]))})"
    return description
