"""The plan that a run starts with: what it will do, why, and roughly for how long."""

import csv
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from curvimeter.io.results import replacing
from curvimeter.pipeline import history, receipts
from curvimeter.pipeline.generated import BENCHMARKS
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.settings import NamesModel

_PLAN = Path("results/.history/plan")
_RESTORED, _WAITING = "restored from DVC's cache", "only if an input comes out different"
_USUAL_WEIGHTS = 350e6  # bytes, for a model that is not here yet
_SHOWN = 4


def why_stale(job: Job, inputs: bool = True) -> str:
    found = list(receipts.differences(job, inputs=inputs))
    return "; ".join(found[:2]) + f"; and {len(found) - 2} more" * (len(found) > 2)


def describe(running: Sequence[Job], forced: Collection[str], cores: int) -> str:
    """`running` are the jobs that may run, each after those that it depends on."""
    by_reason = defaultdict(list)
    coming: dict[str, str | None] = {}  # the hash that each changing file will have, if known
    for job in running:
        if why := _reason(job, coming, job.name in forced):
            by_reason[why].append(job)
    computed = [job for why, jobs in by_reason.items() if why != _RESTORED for job in jobs]
    cost = f", in {_roughly(_seconds(computed, cores))}" if computed else ""
    lines = [f"Plan: up to {len(computed)} job{'s' * (len(computed) != 1)} to compute{cost}."]
    for why, jobs in by_reason.items():
        more = f" and {len(jobs) - _SHOWN} more" if len(jobs) > _SHOWN else ""
        lines.append(f"  {', '.join(job.name for job in jobs[:_SHOWN])}{more}: {why}")
    return "\n".join(lines)


def _reason(job: Job, coming: dict[str, str | None], forced: bool) -> str:
    """Empty if the job will turn out to be finished. It adds the job's outputs to `coming`."""
    now = receipts.conditions(job)
    inputs = {path: coming.get(path, found) for path, found in now["inputs"].items()}
    own_change, is_known = why_stale(job, inputs=False), None not in inputs.values()
    receipt = receipts.receipt_of(job)
    is_finished = not own_change and receipt and receipt.inputs == inputs
    if is_finished and not forced and all(path.exists() for path in job.outputs.values()):
        return ""
    entry = history.find(job, now | {"inputs": inputs}) if is_known and not forced else None
    for name, path in job.outputs.items():
        coming[path.as_posix()] = entry.outputs[name] if entry else None
    if entry or forced:
        return _RESTORED if entry else "forced"
    return own_change or (is_known and why_stale(job)) or _WAITING


def _seconds(jobs: Sequence[Job], cores: int) -> float:
    """Jobs share the cores, but each waits for those that it reads from."""
    ends: dict[str, float] = {}
    work = 0.0
    for job in jobs:
        seconds = _last_time(job) or _usual_time(job)
        work += seconds * min(job.needs.threads, cores)
        ends[job.name] = seconds + max((ends.get(own.name, 0) for own in job.upstream), default=0)
    return max(work / cores, *ends.values())


def _last_time(job: Job) -> float | None:
    """From Snakemake's benchmark, which leaves out the job's parts."""
    file = job.own_file(BENCHMARKS, ".tsv")
    if job.needs.parts > 1 or job.needs.idle or not file.exists():
        return None
    rows = csv.DictReader(file.read_text().splitlines(), delimiter="\t")
    return next((float(row["s"]) for row in rows if "s" in row), None)


def _usual_time(job: Job) -> float:
    models = [job.model(name) for _, name in job.settings_of(NamesModel)]
    if not (job.needs.model_seconds and models):
        return job.needs.seconds
    weights = sum(model.weight_bytes() or _USUAL_WEIGHTS for model in models)
    return job.needs.seconds + job.needs.model_seconds * weights / 1e8


def _roughly(seconds: float) -> str:
    """
    >>> _roughly(20), _roughly(200), _roughly(20_000)
    ('under a minute', 'roughly 3 minutes', 'roughly 6 hours')
    """
    if seconds < 90:
        return "under a minute" if seconds < 45 else "roughly a minute"
    amount, unit = (seconds / 60, "minutes") if seconds < 5400 else (seconds / 3600, "hours")
    return f"roughly {amount:,.0f} {unit}"


def note_plan(running: Sequence[Job]) -> None:
    """DVC does not say how far it has come, so its jobs do."""
    with replacing(_PLAN) as temporary:
        temporary.write_text("".join(f"{job.receipt}\n" for job in running))


def progress() -> str | None:
    if not _PLAN.exists() or not (planned := list(map(Path, _PLAN.read_text().splitlines()))):
        return None
    started = _PLAN.stat().st_mtime_ns
    done = sum(path.exists() and path.stat().st_mtime_ns >= started for path in planned)
    return f"{done} of up to {len(planned)} jobs done"
