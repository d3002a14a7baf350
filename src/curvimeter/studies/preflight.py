"""Try the settings that have changed, before a tool deletes the results that they would replace.

Only what is quick and on this machine is tried. A job that fails later gets its results back.
"""

from collections.abc import Iterable

from curvimeter.errors import located
from curvimeter.pipeline import receipts
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.settings import NamesModel, NamesTokenizer, TextSource


def check_changed_settings(jobs: Iterable[Job]) -> None:
    for job in jobs:
        receipt = receipts.receipt_of(job)
        if receipt and receipt.params != receipts.parameters(job):
            _check(job)


def _check(job: Job) -> None:
    from curvimeter.io.notes import Notes
    from curvimeter.studies.sources import pinned_source
    from curvimeter.text.sources import read_documents

    for place, spec in job.settings_of(TextSource):
        if spec.is_local:
            with located(place):
                source, _ = pinned_source(job, spec)
                next(read_documents(source, Notes(source.name).again()))
    for place, name in job.settings_of(NamesModel):
        with located(place):
            if (model := job.model(name)).is_local:
                model.file("tokenizer.json" if isinstance(name, NamesTokenizer) else "config.json")
