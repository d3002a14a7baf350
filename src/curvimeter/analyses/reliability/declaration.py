from curvimeter.analyses.reliability.parameters import RELIABILITY, ReliabilityParams
from curvimeter.analyses.reliability.records import Calibration
from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="reliability",
    entries=RELIABILITY,
    reads=[Calibration],
    section="curvimeter.analyses.reliability.section.reliability:ReliabilitySection",
    result="curvimeter.analyses.reliability.api:CalibrationReport",
)
ANALYSIS = Analysis(ReliabilityParams, [TOPIC])
