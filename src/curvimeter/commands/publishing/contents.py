"""Which of a study's files are published, and why the others are not."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from curvimeter.io.paths import expanded, leaves_the_folder, shown
from curvimeter.io.records import File
from curvimeter.io.results import Json
from curvimeter.pipeline import receipts
from curvimeter.pipeline.hashing import hash_path, visible_files
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.releases import LaidOut
from curvimeter.pipeline.settings import HoldsText, settings_of
from curvimeter.pipeline.sharing import dvc_files
from curvimeter.pipeline.stage import file_of
from curvimeter.pipeline.withheld import holds_private_text, texts_in
from curvimeter.publishing.publication import why_refused

REPORT = "report"  # the job's name


class Item(NamedTuple):
    path: str  # a file, or for one that stays out, perhaps a folder
    kind: str  # its heading in the listing
    stays_out: bool = False
    large: bool = False
    output_hash: str | None = None  # of a result that stays out


def results(jobs: Mapping[str, Job], only_records: bool) -> Iterator[Item]:
    """Every job's outputs and receipt."""
    for name, job in jobs.items():
        if only_records and name == REPORT:  # a pull draws it
            continue
        yield Item(job.receipt.as_posix(), "receipts")
        for file in job.stage.files:
            path = job.path(file)
            cause = None
            if holds_private_text(job, file):
                cause = "private text"
            elif not path.exists():
                cause = "results that were not pulled into this study"
            elif only_records and not _is_a_record(job, file, jobs[REPORT]):
                cause = "intermediates, checkpoints and passages"
            if cause:
                output_hash = receipts.hash_output(job, file)
                yield Item(path.as_posix(), cause, stays_out=True, output_hash=output_hash)
            else:
                kind = "the report and its figures" if name == REPORT else _kind_of(file)
                yield from (Item(inner, kind, large=file.large) for inner in _files_of(path))


def fingerprints(lock: Json) -> Iterator[Item]:
    """The outputs of DVC's first stage, which is no job."""
    for output in lock["stages"]["fingerprints"]["outs"]:
        yield from (Item(path, "receipts") for path in _files_of(Path(output["path"])))


def inputs(jobs: Mapping[str, Job], only_records: bool) -> Iterator[Item]:
    """The local sources and models. One is published only if the user has said that it may be."""
    texts = [text for _, text in settings_of(dict(jobs[REPORT].params), HoldsText) if text.is_local]
    private = [expanded(text.name).resolve() for text in texts if not text.quotable]
    public = {expanded(text.name) for text in texts if text.quotable}
    named = {path for job in jobs.values() for _, path in receipts.local_sources(job)}
    for source in sorted(path for path in named if named.isdisjoint(path.parents)):
        name, files = source.as_posix(), _files_of(source)
        places = [Path(file).resolve() for file in files]
        cause = None
        if any(place.is_relative_to(secret) for place in places for secret in private):
            cause = "private text"
        elif only_records or not files:
            cause = "inputs"
        elif not (source in public or _is_ours(source) or _is_tracked(source)):
            cause = "inputs that are neither `public` nor given to `dvc add`"
        elif leaves_the_folder(name) or any(map(why_refused, files)):
            cause = "inputs that hold Python or DVC files, or lie outside data/ and models/"
        if cause:
            yield Item(shown(name), cause, stays_out=True)
        else:
            yield from (Item(file, "inputs") for file in files)


def _is_a_record(job: Job, file: File, report: Job) -> bool:
    is_shown = file in map(file_of, report.stage.reads)
    has_text = texts_in(job, file) or file.quotes
    return not has_text and (is_shown or file.path.endswith((".json", ".csv")))


def _kind_of(file: File) -> str:
    if file.large:
        return "large intermediates, which a light pull leaves out"
    return "checkpoints" if file.path.endswith(".safetensors") else "results"


def _files_of(path: Path) -> list[str]:
    files = [path / name for name in visible_files(path)] if path.is_dir() else [path]
    return [file.as_posix() for file in files if file.is_file()]


def _is_ours(source: Path) -> bool:
    """Whether it is of the model that `init` trained on built-in text, and that is unchanged."""
    record = Path(LaidOut.file.path)
    models = LaidOut.load(record).models if record.exists() else {}
    return any(
        source.is_relative_to(model) and hash_path(Path(model)) == models[model] for model in models
    )


def _is_tracked(source: Path) -> bool:
    """Whether it, or a folder around it, was given to `dvc add`."""
    if leaves_the_folder(source.as_posix()):
        return False
    return any(source.is_relative_to(file.with_suffix("")) for file in dvc_files([source]))
