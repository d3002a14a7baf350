"""Decide which of an earlier release's results stand, and say so in their receipts.

A *receipt* records what a job (one run of a stage) read and wrote, and *holds* while all still
match. A result is *adopted*, and so not recomputed, if only the code differs and its stage declares
no later `Change`. Its receipt keeps the release and the code that made it. Where a `Change` does
apply, the receipt gets a *fault*, which says what is wrong, and the job runs again.
"""

import json
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors import safe_open

from curvimeter import __version__
from curvimeter.analyses.heads.records.baselines import Baselines
from curvimeter.analyses.heads.records.training import CHECKPOINT
from curvimeter.analyses.uncertainty.records.states import CONTEXTS, TABLES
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

_SCRATCH = "results/.upgrade"
# A record's keys that only say where its data came from. A difference in them is no new result.
_ORIGIN = "revisions", "sources", "source", "tokenizer", "reading"
# What a receipt from before 0.3.0 says for a key that was left out, and what `migrate_params` adds.
_DEFAULTS_IN_VERSION_1 = {"split": "train", "column": "text", "documents": "file", "comments": True}
_MIGRATED = {"take": "first", "split": "all", "unweighted": True, "undirected": True}


def review_results(jobs: Mapping[str, Job]) -> None:
    for job in jobs.values():
        _finish_moving(job)
        _keep_commits(job)
    for job in jobs.values():
        receipt = receipts.receipt_of(job)
        if receipt and not receipts.holds(job):
            receipt = _labelled(job, receipt)
            write_if_changed(job.receipt, receipt.as_text())
            write_if_changed(job.receipt, _reviewed(job, receipt).as_text())
            _move_contexts(job)
        _carry_on_training(job)
    shutil.rmtree(_SCRATCH, ignore_errors=True)


def _labelled(job: Job, receipt: Receipt) -> Receipt:
    """The receipt with its release filled in, and with no path of this machine."""
    release = receipt.release or ("0.1.0" if _is_of_the_first_release(job, receipt) else "0.2.0")
    sources: dict[str, object] = {}
    for name, state in receipt.sources.items():
        sources[receipts.source_key(name, sources)] = state
    params = receipts.without_paths(receipt.params)
    return replace(receipt, release=release, params=params, sources=sources)


def _is_of_the_first_release(job: Job, receipt: Receipt) -> bool:
    """Whether 0.1.0 made the result, and not 0.2.0. Neither names itself in a receipt.

    The `upgrade` of 0.2.0 rewrote receipts as its own, so for the results that 0.2.0 computes
    differently, the files themselves have to tell.
    """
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
    """The receipt, either adopted, or marked with its fault, or else left to be stale."""
    receipt.reviewed = __version__
    valid_for = receipt.adopted["release"] if receipt.adopted else str(receipt.release)
    now = receipts.conditions(job)
    is_version_1 = _is_before(valid_for, "0.3.0")
    if receipt.fault or not _only_code_has_changed(job, receipt, now, is_version_1):
        return receipt
    for change in job.stage.changes:
        if _is_before(valid_for, change.release) and change.applies(job):
            if not change.only_if_it_differs:
                receipt.fault = change.fault
                return receipt
            if difference := _difference(job):
                receipt.fault = f"{change.fault} ({difference})"
                return receipt
    receipt.params, receipt.sources, receipt.inputs = now["params"], now["sources"], now["inputs"]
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
        sources |= {asked.name: asked.revision for _, asked in job.repositories()}
    return (
        list(receipt.sources.values()) == list(sources.values())
        and now["inputs"].items() <= receipt.inputs.items()  # it may read fewer than it did
        and all(
            _is_unchanged(then, params.get(key), is_version_1)
            for key, then in receipt.params.items()
        )
    )


def _is_unchanged(then: object, now: object, is_version_1: bool) -> bool:
    """Whether a parameter has its recorded value, ignoring new keys that the user has not set."""
    if isinstance(then, dict) and isinstance(now, Section):
        values = {key: value for key, value in now if key in then or key in now.model_fields_set}
        if isinstance(now, HoldsText):
            values.pop("public", None)
        if is_version_1:
            alike = [key for key, value in values.items() if _means_what_it_did(key, then, value)]
            values = {key: value for key, value in values.items() if key not in alike}
            then = {key: value for key, value in then.items() if key not in alike}
        now = values
    if isinstance(then, dict) and isinstance(now, dict):
        same_keys = then.keys() == now.keys()
        return same_keys and all(_is_unchanged(then[key], now[key], is_version_1) for key in then)
    return then == receipts.without_paths(now)


def _means_what_it_did(key: str, then: Mapping[str, object], value: object) -> bool:
    """Whether a key is still left out, or was added only to keep the meaning of version 1."""
    is_left_out = value is None and then.get(key) == _DEFAULTS_IN_VERSION_1.get(key)
    return is_left_out or (key in _MIGRATED and value == _MIGRATED[key])


def _difference(job: Job) -> str | None:
    """Rerun the job in a scratch folder and say how it differs, if it can run and does."""
    if job.needs.idle or receipts.absent_sources(job):
        return None
    Path(_SCRATCH).mkdir(exist_ok=True)
    with TemporaryDirectory(dir=_SCRATCH) as folder:
        try:
            Work(job, Path(folder), 1).perform()
            parts.settle(job)
        except InputError as error:
            if _is_hub_unreachable(error):
                raise
            return f"today it is refused: {str(error).rstrip('.')}"
        for path in job.outputs.values():
            paths = path, Path(folder, path.name)
            if path.suffix == ".json":
                then, now = (json.loads(copy.read_text()) for copy in paths)
                if keys := [key for key in then if key not in _ORIGIN and then[key] != now[key]]:
                    return f"{path.name} differs in {', '.join(keys)}"
            elif path.suffix == ".npy" and hash_path(paths[0]) != hash_path(paths[1]):
                return f"{path.name} differs"
    return None


def _is_hub_unreachable(error: BaseException | None) -> bool:
    """Such an error says nothing of the result, and a later upgrade may not meet it."""
    return isinstance(error, HubUnreachableError) or bool(
        error and _is_hub_unreachable(error.__cause__)
    )


def _keep_commits(job: Job) -> None:
    """Fix each hub name at the commit that the job's results were made with."""
    unpinned = [asked for _, asked in job.repositories() if not is_commit(asked.revision)]
    receipt = receipts.receipt_of(job)
    if not (unpinned and receipt):
        return
    records = (path for path in job.outputs.values() if path.suffix == ".json" and path.exists())
    for path in (path for path in records if hash_path(path) in receipt.outputs.values()):
        used = json.loads(path.read_text()).get("revisions", {})
        for asked in unpinned:
            if asked.name in used and receipt.sources.get(asked.name, "") == asked.revision:
                keep_commits({str(asked): used[asked.name]})


def _move_contexts(job: Job) -> None:
    """Before 0.3.0 a model's states held the text around them, which now has a file of its own."""
    receipt = receipts.receipt_of(job)
    if CONTEXTS not in job.stage.writes or not (receipt and receipt.adopted):
        return
    if CONTEXTS.name in receipt.outputs:  # they have moved already
        return
    import pandas as pd

    from curvimeter.analyses.uncertainty.records.tables import Tables, write_states

    folder = job.own_file(_SCRATCH)
    folder.mkdir(parents=True, exist_ok=True)
    states, others = (pd.DataFrame(read_parquet(job.path(table))) for table in TABLES[:2])
    for table, file in zip(Tables.with_text_apart(states, others), TABLES, strict=True):
        write_states(table, folder / file.name)
    receipt.outputs |= {table.name: hash_path(folder / table.name) for table in TABLES}
    write_if_changed(folder / "receipt", receipt.as_text())
    _finish_moving(job)


def _finish_moving(job: Job) -> None:
    """Move the files that `_move_contexts` prepared into place, even after a killed upgrade.

    Their receipt is written last, so it shows that all of them are ready.
    """
    folder = job.own_file(_SCRATCH)
    if (folder / "receipt").exists():
        for name, path in (job.outputs | {"receipt": job.receipt}).items():
            if (folder / name).exists():
                (folder / name).replace(path)


def _carry_on_training(job: Job) -> None:
    """Rename a half-done training's saved state, so that the new release resumes from it.

    Its name is a hash that includes the code. A state older than the job's parameters or inputs is
    left alone, since it may belong to other ones.
    """
    states = sorted(job.own_file("results/.resume").glob("[!.]*"), key=lambda s: s.stat().st_mtime)
    changes = (path.stat().st_mtime for path in (PARAMS_FILE, *job.inputs) if path.exists())
    if states and states[-1].stat().st_mtime >= max(changes):
        states[-1].rename(resume_file(job).with_suffix(states[-1].suffix))
