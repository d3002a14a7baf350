"""Bring a published study into a folder.

All files are fetched and checked in a scratch folder before any is put in place. What a run
executes, such as the Snakefile and `dvc.yaml`, comes from the installed package alone.
"""

import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from curvimeter import __version__
from curvimeter.commands.layout import refuse_overwriting, start_git, write_tool_files
from curvimeter.commands.publishing.contents import REPORT
from curvimeter.commands.publishing.outside_paths import outside_paths
from curvimeter.errors import InputError
from curvimeter.io.results import Json, replacing, write_if_changed
from curvimeter.pipeline import dvc_cache, pulled, receipts
from curvimeter.pipeline.code import code_hashes
from curvimeter.pipeline.hashing import hash_path
from curvimeter.pipeline.jobs import Job, all_jobs
from curvimeter.pipeline.ownership import keep_edits, listing, refuse_replacing
from curvimeter.pipeline.params_file import read_values, validate
from curvimeter.pipeline.pulled import Pulled
from curvimeter.pipeline.runner import run_job
from curvimeter.pipeline.stage import file_of
from curvimeter.publishing.lock import checked_lock, folder_lists, lock_text, read_lock
from curvimeter.publishing.publication import LOCK, PARAMS, Publication, in_units
from curvimeter.publishing.source import Source, opened
from curvimeter.study.parameters import TOPICS, Params, load_params
from curvimeter.toolkit.pages import PAGE

_SCRATCH = ".pulling"
_RECEIPTS, _FINGERPRINTS = "results/receipts/", "results/fingerprints/"


def pull_study(given: str, folder: Path, light: bool) -> Iterator[str]:
    """`folder` may be a study with the same parameters, which then gains what it lacks."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder.")
    with _removed_if_unused(folder), opened(given, folder / _SCRATCH) as source:
        publication = source.publication
        settings = source.fetch([PARAMS, LOCK])
        params, lock = published_params(settings[PARAMS], source), checked_lock(settings[LOCK])
        layout = folder / _SCRATCH / "layout"
        _check_room(folder, params, layout)
        lacking = _lacking(publication, folder, light)
        copies = source.fetch(lacking)

        if not (folder / PARAMS).exists():
            shutil.copytree(layout, folder, dirs_exist_ok=True)
            start_git(folder)
            _copy(settings[PARAMS], folder / PARAMS)
        _add_lock(lock, folder, publication)
        _record(source, folder, light)
        # A receipt marks its job as finished, so those come last.
        for path in sorted(copies, key=lambda path: path.startswith(_RECEIPTS)):
            if "/" in path:
                dvc_cache.check_out(folder, copies[path], publication.files[path].md5, path)
            else:
                _copy(copies[path], folder / path)
        for job in all_jobs(params, folder.joinpath).values():
            if job.receipt.relative_to(folder).as_posix() in copies:
                pulled.mark_as_pulled(job)

    size = in_units(sum(publication.files[path].size for path in copies))
    yield f"{len(copies)} files ({size}) were pulled into {folder}, and each matches its hash."
    with chdir(folder):
        yield from _finish(publication)
    yield f"Report: {folder / PAGE.path}"


def published_params(path: Path, source: Source) -> Params:
    """They may name no file outside the study, which its next run would read."""
    named = path.with_name(PARAMS)  # for the messages
    shutil.copyfile(path, named)
    params = validate(Params, read_values(named), f"{PARAMS} of {source.name}: ")
    for place, name in outside_paths(params):
        raise InputError(f"{PARAMS} of {source.name} sets {place} to {name}, outside the study.")
    return params


@contextmanager
def _removed_if_unused(folder: Path) -> Iterator[None]:
    """Remove the folders that were made for a pull that is then refused."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        yield
    except InputError:
        with suppress(OSError):
            for path in made:
                path.rmdir()
        raise


def _check_room(folder: Path, params: Params, layout: Path) -> None:
    """Refuse another study, or files in the way of a new one, which is prepared in `layout`."""
    if not (folder / PARAMS).exists():
        write_tool_files(layout)
        names = listing(layout)
        refuse_overwriting(
            folder, [n for n in names if hash_path(folder / n) != hash_path(layout / n)]
        )
        return
    ours = receipts.without_paths(load_params(folder / PARAMS).model_dump())
    theirs = receipts.without_paths(params.model_dump())
    if differing := [key for key in ours if ours[key] != theirs[key]]:
        raise InputError(
            f"{folder / PARAMS} differs from the published one in {', '.join(differing)}, so "
            "nothing was written. Pull into a new folder."
        )


def _lacking(publication: Publication, folder: Path, light: bool) -> list[str]:
    """The files to fetch. One that is here and differs is replaced only if a pull brought it."""
    earlier = Pulled.of(folder)
    brought = earlier.brought if earlier else {}
    lacking = []
    for path, file in publication.files.items():
        present = hash_path(folder / path)
        if path in (PARAMS, LOCK) or present == file.sha256:
            continue
        if present and present != brought.get(path) and not path.startswith(_FINGERPRINTS):
            raise InputError(
                f"{folder / path} differs from the published one, so nothing was written. Pull "
                "into a new folder, or compare the two with `curvimeter verify --against`."
            )
        if present or not (light and file.large):
            lacking.append(path)
    return lacking


def _add_lock(lock: Json, folder: Path, publication: Publication) -> None:
    """The entries of a user's own stages stay."""
    merged = read_lock(folder / LOCK) if (folder / LOCK).exists() else lock
    merged["stages"].update(lock["stages"])
    write_if_changed(folder / LOCK, lock_text(merged))
    for md5, content in folder_lists(lock, publication.files).items():
        write_if_changed(dvc_cache.in_cache(folder, md5), content.decode())


def _record(source: Source, folder: Path, light: bool) -> None:
    files = source.publication.files
    large = {path: file.sha256 for path, file in files.items() if file.large and light}
    record = Pulled(
        source=source.address,
        brought={path: file.sha256 for path, file in files.items()},
        left_out=source.publication.left_out | large,
        fetchable=sorted(large),
    )
    write_if_changed(folder / Pulled.file.path, record.as_text())


def _copy(file: Path, destination: Path) -> None:
    with replacing(destination) as temporary:
        shutil.copyfile(file, temporary)


def _finish(publication: Publication) -> Iterator[str]:
    """In the study: draw a report that was not published, and say what a run would do."""
    jobs = all_jobs(load_params())
    report = jobs.pop(REPORT)
    if PAGE.path not in publication.files and not receipts.holds(report):
        yield "Drawing the report from the records."
        refuse_replacing([report])
        keep_edits([report])
        optional = [file_of(artifact) for topic in TOPICS for artifact in topic.optional]
        run_job(report, report.keep_to_threads(), optional)
    absent = sum(not path.exists() for job in jobs.values() for path in job.outputs.values())
    if absent:
        yield f"{absent} results are not here. A run fetches or computes one only if it needs it."
    if publication.release != __version__:
        yield f"Release {publication.release} made it. Before a run, use `curvimeter upgrade`."
    elif other := [name for name, job in jobs.items() if _has_other_code(job)]:
        yield f"Other code than yours made {len(other)} of its jobs, so a run would repeat them."


def _has_other_code(job: Job) -> bool:
    receipt = receipts.receipt_of(job)
    return bool(receipt and receipt.conditions["code"] != code_hashes(job.stage))
