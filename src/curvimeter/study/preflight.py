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
    """Read the first document of each local source, and find each local model's first file."""
    from curvimeter.io.notes import Notes
    from curvimeter.text.sources import read_documents
    from curvimeter.toolkit.sources import source_of

    for place, entry in job.settings_of(TextSource):
        if entry.is_local:
            with located(place):
                source = source_of(job, entry)
                next(read_documents(source, Notes(source.name).again()))
    for place, name in job.settings_of(NamesModel):
        with located(place):
            model = job.model(name)
            if model.is_local:
                model.file("tokenizer.json" if isinstance(name, NamesTokenizer) else "config.json")
