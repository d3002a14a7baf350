"""Bring a study to the installed release: rewrite our files, and adopt its finished results."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from curvimeter.commands.layout import record_files, workflow_files
from curvimeter.commands.migration import free_name, migrate_params
from curvimeter.errors import InputError
from curvimeter.io.results import read_parquet, replacing
from curvimeter.pipeline import parts, plan, receipts, sharing
from curvimeter.pipeline.dvc_adapter import commit_finished, forget
from curvimeter.pipeline.hashing import digest, hash_path
from curvimeter.pipeline.jobs import Job, all_jobs
from curvimeter.pipeline.params_file import PARAMS_FILE
from curvimeter.pipeline.releases import LaidOut, as_laid_out, is_from_first_release
from curvimeter.pipeline.runner import Work, resume_file, write_receipt
from curvimeter.pipeline.settings import PARAMS_VERSION, HoldsText, NamesModel, Section
from curvimeter.pipeline.stage import TEMPLATE
from curvimeter.studies.parameters import Params, load_params
from curvimeter.studies.uncertainty.stages.softmax_states import TABLES

# What that release's `init` wrote, which its studies do not record.
FIRST_RELEASE = Path(__file__).with_name("first_release.json")
_FORMERLY_PART_OF = {"histogram": "curvature"}
# Most corrections are to how text is read. These stages are quick, so they are simply run again.
_READERS = "tokens", "windows"
# Version 1 misread some of these stages' inputs, or put text or paths among their results.
_REDONE = "reliability", "vector_geometry", "layer_geometry", "own_graph", "eval", "report"
_NAMES = "revisions", "sources", "reading"  # in a reader's record: where the text is from
# What a receipt of version 1 says for a key that was left out, and what `migrate_params` adds.
_ONCE_IMPLIED = {"split": "train", "column": "text", "documents": "file", "comments": True}
_MIGRATED = {"take": "first", "split": "all", "unweighted": True, "undirected": True}


def upgrade_study() -> Iterator[str]:
    """Yields a line for each thing that the user should know. It can be run again if cut short."""
    yield from migrate_params()
    params = load_params()
    jobs = all_jobs(params)
    if any(map(is_from_first_release, map(receipts.receipt_of, jobs.values()))):
        yield from _corrections(params)
    earlier = {name: receipts.receipt_of(job) for name, job in jobs.items()}
    for name, job in reversed(jobs.items()):
        former = name.replace(job.stage.name, _FORMERLY_PART_OF.get(job.stage.name, ""), 1)
        if not receipts.holds(job) and (receipt := earlier[name] or earlier.get(former)):
            yield from _adopt(job, receipt, own=bool(earlier[name]))
        _carry_on_training(job)
    if Path.cwd() != TEMPLATE.resolve():  # a checkout's files come from Git
        yield from _rewrite_files()
    sharing.withhold(params)
    commit_finished(jobs)
    stale = plan.stale(jobs)
    if params.private_text:
        forget(plan.to_run(jobs, stale))  # their results may quote it
        yield (
            f"The text of {', '.join(params.private_text)} is private, and is no longer quoted or "
            "pushed. If it may be, give its source `public: true`. If you have published this "
            "study, its remote and Git history may hold that text: see CHANGELOG.md."
        )
    yield f"The study is upgraded, with {len(jobs) - len(stale)} of {len(jobs)} jobs finished."
    if stale:
        yield f"The next run does {', '.join(stale)}, and what depends on them."


def _rewrite_files() -> Iterator[str]:
    record, new = Path(LaidOut.file.path), workflow_files()
    written = LaidOut.load(record if record.exists() else FIRST_RELEASE).files
    for name in sorted(written.keys() | new.keys()):
        path, wanted = Path(name), digest(new[name]) if name in new else None
        found = digest(as_laid_out(path)) if path.exists() else None
        if found == wanted or (found and written.get(name) == wanted):
            continue
        if found and found != written.get(name):
            aside = path.rename(free_name(path))
            yield f"You had edited {name}, so it is kept as {aside}. Carry your changes over."
        if name in new:
            with replacing(path) as temporary:
                temporary.write_text(new[name], "utf-8")
        else:
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
    record_files(Path())


def _adopt(job: Job, receipt: receipts.Receipt, own: bool) -> Iterator[str]:
    """Where only the code has changed, the receipt is written again for today's."""
    now, is_old = receipts.conditions(job), receipt.params_version < PARAMS_VERSION
    written = [file for file in job.stage.files if file.name in receipt.outputs]
    same = all(receipt.outputs[file.name] == receipts.hash_output(job, file) for file in written)
    if own:
        params = {**now["params"], **job.settings}
        then = receipts.without_paths(receipt.params)
        same &= all(_kept(value, params.get(key), is_old) for key, value in then.items())
        same &= list(receipt.sources.values()) == list(now["sources"].values())
        same &= receipt.inputs == now["inputs"]
    if same and is_old:
        same = _carried_over(job, receipt)
    same &= all(file in written or (is_old and job.path(file).exists()) for file in job.stage.files)
    if same and job.stage.name in _READERS and not (job.needs.idle or receipts.absent_sources(job)):
        cause = _read_differently(job)
        if cause and job.stage.name == "windows":  # adopted all the same, or all would train again
            yield (
                f"A corrected fault changes the model's text ({cause}), and so every branch's "
                "results. They are kept. `snakemake -j8 --forcerun windows all` trains them again."
            )
        elif cause:
            yield f"A corrected fault changes {job.name} ({cause}), and so that corpus's results."
            same = False
    if same and job.stage.name == "baselines" and _feeds_a_start_token(job, receipt):
        yield "A corrected fault changes the baselines: a model's start token is now fed."
        same = False
    if is_from_first_release(receipt) and job.stage.name == "eval":
        yield f"{job.name} now gives ECE an interval that allows for its bias. No head is refitted."
    if same and job.stage.name == "embeddings" and is_from_first_release(receipt):
        yield f"{job.name} now tests against flat nulls too, since noise alone showed no curvature."
        same = False
    if same:
        write_receipt(job, now, receipt.packages)
    elif own:  # it stays, to say whose the files are, but no longer asks for an upgrade
        receipt.code = {}
        with replacing(job.receipt) as temporary:
            receipt.save(temporary)


def _carried_over(job: Job, receipt: receipts.Receipt) -> bool:
    """Whether a result of version 1 still stands. Its quoted text moves to a file of its own."""
    name, has_paths = job.stage.name, receipts.without_paths(receipt.params) != receipt.params
    if name in _REDONE or (has_paths and name in ("baselines", "embeddings", "softmax_states")):
        return False
    if name == "curvature":  # its walks
        return job.params.corpora[job.keys["corpus"]].quotable  # type: ignore[attr-defined]
    if name == "softmax_states":
        import pandas as pd

        from curvimeter.studies.uncertainty.softmax.tables import write_tables

        paths = list(map(job.path, TABLES))
        states, others = (pd.DataFrame(read_parquet(path)) for path in paths[:2])
        with ExitStack() as files:
            write_tables(states, others, [files.enter_context(replacing(path)) for path in paths])
    return True


def _kept(then: object, now: object, is_old: bool) -> bool:
    """Equal, but for keys that a later release added and the user has not set."""
    if isinstance(then, dict) and isinstance(now, Section):
        values = {key: value for key, value in now if key in then or key in now.model_fields_set}
        if isinstance(now, HoldsText):
            values.pop("public", None)
        for key, value in list(values.items()) if is_old else ():
            left_out = value is None and then.get(key) == _ONCE_IMPLIED.get(key)
            if left_out or (key in _MIGRATED and value == _MIGRATED[key]):
                values |= {key: then[key]} if key in then else {}
                then = {key: value} | then
        now = values
    if isinstance(then, dict) and isinstance(now, dict):
        return then.keys() == now.keys() and all(_kept(then[k], now[k], is_old) for k in then)
    return then == receipts.without_paths(now)


def _read_differently(job: Job) -> str:
    with TemporaryDirectory(dir="results", prefix=".upgrade") as folder:
        try:
            Work(job, Path(folder), 1).perform()
            parts.settle(job)
        except InputError as error:
            return f"unless the cause is elsewhere: it can no longer be read. {error}"
        for path in job.outputs.values():
            paths = path, Path(folder, path.name)
            if path.suffix == ".json":
                then, now = (json.loads(each.read_text()) for each in paths)
                if keys := [key for key in then if key not in _NAMES and then[key] != now[key]]:
                    return f"{path.name} differs in {', '.join(keys)}"
            elif path.suffix == ".npy" and hash_path(paths[0]) != hash_path(paths[1]):
                return f"{path.name} differs"
    return ""


def _feeds_a_start_token(job: Job, receipt: receipts.Receipt) -> bool:
    from curvimeter.text.tokenizing import load_tokenizer, start_tokens

    files = (job.model(name).file("tokenizer.json") for _, name in job.settings_of(NamesModel))
    return is_from_first_release(receipt) and any(start_tokens(load_tokenizer(f)) for f in files)


def _corrections(params: Params) -> Iterator[str]:
    """Those that no quick run can show."""
    again = "The results are kept; `snakemake -j8 --forcerun features all` makes them again."
    if params.model.gpus and params.model.precision == "auto":
        yield f"On a V100 or T4, model.precision auto now means float32. {again}"
    if params.model.config and any(b.backbone == "scratch" for b in params.branches.values()):
        yield f"Sizes derived from model.config now follow it, which may reshape the model. {again}"
    if "wikitext" in str(params.text.source.dataset) and params.text.source.documents != "article":
        yield "text.source splits WikiText's articles over splits. Set its documents to article."


def _carry_on_training(job: Job) -> None:
    """A saved state is named after all that decides its job, the code included."""
    states = sorted(job.own_file("results/.resume").glob("[!.]*"), key=lambda s: s.stat().st_mtime)
    changes = (path.stat().st_mtime for path in (PARAMS_FILE, *job.inputs) if path.exists())
    if states and states[-1].stat().st_mtime >= max(changes):
        states[-1].rename(resume_file(job).with_suffix(states[-1].suffix))
