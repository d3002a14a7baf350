"""Random graphs that keep all that a graph's degrees explain.

Beside each node's degree, they keep the two sides of a two-sided graph, which pairs are joined both
ways, and how weights and lengths follow the degrees. Plain rewiring would lose each of these, and
so make any such graph look unlike chance. It would also join separate pieces, and break a sparse
piece up. So links move only within their piece, and those of trees that hang from it stay put.

A *link* is a pair of joined nodes. It has one edge, or in a directed graph perhaps one each way.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from curvimeter.geometry.graph.pieces import among_cycles, pieces
from curvimeter.geometry.graph.rewiring import swapped
from curvimeter.geometry.graph.sides import sides
from curvimeter.geometry.graph.structure import Graph, places_in


@dataclass(frozen=True)
class NullGraphs:
    graph: Graph
    is_two_sided: bool
    links: np.ndarray  # [links, 2]: those that can move
    edge_each_way: np.ndarray  # [links, 2]: the edge along each link and the one back, or −1
    kind: np.ndarray  # links swap ends only with others of their kind and piece
    piece: np.ndarray
    is_ordered: np.ndarray  # whether a link's first end must stay a first end

    @classmethod
    def of(cls, graph: Graph) -> Self:
        edges = graph.edges
        back = np.full(len(edges), -1)
        if graph.directed:
            back = places_in(edges, edges[:, ::-1], directed=True)
        can_move = among_cycles(graph)[edges].all(axis=1)
        along = np.flatnonzero(can_move & ((back < 0) | (edges[:, 0] < edges[:, 1])))
        links, edge_each_way = edges[along], np.c_[along, back[along]]
        is_mutual = back[along] >= 0
        is_ordered = graph.directed & ~is_mutual
        kind = is_mutual.astype(int)
        side = sides(graph)
        if side is not None:
            starts_across = side[links[:, 0]]
            kind[is_ordered & starts_across] = 2
            is_stray = starts_across == side[links[:, 1]]  # it lies within one side
            kind[is_stray] = (3 + 2 * starts_across + is_mutual)[is_stray]
            turned = starts_across & ~is_ordered & ~is_stray
            links[turned] = links[turned, ::-1]
            edge_each_way[turned & is_mutual] = edge_each_way[turned & is_mutual, ::-1]
            is_ordered |= ~is_stray
        piece = pieces(graph.nodes, edges)[links[:, 0]]
        return cls(graph, side is not None, links, edge_each_way, kind, piece, is_ordered)

    @property
    def fixed_edges(self) -> int:
        return len(self.graph.edges) - int((self.edge_each_way >= 0).sum())

    @property
    def has_mutual_pairs(self) -> bool:
        return bool((self.edge_each_way[:, 1] >= 0).any())

    def draw(self, stream: np.random.Generator) -> Graph:
        if not len(self.links):
            return self.graph
        kind_in_piece = self.kind + (self.kind.max() + 1) * self.piece
        drawn = swapped(self.links, stream, kind_in_piece, self.is_ordered)
        is_mutual = self.edge_each_way[:, 1] >= 0
        if self.graph.lengths is not None or self.graph.weights is not None:
            drawn = self._in_place_of_like_links(drawn, stream)
        edges = self.graph.edges.copy()
        edges[self.edge_each_way[:, 0]] = drawn
        edges[self.edge_each_way[is_mutual, 1]] = drawn[is_mutual, ::-1]
        return replace(self.graph, edges=edges)

    def _in_place_of_like_links(self, drawn: np.ndarray, stream: np.random.Generator) -> np.ndarray:
        """Reorder the drawn links, so that each takes the values of a real one with like degrees.

        Both sets are ranked by the value that their degrees predict, with ties in random order.
        """
        graph, along = self.graph, self.edge_each_way[:, 0]
        # Lengths come first, since curvature depends on them the most.
        values = graph.weights if graph.lengths is None else graph.lengths
        assert values is not None
        real_terms, drawn_terms = self._terms(self.links), self._terms(drawn)
        logs = np.log(values[along].clip(values.max() * 1e-12, None))
        arranged = np.empty_like(drawn)
        for kind in np.unique(self.kind):
            members = np.flatnonzero(self.kind == kind)
            fitted = np.linalg.lstsq(real_terms[members], logs[members], rcond=1e-8)[0]
            ranked = []
            for terms in real_terms, drawn_terms:
                shuffled = stream.permutation(members)
                predicted = (terms[shuffled] @ fitted).round(9)
                ranked.append(shuffled[np.lexsort((predicted, self.piece[shuffled]))])
            arranged[ranked[0]] = drawn[ranked[1]]
        # Each edge of a mutual pair keeps its way: from the end of lower degree, or to it.
        degrees = graph.degrees
        rises = [degrees[links[:, 0]] < degrees[links[:, 1]] for links in (self.links, arranged)]
        turned = ~self.is_ordered & (rises[0] != rises[1])
        arranged[turned] = arranged[turned, ::-1]
        return arranged

    def _terms(self, links: np.ndarray) -> np.ndarray:
        """A quadratic in the logarithms of the degrees of each link's ends."""
        graph = self.graph
        falls = graph.degrees[links[:, 0]] >= graph.degrees[links[:, 1]]
        ends = np.where((falls & ~self.is_ordered)[:, None], links[:, ::-1], links)
        logs = np.log(graph.degrees[ends])
        terms = [np.ones(len(links)), logs, logs**2, logs.prod(axis=1)]
        if graph.directed:
            for column in graph.edges.T:
                terms.append(np.log1p(np.bincount(column, minlength=graph.nodes)[ends]))
        return np.column_stack(terms)
