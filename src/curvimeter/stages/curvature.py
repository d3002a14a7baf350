"""Every measure on every edge, with the published table, walks and centroid attempt."""

import numpy as np

from curvimeter.files.results import Json, read_json, write_json, write_parquet
from curvimeter.graphs import published, summaries
from curvimeter.graphs.measures import Columns, edge_measures
from curvimeter.graphs.token_graph import TokenGraph
from curvimeter.pipeline.runner import Work
from curvimeter.report.kappa_histogram import kappa_histogram
from curvimeter.report.style import save_figure

LISTED_EDGES = 15


def run(work: Work) -> None:
    tokens, settings = TokenGraph.load(work.input("graph")), work.params.curvature
    communities = read_json(work.input("communities"))
    intra = summaries.same_label(np.array(list(communities["membership"].values())), tokens.edges)
    measures = edge_measures(tokens.graph, settings.alpha, work.threads)
    centroid = published.centroid_curvature(tokens.edges, tokens.position)
    generator = np.random.default_rng(work.params.seed)
    sampled = published.sample_edges(intra, settings.sample, generator)

    source, target = tokens.token[tokens.edges].astype(str).T
    columns = {"source": source, "target": target, **measures, "centroid": centroid}
    write_parquet(
        work.output["edges"], columns | {"count": tokens.count, "intra": intra, "sampled": sampled}
    )
    order = np.argsort(measures["ollivier"], kind="stable")
    write_json(
        work.output["measured"],
        {
            "nodes": tokens.graph.nodes,
            "edges": len(tokens.edges),
            "published": {
                "ours": {
                    "mean_degree": tokens.graph.degrees.mean(),
                    "communities": communities["count"],
                    **read_json(work.input("svd_summary")),
                    **published.sampled_dice(measures["dice"], intra, sampled),
                },
                "article": published.ARTICLE,
            },
            "alpha": settings.alpha,
            "measures": {
                name: summaries.describe(values, intra) for name, values in measures.items()
            },
            "centroid_attempt": published.centroid_attempt(centroid, measures["ollivier"]),
            "walks": [
                published.walk(tokens, measures, word, settings.walk_steps, generator)
                for word in settings.walk_starts
            ],
            "most_negative": _listed(tokens, measures, order[:LISTED_EDGES]),
            "most_positive": _listed(tokens, measures, order[::-1][:LISTED_EDGES]),
            "top_tokens": [community["top_tokens"] for community in communities["communities"]],
        },
    )
    save_figure(kappa_histogram(measures, intra, sampled), work.output["histogram"])


def _listed(tokens: TokenGraph, measures: Columns, edges: np.ndarray) -> list[Json]:
    return [
        {
            "tokens": tokens.text[tokens.edges[at]],
            "ollivier": measures["ollivier"][at],
            "count": tokens.count[at],
        }
        for at in edges
    ]
