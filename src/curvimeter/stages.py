"""What both workflow tools call. `python -m curvimeter.stages STAGE [KEY...]` runs one job.

With `--part=2-of-8` after the keys, it does only that share of the job's units.

Studies name this module and `SNAKEFILE`, so both stay where they are.
"""

import re
import sys
from pathlib import Path

from curvimeter.errors import InputError
from curvimeter.pipeline import plan, receipts, sharing
from curvimeter.pipeline.jobs import Job, all_jobs, job_name
from curvimeter.pipeline.ownership import keep_edits, refuse_replacing
from curvimeter.pipeline.parts import Part
from curvimeter.pipeline.releases import check_release
from curvimeter.pipeline.runner import run_job, run_part
from curvimeter.pipeline.stage import TEMPLATE
from curvimeter.program import as_a_program
from curvimeter.report.stages.report import HEADLINES
from curvimeter.studies.parameters import load_params

SNAKEFILE = TEMPLATE / "workflow/rules/all.smk"


def checked_jobs() -> dict[str, Job]:
    """The jobs of the study in this folder, once nothing stands in the way of any."""
    jobs = all_jobs(params := load_params())
    check_release(params, jobs.values())
    plan.check_sources(jobs)
    sharing.check_git(params)
    refuse_replacing(jobs.values())
    return jobs


def print_headlines(jobs: dict[str, Job]) -> None:
    if all(map(receipts.holds, jobs.values())):
        sys.stdout.flush()
        sys.stdout.buffer.write(Path(HEADLINES.path).read_bytes())


def close_snakemake(jobs: dict[str, Job]) -> None:
    """Also after a run with nothing to do, since `dvc add` may have come before it."""
    try:
        sharing.withhold(next(iter(jobs.values())).params)
    except (InputError, OSError) as error:  # too late to set the exit status
        print(f"error: {error}", file=sys.stderr)
    print_headlines(jobs)


def main(stage: str = "", *keys: str) -> None:
    part = re.fullmatch(r"--part=([1-9]\d*)-of-([1-9]\d*)", keys[-1]) if keys else None
    keys = keys[: -1 if part else None]
    if stage == "fingerprints":
        from curvimeter.pipeline.dvc_adapter import check_allow_missing, write_fingerprints

        jobs = checked_jobs().values()
        check_allow_missing(jobs)
        sharing.withhold(load_params())
        keep_edits(jobs)
        write_fingerprints(jobs)
    elif stage == "headlines":
        sharing.release(study := all_jobs(load_params()))
        print_headlines(study)
    elif job := all_jobs(load_params()).get(job_name(stage, keys)):
        if part:
            run_part(job, job.keep_to_threads(), Part(*map(int, part.groups())))
        else:
            refuse_replacing([job])
            keep_edits([job])
            sharing.withhold(job.params)  # `dvc repro -s` skips the fingerprints
            run_job(job, job.keep_to_threads())
    else:
        raise InputError(f"params.yaml defines no job {job_name(stage, keys)}. See `dvc dag`.")


if __name__ == "__main__":
    with as_a_program():
        main(*sys.argv[1:])
