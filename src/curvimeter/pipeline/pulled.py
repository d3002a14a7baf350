"""What `curvimeter pull` leaves in a study: where its results came from, and which stayed there."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from curvimeter.errors import InputError
from curvimeter.io.notes import log
from curvimeter.io.records import File, Record
from curvimeter.io.results import write_if_changed
from curvimeter.pipeline import dvc_cache
from curvimeter.pipeline.jobs import Job

_FOLDER = "results/.pulled"


class Pulled(Record):
    file = File("pulled", f"{_FOLDER}/source.json")
    source: str  # an address, or a whole path
    brought: dict[str, str]  # SHA-256 by path, as in `left_out`
    left_out: dict[str, str]
    fetchable: list[str]  # those of `left_out` that the source has

    @classmethod
    def of(cls, study: Path) -> Self | None:
        path = study / cls.file.path
        return cls.load(path) if path.exists() else None


def is_left_out(job: Job, file: File) -> bool:
    """Whether a pull left the file behind, and the job has not run to another result since."""
    pulled = Pulled.of(Path())
    left_out = pulled.left_out.get(job.path(file).as_posix()) if pulled else None
    return left_out is not None and left_out == _outputs(job).get(file.name)


def fetch(results: Iterable[tuple[Job, File]]) -> None:
    """Fetch those of these results that a light pull left out. A failure is only a warning."""
    pulled = Pulled.of(Path())
    if not pulled:
        return
    wanted = {
        maker.path(file).as_posix()
        for maker, file in results
        if not maker.path(file).exists() and is_left_out(maker, file)
    }
    wanted &= set(pulled.fetchable)
    if not wanted:
        return
    from curvimeter.publishing.source import opened  # it loads DVC, which takes a second

    log.warning("Fetching what the light pull left out: %s.", ", ".join(sorted(wanted)))
    try:
        with opened(pulled.source, Path(_FOLDER, "fetching")) as source:
            files = source.publication.files
            for path in wanted:
                if path not in files or files[path].sha256 != pulled.left_out[path]:
                    raise InputError(f"{source.name} no longer has this study's {path}.")
            for path, copy in source.fetch(wanted).items():
                dvc_cache.check_out(Path(), copy, files[path].md5, path)
    except InputError as error:
        log.warning("warning: they could not be fetched, since %s", error)


def mark_as_pulled(job: Job) -> None:
    write_if_changed(_marker(job), json.dumps(_outputs(job)))


def mark_as_computed(job: Job) -> None:
    """A marker of other results stays, since undoing an edit restores those."""
    if was_pulled(job):
        _marker(job).unlink()


def was_pulled(job: Job) -> bool:
    """Whether its results are copies that have not been computed here."""
    return _marker(job).exists() and json.loads(_marker(job).read_text()) == _outputs(job)


def _marker(job: Job) -> Path:
    return job.own_file(f"{_FOLDER}/jobs", ".json")


def _outputs(job: Job) -> Mapping[str, str | None]:
    """The hashes in its receipt. `receipts` imports this module, and so cannot read them for it."""
    try:
        return dict(json.loads(job.receipt.read_text())["outputs"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}
