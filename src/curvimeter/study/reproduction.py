"""Did this study reproduce a published one? Each result of the one is set against the other's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from curvimeter.pipeline import pulled, receipts
from curvimeter.pipeline.jobs import Job, all_jobs, keys_of
from curvimeter.pipeline.receipts import Receipt
from curvimeter.pipeline.stored import Stored
from curvimeter.report.section import KeyResults
from curvimeter.report.words import with_interval
from curvimeter.stats.bootstrap import Estimate
from curvimeter.study.agreement import agree, files_agree
from curvimeter.study.parameters import TOPICS, Params
from curvimeter.toolkit.declaring import Topic

# The parameters that choose how a result is computed or drawn, and not what is asked.
_INCIDENTAL = (
    "seed",
    "threads",
    "shards",
    "model.gpus",
    "model.precision",
    "training.processes",
    "training.micro_batch",
    "training.checkpoint_every",
)


class Outcome(Enum):
    PULLED = "pulled, and not computed here"
    PARTLY_PULLED = "identical, and computed here in part"
    IDENTICAL = "identical"
    ROUNDING = "agrees within rounding"
    SPREAD = "agrees within its intervals"
    DIFFERENT = "differs"
    UNCOMPARED = "not compared"


@dataclass(frozen=True)
class Compared:
    """One result, such as a corpus's or a branch's."""

    name: str  # as in `params.yaml`
    outcome: Outcome
    details: list[str] = field(default_factory=list)
    changed_verdicts: int = 0


@dataclass(frozen=True)
class _Side:
    """One result in one of the two studies."""

    topic: Topic
    stored: Stored

    @property
    def jobs(self) -> dict[str, Job]:
        """Those that make its files, and no job that also serves other entries."""
        stored = self.stored
        if stored.only:
            everything = all_jobs(stored.params, stored.locate)
            return {name: job for name, job in everything.items() if job.keys == stored.only}
        return {job.name: job for artifact in self.topic.reads for job in stored.makers(artifact)}

    @property
    def jobs_behind(self) -> dict[str, Job]:
        return {job.name: job for last in self.jobs.values() for job in (*last.ancestors, last)}

    def key_results(self) -> KeyResults:
        return self.topic.section_class.read(self.stored)[0].key_results()


def compare_studies(here: Params, there: Params, folder: Path) -> list[Compared]:
    """The study in the working folder against the one whose records lie in `folder`."""
    ours, theirs = _sides(here, Path()), _sides(there, folder)
    compared = []
    for name in {**theirs, **ours}:
        if name in ours and name in theirs:
            compared.append(_compare(name, ours[name], theirs[name]))
        else:
            where = "this study" if name in ours else "the published study"
            compared.append(Compared(name, Outcome.UNCOMPARED, [f"only {where} has it"]))
    return compared


def incidental_differences(here: Params, there: Params) -> list[str]:
    changes = _changes(here.model_dump(), there.model_dump())
    return [_worded(key, *values) for key, values in changes.items() if _is_incidental(key)]


def _sides(params: Params, folder: Path) -> dict[str, _Side]:
    locate = Path if folder == Path() else folder.joinpath
    sides = {}
    for topic in TOPICS:
        if axis := topic.entries:
            for key in keys_of(axis, params):
                stored = Stored(params, locate, {axis.name: key})
                sides[f"{topic.name}.{key}"] = _Side(topic, stored)
            continue
        side = _Side(topic, Stored(params, locate))
        if not all(job.needs.idle for job in side.jobs.values()):
            sides[topic.name] = side
    return sides


def _compare(name: str, ours: _Side, theirs: _Side) -> Compared:
    settings = list(dict.fromkeys(_other_settings(ours, theirs)))
    if problem := _why_unfinished(ours):
        outcome = Outcome.DIFFERENT if settings else Outcome.UNCOMPARED
        return Compared(name, outcome, [*settings, f"{problem}. Run the study here"])
    differing = list(_differing_files(ours, theirs))
    if not differing:
        copied = list(map(pulled.was_pulled, ours.jobs.values()))
        if all(copied):
            return Compared(name, Outcome.PULLED)
        return Compared(name, Outcome.PARTLY_PULLED if any(copied) else Outcome.IDENTICAL)

    here, there = ours.key_results(), theirs.key_results()
    moved = [key for key in {**there, **here} if not agree(here.get(key), there.get(key))]
    verdicts = sum(isinstance(here.get(key, there.get(key)), str) for key in moved)
    closeness = {path.name: files_agree(path, other) for path, other in differing}
    apart = [file for file, is_close in closeness.items() if is_close is False]
    files = [f"files that differ beyond rounding: {', '.join(apart)}"] if apart else []
    # A file that cannot be read as numbers, such as a checkpoint, is judged by what follows it.
    is_rounding = not apart and any(closeness.values())
    if moved or settings or not (here or is_rounding):
        figures = [_worded(key, _shown(here.get(key)), _shown(there.get(key))) for key in moved]
        return Compared(name, Outcome.DIFFERENT, [*settings, *figures, *files], verdicts)
    return Compared(name, Outcome.ROUNDING if is_rounding else Outcome.SPREAD)


def _why_unfinished(side: _Side) -> str | None:
    """Why its files cannot be taken for what its parameters give. Other code is no obstacle."""
    for name, job in side.jobs_behind.items():
        for difference in receipts.differences(job, cached=False, compare_code=False):
            return f"{name} is not up to date: {difference}"
    return None


def _differing_files(ours: _Side, theirs: _Side) -> Iterator[tuple[Path, Path]]:
    """Each output whose two hashes differ: its path here, and there."""
    published = theirs.jobs
    for name, job in ours.jobs.items():
        here, there = _receipt(job).outputs, _receipt(published[name]).outputs
        for file in job.stage.files:
            if here.get(file.name) != there.get(file.name):
                yield job.path(file), published[name].path(file)


def _other_settings(ours: _Side, theirs: _Side) -> Iterator[str]:
    """The parameters and sources behind a result that make it the answer to another question."""
    published = theirs.jobs_behind
    for name, job in ours.jobs_behind.items():
        if name not in published:
            continue
        here, there = _receipt(job), _receipt(published[name])
        is_unchanged = here.params == receipts.parameters(job)
        if is_unchanged and here.outputs == there.outputs:  # what differs made no difference
            continue
        for key, (value, other) in _changes(receipts.parameters(job), there.params).items():
            identity = here.sources.get(value) if isinstance(value, str) else None
            is_moved_file = (
                identity and isinstance(other, str) and identity == there.sources.get(other)
            )
            if not (is_moved_file or _is_incidental(key)):
                yield _worded(key, value, other)
        for source in here.sources.keys() & there.sources.keys():
            if here.sources[source] != there.sources[source]:
                yield f"{source} is not the same as the published study read"


def _receipt(job: Job) -> Receipt:
    """Its receipt, or an empty one."""
    return receipts.receipt_of(job) or Receipt(
        params={}, code={}, sources={}, inputs={}, outputs={}, packages={}
    )


def _changes(
    here: Mapping[str, object], there: Mapping[str, object], prefix: str = ""
) -> dict[str, tuple[object, object]]:
    """By dotted key, the two values where they differ. A key that one release lacks is left out."""
    changes: dict[str, tuple[object, object]] = {}
    for key in (key for key in here if key in there):
        ours, theirs = here[key], there[key]
        if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
            changes |= _changes(ours, theirs, f"{prefix}{key}.")
        elif ours != theirs:
            changes[prefix + key] = ours, theirs
    return changes


def _is_incidental(key: str) -> bool:
    is_listed = any(key == name or key.startswith(f"{name}.") for name in _INCIDENTAL)
    return is_listed or key.endswith(".quotable")


def _worded(key: str, here: object, there: object) -> str:
    return f"{key}: {here} here, {there} there"


def _shown(result: str | Estimate | None) -> str:
    return with_interval(result, ".4f") if isinstance(result, dict) else result or "none"
