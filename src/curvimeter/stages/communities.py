"""Communities of the bigram graph, each named by its most frequent tokens."""

import numpy as np

from curvimeter.files.results import write_json
from curvimeter.graphs.bigrams import most_frequent
from curvimeter.graphs.communities import find_communities
from curvimeter.graphs.token_graph import TokenGraph
from curvimeter.pipeline.runner import Work

TOP_TOKENS = 10


def run(work: Work) -> None:
    tokens, settings = TokenGraph.load(work.input("graph")), work.params.communities
    membership = find_communities(
        tokens.graph, tokens.count, settings.method, settings.resolution, work.params.seed
    )
    communities = []
    for number, size in enumerate(np.bincount(membership)):
        members = np.flatnonzero(membership == number)
        top = members[most_frequent(tokens.frequency[members], TOP_TOKENS)]
        communities.append({"id": number, "size": size, "top_tokens": tokens.text[top]})
    write_json(
        work.output["communities"],
        {
            **settings.model_dump(),
            "count": len(communities),
            "communities": communities,
            "membership": dict(zip(tokens.token, membership, strict=True)),
        },
    )
