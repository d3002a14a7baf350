"""Which results hold private text, and so are left out of a default `dvc push`."""

from pathlib import Path

from curvimeter.pipeline.jobs import Job, jobs_of
from curvimeter.pipeline.settings import Settings
from curvimeter.pipeline.stage import File, all_stages


def holds_private_text(job: Job, file: File) -> bool:
    sources = file.text(job.params, *job.keys.values()) if file.text else []
    return not all(source.quotable for source in sources)


def pushed(params: Settings) -> dict[str, bool]:
    """By the `path` of each file that can hold text. DVC has one answer for all jobs of a stage."""
    return {
        file.path: not any(holds_private_text(job, file) for job in jobs_of(stage, params, Path))
        for stage in all_stages().values()
        for file in stage.files
        if file.text
    }


def is_withheld(job: Job, file: File) -> bool:
    """Whether it is such a file and absent, as it is for a reader who pulled the study."""
    absent = job.in_study and bool(file.text) and not job.path(file).exists()
    return absent and not pushed(job.params)[file.path]
