from dataclasses import field

from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.corpus.stages.communities import Partition
from curvimeter.studies.corpus.stages.conclusions import CorpusResults
from curvimeter.studies.corpus.stages.curvature import EDGES
from curvimeter.studies.corpus.stages.differences import Differences
from curvimeter.studies.corpus.stages.graph import GRAPH
from curvimeter.studies.graphs.stages.own_graph import GraphControls
from curvimeter.studies.parameters import P, Work
from curvimeter.studies.representations.stages.layer_geometry import LayerGeometry
from curvimeter.studies.representations.stages.vector_geometry import VectorGeometry
from curvimeter.studies.uncertainty.stages.baselines import Baselines
from curvimeter.studies.uncertainty.stages.compare import Comparison
from curvimeter.studies.uncertainty.stages.eval import Evaluated
from curvimeter.studies.uncertainty.stages.passage import BranchPassage, SoftmaxPassage
from curvimeter.studies.uncertainty.stages.probe import Probed
from curvimeter.studies.uncertainty.stages.reliability import Reliability
from curvimeter.studies.uncertainty.stages.softmax_states import STATES, SoftmaxRun
from curvimeter.studies.uncertainty.stages.softmax_verdict import SoftmaxVerdict

PAGE = File("report", "results/report.html")
FIGURES = File("figures", "results/figures", "folder")
HEADLINES = File("headlines", "results/headlines.txt")
ASSETS = "report/*.j2", "report/*.css", "report/*.js"
OF_A_PAGE = Needs(seconds=12, uses=[P.private_text])
OF_SOFTMAX = STATES, SoftmaxPassage, SoftmaxRun, SoftmaxVerdict
OF_CORPORA = CorpusResults, GRAPH, EDGES, Partition
OF_HEADS = Evaluated, Probed, BranchPassage, Baselines, Comparison


class Metrics(Record):
    """The few numbers worth a column in `dvc metrics diff` and `dvc exp show`."""

    file = File("metrics", "results/metrics.json", "metrics")
    corpora: dict[str, dict[str, float | None]]
    branches: dict[str, dict[str, float | str]]
    softmax: dict[str, dict[str, float]] = field(default_factory=dict)


class Provenance(Record):
    file = File("provenance", "results/provenance.json")
    revisions: dict[str, str]
    packages: dict[str, str]
    adopted: dict[str, str] = field(default_factory=dict)  # by job: the release that made it


@Stage(
    reads=[
        *OF_CORPORA,
        *OF_SOFTMAX,
        VectorGeometry,
        LayerGeometry,
        GraphControls,
        Differences,
        Reliability,
        *OF_HEADS,
    ],
    writes=[PAGE, FIGURES, Metrics, Provenance, HEADLINES],
    uses=[P.seed],
    needs=OF_A_PAGE,
    assets=ASSETS,
    names_adopted=True,
    changes=[Change("0.3.0", "it quotes the text, and names no adopted result")],
)
def report(work: Work) -> None:
    """The page, its figures, and the numbers that DVC tracks."""
    from curvimeter.io.spreadsheets import write_table
    from curvimeter.report.study_results import StudyResults

    study = StudyResults.read(work)
    work.write(study.write_page(work, "all"))
    for layers in study.layers.values():
        write_table(layers.table(), work.path(FIGURES) / "layers.csv")
    work.write(study.metrics())
