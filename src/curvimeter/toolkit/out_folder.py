"""A command's `--out` folder, which always holds the results of one whole run.

A run works in a hidden folder within it, and its files take their places only when all are done.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from curvimeter.errors import InputError, setting
from curvimeter.io.gitignore import ignore, ignore_like_its_original
from curvimeter.io.results import write_if_changed
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.ownership import keep_edits
from curvimeter.pipeline.receipts import Receipt
from curvimeter.pipeline.withheld import holds_private_text

WORKING = ".curvimeter"
IGNORED = "Results that hold private text"  # the title of our lines in its .gitignore


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Keep other runs out of the folder. A run that is refused leaves nothing new behind."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Choose another {setting('out')}.")
    is_new, working = not out.exists(), out / WORKING
    try:
        with FileLock(working / "lock", timeout=0):
            write_if_changed(working / ".gitignore", "*\n")
            yield
    except Timeout:
        raise InputError(
            f"another run is writing to {out}. Wait, or choose another {setting('out')}."
        ) from None
    except InputError:
        if not any(working.glob("receipts/**/*.json")):  # so no finished work is lost
            shutil.rmtree(working, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    out.rmdir()
        raise


def earlier_jobs(out: Path, jobs: Sequence[Job]) -> list[Job]:
    """Those of the last run that this one does not have, as when it names fewer corpora."""
    dropped, by_stage = [], {job.stage.name: job for job in jobs}
    for path in sorted({*(out / "receipts").rglob("*.json")} - {job.receipt for job in jobs}):
        try:
            Receipt.load(path)
        except (ValueError, TypeError, AttributeError):  # a file of the user's own
            continue
        stage, *keys = path.relative_to(out / "receipts").with_suffix("").parts
        like = by_stage.get(stage)
        if not like or len(keys) != len(like.keys):
            raise InputError(
                f"{out} holds the results of another command. Choose another {setting('out')}."
            )
        dropped.append(replace(like, keys=dict(zip(like.keys, keys, strict=True))))
    return dropped


def lend_finished(placed: Sequence[Job], working: Sequence[Job]) -> None:
    """Let a run build on the results that are in place. A killed run's own come first."""
    for finished, job in zip(placed, working, strict=True):
        if finished.receipt.exists() and not job.receipt.exists():
            for source, copy in zip(_files(finished), _files(job), strict=True):
                if source.is_dir():
                    shutil.copytree(source, copy, dirs_exist_ok=True)
                elif source.is_file():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, copy)


def place(out: Path, placed: Sequence[Job], working: Sequence[Job], earlier: Sequence[Job]) -> None:
    """Move the `working` jobs' files to where the `placed` have theirs, and drop the `earlier`."""
    for path, copy in keep_edits([*placed, *earlier]).items():
        ignore_like_its_original(out / ".gitignore", path.relative_to(out), copy.relative_to(out))
    files = ((job, file) for job in placed for file in job.stage.files)
    private = [job.path(file) for job, file in files if holds_private_text(job, file)]
    ignore(out / ".gitignore", IGNORED, [path.relative_to(out) for path in private])
    for job in [*reversed(placed), *earlier]:  # the page first, so that it never outlives its data
        for path in _files(job):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
    for finished, job in zip(placed, working, strict=True):
        # The receipt first, since it says whose the files are.
        for path, new in zip(reversed(_files(finished)), reversed(_files(job)), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            new.replace(path)


def _files(job: Job) -> list[Path]:
    return [*job.outputs.values(), job.receipt]
