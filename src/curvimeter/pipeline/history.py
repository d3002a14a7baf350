"""Restore what a job once wrote. DVC's cache has the bytes, and an entry here says which they are.

An entry is named by all that decided its outputs, so undoing an edit finds it again.
"""

import json
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from curvimeter.io.records import Record
from curvimeter.io.results import replacing, write_if_changed
from curvimeter.pipeline import receipts
from curvimeter.pipeline.hashing import digest, hash_file, hash_path, visible_files
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.placing import place, staging

FOLDER = "results/.history"
_DISPLACED = "displaced"  # names the entry of the results that a run is about to replace


class Entry(Record):
    receipt: str  # its text
    outputs: dict[str, str | None]  # as in the receipt
    files: dict[str, str]  # DVC's hash of each, by its path from the outputs' folder


def remember(job: Job) -> Path | None:
    """Gives the entry's file, unless the results are not as their receipt has them."""
    receipt = receipts.receipt_of(job)
    outputs = {name: hash_path(path) for name, path in job.outputs.items()}
    if not receipt or any(not own or own != receipt.outputs.get(n) for n, own in outputs.items()):
        return None
    file, text = _entry_file(job, receipt.conditions), job.receipt.read_text()
    if not (file.exists() and Entry.load(file).receipt == text):
        files = {name: hash_file(path, "md5") for name, path in _files(job).items()}
        with replacing(file) as temporary:
            Entry(receipt=text, outputs=outputs, files=files).save(temporary)
    return file


def keep(job: Job) -> Path | None:
    """Make its results restorable. Gives their entry's file, as `remember` does."""
    if not (file := remember(job)):
        return None
    paths = _files(job)
    # DVC has them already, unless the run that made them was killed.
    for name, md5 in Entry.load(file).files.items():
        if not (kept := _in_cache(md5)).exists():
            with replacing(kept) as temporary:
                shutil.copyfile(paths[name], temporary)
                temporary.chmod(0o444)
    return file


def set_aside(job: Job) -> None:
    """Before a run that may replace its results, since both tools delete those first."""
    if file := keep(job):
        write_if_changed(job.own_file(FOLDER) / _DISPLACED, file.name)


def find(job: Job, conditions: receipts.Conditions) -> Entry | None:
    entry = _loaded(_entry_file(job, conditions))
    # A receipt that names a fault never holds, and its job must really run.
    return entry if entry and not json.loads(entry.receipt).get("fault") else None


def restore(job: Job) -> bool:
    """Put in place what today's conditions gave before, if anything."""
    if not job.own_file(FOLDER).exists():
        return False
    entry = find(job, receipts.conditions(job))
    return entry is not None and _place(job, entry)


def put_back(jobs: Iterable[Job]) -> list[str]:
    """Give each job that failed its earlier results. Returns the names of those."""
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
    """None too if `dvc gc` has dropped one of its files."""
    entry = Entry.load(file) if file.exists() else None
    return entry if entry and all(_in_cache(md5).exists() for md5 in entry.files.values()) else None


def _place(job: Job, entry: Entry) -> bool:
    with staging(job) as folder:
        for name, md5 in entry.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(_in_cache(md5), folder / name)
        found = {name: hash_path(folder / path.name) for name, path in job.outputs.items()}
        if is_whole := found == entry.outputs:  # or the cache is damaged
            place(job, folder, entry.receipt)
    return is_whole


def _entry_file(job: Job, conditions: receipts.Conditions) -> Path:
    return job.own_file(FOLDER) / f"{digest(json.dumps(conditions))[:32]}.json"


def _files(job: Job) -> dict[str, Path]:
    files = {}
    for output in job.outputs.values():
        for path in [output / name for name in visible_files(output)] or [output]:
            files[path.relative_to(output.parent).as_posix()] = path
    return files


def _in_cache(md5: str) -> Path:
    """As "Structure of the cache directory" in DVC's manual lays it out."""
    return _cache_folder(Path.cwd()) / "files" / "md5" / md5[:2] / md5[2:]


@cache
def _cache_folder(study: Path) -> Path:
    from dvc.config import Config

    return Path(Config(str(study / ".dvc"))["cache"].get("dir") or study / ".dvc" / "cache")
