"""A job's outputs appear together, and only once all are whole.

Its *receipt*, the record of what it read and wrote, comes last, and so marks the job as finished.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from curvimeter.pipeline.jobs import Job

_FOLDER = "results/.partial"


@contextmanager
def staging(job: Job) -> Iterator[Path]:
    """A folder in which to write the outputs, each under its own name."""
    scratch = job.own_file(_FOLDER)
    for leftover in scratch.glob("tmp*"):  # of a killed run
        shutil.rmtree(leftover, ignore_errors=True)
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def place(job: Job, folder: Path, receipt: str) -> None:
    """Move the outputs out of a staging folder, and write the receipt's text."""
    marker = job.own_file(_FOLDER) / "placing"
    marker.touch()
    job.receipt.unlink(missing_ok=True)
    for path in job.outputs.values():
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            shutil.rmtree(path)
        (folder / path.name).replace(path)
    job.receipt.parent.mkdir(parents=True, exist_ok=True)
    (folder / ".receipt").write_text(receipt)
    (folder / ".receipt").replace(job.receipt)
    marker.unlink()


def was_killed_while_placing(job: Job) -> bool:
    return (job.own_file(_FOLDER) / "placing").exists()
