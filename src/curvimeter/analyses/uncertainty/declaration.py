from curvimeter.analyses.uncertainty.parameters import SOFTMAX, UncertaintyParams
from curvimeter.analyses.uncertainty.records.differences import SoftmaxDifferences
from curvimeter.analyses.uncertainty.records.passage import SoftmaxPassage
from curvimeter.analyses.uncertainty.records.states import STATES, SoftmaxRun
from curvimeter.analyses.uncertainty.records.verdict import SoftmaxVerdict
from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="softmax",
    entries=SOFTMAX,
    reads=[STATES, SoftmaxPassage, SoftmaxRun, SoftmaxVerdict],
    optional=[SoftmaxPassage],
    section="curvimeter.analyses.uncertainty.section.softmax:SoftmaxSection",
    result="curvimeter.analyses.uncertainty.api:UncertaintyGeometry",
    has_metrics=True,
    question="uncertainty",
)
DIFFERENCES = Topic(
    name="softmax_differences",
    entries=None,
    reads=[SoftmaxDifferences],
    optional=[SoftmaxDifferences],
    section="curvimeter.analyses.uncertainty.section.differences:SoftmaxDifferencesSection",
    result="curvimeter.analyses.uncertainty.api:UncertaintyComparison",
    question="uncertainty",
)
ANALYSIS = Analysis(UncertaintyParams, [TOPIC, DIFFERENCES])
