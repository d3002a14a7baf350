"""Recognise a study that an earlier release of curvimeter set up or computed."""

from collections.abc import Iterable
from dataclasses import field
from pathlib import Path
from typing import NoReturn

from curvimeter import __version__
from curvimeter.errors import InputError
from curvimeter.io.records import File, Record
from curvimeter.pipeline.code import code_hashes
from curvimeter.pipeline.hashing import digest
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.receipts import receipt_of
from curvimeter.pipeline.settings import PARAMS_VERSION, Settings
from curvimeter.pipeline.stage import TEMPLATE

_WORKFLOW_FILES = "Snakefile", "dvc.yaml"


class LaidOut(Record):
    """The hash of each file as `init` or `upgrade` wrote it, which shows a user's edits."""

    file = File("laid_out", ".curvimeter.json")
    files: dict[str, str]
    models: dict[str, str] = field(default_factory=dict)  # by folder, those that `init` trained


def as_laid_out(path: Path) -> str:
    """A file's text as `init` wrote it: the `push:` flags that runs set in `dvc.yaml` are reset."""
    text = path.read_text("utf-8", "surrogateescape")
    return text.replace(" push: false\n", " push: true\n") if path.name == "dvc.yaml" else text


def ask_for_upgrade() -> NoReturn:
    raise InputError("this study is from an earlier release. Run `curvimeter upgrade` in it.")


def is_laid_out_earlier() -> bool:
    """Whether the study's Snakefile or `dvc.yaml` was written from another release's."""
    path = Path(LaidOut.file.path)
    if not path.exists():
        return False
    written = LaidOut.load(path).files
    return any(written[name] != digest(as_laid_out(TEMPLATE / name)) for name in _WORKFLOW_FILES)


def check_release(params: Settings, jobs: Iterable[Job]) -> None:
    """Refuse an earlier release's study, which today's defaults would compute all over again."""
    if params.format_version < PARAMS_VERSION or is_laid_out_earlier():
        ask_for_upgrade()
    # In a checkout of curvimeter, Git updates those files. Then only a job's receipt, the record
    # of its last run, shows which release computed it.
    for job in jobs:
        receipt = receipt_of(job)
        if not receipt:
            continue
        is_earlier = (receipt.reviewed or receipt.release) != __version__
        if is_earlier and receipt.conditions["code"] != code_hashes(job.stage):
            ask_for_upgrade()
