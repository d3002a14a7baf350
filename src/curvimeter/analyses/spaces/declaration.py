from curvimeter.analyses.spaces.parameters import SPACES, SpacesParams
from curvimeter.analyses.spaces.records import Fitted
from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="spaces",
    entries=SPACES,
    reads=[Fitted],
    section="curvimeter.analyses.spaces.section.spaces:SpacesSection",
    result="curvimeter.analyses.spaces.api:SpaceComparison",
)
ANALYSIS = Analysis(SpacesParams, [TOPIC])
