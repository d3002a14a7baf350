"""What the rules ask of a study: its names, parameters and resources, by wildcard.

A job is one run of a stage, and a stage is one rule. An *axis* is a wildcard, such as `corpus`, and
its *keys* are the values that it takes. A *receipt* records what a job last read and wrote.
"""

import re
import shlex
import sys
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import product
from pathlib import Path

from pydantic_core import to_jsonable_python

from curvimeter.errors import InputError
from curvimeter.pipeline import plan
from curvimeter.pipeline.generated import PART_MARKERS
from curvimeter.pipeline.jobs import Job, child, job_name, keys_of
from curvimeter.pipeline.stage import PACKAGE, all_stages
from curvimeter.pipeline.withheld import is_withheld

_PACKAGE_LINK_FOLDER = Path(
    ".snakemake/curvimeter/package"
)  # where a conda environment finds the package
Wildcards = dict[str, str]


def literal(text: object) -> str:
    """The text with its braces escaped, which Snakemake would take for wildcards."""
    return str(text).replace("{", "{{").replace("}", "}}")


class Study:
    def __init__(self, jobs: dict[str, Job], main_process: bool) -> None:
        """Cluster workers parse the Snakefile too. Only the `main_process` decides what runs."""
        self.jobs = jobs
        self.main_process = main_process
        self.params = next(iter(jobs.values())).params
        self.keys: dict[str, list[str]] = {}  # by axis
        for stage in all_stages().values():
            for axis in stage.each:
                self.keys[axis.name] = keys_of(axis, self.params)
        if brace := re.search(r"\{\s*\d\w*", str(Path.cwd())):
            raise InputError(
                f"Snakemake cannot lock a folder with {brace[0]}}} in its path. Rename it."
            )

    @cached_property
    def stale(self) -> list[str]:
        """The names of the jobs whose receipts did not hold as the run started."""
        return plan.stale(self.jobs) if self.main_process else []

    @cached_property
    def _to_run(self) -> set[str]:
        return plan.to_run(self.jobs, self.stale)

    def job(self, stage: str, wildcards: Wildcards) -> Job:
        keys = [wildcards[axis.name] for axis in all_stages()[stage].each]
        return self.jobs[job_name(stage, keys)]

    def shell_prefix(self, own_environment: bool) -> str:
        """Jobs run this Python, or with `own_environment` conda's, which imports this package."""
        if own_environment:
            return f"set -euo pipefail; export PYTHONPATH={_PACKAGE_LINK_FOLDER}; "
        folder = literal(shlex.quote(str(Path(sys.executable).parent)))
        return f"set -euo pipefail; export PATH={folder}:$PATH; "

    def everything(self) -> list[str]:
        """Every result's path, except those that a pull left out, which are made on demand.

        A job with no other result is asked for by its receipt, or a change would never reach it.
        """
        paths = []
        for job in self.jobs.values():
            if not job.stage.on_request:
                files = [file for file in job.stage.files if not is_withheld(job, file)]
                paths += [str(job.path(file)) for file in files] or [str(job.receipt)]
        return paths

    def every(self, path: str, *axes: str) -> Sequence[str]:
        """`path` with every combination of these axes' keys filled in."""
        paths = [path]
        for axis in axes:
            wildcard = "{" + axis + "}"
            paths = [
                pattern.replace(wildcard, key) for pattern, key in product(paths, self.keys[axis])
            ]
        return paths

    def names(self, axis: str) -> str:
        """A pattern for the keys of an axis. With no keys, it matches nothing."""
        return "|".join(self.keys[axis]) or "(?!)"

    def param(self, key: str) -> Callable[[Wildcards], object]:
        def value(wildcards: Wildcards) -> object:
            names = key.format(**wildcards).split(".")
            return to_jsonable_python(reduce(child, names, self.params))

        return value

    def threads(self, stage: str) -> Callable[[Wildcards], int]:
        def of_all_processes(wildcards: Wildcards) -> int:
            needs = self.job(stage, wildcards).needs
            return needs.threads * needs.processes

        return of_all_processes

    def needs(self, stage: str, resource: str) -> Callable[[Wildcards], int]:
        return lambda wildcards: getattr(self.job(stage, wildcards).needs, resource)

    def memory(self, stage: str) -> Callable[[Wildcards, int], int]:
        """A job's megabytes, which double with each retry.

        Its time does not, since a partition would refuse the job, and long work goes on from where
        it stopped.
        """
        return lambda wildcards, attempt: (
            self.job(stage, wildcards).needs.mem_mb * int(2 ** (attempt - 1))
        )

    def parts(self, stage: str) -> Callable[[Wildcards], list[str]]:
        """The marker files of a job's *parts*: extra jobs that each do a share of its work.

        Only a job that is known to run has parts. A forced one does all of its work itself.
        """

        def markers(wildcards: Wildcards) -> list[str]:
            job = self.job(stage, wildcards)
            count = job.needs.parts if job.needs.parts > 1 and job.name in self._to_run else 0
            folder = job.own_file(PART_MARKERS)
            return [f"{folder}/{part}-of-{count}" for part in range(1, count + 1)]

        return markers


def lend_package() -> None:
    """Link to this package from where jobs in a conda environment look for it."""
    link = _PACKAGE_LINK_FOLDER / "curvimeter"
    if link.resolve() != PACKAGE.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)
