"""Try the settings that have changed, before a tool deletes the results that they would replace.

Only what is quick and on this machine is tried. A job that fails later gets its results back.
"""

from collections.abc import Iterable
from contextlib import nullcontext

from curvimeter.errors import located
from curvimeter.pipeline import receipts
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.settings import NamesModel, NamesTokenizer, TextSource


def check_changed_settings(jobs: Iterable[Job]) -> None:
    for job in jobs:
        receipt = receipts.receipt_of(job)
        has_changed = receipt and receipt.params != receipts.parameters(job)
        if has_changed:
            _check(job)
        if (has_changed or not receipt) and not receipts.absent_sources(job):
            with located(job.place) if job.place else nullcontext():
                job.stage.check(job)


def _check(job: Job) -> None:
    """Read the first document of each local source, and find each local model's first file."""
    from curvimeter.text.sources import opens_with_a_chat
    from curvimeter.toolkit.sources import source_of

    for place, entry in job.settings_of(TextSource):
        if entry.is_local:
            with located(place):
                opens_with_a_chat(source_of(job, entry))
    for place, name in job.settings_of(NamesModel):
        with located(place):
            model = job.model(name)
            if model.is_local:
                model.file("tokenizer.json" if isinstance(name, NamesTokenizer) else "config.json")
