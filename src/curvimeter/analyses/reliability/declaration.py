from curvimeter.analyses.reliability.parameters import RELIABILITY, ReliabilityParams
from curvimeter.analyses.reliability.records.calibration import Calibration
from curvimeter.analyses.reliability.records.differences import CalibrationDifferences
from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="reliability",
    entries=RELIABILITY,
    reads=[Calibration],
    section="curvimeter.analyses.reliability.section.reliability:ReliabilitySection",
    result="curvimeter.analyses.reliability.api:CalibrationReport",
)
DIFFERENCES = Topic(
    name="reliability_differences",
    entries=None,
    reads=[CalibrationDifferences],
    optional=[CalibrationDifferences],
    section="curvimeter.analyses.reliability.section.differences:CalibrationDifferencesSection",
    result="curvimeter.analyses.reliability.api:CalibrationComparison",
)
ANALYSIS = Analysis(ReliabilityParams, [TOPIC, DIFFERENCES])
