"""Which results hold private text, and so are *withheld*: left out of a default `dvc push`."""

from pathlib import Path

from curvimeter.pipeline.jobs import Job, jobs_of
from curvimeter.pipeline.settings import Settings
from curvimeter.pipeline.stage import File, all_stages


def holds_private_text(job: Job, file: File) -> bool:
    sources = file.text(job.params, *job.keys.values()) if file.text else []
    return not all(source.quotable for source in sources)


def pushed(params: Settings) -> dict[str, bool]:
    """Whether DVC may push each file that can hold text, by its `path`."""
    allowed = {}
    for stage in all_stages().values():
        for file in stage.files:
            if file.text:
                # DVC has one answer for all jobs of a stage.
                jobs = jobs_of(stage, params, Path)
                allowed[file.path] = not any(holds_private_text(job, file) for job in jobs)
    return allowed


def is_withheld(job: Job, file: File) -> bool:
    """Whether the file is kept from a push and is also absent, as it is after `dvc pull`."""
    absent = job.in_study and bool(file.text) and not job.path(file).exists()
    return absent and not pushed(job.params)[file.path]
