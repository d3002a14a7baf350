"""Rows of a data set on the Hugging Face hub, or in a folder laid out like one.

`datasets` says which files make a split, and is shown only a local outline of the repository. Left
to itself it streams a file again for each reader, and after an error takes any cached revision.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from curvimeter.errors import InputError, first_line, setting
from curvimeter.io.hub_repository import Repository
from curvimeter.io.notes import Notes
from curvimeter.io.parquet import ParquetTable
from curvimeter.io.tables import Names, Record, chosen_cells, records_of

_DESCRIPTIONS = "README.md", ".huggingface.yaml"  # they name configurations and splits


def dataset_rows(
    name: str, config: str | None, split: str, revision: str | None, *columns: Names
) -> Iterator[Record]:
    """The rows of one split, fetching each file only once its rows are asked for. `columns` are
    the required names, then the optional ones."""
    import datasets

    repository = None if Path(name).is_dir() else Repository(name, revision, "dataset")
    folder = (_outline(repository) if repository else Path(name)).resolve()
    if "HF_UPDATE_DOWNLOAD_COUNTS" not in os.environ:
        datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    with _explaining(name):
        builder = datasets.load_dataset_builder(str(folder), config)
    splits = dict(builder.config.data_files or {})
    if split not in splits:
        listed = ", ".join(map(str, splits))
        raise InputError(
            f'{name} has no split "{split}" (it has {listed}). Set {setting("split")}.'
        )
    for file in map(Path, splits[split]):
        if repository:
            file = repository.find(file.relative_to(folder).as_posix()) or file
        with _explaining(name):
            yield from _rows(name, builder, file, columns)


def _rows(name: str, builder: Any, file: Path, columns: tuple[Names, ...]) -> Iterator[Record]:
    from datasets.data_files import DataFilesDict

    if builder.name == "parquet":
        # The library's own stream reads ahead on Arrow's threads, and a process that exits
        # before they end is aborted (apache/arrow#45214).
        yield from records_of(ParquetTable(lambda: file.open("rb"), Notes(name)), *columns)
        return
    builder.config.data_files = DataFilesDict({"train": [str(file)]})
    for row in builder.as_streaming_dataset("train"):
        yield chosen_cells(name, row, *columns)


def _outline(repository: Repository) -> Path:
    """A folder for this commit, with the real descriptions and an empty file for every other."""
    from huggingface_hub import cached_assets_path

    outline = cached_assets_path("curvimeter", repository.name, repository.commit) / "outline"
    if outline.exists():
        return outline
    names = repository.filenames()
    draft = Path(mkdtemp(dir=outline.parent))
    try:
        for name in names:
            # A script is never run, and `datasets` would refuse a folder that had one.
            if name.endswith(".py"):
                continue
            if not (draft / name).resolve().is_relative_to(draft.resolve()):
                raise InputError(f"{repository.name} lists a file outside itself. Choose another.")
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            described = repository.find(name) if name in _DESCRIPTIONS else None
            (draft / name).write_bytes(described.read_bytes() if described else b"")
        draft.chmod(outline.parent.stat().st_mode)
        with suppress(OSError):  # another job was quicker
            draft.rename(outline)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return outline


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # datasets raises from several unrelated families
        raise InputError(
            f"cannot read the data set {name} ({first_line(error)}). "
            f"Check {setting('config')}, or download its files and set {setting('path')}."
        ) from error
