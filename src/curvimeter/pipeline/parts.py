"""Split a long job into *units* of work, such as replicates, each kept in a file once it is done.

Under Snakemake, extra jobs called *parts* share the units out, and the job itself then finds them
done. Alone, it does them all. Either way the result comes from the same files, and so is the same.
"""

import json
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from curvimeter.io.results import replacing
from curvimeter.pipeline import receipts
from curvimeter.pipeline.hashing import digest
from curvimeter.pipeline.jobs import Job

FOLDER = "results/.parts"
Units = Mapping[str, Callable[[Path], None]]  # by name: a function that writes the unit's file


class Part(NamedTuple):
    number: int  # from 1
    of: int


class PartDone(Exception):
    """Ends a part job, which has no result to build."""


def done_units(job: Job, units: Units, part: Part | None, threads: int) -> dict[str, Path]:
    """Make the units that are not there yet, or a part's share of them. Returns their files."""
    from curvimeter.tasks import run_counted

    folder = _folder(job)
    folder.mkdir(parents=True, exist_ok=True)
    # Runs that differ only in the number of units can lend theirs, as 39 replicates can to 99.
    # A finished run with the same number is left out, so that a forced rerun does its work again.
    earlier_runs = [path for path in folder.parent.iterdir() if path.stem != folder.name]
    names = list(units)[part.number - 1 :: part.of] if part else list(units)

    def make(name: str) -> None:
        if (folder / name).exists():
            return
        copies = [run / name for run in earlier_runs if (run / name).exists()]
        with replacing(folder / name) as temporary:
            if copies:
                shutil.copyfile(copies[0], temporary)
            else:
                units[name](temporary)

    run_counted(make, names, threads, job.stage.name)
    if part:
        raise PartDone
    return {name: folder / name for name in names}


def settle(job: Job) -> None:
    """After success, delete the units, except those that a run with more units could reuse."""
    root = job.own_file(FOLDER)
    if not root.is_dir():
        return
    current = _folder(job)
    for path in root.glob("*/*"):
        if path != current or not job.stage.counts:
            shutil.rmtree(path, ignore_errors=True)
    if current.is_dir():
        current.rename(current.with_suffix(".done"))


def _folder(job: Job) -> Path:
    """`<hash of all that decides a unit's content>/<hash of what decides their number>`."""
    conditions = receipts.conditions(job)
    params = dict(conditions["params"])
    counts = [params.pop(str(key), None) for key in job.stage.counts]
    of_a_unit = digest(json.dumps(conditions | {"params": params}))
    of_their_number = digest(json.dumps(counts))
    return job.own_file(FOLDER) / of_a_unit[:16] / of_their_number[:16]
