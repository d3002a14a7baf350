"""Restore what a job once wrote. DVC's cache has the bytes, and an entry here says which they are.

After a job runs, `write_entry` lists its outputs under a hash of its parameters, code and inputs.
When those come round again, as after undoing an edit, `restore` copies the outputs back.
Before a rerun, `mark_for_rollback` notes the present entry. If it fails, `roll_back` returns to it.

A job's *receipt* records what it read and wrote, and is restored with its outputs.
"""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from curvimeter.io.hashes import hash_file
from curvimeter.io.records import Record
from curvimeter.io.results import replacing, write_if_changed
from curvimeter.pipeline import dvc_cache, receipts
from curvimeter.pipeline.hashing import digest, hash_path, visible_files
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.placing import place, staging

FOLDER = "results/.history"
_DISPLACED = "displaced"  # a marker file, which names the entry to roll back to


class Entry(Record):
    """One finished run of a job."""

    receipt: str  # its text
    outputs: dict[str, str | None]  # SHA-256 by name, as in the receipt
    files: dict[str, str]  # DVC's hash of each, by its path from the outputs' folder


def write_entry(job: Job) -> Path | None:
    """Write an entry for the job's results and return its file, if they match their receipt."""
    receipt = receipts.receipt_of(job)
    outputs = {name: hash_path(path) for name, path in job.outputs.items()}
    if not receipt:
        return None
    for name, output_hash in outputs.items():
        if not output_hash or output_hash != receipt.outputs.get(name):
            return None
    file = _entry_file(job, receipt.conditions)
    text = job.receipt.read_text()
    if not (file.exists() and Entry.load(file).receipt == text):
        files = {name: hash_file(path, "md5") for name, path in _files(job).items()}
        with replacing(file) as temporary:
            Entry(receipt=text, outputs=outputs, files=files).save(temporary)
    return file


def make_restorable(job: Job) -> Path | None:
    """Do as `write_entry` does, and also see that DVC's cache has the files."""
    file = write_entry(job)
    if not file:
        return None
    paths = _files(job)
    # DVC has them already, unless the run that made them was killed.
    for name, md5 in Entry.load(file).files.items():
        dvc_cache.keep(Path(), paths[name], md5)
    return file


def mark_for_rollback(job: Job) -> None:
    """Note the job's results for `roll_back`, since Snakemake and DVC delete them before a run."""
    if file := make_restorable(job):
        write_if_changed(job.own_file(FOLDER) / _DISPLACED, file.name)


def find(job: Job, conditions: receipts.Conditions) -> Entry | None:
    """The entry of a run under these conditions, if it can still be restored."""
    entry = _loaded(_entry_file(job, conditions))
    # A fault is a known error in the results, noted by `curvimeter upgrade`. The job must rerun.
    return entry if entry and not json.loads(entry.receipt).get("fault") else None


def restore(job: Job) -> bool:
    """Put in place the results of an earlier run under today's conditions, if there was one."""
    if not job.own_file(FOLDER).exists():
        return False
    entry = find(job, receipts.conditions(job))
    return entry is not None and _place(job, entry)


def roll_back(jobs: Iterable[Job]) -> list[str]:
    """Give each job that failed its earlier results, and return the names of those jobs.

    A marked job has failed if it has no receipt, since that is written last.
    """
    names = []
    for job in jobs:
        marker = job.own_file(FOLDER) / _DISPLACED
        if marker.exists() and not job.receipt.exists():
            entry = _loaded(marker.with_name(marker.read_text()))
            if entry and _place(job, entry):
                names.append(job.name)
        marker.unlink(missing_ok=True)
    return names


def _loaded(file: Path) -> Entry | None:
    """The entry in `file`, or None if there is none or `dvc gc` has dropped one of its files."""
    if not file.exists():
        return None
    entry = Entry.load(file)
    return entry if all(_in_cache(md5).exists() for md5 in entry.files.values()) else None


def _place(job: Job, entry: Entry) -> bool:
    """Copy the entry's files out of DVC's cache. Returns False if the cache is damaged."""
    with staging(job) as folder:
        for name, md5 in entry.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(_in_cache(md5), folder / name)
        hashes = {name: hash_path(folder / path.name) for name, path in job.outputs.items()}
        is_whole = hashes == entry.outputs
        if is_whole:
            place(job, folder, entry.receipt)
    return is_whole


def _entry_file(job: Job, conditions: receipts.Conditions) -> Path:
    return job.own_file(FOLDER) / f"{digest(json.dumps(conditions))[:32]}.json"


def _files(job: Job) -> dict[str, Path]:
    """Every file of the job's outputs, by its path from the outputs' folder."""
    files = {}
    for output in job.outputs.values():
        inside = [output / name for name in visible_files(output)]
        for path in inside or [output]:
            files[path.relative_to(output.parent).as_posix()] = path
    return files


def _in_cache(md5: str) -> Path:
    return dvc_cache.in_cache(Path(), md5)
