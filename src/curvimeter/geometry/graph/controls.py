"""Graphs with no language in them, and one procedure that measures real and null graphs alike."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from curvimeter.geometry.graph import summaries
from curvimeter.geometry.graph.communities import compiled_communities
from curvimeter.geometry.graph.measures import edge_measures
from curvimeter.geometry.graph.null_graphs import NullGraphs
from curvimeter.geometry.graph.pieces import cycles
from curvimeter.geometry.graph.structure import Graph
from curvimeter.stats.nulls import NullTest, RankTests, Statistics, is_too_coarse, null_test

if TYPE_CHECKING:
    import pandas as pd

_HISTOGRAMS = "histogram", "histogram_intra", "histogram_inter"
_NOT_TESTED = (*_HISTOGRAMS, "nodes", "edges", "domain_edges_between")


def draw_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**31))


def spread_sample(
    graph: Graph, size: int | None, generator: np.random.Generator, kind: np.ndarray | int = 0
) -> np.ndarray | slice:
    """Edges with equal chances, evenly spread over `kind` and the degrees, which κ follows."""
    if not size or len(graph.edges) <= size:
        return slice(None)
    degrees = graph.degrees[graph.edges]
    low, high = np.minimum(*degrees.T), np.maximum(*degrees.T)
    shuffled = generator.permutation(len(low))
    by_kind_then_degrees = (kind * graph.nodes + low) << 32 | high
    order = shuffled[np.argsort(by_kind_then_degrees[shuffled], kind="stable")]
    evenly_spaced = (np.arange(size) + generator.random()) * len(order) / size
    return np.asarray(order[evenly_spaced.astype(int)])


@dataclass(frozen=True)
class Procedure:
    """Curvature and communities of a graph. Communities see only which nodes are joined.

    With `sample`, a graph with more edges has exact curvature on that many of them.
    """

    alpha: float = 0.5
    method: str = "louvain"
    resolution: float = 1.0
    threads: int = 1
    sample: int | None = None

    def measure(
        self, graph: Graph, generator: np.random.Generator, domain: np.ndarray | None = None
    ) -> Statistics:
        """`domain` labels nodes, with -1 for those that belong to no one domain."""
        membership = compiled_communities(graph, self.method, self.resolution, draw_seed(generator))
        intra = summaries.same_label(membership, graph.edges)
        chosen = spread_sample(graph, self.sample, generator, intra)
        edges, intra = graph.edges[chosen], intra[chosen]
        measures = edge_measures(graph, self.alpha, self.threads, edges)
        kappa = measures.pop("ollivier")
        del measures["lin_lu_yau"]  # a multiple of κ
        statistics = {
            **summaries.describe(kappa, intra),
            "valley": summaries.valley_depth(kappa, intra),
            **{name: values.mean() for name, values in sorted(measures.items())},
            "nodes": graph.nodes,
            "edges": len(graph.edges),
            "communities": membership.max() + 1,
            "histogram": summaries.histogram(kappa),
            "histogram_intra": summaries.histogram(kappa[intra]),
            "histogram_inter": summaries.histogram(kappa[~intra]),
        }
        if domain is not None:
            labelled = (domain[edges] >= 0).all(axis=1)
            inside = summaries.same_label(domain, edges[labelled])
            by_domain = summaries.describe(kappa[labelled], inside)
            statistics |= {f"domain_{key}": by_domain[key] for key in ("intra", "inter", "gap")}
            statistics["domain_valley"] = summaries.valley_depth(kappa[labelled], inside)
            statistics["domain_edges_between"] = (~inside).sum()
        return statistics


class AgainstRewiring(NamedTuple):
    measured: NullTest
    tests: RankTests  # all None if there is an obstacle
    null: NullGraphs
    obstacle: Literal["tree", "few graphs"] | None  # why it cannot be tested


def against_rewiring(
    graph: Graph, alpha: float, replicates: int, seed: int, threads: int
) -> AgainstRewiring:
    """The graph's statistics, and those of random graphs with its degrees."""
    graph_stream, *null_streams = np.random.default_rng(seed).spawn(replicates + 1)
    # With lengths or directions, several replicates at once would add up their memory.
    at_once = threads if graph.lengths is None and not graph.directed else 1
    null = NullGraphs.of(graph)
    measured = null_test(
        graph,
        statistic=Procedure(alpha, threads=threads // at_once).measure,
        null=lambda _, stream: null.draw(stream),
        subject_stream=graph_stream,
        streams=null_streams,
        threads=at_once,
        label="rewirings",
    )
    tests = rank_tests(measured)
    if not cycles(graph):
        return AgainstRewiring(measured, dict.fromkeys(tests), null, "tree")
    if is_too_coarse(measured.observed["mean"], measured.null["mean"]):
        return AgainstRewiring(measured, dict.fromkeys(tests), null, "few graphs")
    return AgainstRewiring(measured, tests, null, None)


def controls_table(tests: RankTests, observed: Statistics | None = None) -> "pd.DataFrame":
    """A statistic that cannot be tested has NaN, but for any `observed` value."""
    import pandas as pd

    columns = ["observed", "null", "low", "high", "p"]
    rows = {name: [(observed or {}).get(name), *[np.nan] * 4] for name in tests}
    for name, test in tests.items():
        if test:
            low, high = test["null_interval"]
            rows[name] = [test["observed"], test["null_mean"], low, high, test["p_value"]]
    return pd.DataFrame.from_dict(rows, "index", float, columns).rename_axis("statistic")


def rank_tests(test: NullTest) -> RankTests:
    return test.rank_tests(without=_NOT_TESTED)


def has_two_modes(tests: RankTests, prefix: str = "") -> bool | None:
    """The article's question: a valley beyond the null's, with the two signs on either side."""
    valley, inside, between = (tests[prefix + key] for key in ("valley", "intra", "inter"))
    if not (valley and inside and between):
        return None
    deeper = valley["different"] and valley["difference"] > 0
    return bool(deeper and inside["observed"] > 0 > between["observed"])
