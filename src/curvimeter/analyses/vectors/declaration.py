from curvimeter.analyses.vectors.parameters import VECTORS, VectorsParams
from curvimeter.analyses.vectors.records import TESTS_TABLE, Explained
from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="vectors",
    entries=VECTORS,
    reads=[Explained],
    section="curvimeter.analyses.vectors.section.vectors:VectorsSection",
    result="curvimeter.analyses.vectors.api:VectorGeometry",
    table=TESTS_TABLE,
)
ANALYSIS = Analysis(VectorsParams, [TOPIC])
