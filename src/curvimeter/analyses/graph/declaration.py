from curvimeter.analyses.graph.parameters import GRAPHS, GraphParams
from curvimeter.analyses.graph.records import GRAPH_EDGES, GraphControls
from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="graphs",
    entries=GRAPHS,
    reads=[GraphControls, GRAPH_EDGES],
    section="curvimeter.analyses.graph.section.graphs:GraphSection",
    result="curvimeter.analyses.graph.api:GraphGeometry",
)
ANALYSIS = Analysis(GraphParams, [TOPIC])
