"""Which results are *withheld*: absent for a good reason, so that their receipts stand in.

A result that holds private text is left out of `dvc push` and of a publication. A light pull leaves
out the large ones.
"""

from collections.abc import Sequence
from pathlib import Path

from curvimeter.pipeline.jobs import Job, jobs_of
from curvimeter.pipeline.pulled import is_left_out
from curvimeter.pipeline.settings import HoldsText, Settings
from curvimeter.pipeline.stage import File, all_stages


def texts_in(job: Job, file: File) -> Sequence[HoldsText]:
    return file.text(job.params, *job.keys.values()) if file.text else []


def holds_private_text(job: Job, file: File) -> bool:
    return not all(source.quotable for source in texts_in(job, file))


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
    if not job.in_study or job.path(file).exists():
        return False
    is_private = bool(file.text) and not pushed(job.params)[file.path]
    return is_private or is_left_out(job, file)
