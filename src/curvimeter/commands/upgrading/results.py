"""Decide which stored results stand, and say so in their receipts.

A result is *adopted* if only the code has changed since, and its stage declares no later change.
Its receipt keeps the release and the code that made it.
"""

import json
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors import safe_open

from curvimeter import __version__
from curvimeter.errors import InputError
from curvimeter.io.hub_repository import HubUnreachableError, is_commit
from curvimeter.io.results import read_parquet, write_if_changed
from curvimeter.pipeline import parts, receipts
from curvimeter.pipeline.hashing import hash_path
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.params_file import PARAMS_FILE
from curvimeter.pipeline.receipts import Receipt
from curvimeter.pipeline.revisions import keep_commits
from curvimeter.pipeline.runner import Work, resume_file
from curvimeter.pipeline.settings import HoldsText, Section
from curvimeter.studies.uncertainty.stages.baselines import Baselines
from curvimeter.studies.uncertainty.stages.softmax_states import CONTEXTS, TABLES
from curvimeter.studies.uncertainty.stages.train import CHECKPOINT

_SCRATCH = "results/.upgrade"
_ORIGIN = "revisions", "sources", "source", "tokenizer", "reading"  # a record's names for its text
# What a receipt from before 0.3.0 says for a key that was left out, and what `migrate_params` adds.
_ONCE_IMPLIED = {"split": "train", "column": "text", "documents": "file", "comments": True}
_MIGRATED = {"take": "first", "split": "all", "unweighted": True, "undirected": True}


def review_results(jobs: Mapping[str, Job]) -> None:
    for job in jobs.values():
        _finish_moving(job)
        _keep_commits(job)
    for job in jobs.values():
        if (receipt := receipts.receipt_of(job)) and not receipts.holds(job):
            write_if_changed(job.receipt, (receipt := _labelled(job, receipt)).as_text())
            write_if_changed(job.receipt, _reviewed(job, receipt).as_text())
            _move_contexts(job)
        _carry_on_training(job)
    shutil.rmtree(_SCRATCH, ignore_errors=True)


def _labelled(job: Job, receipt: Receipt) -> Receipt:
    """With its release, and with no path of this machine."""
    release = receipt.release or ("0.1.0" if _is_of_the_first_release(job, receipt) else "0.2.0")
    sources: dict[str, object] = {}
    for name, own in receipt.sources.items():
        sources[receipts.source_key(name, sources)] = own
    params = receipts.without_paths(receipt.params)
    return replace(receipt, release=release, params=params, sources=sources)


def _is_of_the_first_release(job: Job, receipt: Receipt) -> bool:
    """Neither of the first two named itself. The second's `upgrade` rewrote receipts as its own, so
    where it corrected a fault, the result itself has to tell."""
    if "stages/__main__.py" in receipt.code:
        return True
    is_whole = all(receipt.outputs.get(n) == hash_path(path) for n, path in job.outputs.items())
    if is_whole and Baselines in job.stage.writes:
        scored = Baselines.load(job.path(Baselines)).models.values()
        return any("start_token" not in scores for scores in scored)
    if is_whole and CHECKPOINT in job.stage.writes:
        with safe_open(job.path(CHECKPOINT), "numpy") as stored:
            return "start_token" not in json.loads(stored.metadata()["curvimeter"])["model"]
    return False


def _reviewed(job: Job, receipt: Receipt) -> Receipt:
    receipt.reviewed = __version__
    stands_in = receipt.adopted["release"] if receipt.adopted else str(receipt.release)
    now = receipts.conditions(job)
    if receipt.fault or not _only_code_has_changed(
        job, receipt, now, _is_before(stands_in, "0.3.0")
    ):
        return receipt
    for change in job.stage.changes:
        if _is_before(stands_in, change.release) and change.applies(job):
            seen = _difference(job) if change.only_if_it_differs else ""
            if seen is not None:
                receipt.fault = change.fault + f" ({seen})" * bool(seen)
                return receipt
    receipt.params, receipt.sources = now["params"], now["sources"]
    receipt.adopted = receipts.Adoption(release=__version__, code=now["code"])
    return receipt


def _is_before(release: str, other: str) -> bool:
    return [*map(int, release.split("."))] < [*map(int, other.split("."))]


def _only_code_has_changed(
    job: Job, receipt: Receipt, now: receipts.Conditions, is_version_1: bool
) -> bool:
    written = (file for file in job.stage.files if file.name in receipt.outputs)
    if any(receipt.outputs[file.name] != receipts.hash_output(job, file) for file in written):
        return False
    params = {**now["params"], **job.settings}
    sources = dict(now["sources"])
    if is_version_1:  # its receipts had a hub revision as it was asked for
        sources |= {own.name: own.revision for _, own in job.repositories()}
    return (
        list(receipt.sources.values()) == list(sources.values())
        and receipt.inputs == now["inputs"]
        and all(_kept(own, params.get(key), is_version_1) for key, own in receipt.params.items())
    )


def _kept(then: object, now: object, is_version_1: bool) -> bool:
    """Equal, but for keys that a later release added and the user has not set."""
    if isinstance(then, dict) and isinstance(now, Section):
        values = {key: value for key, value in now if key in then or key in now.model_fields_set}
        if isinstance(now, HoldsText):
            values.pop("public", None)
        for key, value in list(values.items()) if is_version_1 else ():
            left_out = value is None and then.get(key) == _ONCE_IMPLIED.get(key)
            if left_out or (key in _MIGRATED and value == _MIGRATED[key]):
                values |= {key: then[key]} if key in then else {}
                then = {key: value} | then
        now = values
    if isinstance(then, dict) and isinstance(now, dict):
        same_keys = then.keys() == now.keys()
        return same_keys and all(_kept(then[key], now[key], is_version_1) for key in then)
    return then == receipts.without_paths(now)


def _difference(job: Job) -> str | None:
    """How the job comes out otherwise today, if it does. A reader without its text cannot tell."""
    if job.needs.idle or receipts.absent_sources(job):
        return None
    Path(_SCRATCH).mkdir(exist_ok=True)
    with TemporaryDirectory(dir=_SCRATCH) as folder:
        try:
            Work(job, Path(folder), 1).perform()
            parts.settle(job)
        except InputError as error:
            if _is_the_hubs(error):
                raise
            return f"today it is refused: {str(error).rstrip('.')}"
        for path in job.outputs.values():
            paths = path, Path(folder, path.name)
            if path.suffix == ".json":
                then, now = (json.loads(each.read_text()) for each in paths)
                if keys := [key for key in then if key not in _ORIGIN and then[key] != now[key]]:
                    return f"{path.name} differs in {', '.join(keys)}"
            elif path.suffix == ".npy" and hash_path(paths[0]) != hash_path(paths[1]):
                return f"{path.name} differs"
    return None


def _is_the_hubs(error: BaseException | None) -> bool:
    """Such an error says nothing of the result, and a later upgrade may not meet it."""
    return isinstance(error, HubUnreachableError) or bool(error and _is_the_hubs(error.__cause__))


def _keep_commits(job: Job) -> None:
    """A result's record says what each hub name meant, and the study goes on with that."""
    asked = [own for _, own in job.repositories() if not is_commit(own.revision)]
    if not (asked and (receipt := receipts.receipt_of(job))):
        return
    records = (path for path in job.outputs.values() if path.suffix == ".json" and path.exists())
    for path in (path for path in records if hash_path(path) in receipt.outputs.values()):
        used = json.loads(path.read_text()).get("revisions", {})
        unchanged = (own for own in asked if receipt.sources.get(own.name, "") == own.revision)
        keep_commits({str(own): used[own.name] for own in unchanged if own.name in used})


def _move_contexts(job: Job) -> None:
    """Before 0.3.0 a model's states held the text around them, which now has a file of its own."""
    receipt = receipts.receipt_of(job)
    has_moved = not receipt or CONTEXTS.name in receipt.outputs
    if CONTEXTS not in job.stage.writes or has_moved or not (receipt and receipt.adopted):
        return
    import pandas as pd

    from curvimeter.studies.uncertainty.softmax.tables import write_tables

    folder = job.own_file(_SCRATCH)
    folder.mkdir(parents=True, exist_ok=True)
    states, others = (pd.DataFrame(read_parquet(job.path(table))) for table in TABLES[:2])
    write_tables(states, others, [folder / table.name for table in TABLES])
    receipt.outputs |= {table.name: hash_path(folder / table.name) for table in TABLES}
    write_if_changed(folder / "receipt", receipt.as_text())
    _finish_moving(job)


def _finish_moving(job: Job) -> None:
    """Once their receipt is written, new files replace the old, even if that is cut short."""
    folder = job.own_file(_SCRATCH)
    if (folder / "receipt").exists():
        for name, path in (job.outputs | {"receipt": job.receipt}).items():
            if (folder / name).exists():
                (folder / name).replace(path)


def _carry_on_training(job: Job) -> None:
    """A saved state is named after all that decides its job, the code included."""
    states = sorted(job.own_file("results/.resume").glob("[!.]*"), key=lambda s: s.stat().st_mtime)
    changes = (path.stat().st_mtime for path in (PARAMS_FILE, *job.inputs) if path.exists())
    if states and states[-1].stat().st_mtime >= max(changes):
        states[-1].rename(resume_file(job).with_suffix(states[-1].suffix))
