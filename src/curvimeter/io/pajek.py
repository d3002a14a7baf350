"""Pajek networks, alone or in a project file among partitions and vectors."""

import re
from collections.abc import Iterator

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.io.cells import is_number
from curvimeter.io.edges import EdgeList, GraphFile
from curvimeter.io.neighbour_lists import count_edges
from curvimeter.io.streams import read_lines

_WORD = re.compile(r'"(.*?)"(?=\s|$)|(\S+)')
_OF_A_NETWORK = "network", "vertices", "edges", "arcs", "edgeslist", "arcslist", "matrix"
_OF_A_PROJECT = "partition", "vector", "permutation", "cluster", "hierarchy"


def read_pajek(file: GraphFile, found: EdgeList) -> None:
    count_edges(file, _PajekCounter())
    labels: dict[object, str] = {}
    size = left = row = 0  # `left` counts the first side of a two-mode network
    values: list[float] = []
    entries = set()  # of a square matrix
    for number, section, words in _lines(file, found):
        try:
            if words[0].startswith("*"):
                row = 0
                if section == "vertices":
                    size, left = int(words[1]), int("".join(words[2:3]) or 0)
                continue
            if section == "vertices":
                labels[int(words[0])] = words[1] if words[1:] else words[0]
                continue
            if section == "matrix":
                first = row = row + 1
                ends = dict(zip(range(left + 1, size + 1), map(float, words), strict=True))
                listed = [(end, value) for end, value in ends.items() if value]
                entries |= {(first, end, value) for end, value in listed if not left}
            elif section.endswith("list"):
                first, listed = int(words[0]), [(int(word), 1.0) for word in words[1:]]
            else:
                value = float(words[2]) if words[2:] and is_number(words[2]) else 1.0
                first, listed = int(words[0]), [(int(words[1]), value)]
            if not all(0 < end <= size for end in (first, *dict(listed))):
                raise ValueError
        except (ValueError, IndexError):
            raise InputError(
                f"{file.path} line {number} is not valid Pajek under *{section}, with "
                f"{size:,} vertices. Correct it, or choose another --format."
            ) from None
        found.directed |= section.startswith("arcs")
        for end, value in listed:
            found.add(first, end, two_way=section.startswith("edges"))
            values.append(value)
        limits.check_edges(len(values) // 2, file.path)
    found.directed |= entries != {(head, tail, value) for tail, head, value in entries}
    found.read_as = "Pajek"
    found.take_values(file, values, "each edge's value")
    names = {node: labels.get(node, str(node)) for node in (*found.position, *labels)}
    if len(set(names.values())) < len(names):
        found.read_as += ", with nodes by number, since their labels repeat"
        names = {node: str(node) for node in names}
    found.position = {names[node]: at for node, at in found.position.items()}
    found.nodes = {names[node]: {} for node in labels}
    found.notes.count("nodes without an edge", times=size - len(found.position))


def _lines(file: GraphFile, found: EdgeList) -> Iterator[tuple[int, str, list[str]]]:
    """The network's lines, each with its number and section."""
    section, networks, in_network = "network", 0, True
    for number, line in enumerate(read_lines(file.path, file.encoding), 1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if not words or words[0].startswith(("%", "#")):
            continue
        if words[0].startswith("*"):
            section = words[0][1:].lower()
            if section in _OF_A_PROJECT:
                found.notes.pass_over("partitions and vectors", number)
            if section != "vertices":  # a partition has that section too
                in_network = section not in _OF_A_PROJECT
            networks += in_network and section == "vertices"
        if in_network and (section not in _OF_A_NETWORK or networks > 1):
            raise InputError(
                f"{file.path} line {number} begins a second network, or a section that Pajek does "
                "not have. Save the network alone."
            )
        if in_network:
            yield number, section, words


class _PajekCounter:
    """The edges in each batch of lines, going by the section in which the batch lies."""

    section = ""

    def __call__(self, lines: list[str]) -> int:
        total, text = 0, "".join(lines)
        for part in re.split(r"(?m)^[ \t]*(?=\*)", text) if "*" in text else [text]:
            if part.startswith("*"):
                heading, _, part = part.partition("\n")
                self.section = heading.split()[0].lower()
            rows = sum(map(bool, map(str.strip, part.split("\n"))))
            if self.section.endswith("list"):
                total += len(part.split()) - rows
            elif self.section in ("*edges", "*arcs"):
                total += rows
        return total
