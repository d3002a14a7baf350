from curvimeter.analyses.corpus.parameters import CORPUS, CorpusParams
from curvimeter.analyses.corpus.records.communities import Partition
from curvimeter.analyses.corpus.records.curvature import EDGES
from curvimeter.analyses.corpus.records.differences import Differences
from curvimeter.analyses.corpus.records.domains import ByDomain
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.records.sweep import SWEEP_TABLE, Sweep
from curvimeter.toolkit.declaring import Analysis, Topic

CORPORA = Topic(
    name="corpora",
    entries=CORPUS,
    reads=[CorpusResults, GRAPH, EDGES, Partition, ByDomain],
    optional=[ByDomain],
    section="curvimeter.analyses.corpus.section.corpus:CorpusSection",
    result="curvimeter.analyses.corpus.api:CorpusGeometry",
    has_metrics=True,
    question="language",
)
DIFFERENCES = Topic(
    name="differences",
    entries=None,
    reads=[Differences],
    section="curvimeter.analyses.corpus.section.differences:DifferencesSection",
    result="curvimeter.analyses.corpus.api:CorpusComparison",
    question="language",
)
SWEEP = Topic(
    name="sweep",
    entries=None,
    reads=[Sweep],
    optional=[Sweep],
    section="curvimeter.analyses.corpus.section.sweep:SweepSection",
    result="curvimeter.analyses.corpus.api:CorpusSweep",
    table=SWEEP_TABLE,
    has_metrics=True,
    question="language",
)
ANALYSIS = Analysis(CorpusParams, [CORPORA, DIFFERENCES, SWEEP])
