"""Tell a study that an earlier release laid out or computed."""

from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from curvimeter.errors import InputError
from curvimeter.io.records import File, Record
from curvimeter.pipeline.hashing import digest
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.receipts import Receipt, receipt_of
from curvimeter.pipeline.settings import PARAMS_VERSION, Data, Settings, settings_of
from curvimeter.pipeline.stage import TEMPLATE


class LaidOut(Record):
    """The hash of each file as `init` or `upgrade` wrote it, which shows a user's edits."""

    file = File("laid_out", ".curvimeter.json")
    files: dict[str, str]


def as_laid_out(path: Path) -> str:
    """A file's text, without what a run has set in it."""
    text = path.read_text("utf-8", "surrogateescape")
    return text.replace(" push: false\n", " push: true\n") if path.name == "dvc.yaml" else text


def ask_for_upgrade(*_: object) -> NoReturn:
    raise InputError("this study is from an earlier release. Run `curvimeter upgrade` in it.")


def is_from_first_release(receipt: Receipt | None) -> bool:
    return receipt is not None and "stages/__main__.py" in receipt.code


def is_laid_out_earlier() -> bool:
    path, current = Path(LaidOut.file.path), digest(as_laid_out(TEMPLATE / "dvc.yaml"))
    return path.exists() and LaidOut.load(path).files["dvc.yaml"] != current


def check_release(params: Settings, jobs: Iterable[Job]) -> None:
    # A checkout's files come from Git, so only its parameters and receipts tell.
    first = (is_from_first_release(receipt_of(job)) for job in jobs)
    if is_laid_out_earlier() or any(first):
        ask_for_upgrade()
    sources = (source for _, source in settings_of(dict(params), Data))
    if params.format_version < PARAMS_VERSION and any(source.path for source in sources):
        ask_for_upgrade()  # it would read its files under today's defaults
