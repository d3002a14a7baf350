from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypedDict

from curvimeter.pipeline.stage import Change, File, Record, Stage
from curvimeter.studies.corpus.stages.communities import Partition
from curvimeter.studies.corpus.stages.graph import GRAPH
from curvimeter.studies.corpus.stages.svd import SvdSummary
from curvimeter.studies.parameters import CORPUS, IN_CORPUS, P, Work, on_a_corpus

if TYPE_CHECKING:
    from curvimeter.studies.corpus.published import Walk

LISTED_EDGES = 15
EDGES = File("edges", IN_CORPUS + "edges.parquet")


class ListedEdge(TypedDict):
    tokens: list[str]
    ollivier: float
    count: int


class Measured(Record):
    file = File("measured", IN_CORPUS + "measured.json")
    nodes: int
    edges: int
    published: dict[str, dict[str, float]]  # `ours` and the `article`'s, by quantity
    alpha: float
    measures: dict[str, dict[str, float]]  # by measure, then by summary
    centroid_attempt: dict[str, float]
    walks: list["Walk"]
    most_negative: list[ListedEdge]
    most_positive: list[ListedEdge]
    top_tokens: list[list[str]]


@Stage(
    each=[CORPUS],
    reads=[GRAPH, Partition, SvdSummary],
    writes=[EDGES, Measured],
    uses=[P.seed, P.curvature],
    needs=partial(on_a_corpus, minutes=1, uses=[P.corpora[CORPUS.key].quotable]),
    changes=[
        Change(
            "0.3.0",
            "its walks quote private text",
            lambda job: not job.params.corpora[job.keys["corpus"]].quotable,
        )
    ],
)
def curvature(work: Work) -> None:
    """Every measure on every edge, with the published table, walks and centroid attempt."""
    import numpy as np

    from curvimeter.geometry.graph.measures import edge_measures, ollivier
    from curvimeter.geometry.graph.summaries import describe, same_label
    from curvimeter.io.results import write_parquet
    from curvimeter.studies.corpus import published
    from curvimeter.studies.corpus.token_graph import TokenGraph

    tokens, settings = TokenGraph.load(work.path(GRAPH)), work.params.curvature
    partition = work.read(Partition)
    intra = same_label(np.array(list(partition.membership.values())), tokens.edges)
    measures = edge_measures(tokens.graph, settings.alpha, work.threads)
    kappa = measures["ollivier"]
    if settings.weighted:
        counted = replace(tokens.graph, weights=tokens.count.astype(float))
        measures["weighted"] = ollivier(counted, tokens.edges, settings.alpha, work.threads)
    centroid = published.centroid_curvature(tokens.edges, tokens.position)
    generator = np.random.default_rng(work.params.seed)
    sampled = published.sample_edges(intra, settings.sample, generator)

    source, target = tokens.token[tokens.edges].astype(str).T
    columns = {"source": source, "target": target, **measures, "centroid": centroid}
    columns |= {"count": tokens.count, "intra": intra, "sampled": sampled}
    write_parquet(work.path(EDGES), columns)

    def listed(at: int) -> ListedEdge:
        ends = tokens.text[tokens.edges[at]].tolist()
        return ListedEdge(tokens=ends, ollivier=kappa[at], count=tokens.count[at])

    ours = {"mean_degree": tokens.graph.degrees.mean(), "communities": partition.count}
    ours |= vars(work.read(SvdSummary)) | published.sampled_dice(measures["dice"], intra, sampled)
    order, steps = np.argsort(kappa, kind="stable"), settings.walk_steps
    measured = Measured(
        nodes=tokens.graph.nodes,
        edges=len(tokens.edges),
        published={"ours": ours, "article": published.ARTICLE},
        alpha=settings.alpha,
        measures={name: describe(values, intra) for name, values in measures.items()},
        centroid_attempt=published.centroid_attempt(centroid, kappa),
        walks=[published.walk(tokens, measures, w, steps, generator) for w in settings.walk_starts],
        most_negative=list(map(listed, order[:LISTED_EDGES])),
        most_positive=list(map(listed, order[::-1][:LISTED_EDGES])),
        top_tokens=[community["top_tokens"] for community in partition.communities],
    )
    if not work.params.corpora[work.key].quotable:  # a walk can retrace a sentence
        for walk in measured.walks:
            walk["tokens"] = []
    work.write(measured)
