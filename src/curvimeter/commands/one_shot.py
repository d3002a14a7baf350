"""One analysis through its usual stages, with no study around it."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from curvimeter.commands import out_folder
from curvimeter.errors import AsFlags, InputError
from curvimeter.io.paths import expanded
from curvimeter.io.results import Json
from curvimeter.pipeline import receipts
from curvimeter.pipeline.jobs import Job, jobs_of
from curvimeter.pipeline.ownership import refuse_replacing
from curvimeter.pipeline.params_file import validate
from curvimeter.pipeline.runner import run_job
from curvimeter.pipeline.settings import Data
from curvimeter.pipeline.stage import Axis, Stage, all_stages
from curvimeter.report.stages.report import HEADLINES, PAGE
from curvimeter.studies.parameters import Params

KEY = "text"
CHAIN_FLAGS = {
    "graph.min_count": "--min-count",
    "tokens.max_tokens": "--max-tokens",
    "tokens.tokenizer": "--tokenizer",
    "embeddings.model": "--embeddings",
}


def run_alone(
    axis: Axis,
    settings: Json,
    out: Path,
    flags: dict[str, str],
    page: str | None,
    stages: Sequence[Stage] = (),
) -> Job:
    """Run `stages`, or all of one axis, and then the `page` of that kind. Returns the last job.

    A job whose receipt under `out` still holds is left out. Stages name keys of `params.yaml`, and
    `flags` says what the command calls each.
    """

    def within(folder: Path, standard: str) -> Path:
        return folder / re.sub(rf"^results/({axis.values}/{KEY}/)?", "", standard)

    locate = partial(within, out)
    try:
        study = validate(Params, settings)
        stages = stages or [stage for stage in all_stages().values() if axis in stage.each]
        jobs = [job for stage in stages for job in jobs_of(stage, study, locate)]
        threads = jobs[0].keep_to_threads()
        if page:  # it loads numerical libraries, which must come after that
            from curvimeter.report import single_pages

            jobs += jobs_of(getattr(single_pages, f"{page}_page"), study, locate)
        for _, data in (setting for job in jobs for setting in job.settings_of(Data)):
            if data.path and out.resolve().is_relative_to(expanded(data.path).resolve()):
                raise InputError(f"{out} lies inside the input. Choose another --out.")
        for job in jobs:
            receipts.check_sources(job)
        hidden = partial(within, out / out_folder.WORKING)
        with out_folder.locked(out):
            _run(out, jobs, [replace(job, locate=hidden) for job in jobs], threads)
    except InputError as error:
        error.wording = AsFlags(flags)
        raise
    return jobs[-1]


def _run(out: Path, jobs: list[Job], working: list[Job], threads: int) -> None:
    """`working` are the same jobs, with their files in the hidden folder."""
    earlier = out_folder.earlier_jobs(out, jobs)
    refuse_replacing(jobs, dropped=earlier)
    if not earlier and all(map(receipts.holds, jobs)):
        return
    out_folder.lend_finished(jobs, working)
    for job in working:
        if not receipts.holds(job):
            print(f"running {job.stage.name}", file=sys.stderr)
            run_job(job, threads)
    out_folder.place(out, jobs, working, earlier)


def print_answers(page: Job) -> None:
    print(page.path(HEADLINES).read_text("utf-8").lstrip(), f"\nReport: {page.path(PAGE)}", sep="")


def flags_of(entry: str) -> dict[str, str]:
    """What a command calls the keys under one entry of `params.yaml`."""
    return {
        **{f"{entry}{key}: ": "" for key in ("", ".model", ".text", ".label_file")},
        f"{entry}.domain_column": "--domain-column",
        f"{entry}.label_column": "--labels",
        f"{entry}.": "--",
        "Lower model.gpus (0 is the CPU)": "Leave out --gpu",
        "model.gpus": "--gpu",
    }


def sources(paths: Sequence[Path], **options: Any) -> list[Json]:
    """Entries of `params.yaml`. An option for one kind of input goes to those of that kind, and
    where there is none, to all, which then obey it or refuse."""
    entries = [{"path": str(path), **options} for path in paths]
    if len(paths) == 1:
        return entries
    from curvimeter.text.folders import EVERY_SPLIT, source_files
    from curvimeter.text.kinds import is_table

    firsts = (source_files(expanded(path), EVERY_SPLIT)[0] for path in paths)
    tables = [is_table(file, options["column"], options["encoding"]) for file in firsts]
    suited = {"column": tables, "split": [expanded(path).is_dir() for path in paths]}
    if options["documents"] != "article":
        suited["documents"] = [not table for table in tables]
    for option, suits in suited.items():
        for entry in (entry for entry, own in zip(entries, suits, strict=True) if not own):
            entry[option] = None if any(suits) else entry[option]
    return entries
