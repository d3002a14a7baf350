"""What every graph reader takes, and what it gives."""

import unicodedata
from array import array
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from curvimeter.errors import InputError, setting
from curvimeter.io.columns import column_place, match_column
from curvimeter.io.notes import Notes

Attributes = dict[str, object]
Format = Literal[
    "edges", "two-mode", "edge-index", "matrix", "two-mode-matrix",
    "adjlist", "sif", "pajek", "gml", "graphml", "gexf",
]  # fmt: skip
AMOUNTS = "length", "weight"


@dataclass(frozen=True)
class GraphFile:
    """A file and how to read it. What is None is decided from the file."""

    path: Path
    length: str | None = None
    weight: str | None = None
    unweighted: bool = False
    directed: bool = False
    undirected: bool = False
    header: bool | None = None
    source: str | None = None
    target: str | None = None
    format: Format | None = None
    separator: str | None = None
    comments: bool | None = None
    encoding: str = "utf-8"
    attributes: bool = False  # whether to keep those that no measure uses

    @property
    def named_amounts(self) -> dict[str, str]:
        """The columns that the user named, by `length` and `weight`."""
        columns = {"length": self.length, "weight": self.weight}
        return {option: name for option, name in columns.items() if name}

    @property
    def takes_stated_amounts(self) -> bool:
        """Whether the user left it to the file to say what its lengths and weights are."""
        return not (self.unweighted or self.named_amounts)

    def amount_places(self, names: Sequence[str], numeric: Container[int]) -> dict[str, int]:
        """The places of `length` and `weight`: the user's, or else numeric columns so named."""
        if not self.takes_stated_amounts:
            return {
                option: column_place(self.path, names, name, option)
                for option, name in self.named_amounts.items()
            }
        places = {}
        for option in AMOUNTS:
            name = match_column(option, names)
            if name and names.index(name) in numeric:
                places[option] = names.index(name)
        return places

    def refuse_options(self, *options: str, because: str) -> None:
        for option in options:
            if getattr(self, option) is not None:
                raise InputError(f"{self.path} {because}. Leave {setting(option)} out.")


@dataclass
class EdgeList:
    """Edges as listed, loops and repeats included. Nodes are numbered as they first appear."""

    notes: Notes
    read_as: str = ""
    directed: bool = False  # whether the file says so
    position: dict[Hashable, int] = field(default_factory=dict)
    ends: array = field(default_factory=lambda: array("q"))
    amounts: dict[str, list[object]] = field(default_factory=dict)  # by `length` and `weight`
    two_way: list[int] = field(default_factory=list)  # the edges that say they have no direction
    nodes: dict[Hashable, Attributes] = field(default_factory=dict)  # those that are declared
    attributes: list[Attributes] = field(default_factory=list)  # by edge, if they are kept
    ids: dict[Hashable, Hashable] = field(default_factory=dict)  # of nodes that go by a label
    other_names: dict[Hashable, str] = field(default_factory=dict)

    def add(self, source: Hashable, target: Hashable, two_way: bool = False) -> None:
        position = self.position
        if two_way:
            self.two_way.append(len(self.ends) // 2)
        self.ends.append(position.setdefault(source, len(position)))
        self.ends.append(position.setdefault(target, len(position)))

    def measure(self, option: str, value: object) -> None:
        self.amounts.setdefault(option, []).append(value)

    def take_values(self, file: GraphFile, values: list[Any], called: str) -> None:
        """Keep a format's one number for each edge, as a weight unless the user says otherwise."""
        options = list(file.named_amounts)
        if file.takes_stated_amounts and any(value != 1 for value in values):
            options = ["weight"]
        self.amounts = dict.fromkeys(options, values)
        self.read_as += "".join(f", with {option}s from {called}" for option in options)
        if file.attributes:
            self.attributes = [{"weight": value} for value in values]

    def rename(self, spelling: Callable[[str], str], merged: str) -> None:
        """Respell the nodes. Those that become equal are one, and are tallied as `merged`."""

        def respelt(name: Hashable) -> Hashable:
            return spelling(name) if isinstance(name, str) else name

        renamed = [respelt(name) for name in self.position]
        self.position = {name: index for index, name in enumerate(dict.fromkeys(renamed))}
        if lost := len(renamed) - len(self.position):
            self.notes.count(merged, times=lost)
            self.ends = array("q", (self.position[renamed[end]] for end in self.ends))
        self.nodes = {respelt(name): attributes for name, attributes in self.nodes.items()}

    def merge_accents(self) -> None:
        """Merge names that differ only in how an accent is stored, under the first spelling."""
        first: dict[str, str] = {}
        self.rename(
            lambda name: first.setdefault(unicodedata.normalize("NFC", name), name),
            "names merged that differ only in how an accent is stored",
        )

    def count_lone_nodes(self, declared: Sequence[Hashable]) -> None:
        self.nodes = {name: self.nodes.get(name, {}) for name in declared}
        lone = list(dict.fromkeys(name for name in declared if name not in self.position))
        if lone:
            self.notes.count("nodes without an edge", repr(lone[0]), len(lone))


def sided(side: int, name: object) -> str:
    """Name a node of a two-mode graph with its side, since both sides may use the same names."""
    return f"{('left', 'right')[side]} {name}"
