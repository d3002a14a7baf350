from typing import Any

from curvimeter.pipeline.runner import Work
from curvimeter.pipeline.stage import Change, File
from curvimeter.report.provenance import Provenance
from curvimeter.study.parameters import TOPICS
from curvimeter.toolkit.pages import FIGURES, HEADLINES, PAGE, page_stage

# The few numbers that are worth a column in `dvc metrics diff` and `dvc exp show`.
METRICS = File("metrics", "results/metrics.json", "metrics")


@page_stage(
    TOPICS,
    writes=[PAGE, FIGURES, METRICS, Provenance, HEADLINES],
    lists_adopted_results=True,
    changes=[Change("0.3.0", "it quotes the text, and names no adopted result")],
)
def report(work: Work[Any]) -> None:
    """The page, its figures, and the numbers that DVC tracks."""
    from curvimeter.study.pages import write_metrics, write_study_page, write_tables

    page = write_study_page(work, TOPICS, "all")
    write_tables(work, page, TOPICS)
    write_metrics(work, page, TOPICS)
    work.write(page.provenance)
