from curvimeter.analyses.corpus.parameters import CORPUS, Work
from curvimeter.analyses.corpus.records.curvature import EDGES, HISTOGRAM
from curvimeter.pipeline.stage import Stage


@Stage(each=[CORPUS], reads=[EDGES], writes=[HISTOGRAM])
def histogram(work: Work) -> None:
    """The published histogram of Dice scores, beside that of exact curvature."""
    from curvimeter.analyses.corpus.section.histogram import save_histogram
    from curvimeter.io.results import read_parquet

    save_histogram(read_parquet(work.path(EDGES)), work.path(HISTOGRAM))
