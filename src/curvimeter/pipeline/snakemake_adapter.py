"""What the rules ask of a study: its names, parameters and resources, by wildcard."""

import re
import shlex
import sys
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from pathlib import Path

from pydantic_core import to_jsonable_python

from curvimeter.errors import InputError
from curvimeter.pipeline import plan
from curvimeter.pipeline.generated import PART_MARKERS
from curvimeter.pipeline.jobs import Job, child, job_name, keys_of
from curvimeter.pipeline.stage import PACKAGE, all_stages
from curvimeter.pipeline.withheld import is_withheld

_BORROWED = Path(".snakemake/curvimeter/package")  # where a conda environment finds the package
Wildcards = dict[str, str]


def literal(text: object) -> str:
    """Snakemake takes braces in a command or a path for wildcards."""
    return str(text).replace("{", "{{").replace("}", "}}")


class Study:
    def __init__(self, jobs: dict[str, Job], main_process: bool) -> None:
        """Cluster workers parse the Snakefile too, and must leave all judging to the main one."""
        self.jobs, self.main_process = jobs, main_process
        self.params = next(iter(jobs.values())).params
        self.keys = {a.name: keys_of(a, self.params) for s in all_stages().values() for a in s.each}
        if found := re.search(r"\{\s*\d\w*", str(Path.cwd())):
            raise InputError(
                f"Snakemake cannot lock a folder with {found[0]}}} in its path. Rename it."
            )

    @cached_property
    def stale(self) -> list[str]:
        """As the run starts."""
        return plan.stale(self.jobs) if self.main_process else []

    @cached_property
    def _to_run(self) -> set[str]:
        return plan.to_run(self.jobs, self.stale)

    def job(self, stage: str, wildcards: Wildcards) -> Job:
        return self.jobs[job_name(stage, [wildcards[a.name] for a in all_stages()[stage].each])]

    def shell_prefix(self, own_environment: bool) -> str:
        """Jobs run this Python. In a conda environment they run its own, on this package."""
        if own_environment:
            return f"set -euo pipefail; export PYTHONPATH={_BORROWED}; "
        folder = literal(shlex.quote(str(Path(sys.executable).parent)))
        return f"set -euo pipefail; export PATH={folder}:$PATH; "

    def everything(self) -> list[str]:
        """But for what was withheld, which is made only when another job needs it."""
        jobs = (job for job in self.jobs.values() if not job.stage.on_request)
        files = ((job, file) for job in jobs for file in job.stage.files)
        return [str(job.path(file)) for job, file in files if not is_withheld(job, file)]

    def every(self, path: str, *axes: str) -> Sequence[str]:
        paths = [path]
        for axis in axes:
            paths = [each.replace(f"{{{axis}}}", key) for each in paths for key in self.keys[axis]]
        return paths

    def names(self, axis: str) -> str:
        """A pattern for the keys of an axis."""
        return "|".join(self.keys[axis]) or "(?!)"

    def param(self, key: str) -> Callable[[Wildcards], object]:
        def value(wildcards: Wildcards) -> object:
            names = key.format(**wildcards).split(".")
            return to_jsonable_python(reduce(child, names, self.params))

        return value

    def threads(self, stage: str) -> Callable[[Wildcards], int]:
        return lambda wildcards: (n := self.job(stage, wildcards).needs).threads * n.processes

    def needs(self, stage: str, resource: str) -> Callable[[Wildcards], int]:
        return lambda wildcards: getattr(self.job(stage, wildcards).needs, resource)

    def memory(self, stage: str) -> Callable[[Wildcards, int], int]:
        """It doubles with each retry. Time does not, since a partition would refuse the job, and
        long work goes on from where it stopped."""
        return lambda wildcards, attempt: (
            self.job(stage, wildcards).needs.mem_mb * int(2 ** (attempt - 1))
        )

    def parts(self, stage: str) -> Callable[[Wildcards], list[str]]:
        """Only a job that is known to run has parts. A forced one does its units itself."""

        def markers(wildcards: Wildcards) -> list[str]:
            job = self.job(stage, wildcards)
            count = job.needs.parts if job.needs.parts > 1 and job.name in self._to_run else 0
            return [f"{job.own_file(PART_MARKERS)}/{n + 1}-of-{count}" for n in range(count)]

        return markers


def lend_package() -> None:
    """To jobs in a conda environment."""
    link = _BORROWED / "curvimeter"
    if link.resolve() != PACKAGE.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)
