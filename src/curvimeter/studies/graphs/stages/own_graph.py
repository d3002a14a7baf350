from dataclasses import field
from typing import TYPE_CHECKING, TypedDict

from curvimeter.pipeline.stage import Change, File, Floats, Integers, Needs, Record, Stage
from curvimeter.studies.parameters import GRAPHS, IN_GRAPHS, P, Params, Work, bytes_of

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTests

OWN_EDGES = File("own_edges", IN_GRAPHS + "edges.parquet")


class NamedEdge(TypedDict):
    names: list[str]
    ollivier: float


class Drawing(TypedDict):
    """The whole graph, or the part nearest to its largest hub."""

    names: list[str]
    positions: Floats  # [nodes, 2]
    edges: Integers  # [edges, 2]
    ollivier: Floats


class GraphControls(Record):
    file = File("graph_controls", IN_GRAPHS + "controls.json")
    source: str
    nodes: int
    edges: int
    alpha: float
    masses: str
    has: list[str]  # of lengths, weights and directions
    tests: "RankTests"
    bins: Floats
    histograms: dict[str, Floats]  # shares of the edges, `observed` and in the `null`
    most_negative: list[NamedEdge]
    most_positive: list[NamedEdge]
    drawing: Drawing
    reading: list[str] = field(default_factory=list)  # what was made of the file


def _needs(params: Params, name: str) -> Needs:
    own = params.graphs[name]
    megabytes = bytes_of(own.path) // 10**6
    draws = own.replicates * megabytes
    return Needs(2000 + 50 * megabytes, 30 + draws // 4, params.threads.corpus, seconds=3 + draws)


@Stage(
    each=[GRAPHS],
    writes=[GraphControls, OWN_EDGES],
    uses=[P.seed, P.graphs[GRAPHS.key]],
    needs=_needs,
    changes=[Change("0.3.0", "it could misread the file")],
)
def own_graph(work: Work) -> None:
    """A user's graph against random graphs with its degrees."""
    from curvimeter.io.spreadsheets import write_table
    from curvimeter.studies.graphs.measuring import measure_own_graph

    record, table = measure_own_graph(work.params.graphs[work.key], work.params.seed, work.threads)
    work.write(record)
    write_table(table, work.path(OWN_EDGES))
