"""A report on one question alone, which needs none of the other's jobs."""

from dataclasses import replace

from curvimeter.pipeline.stage import File, Stage
from curvimeter.report.stages.report import (
    ASSETS,
    FIGURES,
    HEADLINES,
    OF_A_PAGE,
    OF_CORPORA,
    OF_HEADS,
    OF_SOFTMAX,
    PAGE,
)
from curvimeter.studies.corpus.stages.differences import Differences
from curvimeter.studies.parameters import P, Work


def _page_in(folder: str) -> list[File]:
    files = PAGE, FIGURES, HEADLINES
    return [replace(own, path=own.path.replace("results/", f"results/{folder}/")) for own in files]


@Stage(
    reads=[*OF_CORPORA, Differences],
    writes=_page_in("language"),
    uses=[P.seed],
    needs=OF_A_PAGE,
    assets=ASSETS,
    names_adopted=True,
    on_request=True,
)
def language(work: Work) -> None:
    """Question 1 alone: is language curved before any training?"""
    from curvimeter.report.study_results import StudyResults

    StudyResults.read(work, "corpus", "differences").write_page(work, "language")


@Stage(
    reads=[*OF_SOFTMAX, *OF_HEADS],
    writes=_page_in("uncertainty"),
    uses=[P.seed],
    needs=OF_A_PAGE,
    assets=ASSETS,
    names_adopted=True,
    on_request=True,
)
def uncertainty(work: Work) -> None:
    """Question 2 alone: is a model's uncertainty space flat or curved?"""
    from curvimeter.report.study_results import StudyResults

    StudyResults.read(work, "softmax", "branches").write_page(work, "uncertainty")
