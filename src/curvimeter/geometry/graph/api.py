"""The public graph functions."""

from collections.abc import Hashable
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from curvimeter.errors import InputError, whole_number
from curvimeter.geometry.graph import measures
from curvimeter.geometry.graph.named import Amount, NamedGraph, named_graph
from curvimeter.geometry.graph.tables import edge_table, every_measure, means_by_node
from curvimeter.threads import thread_count

Masses = Literal["even", "exponential"]


def ollivier_ricci(
    graph: Any,
    alpha: float = 0.5,
    length: Amount = None,
    weight: Amount = None,
    directed: bool | None = None,
    *,
    masses: Masses = "even",
    edges: Any = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Exact Ollivier-Ricci curvature, 1 − W₁(m_u, m_v) / d(u, v), as `source`, `target`, `kappa`.

    `graph` is a NetworkX graph, pairs of nodes, a DataFrame of edges, a SciPy sparse matrix or the
    path of a graph file. `m_u` keeps mass `alpha` at u and spreads the rest over its neighbours:
    evenly, or in proportion to `weight`, and times exp(−length²) if `masses` is "exponential".
    Distances are hops, or sums of `length`. `length` and `weight` name an edge attribute, or name
    or number a column; `True` takes a matrix's entries. If `directed`, mass goes along directed
    paths, from u and the nodes before it to v and the nodes after it.

    A path is read as the command reads it, with the directions, `weight` and `length` that the
    file states. `directed=False` and `weight=False` set those aside.

    `edges`, one pair or several, limits the rows, not the graph. Self-loops are dropped, and
    repeated edges count once, at their shortest length and their total weight.

    >>> import networkx as nx
    >>> ollivier_ricci(nx.complete_graph(5), alpha=0).kappa.round(9).unique().tolist()
    [0.75]
    """
    threads = thread_count(threads)
    source = prepared(graph, alpha, length, weight, directed, masses)
    chosen = source.graph.edges if edges is None else source.locate(edges)
    kappa = measures.ollivier(source.graph, chosen, float(alpha), threads)
    return edge_table(source, chosen, {"kappa": kappa})


def edge_curvature(
    graph: Any,
    alpha: float = 0.5,
    length: Amount = None,
    weight: Amount = None,
    directed: bool | None = None,
    *,
    masses: Masses = "even",
    edges: Any = None,
    threads: int | None = None,
    by_node: bool = False,
) -> pd.DataFrame:
    """Like `ollivier_ricci`, with `ollivier`, `lin_lu_yau`, `forman`, `dice`, `balanced_forman`.

    The last three see only which nodes are joined, and `lin_lu_yau` is NaN with directions.
    With `by_node`, a row holds a `node` and the means over its edges.
    """
    threads = thread_count(threads)
    source = prepared(graph, alpha, length, weight, directed, masses)
    chosen = source.graph.edges if edges is None else source.locate(edges)
    table = edge_table(source, chosen, every_measure(source.graph, chosen, float(alpha), threads))
    return means_by_node(table) if by_node else table


def ricci_flow(
    graph: Any,
    alpha: float = 0.5,
    length: Amount = None,
    weight: Amount = None,
    directed: bool | None = None,
    *,
    masses: Masses = "even",
    steps: int = 20,
    step: float = 1.0,
    threads: int | None = None,
) -> pd.DataFrame:
    """Each edge's `length` and `kappa` after `steps` times ℓ ← ℓ·(1 − step·κ) (Ni et al. 2019).

    Lengths start at `length`, or at 1. After each step every component is rescaled to a mean length
    of 1, and lengths below a millionth are raised to that. The rest is as in `ollivier_ricci`.
    """
    source = prepared(graph, alpha, length, weight, directed, masses)
    lengths, kappa = _flowed(source, alpha, steps, step, threads)
    return edge_table(source, source.graph.edges, {"length": lengths, "kappa": kappa})


def ricci_communities(
    graph: Any,
    alpha: float = 0.5,
    length: Amount = None,
    weight: Amount = None,
    directed: bool | None = None,
    *,
    masses: Masses = "exponential",
    steps: int = 20,
    step: float = 1.0,
    seed: int = 0,
    threads: int | None = None,
) -> list[set[Hashable]]:
    """Sets of nodes, largest first, that stay joined when `ricci_flow`'s long edges are cut.

    The cut is the likeliest under a planted partition with the graph's degrees, and exponential
    masses recover planted groups better than even ones. Its modularity is logged beside Louvain's,
    as a warning if Louvain's is higher by 0.05 or more. Only Louvain uses `seed`.
    """
    from curvimeter.geometry.graph.flow import flow_communities

    seed = whole_number("seed", seed, 0)
    source = prepared(graph, alpha, length, weight, directed, masses)
    lengths, _ = _flowed(source, alpha, steps, step, threads)
    membership = flow_communities(source.graph, lengths, seed)
    groups: list[set[Hashable]] = [set() for _ in range(membership.max() + 1)]
    for name, number in zip(source.names, membership.tolist(), strict=True):
        groups[number].add(name)
    return groups + [{name} for name in source.listed.nodes if name not in source.listed.position]


def graph_controls(
    graph: Any,
    alpha: float = 0.5,
    length: Amount = None,
    weight: Amount = None,
    directed: bool | None = None,
    *,
    masses: Masses = "even",
    replicates: int = 99,
    seed: int = 0,
    threads: int | None = None,
) -> pd.DataFrame:
    """A graph against random ones with its degrees: by statistic, `observed`, `null` and `p`.

    `null` is the mean of the replicates, `low` to `high` holds 95% of them, and `p` is two-sided.
    The null keeps degrees, two sides, mutual pairs, and how lengths and weights follow degrees.
    For a tree, or degrees that allow too few graphs, all but `observed` is NaN.
    `mean` is that of κ, and `gap` its mean inside Louvain's communities less that between them.
    """
    from curvimeter.geometry.graph import controls

    counts = whole_number("replicates", replicates, 39), whole_number("seed", seed, 0)
    source = prepared(graph, alpha, length, weight, directed, masses)
    tested = controls.against_rewiring(source.graph, float(alpha), *counts, thread_count(threads))
    return controls.controls_table(tested.tests, tested.measured.observed)


def prepared(
    graph: Any,
    alpha: float,
    length: Amount = None,
    weight: Amount = None,
    directed: bool | None = None,
    masses: str = "even",
) -> NamedGraph:
    """Check the arguments that the public functions share, and read the graph."""
    if not (isinstance(alpha, Real) and 0 <= alpha <= 1):
        raise InputError(f"alpha is {alpha!r}. Choose a number from 0 to 1.")
    for name, value in ("length", length), ("weight", weight):
        if not isinstance(value, str | Integral | np.bool_ | None):
            raise InputError(f"{name} is {value!r:.40}. Name the attribute or column that has it.")
    if not isinstance(directed, bool | np.bool_ | None):
        raise InputError(f"directed is {directed!r:.40}. Choose True or False.")
    if masses not in ("even", "exponential"):
        raise InputError(f'masses is {masses!r:.40}. Choose "even" or "exponential".')
    source = named_graph(graph, length, weight, None if directed is None else bool(directed))
    return replace(source, graph=replace(source.graph, exponential=masses == "exponential"))


def _flowed(
    source: NamedGraph, alpha: float, steps: int, step: float, threads: int | None
) -> tuple[np.ndarray, np.ndarray]:
    from curvimeter.geometry.graph.flow import flow

    if not (isinstance(step, Real) and 0 < step <= 1):
        raise InputError(f"step is {step!r}. Choose a number above 0, and at most 1.")
    steps = whole_number("steps", steps, 0)
    return flow(source.graph, float(alpha), steps, float(step), thread_count(threads))
