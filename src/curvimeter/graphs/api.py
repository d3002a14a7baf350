"""The public graph functions."""

import os
from collections.abc import Hashable, Iterable
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from curvimeter.errors import InputError
from curvimeter.graphs import measures, named
from curvimeter.graphs.edge_lists import GraphFile
from curvimeter.graphs.reading import read_graph
from curvimeter.graphs.threads import available_cores

Pairs = Iterable[tuple[Hashable, Hashable]]


def ollivier_ricci(
    graph: Any,
    alpha: float = 0.5,
    length: str | bool | None = None,
    *,
    edges: Pairs | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Exact Ollivier-Ricci curvature, 1 − W₁(m_u, m_v) / d(u, v), as `source`, `target`, `kappa`.

    `m_u` keeps mass `alpha` at u and spreads the rest evenly over its neighbours. `graph` is an
    undirected NetworkX graph, a symmetric SciPy sparse matrix or the path of a graph file.
    Distances are hops unless `length` names the edge attribute or column that holds lengths; for
    a matrix, `length=True` uses its entries. `edges` limits the rows, not the graph. Self-loops
    are dropped, and repeated edges count once, at their shortest length.

    >>> import networkx as nx
    >>> ollivier_ricci(nx.complete_graph(5), alpha=0).kappa.round(9).unique().tolist()
    [0.75]
    """
    source, chosen, threads = _prepare(graph, alpha, length, edges, threads)
    kappa = measures.ollivier(source.graph, chosen, float(alpha), threads)
    return _table(source, chosen, {"kappa": kappa})


def edge_curvature(
    graph: Any,
    alpha: float = 0.5,
    length: str | bool | None = None,
    *,
    edges: Pairs | None = None,
    threads: int | None = None,
    by_node: bool = False,
) -> pd.DataFrame:
    """Like `ollivier_ricci`, with columns `ollivier`, `lin_lu_yau`, `forman` and `dice`.

    With `by_node`, a row holds a `node` and the means over its edges.
    """
    source, chosen, threads = _prepare(graph, alpha, length, edges, threads)
    table = _table(
        source, chosen, measures.edge_measures(source.graph, float(alpha), threads, chosen)
    )
    return means_by_node(table) if by_node else table


def means_by_node(table: pd.DataFrame) -> pd.DataFrame:
    values = table.drop(columns=["source", "target"])
    both_ends = pd.concat([values.assign(node=table[end]) for end in ("source", "target")])
    return both_ends.sort_index(kind="stable").groupby("node", sort=False).mean().reset_index()


def _prepare(
    graph: Any, alpha: float, length: str | bool | None, edges: Pairs | None, threads: int | None
) -> tuple[named.NamedGraph, np.ndarray, int]:
    if not (isinstance(alpha, Real) and 0 <= alpha <= 1):
        raise InputError(f"alpha is {alpha}. Choose a number from 0 to 1.")
    if threads is not None and threads < 1:
        raise InputError(f"threads is {threads}. Choose 1 or more.")
    column = "weight" if length is True else length or None
    if isinstance(graph, str | os.PathLike):
        graph = GraphFile(Path(graph), column)
    if isinstance(graph, GraphFile):
        source = read_graph(graph)
    elif hasattr(graph, "tocsr"):
        source = named.from_sparse(graph, bool(length))
    elif hasattr(graph, "is_multigraph"):
        source = named.from_networkx(graph, column)
    else:
        raise InputError(
            f"cannot use a {type(graph).__name__} as a graph. "
            "Pass a NetworkX graph, a SciPy sparse matrix or a file's path."
        )
    chosen = source.graph.edges if edges is None else source.locate(edges)
    return source, chosen, threads or available_cores()


def _table(source: named.NamedGraph, edges: np.ndarray, columns: measures.Columns) -> pd.DataFrame:
    mixed = len(set(map(type, source.names))) > 1  # pandas would turn 1 and 2.5 into floats
    names = pd.Series(source.names, dtype=object if mixed else None).array
    return pd.DataFrame({"source": names[edges[:, 0]], "target": names[edges[:, 1]], **columns})
