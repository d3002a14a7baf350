from dataclasses import fields
from typing import Any

from curvimeter.analyses.graph.parameters import GRAPHS, GraphEntry, GraphParams, P, Work
from curvimeter.analyses.graph.records import GRAPH_EDGES, GraphControls
from curvimeter.io.edges import GraphFile
from curvimeter.io.paths import expanded
from curvimeter.pipeline.stage import Change, Needs, Stage
from curvimeter.toolkit.parameters import bytes_of


def _needs(params: GraphParams, name: str) -> Needs:
    entry = params.graphs[name]
    megabytes = bytes_of(entry.path) // 10**6
    work = entry.replicates * megabytes
    return Needs(
        mem_mb=2000 + 50 * megabytes,
        runtime=30 + work // 4,
        threads=params.threads.corpus,
        seconds=3 + work,
    )


def _file_of(entry: GraphEntry) -> GraphFile:
    reading: dict[str, Any] = {}
    for option in {field.name for field in fields(GraphFile)} & GraphEntry.model_fields.keys():
        value = getattr(entry, option)
        # YAML reads a column's number as an integer, and a command's is text.
        reading[option] = str(value) if type(value) is int else value
    reading["path"] = expanded(entry.path)
    return GraphFile(**reading)


@Stage(
    each=[GRAPHS],
    writes=[GraphControls, GRAPH_EDGES],
    uses=[P.seed, P.graphs[GRAPHS.key]],
    needs=_needs,
    changes=[Change("0.3.0", "it could misread the file, and its null kept too little")],
)
def own_graph(work: Work) -> None:
    """A user's graph against random graphs with its degrees."""
    from curvimeter.analyses.graph.measure import measure_graph
    from curvimeter.geometry.graph.api import prepared
    from curvimeter.io.spreadsheets import write_table

    entry = work.params.graphs[work.key]
    file = _file_of(entry)
    record, edges = measure_graph(
        prepared(file, entry.alpha, masses=entry.masses),
        file.path.name,
        alpha=entry.alpha,
        replicates=entry.replicates,
        seed=work.params.seed,
        threads=work.threads,
    )
    work.write(record)
    write_table(edges, work.path(GRAPH_EDGES))
