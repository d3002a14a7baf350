"""The communities of the bigram graph, each named by its most frequent tokens."""

import numpy as np

from curvimeter.analyses.corpus.measure.bigrams import most_frequent
from curvimeter.analyses.corpus.parameters import Communities
from curvimeter.analyses.corpus.records.communities import Community, Partition
from curvimeter.analyses.corpus.records.token_graph import TokenGraph
from curvimeter.geometry.graph.communities import find_communities

TOP_TOKENS = 10


def partition(tokens: TokenGraph, settings: Communities, seed: int) -> Partition:
    """As in the article, edges are weighted by their counts."""
    method, resolution = settings.method, settings.resolution
    labels = find_communities(
        tokens.graph, tokens.count, method=method, resolution=resolution, seed=seed
    )
    communities = []
    for number, size in enumerate(np.bincount(labels)):
        members = np.flatnonzero(labels == number)
        top = members[most_frequent(tokens.frequency[members], TOP_TOKENS)]
        communities.append(Community(id=number, size=size, top_tokens=tokens.text[top].tolist()))
    return Partition(
        method=method,
        resolution=resolution,
        count=len(communities),
        communities=communities,
        membership=dict(zip(map(str, tokens.token), labels, strict=True)),
    )
