"""Write a finished study as a publication."""

import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from curvimeter import __version__
from curvimeter.commands.publishing import contents, outside_paths
from curvimeter.commands.publishing.contents import Item
from curvimeter.errors import InputError
from curvimeter.io.hashes import hash_file
from curvimeter.io.results import Json
from curvimeter.pipeline import receipts
from curvimeter.pipeline.dvc_adapter import commit_finished
from curvimeter.pipeline.jobs import Job, all_jobs
from curvimeter.pipeline.ownership import listing
from curvimeter.pipeline.releases import check_release
from curvimeter.publishing.archive import write_archive
from curvimeter.publishing.lock import folder_lists, lock_text, read_lock
from curvimeter.publishing.publication import (
    INDEX,
    LOCK,
    PARAMS,
    REVISIONS,
    STORE,
    Held,
    Publication,
    in_a_store,
    in_units,
    published_path,
)
from curvimeter.study.parameters import load_params
from curvimeter.toolkit.pages import PAGE

_PAGE, _LISTING = "index.html", "contents.txt"
_NAMED = 4  # files on one line of the summary


def publish_study(folder: Path, only_records: bool) -> list[str]:
    """Returns what to tell the user. An earlier publication in `folder` is replaced."""
    params = load_params()
    jobs = all_jobs(params)
    check_release(params, jobs.values())
    _check_finished(jobs)
    place = folder.resolve()
    archive = place.with_name(f"{place.name}.zip")
    _refuse_replacing(folder, None if only_records else archive)
    names = outside_paths.stand_ins(params)
    lock = outside_paths.replaced(_lock_of(jobs), names)
    items = [
        *contents.results(jobs, only_records),
        *contents.fingerprints(lock),
        *contents.inputs(jobs, only_records),
    ]
    place.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=place.parent, prefix=".publishing") as temporary:
        site = Path(temporary, "site")
        site.mkdir()
        (site / PARAMS).write_bytes(outside_paths.params_without(names))
        (site / LOCK).write_text(lock_text(lock), "utf-8")
        publication = _write_files(site, items, lock)
        summary = list(_summary(items, publication))
        (site / _LISTING).write_text(_listing(summary, items, publication), "utf-8")
        if not only_records:
            shutil.copyfile(PAGE.path, site / _PAGE)
            write_archive(site, archive)
        if place.exists():
            place.rename(Path(temporary, "earlier"))
        site.rename(place)
    where = f"{folder}" if only_records else f"{folder}, and as one file in {archive}"
    return [f"The study is published in {where}.", *summary, f"{_LISTING} there lists every file."]


def _check_finished(jobs: Mapping[str, Job]) -> None:
    """A stale result could still hold a private source that has since been replaced."""
    for name, job in jobs.items():
        for difference in receipts.differences(job, cached=False):
            raise InputError(f"{name} is not up to date: {difference}. Run the study first.")


def _lock_of(jobs: Mapping[str, Job]) -> Json:
    """The lock of these jobs. A user's own stages stay out, as their code and outputs do."""
    commit_finished(jobs)
    ours = {*jobs, "fingerprints", "headlines"}
    lock = read_lock(Path(LOCK)) if Path(LOCK).exists() else {"stages": {}}
    if lacking := ours - lock["stages"].keys():
        raise InputError(f"{LOCK} does not record {min(lacking)}. Run `dvc repro` first.")
    for name in lock["stages"].keys() - ours:
        del lock["stages"][name]
    return lock


def _write_files(site: Path, items: Sequence[Item], lock: Json) -> Publication:
    """Fill the store, and write the index."""
    if Path(REVISIONS).exists():
        shutil.copyfile(REVISIONS, site / REVISIONS)
    files = {path.name: _described(path) for path in sorted(site.iterdir())}
    for item in items:
        if not item.stays_out:
            files[item.path] = _described(Path(item.path), item.large)
            stored = site / published_path(item.path, files[item.path])
            stored.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(item.path, stored)
    for md5, content in folder_lists(lock, files).items():  # for a plain `dvc pull`
        stored = site / STORE / in_a_store(md5)
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_bytes(content)
    left_out = {item.path: item.output_hash for item in items if item.output_hash}
    publication = Publication(release=__version__, files=files, left_out=left_out)
    (site / INDEX).write_text(publication.model_dump_json(indent=1) + "\n", "utf-8")
    return publication


def _described(path: Path, large: bool = False) -> Held:
    md5, sha256 = hash_file(path, "md5"), hash_file(path)
    return Held(md5=md5, sha256=sha256, size=path.stat().st_size, large=large)


def _refuse_replacing(folder: Path, archive: Path | None) -> None:
    cure = "Move it away, or choose another folder."
    if archive and archive.exists() and not _is_our_archive(archive):
        raise InputError(f"{archive} is no earlier publication, and would be replaced. {cure}")
    if folder.is_file():
        raise InputError(f"{folder} is a file. {cure}")
    ours = set()
    if (folder / INDEX).exists():
        files = Publication.load(folder / INDEX, str(folder)).files
        ours = {INDEX, _PAGE, _LISTING, *(published_path(*entry) for entry in files.items())}
    for name in listing(folder):
        is_folder_list = bool(ours) and name.startswith(f"{STORE}/") and name.endswith(".dir")
        if not (name in ours or is_folder_list):
            raise InputError(f"{folder / name} is of no earlier publication. {cure}")


def _is_our_archive(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, IsADirectoryError), zipfile.ZipFile(path) as packed:
        return INDEX in packed.namelist()
    return False


def _summary(items: Sequence[Item], publication: Publication) -> Iterator[str]:
    held: dict[str, list[str]] = defaultdict(list)  # paths, by kind
    kept_out: dict[str, list[str]] = defaultdict(list)
    for item in items:
        (kept_out if item.stays_out else held)[item.kind].append(item.path)
    yield f"It holds {PARAMS} and {LOCK}, and in a DVC store:"
    for kind, paths in held.items():
        size = in_units(sum(publication.files[path].size for path in paths))
        yield f"  {size:>9}   {kind} ({len(paths)})"
    for cause, paths in kept_out.items():
        more = f" and {len(paths) - _NAMED} more" if len(paths) > _NAMED else ""
        yield f"It leaves out {cause}: {', '.join(paths[:_NAMED])}{more}."


def _listing(summary: Sequence[str], items: Sequence[Item], publication: Publication) -> str:
    lines = [
        f"A study by curvimeter {__version__}. To fetch and check it: curvimeter pull SOURCE DIR",
        "SOURCE is the address or path of this folder, or of its archive.",
        "",
        *summary,
        "",
        *(f"{file.size:>12}  {path}" for path, file in sorted(publication.files.items())),
        *(f"{'stays out':>12}  {item.path}" for item in sorted(items) if item.stays_out),
    ]
    return "\n".join(lines) + "\n"
