"""A report on one question alone, which needs none of the other's jobs."""

from dataclasses import replace
from typing import Any

from curvimeter.pipeline.runner import Work
from curvimeter.pipeline.stage import Stage
from curvimeter.study.parameters import TOPICS
from curvimeter.toolkit.declaring import Topic
from curvimeter.toolkit.pages import PAGE_FILES, page_stage


def _topics_of(question: str) -> list[Topic]:
    return [topic for topic in TOPICS if topic.question == question]


def _page_on(question: str) -> Stage:
    writes = [replace(file, path=f"results/{question}/{file.filename}") for file in PAGE_FILES]
    return page_stage(
        _topics_of(question), writes=writes, lists_adopted_results=True, on_request=True
    )


@_page_on("language")
def language(work: Work[Any]) -> None:
    """Question 1 alone: is language curved before any training?"""
    from curvimeter.study.pages import write_study_page

    write_study_page(work, _topics_of("language"), "language")


@_page_on("uncertainty")
def uncertainty(work: Work[Any]) -> None:
    """Question 2 alone: is a model's uncertainty space flat or curved?"""
    from curvimeter.study.pages import write_study_page

    write_study_page(work, _topics_of("uncertainty"), "uncertainty")
