"""Our own result formats: versioned JSON and Parquet, written whole or not at all."""

import csv
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from curvimeter.errors import InputError

FORMAT_VERSION = 1
PARQUET_METADATA = {"curvimeter_format_version": str(FORMAT_VERSION)}

Json = dict[str, Any]  # as a parser hands it over


def check_version(version: object, path: Path, latest: int = FORMAT_VERSION) -> None:
    if version not in range(1, latest + 1):
        raise InputError(
            f"{path} has format version {version}, and this curvimeter reads {latest}. "
            "Upgrade curvimeter."
        )


def to_plain(value: Any) -> Any:
    """JSON-ready: arrays become lists, and numbers that are not finite become null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(content: Mapping[str, object], version: int = FORMAT_VERSION) -> str:
    return json.dumps(to_plain({"format_version": version, **content}), indent=1) + "\n"


def write_json(path: Path, content: Mapping[str, object]) -> None:
    path.write_text(json_text(content))


def write_plot_rows(path: Path, names: Sequence[str], rows: Iterable[Mapping[str, float]]) -> None:
    """A CSV of numbers, for `dvc plots`."""
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, names, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write_parquet(path: Path, columns: Mapping[str, object]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table(dict(columns), metadata=PARQUET_METADATA), path)


def read_parquet(path: Path, columns: list[str] | None = None) -> dict[str, Any]:
    """A NumPy array for each column."""
    import pyarrow.parquet as pq

    table = pq.ParquetFile(path).read(columns, use_threads=False)
    return {name: table[name].to_numpy().copy() for name in table.column_names}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name that takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_if_changed(path: Path, text: str) -> None:
    content = text.encode(errors="surrogateescape")
    if not path.exists() or path.read_bytes() != content:
        with replacing(path) as temporary:
            temporary.write_bytes(content)
