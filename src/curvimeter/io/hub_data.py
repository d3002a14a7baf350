"""Rows of a data set on the Hugging Face hub, or in a folder laid out like one."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from curvimeter.errors import InputError, first_line
from curvimeter.io.hub import without_telemetry
from curvimeter.io.notes import Notes
from curvimeter.io.parquet import ParquetTable
from curvimeter.io.tables import Names, Record, chosen_cells, records_of


def dataset_commit(name: str, revision: str | None) -> str | None:
    """None for a folder, whose files are hashed."""
    if Path(name).is_dir():
        return None
    from huggingface_hub import HfApi

    without_telemetry()
    try:
        return str(HfApi().dataset_info(name, revision=revision, timeout=30).sha)
    except Exception as error:
        raise _unreachable(name, error) from error


def dataset_rows(
    name: str, config: str | None, split: str, revision: str | None, *columns: Names
) -> Iterator[Record]:
    """`columns` are the required names, then the optional ones."""
    import datasets
    import fsspec

    without_telemetry()
    if "HF_UPDATE_DOWNLOAD_COUNTS" not in os.environ:
        datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    try:
        builder = datasets.load_dataset_builder(name, config, revision=revision)
        shards = builder.config.data_files or {}
        if builder.name == "parquet" and split in shards:
            # The library's own stream reads ahead on Arrow's threads, and a process that exits
            # before they end is aborted (apache/arrow#45214).
            for shard in shards[split]:
                system, path = fsspec.url_to_fs(shard)
                table = ParquetTable(partial(system.open, path), Notes(name))
                yield from records_of(table, *columns)
        else:
            for row in builder.as_streaming_dataset(split):
                yield chosen_cells(name, row, *columns)
    except InputError:
        raise
    except Exception as error:  # datasets raises from several unrelated families
        raise _unreachable(name, error) from error


def _unreachable(name: str, error: Exception) -> InputError:
    return InputError(
        f"cannot read the data set {name} from the hub ({first_line(error)}). "
        "Check its name and the network, or download it and set <setting>path."
    )
