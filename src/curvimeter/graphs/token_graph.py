"""A corpus's graph on disk: GraphML for people and other tools, and arrays for later stages."""

import re
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from curvimeter.files.results import FORMAT_VERSION, check_version
from curvimeter.graphs.structure import Graph

# XML 1.0 cannot hold these at all, and parsers turn a carriage return into a newline.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


def writable(text: str) -> str:
    r"""Spell control characters out, as in `\x07`."""
    return _UNWRITABLE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


@dataclass(frozen=True)
class TokenGraph:
    token: np.ndarray  # by node: its token id, which is its id in every file
    text: np.ndarray
    frequency: np.ndarray
    position: np.ndarray
    domain: np.ndarray  # the domain that mostly uses it, or -1
    edges: np.ndarray
    count: np.ndarray

    @cached_property
    def graph(self) -> Graph:
        return Graph(len(self.token), self.edges)

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez_compressed(path, format_version=FORMAT_VERSION, **arrays)

    @classmethod
    def load(cls, path: Path) -> "TokenGraph":
        with np.load(path, allow_pickle=False) as arrays:
            check_version(arrays["format_version"], path)
            return cls(*(arrays[field.name] for field in fields(cls)))

    def write_graphml(self, path: Path) -> None:
        import networkx as nx

        graph = nx.Graph(format_version=FORMAT_VERSION)
        axes = ["x", "y", "z", *(f"x{axis}" for axis in range(4, self.position.shape[1] + 1))]
        columns = (self.token, self.text, self.frequency, self.position)
        for token, text, frequency, position in zip(*(c.tolist() for c in columns), strict=True):
            graph.add_node(token, token=text, frequency=frequency, **dict(zip(axes, position)))  # noqa: B905
        ends = self.token[self.edges].T.tolist()
        graph.add_weighted_edges_from(zip(*ends, self.count.tolist(), strict=True))
        nx.write_graphml_xml(graph, path, prettyprint=False)
