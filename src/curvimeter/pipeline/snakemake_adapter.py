"""What the rules need to judge freshness by receipts and to keep DVC's lock file in step.

Rules mark their data inputs `ancient`, so modification times decide nothing. A job runs when it
is handed a fresh trigger file, which happens exactly when its receipt no longer holds, or when
a job whose receipt it reads runs.
"""

import gc
import os
import re
import shlex
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from curvimeter.errors import InputError, exit_on_bad_input
from curvimeter.pipeline import plan, receipts, sharing
from curvimeter.pipeline.dvc_adapter import commit_finished
from curvimeter.pipeline.generated import PART_MARKERS
from curvimeter.pipeline.jobs import Job, job_name, keys_of
from curvimeter.pipeline.ownership import keep_edits
from curvimeter.pipeline.stage import PACKAGE, all_stages
from curvimeter.pipeline.withheld import is_withheld

_SCRATCH = Path(".snakemake/curvimeter")
_RECEIPT_TIME = (86_400, 86_400)
Wildcards = dict[str, str]


def literal(text: object) -> str:
    """Snakemake takes braces in a command or a path for wildcards."""
    return str(text).replace("{", "{{").replace("}", "}}")


class Study:
    def __init__(self, jobs: dict[str, Job], main_process: bool) -> None:
        """Cluster workers parse the Snakefile too, and must leave all judging to the main one."""
        self.jobs, self._params = jobs, next(iter(jobs.values())).params
        self.keys = {
            a.name: keys_of(a, self._params) for s in all_stages().values() for a in s.each
        }
        self._triggers: dict[str, list[Path]] = {}
        self._to_run: set[str] = set()
        self._imports: Iterable[object] = ()
        if found := re.search(r"\{\s*\d\w*", str(Path.cwd())):
            raise InputError(
                f"Snakemake cannot lock a folder with {found[0]}}} in its path. Rename it."
            )
        if main_process:
            self._settle_times()
            self._link_package()
            self._write_triggers()

    def shell_prefix(self, own_environment: bool) -> str:
        """Jobs run this Python. In a conda environment they run its own, on this package."""
        if own_environment:
            return f"set -euo pipefail; export PYTHONPATH={_SCRATCH}/package; "
        folder = literal(shlex.quote(str(Path(sys.executable).parent)))
        return f"set -euo pipefail; export PATH={folder}:$PATH; "

    def everything(self) -> list[str]:
        """But for what was withheld, which is made only when another job needs it."""
        files = ((job, file) for job in self.jobs.values() for file in job.stage.files)
        return [str(job.path(file)) for job, file in files if not is_withheld(job, file)]

    def every(self, path: str, *axes: str) -> Sequence[str]:
        paths = [path]
        for axis in axes:
            paths = [each.replace(f"{{{axis}}}", key) for each in paths for key in self.keys[axis]]
        return paths

    def freshness(self, stage: str) -> Callable[[Wildcards], list[str]]:
        def inputs(wildcards: Wildcards) -> list[str]:
            job = self._job(stage, wildcards)
            earlier = [upstream.receipt for upstream in job.upstream]
            return list(map(str, earlier + self._triggers.get(job.name, [])))

        return inputs

    def threads(self, stage: str) -> Callable[[Wildcards], int]:
        return lambda wildcards: (n := self._job(stage, wildcards).needs).threads * n.processes

    def needs(self, stage: str, resource: str) -> Callable[[Wildcards, int], int]:
        """Memory and time double with each retry."""

        def amount(wildcards: Wildcards, attempt: int) -> int:
            first: int = getattr(self._job(stage, wildcards).needs, resource)
            return first << (attempt - 1) * (resource != "gpus")

        return amount

    def parts(self, stage: str) -> Callable[[Wildcards], list[str]]:
        """Only a job that is known to run has parts. A forced one does its units itself."""

        def markers(wildcards: Wildcards) -> list[str]:
            job = self._job(stage, wildcards)
            count = job.needs.parts if job.name in self._to_run and job.needs.parts > 1 else 0
            return [f"{job.own_file(PART_MARKERS)}/{n + 1}-of-{count}" for n in range(count)]

        return markers

    def start(self) -> None:
        with exit_on_bad_input():
            sharing.withhold(self._params)
            keep_edits(self.jobs.values())
        # Import DVC while the jobs run, since `finish` will need it.
        modules = "dvc.repo", "dvc.repo.index", "dvc.dvcfile", "dvc.parsing", "dvc.cachemgr"
        self._imports = ThreadPoolExecutor(1).map(import_module, modules)

    def finish(self) -> None:
        list(self._imports)
        gc.freeze()  # spares searching all those modules for garbage, now and at exit
        self._settle_times()
        commit_finished(self.jobs)

    def _job(self, stage: str, wildcards: Wildcards) -> Job:
        return self.jobs[job_name(stage, [wildcards[a.name] for a in all_stages()[stage].each])]

    def _write_triggers(self) -> None:
        """All at once: Snakemake lists a folder only once, and would miss a later file."""
        (_SCRATCH / "triggers").mkdir(parents=True, exist_ok=True)
        for name, job in self.jobs.items():
            if not receipts.holds(job):
                trigger = _SCRATCH / "triggers" / name
                trigger.write_text(uuid.uuid4().hex)  # Snakemake skips an unchanged checksum
                self._triggers[name] = [trigger]
        self._to_run = plan.to_run(self.jobs, stale=self._triggers)

    def _settle_times(self) -> None:
        for job in self.jobs.values():
            if job.receipt.exists():
                os.utime(job.receipt, _RECEIPT_TIME)
            # Snakemake fails a job whose input is dated after its output, even an ancient one.
            for path in job.outputs.values():
                if path.exists() and path.stat().st_mtime > time.time():
                    os.utime(path)

    def _link_package(self) -> None:
        link = _SCRATCH / "package" / "curvimeter"
        if link.resolve() != PACKAGE.resolve():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(PACKAGE)
