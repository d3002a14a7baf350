"""The plan that a run starts with: what it will do, why, and roughly for how long.

A job is one run of a stage. Its *receipt* records what it last read and wrote, and *holds* while
none of that has changed. A job whose receipt does not hold is *stale*.
"""

import csv
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from curvimeter.io.results import replacing
from curvimeter.pipeline import history, receipts
from curvimeter.pipeline.generated import BENCHMARKS
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.settings import NamesModel
from curvimeter.progress import roughly

_PLAN = Path("results/.history/plan")
_RESTORED = "restored from DVC's cache"
_WAITING = "only if an input comes out different"
_USUAL_WEIGHTS = 350e6  # bytes, for a model that is not here yet
_SHOWN = 4  # jobs named on one line of the plan


def why_stale(job: Job, compare_inputs: bool = True) -> str:
    """The first reasons why the job's receipt does not hold. Empty if it does."""
    reasons = list(receipts.differences(job, compare_inputs=compare_inputs))
    if len(reasons) > 2:
        reasons = [*reasons[:2], f"and {len(reasons) - 2} more"]
    return "; ".join(reasons)


def describe(running: Sequence[Job], forced: Collection[str], cores: int) -> str:
    """The plan as text. `running` are the jobs that may run, each after those that it needs."""
    by_reason = defaultdict(list)
    coming: dict[str, str | None] = {}  # the hash that each changing file will have, if known
    for job in running:
        if why := _reason(job, coming, job.name in forced):
            by_reason[why].append(job)
    computed = []
    for why, jobs in by_reason.items():
        if why != _RESTORED:
            computed += jobs
    cost = f", in {roughly(_seconds(computed, cores))}" if computed else ""
    noun = "job" if len(computed) == 1 else "jobs"
    lines = [f"Plan: up to {len(computed)} {noun} to compute{cost}."]
    for why, jobs in by_reason.items():
        more = f" and {len(jobs) - _SHOWN} more" if len(jobs) > _SHOWN else ""
        lines.append(f"  {', '.join(job.name for job in jobs[:_SHOWN])}{more}: {why}")
    return "\n".join(lines)


def _reason(job: Job, coming: dict[str, str | None], forced: bool) -> str:
    """Why the job is in the plan, or nothing if it is finished. Adds its outputs to `coming`."""
    conditions = receipts.conditions(job)
    inputs = {path: coming.get(path, today) for path, today in conditions["inputs"].items()}
    inputs_are_known = None not in inputs.values()
    change_in_itself = why_stale(job, compare_inputs=False)
    receipt = receipts.receipt_of(job)
    is_finished = not change_in_itself and receipt and receipt.inputs == inputs
    if is_finished and not forced and all(path.exists() for path in job.outputs.values()):
        return ""
    entry = None
    if inputs_are_known and not forced:
        entry = history.find(job, conditions | {"inputs": inputs})
    for name, path in job.outputs.items():
        coming[path.as_posix()] = entry.outputs[name] if entry else None
    if entry:
        return _RESTORED
    if forced:
        return "forced"
    if is_finished:
        return "only if one of its results, which were not pulled, is needed"
    if change_in_itself:
        return change_in_itself
    if inputs_are_known:
        return why_stale(job) or _WAITING
    return _WAITING


def _seconds(jobs: Sequence[Job], cores: int) -> float:
    """The time that the jobs take, if they share the cores and each waits for its inputs."""
    ends: dict[str, float] = {}
    work = 0.0
    for job in jobs:
        seconds = _last_time(job) or usual_time(job)
        work += seconds * min(job.needs.threads, cores)
        start = max((ends.get(earlier.name, 0) for earlier in job.upstream), default=0)
        ends[job.name] = seconds + start
    return max(work / cores, *ends.values())


def _last_time(job: Job) -> float | None:
    """Its seconds in Snakemake's last benchmark. None if other jobs share its work."""
    file = job.own_file(BENCHMARKS, ".tsv")
    if job.needs.parts > 1 or job.needs.idle or not file.exists():
        return None
    rows = csv.DictReader(file.read_text().splitlines(), delimiter="\t")
    return next((float(row["s"]) for row in rows if "s" in row), None)


def usual_time(job: Job) -> float:
    """Its seconds, roughly, from its stage's needs and the size of its models."""
    models = [job.model(name) for _, name in job.settings_of(NamesModel)]
    if not (job.needs.model_seconds and models):
        return job.needs.seconds
    weights = sum(model.weight_bytes() or _USUAL_WEIGHTS for model in models)
    return job.needs.seconds + job.needs.model_seconds * weights / 1e8


def note_plan(running: Sequence[Job]) -> None:
    """List the planned jobs for `progress`, since DVC does not say how far it has come."""
    with replacing(_PLAN) as temporary:
        temporary.write_text("".join(f"{job.receipt}\n" for job in running))


def progress() -> str | None:
    """How many of the planned jobs have written their receipt, or None if there is no plan."""
    if not _PLAN.exists():
        return None
    planned = [Path(line) for line in _PLAN.read_text().splitlines()]
    if not planned:
        return None
    started = _PLAN.stat().st_mtime_ns
    done = sum(path.exists() and path.stat().st_mtime_ns >= started for path in planned)
    return f"{done} of up to {len(planned)} jobs done"
