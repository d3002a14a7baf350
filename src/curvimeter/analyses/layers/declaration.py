from curvimeter.analyses.layers.parameters import LAYERS, LayersParams
from curvimeter.analyses.layers.records import LAYERS_TABLE, LayerRecord
from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="layers",
    entries=LAYERS,
    reads=[LayerRecord],
    section="curvimeter.analyses.layers.section.layers:LayersSection",
    result="curvimeter.analyses.layers.api:LayerGeometry",
    table=LAYERS_TABLE,
)
ANALYSIS = Analysis(LayersParams, [TOPIC])
