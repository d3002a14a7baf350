"""Which existing files a job may replace: only those that are as curvimeter wrote them.

A job is one run of a stage. Its *receipt* has the hashes of what it wrote, which shows later edits.
"""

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
    """The files and links below a folder, relative to it, without those that tools leave."""
    files = (file for file in folder.rglob("*") if file.is_symlink() or not file.is_dir())
    return sorted(
        file.relative_to(folder).as_posix() for file in files if file.name not in _LEFT_BY_TOOLS
    )


def keep_edits(jobs: Collection[Job]) -> dict[Path, Path]:
    """Copy each result that has changed since its receipt, as `report.edited.html` or the like.

    Returns the copy of each.
    """
    copies = {}
    for job in jobs:
        receipt = receipt_of(job)
        if not receipt:
            continue
        for name, path in job.outputs.items():
            present_hash = hash_path(path)
            if present_hash and name in receipt.outputs and receipt.outputs[name] != present_hash:
                copies[path] = keep_aside(path)
    return copies


def keep_aside(path: Path) -> Path:
    """Copy an edited result to the first free name, unless an earlier one has this content."""
    present_hash = hash_path(path)
    endings = chain(["edited"], (f"edited-{number}" for number in count(2)))
    candidates = (path.with_stem(f"{path.stem}.{ending}") for ending in endings)
    aside = next(copy for copy in candidates if hash_path(copy) in (None, present_hash))
    if aside.exists():
        return aside
    if path.is_dir():
        shutil.copytree(path, aside)
    else:
        shutil.copyfile(path, aside)
    log.warning("%s was changed after it was written, and is kept as %s", path, aside)
    return aside


def refuse_replacing(jobs: Collection[Job], dropped: Collection[Job] = ()) -> None:
    """Refuse a run that would replace an input, or a file that curvimeter did not write.

    Call it before any job, since Snakemake and DVC delete a job's outputs first. The `dropped` are
    an earlier run's jobs, whose results will be removed.
    """
    sources = []
    for job in jobs:
        sources += [data.path for _, data in job.settings_of(Data) if data.path]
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
    """The files in the job's way that curvimeter did not write. `locked` are dvc.lock's paths."""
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
            if receipt and name in receipt.folders:
                ours = receipt.folders[name]
            else:
                ours = _figures_among(files) if known else []
            yield from (path / file for file in files if file not in ours)


def _figures_among(files: list[str]) -> list[str]:
    """Our figures, each known by having both a PNG and a PDF, for when no receipt lists them."""
    return [file for file in files if file[:-4] + ".png" in files and file[:-4] + ".pdf" in files]
