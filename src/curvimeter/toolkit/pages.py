"""The stage that writes a page, for a study or for one command."""

import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from curvimeter.io.paths import shown
from curvimeter.pipeline.receipts import adopted_before
from curvimeter.pipeline.runner import Work
from curvimeter.pipeline.stage import File, Needs, Stage
from curvimeter.pipeline.stored import Stored
from curvimeter.toolkit.declaring import Topic
from curvimeter.toolkit.parameters import P

if TYPE_CHECKING:
    from curvimeter.report.page import Page

PAGE = File("report", "results/report.html")
FIGURES = File("figures", "results/figures", "folder")
HEADLINES = File("headlines", "results/headlines.txt")
PAGE_FILES = PAGE, FIGURES, HEADLINES


def page_stage(topics: Sequence[Topic], **declared: Any) -> Stage:
    """A stage that shows these topics. Their records are its inputs, their sections its code."""
    assets = ["report/*.j2", "report/*.css"]
    return Stage(
        reads=[artifact for topic in topics for artifact in topic.reads],
        uses=[P.seed],
        needs=Needs(seconds=2 + 2 * len(topics), uses=[P.private_text]),
        assets=assets + [pattern for topic in topics for pattern in topic.section_assets],
        modules=[topic.section_module for topic in topics],
        **declared,
    )


def stored_for(work: Work[Any]) -> Stored:
    return Stored(work.job.params, work.job.locate)


def page_of(work: Work[Any], topics: Sequence[Topic], made_by: str) -> "Page":
    from curvimeter.report.page import Page
    from curvimeter.report.provenance import Provenance

    stored = stored_for(work)
    sections = []
    revisions: dict[str, str] = {}
    for topic in topics:
        sections += topic.section_class.read(stored)
        revisions |= topic.revisions(stored)
    adopted = adopted_before(work.job) if work.job.stage.lists_adopted_results else {}
    provenance = Provenance.here(revisions, adopted)
    return Page(sections, provenance, work.params.seed, made_by, work.params.private_text)


def write_page(work: Work[Any], page: "Page", closing: str = "") -> None:
    """The page, its figures, and its headlines with `closing` after them."""
    page.write(work.output(PAGE.name), work.output(FIGURES.name))
    work.output(HEADLINES.name).write_text(page.headlines + closing, "utf-8")


def single_page(topic: Topic, beside: Sequence[Topic] = ()) -> Stage:
    """The page of a command. A study has no such job, since its report holds the sections."""

    def write(work: Work[Any]) -> None:
        from curvimeter.io.spreadsheets import write_table

        page = page_of(
            work, [topic, *beside], shlex.join(["curvimeter", *map(_shown, sys.argv[1:])])
        )
        write_page(work, page)
        if topic.table:
            write_table(page.sections[0].table(), work.path(topic.table))

    writes = [*PAGE_FILES, topic.table] if topic.table else PAGE_FILES
    return page_stage(
        [topic, *beside], writes=writes, run=write, named=f"{topic.section_class.kind}_page"
    )


def _shown(argument: str) -> str:
    """One word of the command line, without any path of this machine."""
    if not argument.startswith("--"):
        return shown(argument)
    option, equals, value = argument.partition("=")
    return option + equals + shown(value)
