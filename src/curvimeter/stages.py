"""What both workflow tools call. `python -m curvimeter.stages STAGE [KEY...]` runs one job.

With `--part=2-of-8` after the keys, it does only that share of the job's units.

Studies name this module and `SNAKEFILE`, so both stay where they are.
"""

import re
import subprocess
import sys
from collections.abc import Mapping, Sequence

from curvimeter.errors import InputError
from curvimeter.pipeline import (
    dvc_adapter,
    history,
    outlook,
    plan,
    pulled,
    receipts,
    sharing,
    starting,
)
from curvimeter.pipeline.hashing import save_hashes
from curvimeter.pipeline.jobs import Job, all_jobs, job_name
from curvimeter.pipeline.ownership import keep_edits, refuse_replacing
from curvimeter.pipeline.parts import Part
from curvimeter.pipeline.releases import check_release
from curvimeter.pipeline.runner import run_job, run_part
from curvimeter.pipeline.stage import TEMPLATE
from curvimeter.pipeline.withheld import is_withheld
from curvimeter.program import as_a_program
from curvimeter.study.parameters import load_params
from curvimeter.study.preflight import check_changed_settings

SNAKEFILE = TEMPLATE / "workflow/rules/all.smk"


def checked_jobs(on_request: bool = False) -> dict[str, Job]:
    """The jobs of the study in this folder, once nothing stands in the way of any."""
    params = load_params()
    jobs = all_jobs(params, on_request=on_request)
    check_release(params, jobs.values())
    plan.check_sources(jobs)
    sharing.check_git(params)
    refuse_replacing(jobs.values())
    check_changed_settings(jobs.values())
    return jobs


def print_headlines(asked: Sequence[Job] = ()) -> None:
    """Of the pages that were `asked` for, or else of the report, if all behind them is current."""
    pages = [job for job in asked if job.stage.on_request] or [all_jobs(load_params())["report"]]
    for page in pages:
        if all(map(receipts.holds, [page, *page.ancestors])):
            sys.stdout.flush()
            sys.stdout.buffer.write(page.outputs["headlines"].read_bytes())


def start_dvc() -> None:
    """DVC's first stage: check the study, print the plan, and write each job's fingerprint."""
    jobs = checked_jobs()
    dvc_adapter.check_allow_missing(jobs.values())
    stale = plan.stale(jobs)
    starting.fetch_for(jobs, stale)
    names = plan.to_run(jobs, stale)
    running = [job for name, job in jobs.items() if name in names]
    if running:
        print(outlook.describe(running, (), cores=1), flush=True)
    for job in jobs.values():  # DVC also redoes a finished job that its lock file lacks
        history.make_restorable(job)
    starting.begin(jobs, running)
    outlook.note_plan(running)
    _make_what_was_withheld(jobs)
    dvc_adapter.write_fingerprints(jobs.values())


def _make_what_was_withheld(jobs: Mapping[str, Job]) -> None:
    """Compute the absent results that this run reads, since `--allow-missing` has DVC skip them."""
    for name, job in jobs.items():
        is_lacking = any(is_withheld(job, file) for file in job.stage.files)
        if not (is_lacking and all(map(receipts.holds, [job, *job.ancestors]))):
            continue
        if name in plan.to_run(jobs, plan.stale(jobs)):
            print(f"{name} runs, since its results were not pulled.", flush=True)
            # In a process of its own, whose libraries keep to that job's threads.
            words = [sys.executable, "-m", "curvimeter.stages", job.stage.name, *job.keys.values()]
            if status := subprocess.run(words).returncode:
                sys.exit(status)
            history.make_restorable(job)


def do_job(job: Job) -> None:
    """Restore the job's results if DVC's cache has them, and otherwise compute them."""
    refuse_replacing([job])
    # `dvc repro --single-item` skips the start.
    keep_edits([job])
    sharing.withhold(job.params)
    starting.fix_revisions([job])
    pulled.fetch(job.reads)
    under_dvc = dvc_adapter.is_calling()  # Snakemake restores a job without starting it
    try:
        if under_dvc and not dvc_adapter.is_forcing() and history.restore(job):
            print(f"{job.name} is restored from DVC's cache.")
        else:
            run_job(job, job.keep_to_threads())
            history.write_entry(job)
    finally:
        if under_dvc and history.roll_back([job]):
            print(f"The earlier results of {job.name} are back in place.", file=sys.stderr)
    save_hashes()
    if under_dvc and (progress := outlook.progress()):
        print(progress)


def main(stage: str = "", *keys: str) -> None:
    if stage == "fingerprints":
        start_dvc()
        return
    if stage == "headlines":
        sharing.allow_push_of_public_results(all_jobs(load_params()))
        print_headlines()
        return
    part = re.fullmatch(r"--part=([1-9]\d*)-of-([1-9]\d*)", keys[-1]) if keys else None
    name = job_name(stage, keys[:-1] if part else keys)
    job = all_jobs(load_params(), on_request=True).get(name)
    if not job:
        raise InputError(f"params.yaml defines no job {name}. See `dvc dag`.")
    if part:
        run_part(job, job.keep_to_threads(), Part(*map(int, part.groups())))
    else:
        do_job(job)


if __name__ == "__main__":
    with as_a_program():
        main(*sys.argv[1:])
