from curvimeter.analyses.heads.parameters import BRANCH, HeadsParams
from curvimeter.analyses.heads.records.baselines import Baselines
from curvimeter.analyses.heads.records.comparison import Comparison
from curvimeter.analyses.heads.records.evaluation import Evaluated
from curvimeter.analyses.heads.records.passage import BranchPassage
from curvimeter.analyses.heads.records.probe import Probed
from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="branches",
    entries=BRANCH,
    reads=[Evaluated, Probed, BranchPassage, Baselines, Comparison],
    optional=[BranchPassage],
    section="curvimeter.analyses.heads.section.branches:HeadsSection",
    result="curvimeter.analyses.heads.api:BranchResult",
    has_metrics=True,
    question="uncertainty",
)
ANALYSIS = Analysis(HeadsParams, [TOPIC])
