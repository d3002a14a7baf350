"""The null that keeps every degree, and the real graph measured in the same way."""

from curvimeter.files.results import write_json
from curvimeter.graphs.nulls import collect, rewire
from curvimeter.graphs.token_graph import TokenGraph
from curvimeter.pipeline.runner import Work
from curvimeter.progress import progress
from curvimeter.stages._controls import generators, procedure


def run(work: Work) -> None:
    tokens, measure = TokenGraph.load(work.input("graph")), procedure(work).measure
    domain = tokens.domain if (tokens.domain >= 0).any() else None
    own, *streams = generators(work, "rewired", 1 + work.params.controls.replicates)
    null = collect(
        measure(rewire(tokens.graph, s), s, domain) for s in progress(streams, "rewiring")
    )
    write_json(
        work.output["rewired"], {"observed": measure(tokens.graph, own, domain), "null": null}
    )
