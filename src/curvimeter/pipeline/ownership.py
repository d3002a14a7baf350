"""Which existing files a job may replace: only those that are as curvimeter wrote them."""

import re
import shutil
from collections.abc import Collection, Iterator
from itertools import chain, count
from pathlib import Path

from curvimeter.errors import InputError
from curvimeter.io.notes import log
from curvimeter.io.paths import expanded
from curvimeter.pipeline.hashing import hash_path
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.placing import was_killed_while_placing
from curvimeter.pipeline.receipts import receipt_of
from curvimeter.pipeline.settings import Data

_LEFT_BY_TOOLS = (".snakemake_timestamp", ".DS_Store", "Thumbs.db")


def listing(folder: Path) -> list[str]:
    files = (file for file in folder.rglob("*") if file.is_symlink() or not file.is_dir())
    return sorted(f.relative_to(folder).as_posix() for f in files if f.name not in _LEFT_BY_TOOLS)


def keep_edits(jobs: Collection[Job]) -> None:
    """Copy each result that has changed since its receipt, as `report.edited.html` or the like."""
    for job in jobs:
        receipt = receipt_of(job)
        for name, path in job.outputs.items() if receipt else ():
            found = hash_path(path)
            if not found or receipt.outputs.get(name, found) == found:  # type: ignore[union-attr]
                continue
            endings = chain(["edited"], (f"edited-{number}" for number in count(2)))
            names = (path.with_stem(f"{path.stem}.{ending}") for ending in endings)
            aside = next(own for own in names if hash_path(own) in (None, found))
            if not aside.exists():
                shutil.copytree(path, aside) if path.is_dir() else shutil.copyfile(path, aside)
                log.warning("%s was changed after it was written, and is kept as %s", path, aside)


def refuse_replacing(jobs: Collection[Job], dropped: Collection[Job] = ()) -> None:
    """Before any job, since both tools delete a job's outputs first.

    The `dropped` are an earlier run's jobs, whose results will be removed.
    """
    sources = [data.path for job in jobs for _, data in job.settings_of(Data) if data.path]
    lock = Path("dvc.lock")
    locked = re.findall(r"path: (.*)", lock.read_text()) if lock.exists() else []
    for job in [*jobs, *dropped]:
        for source in sources:
            place = expanded(source).resolve()
            if any(place.is_relative_to(output.resolve()) for output in job.outputs.values()):
                raise InputError(f"a result would replace the input {source}. Move it.")
        for file in _foreign(job, locked if job.in_study else []):
            raise InputError(
                f"{file} is not as curvimeter wrote it, and {job.stage.name} would replace it. "
                "Move it away."
            )


def _foreign(job: Job, locked: list[str]) -> Iterator[Path]:
    receipt = receipt_of(job)
    if job.receipt.exists() and not (receipt or job.in_study):
        yield job.receipt
    if was_killed_while_placing(job):
        return
    for name, path in job.outputs.items():
        known = job.receipt.exists() or path.as_posix() in locked
        if path.is_file() and not known:
            # In an earlier release, the stage before it may have written the file.
            written = filter(None, map(receipt_of, [job, *job.upstream]))
            if hash_path(path) not in (earlier.outputs.get(name) for earlier in written):
                yield path
        elif path.is_dir():
            files = listing(path)
            # Where no list survives, each of our figures is known by its PNG and PDF.
            twins = [f for f in files if {f[:-4] + ".png", f[:-4] + ".pdf"} <= {*files}] * known
            ours = receipt.folders.get(name, twins) if receipt else twins
            yield from (path / file for file in files if file not in ours)
