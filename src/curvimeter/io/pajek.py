"""Pajek networks, alone or in a project file among partitions and vectors."""

import re
from collections.abc import Iterator

from curvimeter import limits
from curvimeter.errors import InputError, setting
from curvimeter.io.cells import is_number
from curvimeter.io.edges import EdgeList, GraphFile
from curvimeter.io.neighbour_lists import count_edges
from curvimeter.io.streams import read_lines

_WORD = re.compile(r'"(.*?)"(?=\s|$)|(\S+)')
_OF_A_NETWORK = "network", "vertices", "edges", "arcs", "edgeslist", "arcslist", "matrix"
_OF_A_PROJECT = "partition", "vector", "permutation", "cluster", "hierarchy"


def read_pajek(file: GraphFile, edge_list: EdgeList) -> None:
    count_edges(file, _PajekCounter())
    labels: dict[object, str] = {}
    size = 0
    first_side = 0  # how many vertices it has, in a two-mode network
    matrix_row = 0
    values: list[float] = []
    entries = set()  # of a square matrix
    for line_number, section, words in _lines(file, edge_list):
        try:
            if words[0].startswith("*"):
                matrix_row = 0
                if section == "vertices":
                    size, first_side = _sizes(words)
                continue
            if section == "vertices":
                labels[int(words[0])] = words[1] if words[1:] else words[0]
                continue
            if section == "matrix":
                matrix_row += 1
                source = matrix_row
                cells = zip(range(first_side + 1, size + 1), map(float, words), strict=True)
                links = [(target, value) for target, value in cells if value]
                if not first_side:
                    entries |= {(source, target, value) for target, value in links}
            elif section.endswith("list"):
                source = int(words[0])
                links = [(int(word), 1.0) for word in words[1:]]
            else:
                value = float(words[2]) if words[2:] and is_number(words[2]) else 1.0
                source = int(words[0])
                links = [(int(words[1]), value)]
            targets = [target for target, _ in links]
            if not all(0 < end <= size for end in (source, *targets)):
                raise ValueError
        except (ValueError, IndexError):
            raise InputError(
                f"{file.path} line {line_number} is not valid Pajek under *{section}, with "
                f"{size:,} vertices. Correct it, or choose another {setting('format')}."
            ) from None
        edge_list.directed |= section.startswith("arcs")
        for target, value in links:
            edge_list.add(source, target, two_way=section.startswith("edges"))
            values.append(value)
        limits.check_edges(len(values) // 2, file.path)
    edge_list.directed |= entries != {(head, tail, value) for tail, head, value in entries}
    edge_list.read_as = "Pajek"
    edge_list.take_values(file, values, "each edge's value")
    names = {node: labels.get(node, str(node)) for node in (*edge_list.position, *labels)}
    if len(set(names.values())) < len(names):
        edge_list.read_as += ", with nodes by number, since their labels repeat"
        names = {node: str(node) for node in names}
    edge_list.position = {names[node]: index for node, index in edge_list.position.items()}
    edge_list.nodes = {names[node]: {} for node in labels}
    edge_list.notes.count("nodes without an edge", times=size - len(edge_list.position))


def _sizes(words: list[str]) -> tuple[int, int]:
    """From a `*Vertices` line: how many there are, and how many on the first side, or else 0."""
    has_sides = len(words) > 2 and words[2] != ""
    return int(words[1]), int(words[2]) if has_sides else 0


def _lines(file: GraphFile, edge_list: EdgeList) -> Iterator[tuple[int, str, list[str]]]:
    """The network's lines, each with its number and section."""
    section = "network"
    networks = 0
    in_network = True
    for line_number, line in enumerate(read_lines(file.path, file.encoding), 1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if not words or words[0].startswith(("%", "#")):
            continue
        if words[0].startswith("*"):
            section = words[0][1:].lower()
            if section in _OF_A_PROJECT:
                edge_list.notes.pass_over("partitions and vectors", line_number)
            if section != "vertices":  # a partition has that section too
                in_network = section not in _OF_A_PROJECT
            elif in_network:
                networks += 1
        if in_network and (section not in _OF_A_NETWORK or networks > 1):
            raise InputError(
                f"{file.path} line {line_number} begins a second network, or a section that "
                "Pajek does not have. Save the network alone."
            )
        if in_network:
            yield line_number, section, words


class _PajekCounter:
    """Counts the edges in each batch of lines, going by the section in which the batch lies."""

    section = ""

    def __call__(self, lines: list[str]) -> int:
        text = "".join(lines)
        parts = re.split(r"(?m)^[ \t]*(?=\*)", text) if "*" in text else [text]
        total = 0
        for part in parts:
            if part.startswith("*"):
                heading, _, part = part.partition("\n")
                self.section = heading.split()[0].lower()
            rows = sum(map(bool, map(str.strip, part.split("\n"))))
            if self.section.endswith("list"):
                total += len(part.split()) - rows
            elif self.section in ("*edges", "*arcs"):
                total += rows
        return total
