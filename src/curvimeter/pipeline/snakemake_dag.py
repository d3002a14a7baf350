"""Snakemake's graph of jobs, in which receipts decide for curvimeter's rules.

A *receipt* records what a job last read and wrote, and *holds* while none of that has changed.
A job is *spared* if Snakemake planned it, but its results turn out to be current or restorable.
A *part* is an extra job, of a rule `<stage>_part`, that does one share of a long job's work.

A user's own rules keep Snakemake's triggers, its check for incomplete files, and its hooks.
Snakemake has no public way to exempt some rules, so this replaces its class `DAG`.
"""

import gc
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import snakemake.api  # its modules import each other, and work only if this comes first
import snakemake.workflow
from snakemake.dag import DAG
from snakemake.jobs import Reason
from snakemake.logging import logger

from curvimeter.errors import exit_on_bad_input
from curvimeter.pipeline import history, outlook, plan, receipts, slurm, starting
from curvimeter.pipeline.dvc_adapter import commit_finished
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.snakemake_adapter import Study, lend_package
from curvimeter.pipeline.stage import all_stages

_DVC = "dvc.repo", "dvc.repo.index", "dvc.dvcfile", "dvc.parsing", "dvc.cachemgr"


class ByReceipt(Reason):
    """Why one of our jobs runs. Times and Snakemake's own records play no part."""

    why = ""  # why its receipt does not hold, if it does not

    def __bool__(self) -> bool:
        triggers = self.why, self.forced, self.missing_output, self.updated_input_run
        return any(triggers) and not self.finished

    def __str__(self) -> str:
        if self.forced:
            return "Forced execution"
        if self.why:
            return self.why
        if self.missing_output:
            return "Its output is needed, and missing"
        return "Runs only if these change: " + ", ".join(sorted(self.updated_input_run))

    def get_names(self) -> Iterator[str]:
        if self.forced:
            yield "forced"
        elif self.why:
            yield "receipt does not hold"
        else:
            yield "follows another job"

    def is_provenance_triggered(self) -> bool:
        return False

    # Snakemake would warn that it lacks its records, as it does after `dvc pull`.
    no_metadata = outdated_metadata = property(lambda _: False, lambda _, __: None)


class StudyDag(DAG):
    def __init__(self, study: Study, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.study = study
        self.began = False
        self._forced: set[str] = set()
        self._spared: dict[str, bool] = {}

    def ours(self, job: Any) -> Job | None:
        """The study's job that a job of Snakemake's does, or does a part of."""
        stage = "" if job.is_group() else job.rule.name.removesuffix("_part")
        is_ours = stage in all_stages() and "curvimeter.stages" in (job.rule.shellcmd or "")
        return self.study.job(stage, job.wildcards_dict) if is_ours else None

    def reason(self, job: Any) -> Any:
        study_job = None if job in self._reason else self.ours(job)
        if study_job:
            reason = ByReceipt()
            self._reason[job] = reason
            if study_job.name in self.study.stale and job.rule.name == study_job.stage.name:
                reason.why = outlook.why_stale(study_job)
        return super().reason(job)

    async def incomplete_files(self) -> list[Any]:
        """Snakemake's list without our outputs, which appear only once they are whole."""
        ours = set()
        for job in self.jobs:
            if self.ours(job):
                ours.update(job.output)
        return [file for file in await super().incomplete_files() if file not in ours]

    async def check_output_mtime(self, job: Any, expanded_output: Any) -> None:
        if not self.ours(job):
            await super().check_output_mtime(job, expanded_output)

    async def postprocess(self, *arguments: Any, check_initial: bool = False, **named: Any) -> None:
        """With `check_initial`, Snakemake holds its lock and is about to start."""
        await super().postprocess(*arguments, check_initial=check_initial, **named)
        if not (check_initial and self.study.main_process) or self.workflow.touch:
            return
        wanted, forced = set(), set()
        for job in self.needrun_jobs():
            if study_job := self.ours(job):
                wanted.add(study_job.name)
                if self._is_forced(job):
                    forced.add(study_job.name)
        running = [job for name, job in self.study.jobs.items() if name in wanted]
        self._forced = forced
        if not self.workflow.dryrun:
            starting.fetch_for({job.name: job for job in running}, [*forced, *self.study.stale])
        if running:
            logger.info(outlook.describe(running, forced, self.workflow._cores or 1))
        if not self.workflow.dryrun:
            with exit_on_bad_input():
                starting.begin(self.study.jobs, running)
            if self.workflow.deployment_settings.deployment_method:
                lend_package()
            self.began = True
            await self._spare_ready_jobs()

    async def finish(self, job: Any, *arguments: Any, **named: Any) -> Any:
        more_are_ready = await super().finish(job, *arguments, **named)
        if self.began:
            await self._spare_ready_jobs()
        return more_are_ready

    async def _spare_ready_jobs(self) -> None:
        """Mark as finished each ready job whose inputs came out the same, or that is restored."""
        while job := next(filter(self._is_spared, list(self._ready_jobs)), None):
            self._running.add(job)
            await super().finish(job)
            self._needrun.discard(job)
            self._len -= 1

    def _is_spared(self, job: Any) -> bool:
        """Whether it need not run. A part shares the answer of the job that it belongs to."""
        study_job = self.ours(job)
        if not study_job or job in self._running:
            return False
        if study_job.name not in self._spared:
            is_part = job.rule.name != study_job.stage.name
            whole = next(iter(self.depending[job]), job) if is_part else job
            is_spared = not self._is_forced(whole) and self._is_at_hand(whole, study_job)
            self._spared[study_job.name] = is_spared
        return self._spared[study_job.name]

    def _is_at_hand(self, job: Any, study_job: Job) -> bool:
        """Whether its results are in place, after restoring them if that is possible."""
        if receipts.holds(study_job) and not self._lacks_a_wanted_file(job, study_job):
            logger.info(f"{study_job.name} need not run, since nothing that it reads has changed.")
            return True
        restored = history.restore(study_job)
        if restored:
            logger.info(f"{study_job.name} is restored from DVC's cache.")
        return restored

    def _lacks_a_wanted_file(self, job: Any, study_job: Job) -> bool:
        """Whether a result that a pull left out is still absent, and something will read it.

        Snakemake plans for the worst. By now a file may have been fetched, or the job that reads
        it may be known not to run.
        """
        absent = {file for file in job.output if not Path(file).exists()}
        if not absent:
            return False
        readers = self.depending[job].items()
        if job in self.targetjobs or any(
            absent & set(files) for by, files in readers if not self.ours(by)
        ):
            return True
        jobs = self.study.jobs
        waiting = {ours.name for other in self.needrun_jobs() if (ours := self.ours(other))}
        changing = waiting & {*self._forced, *plan.stale(jobs)}
        planned = {name: jobs[name] for name in jobs if name in waiting}
        return study_job.name in plan.to_run(planned, changing)

    def _is_forced(self, job: Any) -> bool:
        return job.rule in self.forcerules or not self.forcefiles.isdisjoint(job.output)


def attach(workflow: Any, study: Study, closing: Callable[[list[Job]], None]) -> None:
    """Make the workflow decide by receipts, and record its results in DVC when it ends.

    `closing` is called last, after a real run, with the jobs that were asked for.
    """
    snakemake.workflow.DAG = partial(StudyDag, study)
    execute = workflow.execute

    def execute_and_record(*arguments: Any, **named: Any) -> Any:
        is_dry = named["executor_plugin"].common_settings.dryrun_exec
        settings = named["executor_settings"]
        if hasattr(settings, "status_command") and not is_dry:
            with exit_on_bad_input():
                settings.status_command = slurm.status_command(settings.status_command)
        if study.stale and not is_dry:
            # Import DVC while the jobs run, since it is needed once they end.
            ThreadPoolExecutor(1).map(import_module, _DVC)
        try:
            return execute(*arguments, **named)
        finally:
            dag = workflow.dag
            if dag is not None and dag.began:
                _record(dag)
                study_jobs = [dag.ours(job) for job in dag.jobs]
                closing([job for job in study_jobs if job])

    workflow.execute = execute_and_record


def _record(dag: StudyDag) -> None:
    """Put back the results of the jobs that failed, and tell DVC of those that finished."""
    gc.freeze()  # spares searching all those modules for garbage, now and at exit
    jobs = {name: job for name, job in dag.study.jobs.items() if not job.stage.on_request}
    if failed := history.roll_back(dag.study.jobs.values()):
        print(f"The earlier results of {', '.join(failed)} are back in place.", file=sys.stderr)
    if any(map(dag.ours, dag._finished)):
        commit_finished(jobs)
