"""`tokens.parquet`: a row a token, written and read in chunks."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from curvimeter.io.results import PARQUET_METADATA

CHUNK_TOKENS = 2**20
_SCHEMA = pa.schema(
    [("token", pa.int32()), ("document", pa.int32()), ("domain", pa.int32())], PARQUET_METADATA
)


class Chunk(NamedTuple):
    token: np.ndarray
    document: np.ndarray


def write_tokens(path: Path | IO[bytes], spans: Iterable[tuple[int, int, np.ndarray]]) -> None:
    """Write a row for each token of `spans`, which are `(document, domain, ids)`."""

    def flush() -> None:
        documents, domains, ids = zip(*pending, strict=True)
        sizes = [len(part) for part in ids]
        labels = [np.repeat(np.array(column, np.int32), sizes) for column in (documents, domains)]
        # From buffers, because `pa.array` imports pandas.
        arrays = [
            pa.Array.from_buffers(pa.int32(), len(column), [None, pa.py_buffer(column)])
            for column in (np.concatenate(ids), *labels)
        ]
        writer.write_table(pa.Table.from_arrays(arrays, schema=_SCHEMA), 2 * CHUNK_TOKENS)

    pending, size = [], 0
    with pq.ParquetWriter(path, _SCHEMA) as writer:
        for span in spans:
            pending.append(span)
            size += len(span[2])
            if size >= CHUNK_TOKENS:
                flush()
                pending, size = [], 0
        if pending:
            flush()


def read_chunks(
    path: Path | pa.NativeFile, start: int = 0, stop: float = np.inf
) -> Iterator[Chunk]:
    """The rows from `start` to `stop`. Groups of rows outside them are not read."""
    table = pq.ParquetFile(path, pre_buffer=False)
    sizes = [table.metadata.row_group(group).num_rows for group in range(table.num_row_groups)]
    bounds = np.cumsum([0, *sizes])
    overlaps = (bounds[1:] > start) & (bounds[:-1] < stop)
    for group in np.flatnonzero(overlaps).tolist():
        offset = int(bounds[group])  # of the batch's first row, in the table
        batches = table.iter_batches(2 * CHUNK_TOKENS, [group], Chunk._fields, use_threads=False)
        for batch in batches:
            first = max(start - offset, 0)
            end = int(min(max(stop - offset, 0), len(batch)))
            yield Chunk(*(np.from_dlpack(batch[name])[first:end] for name in Chunk._fields))
            offset += len(batch)


def read_domain(path: Path | pa.NativeFile, number: int) -> Iterator[Chunk]:
    """The rows of one domain, by its place in the vocabulary's `domains`."""
    table = pq.ParquetFile(path, pre_buffer=False)
    for batch in table.iter_batches(2 * CHUNK_TOKENS, use_threads=False):
        inside = np.from_dlpack(batch["domain"]) == number
        yield Chunk(*(np.from_dlpack(batch[name])[inside] for name in Chunk._fields))


def document_sizes(chunks: Iterable[Chunk]) -> np.ndarray:
    """The number of tokens in each document, in order."""
    starts = []
    rows_read = 0
    last_document = -1
    for _, documents in chunks:
        changes = np.diff(documents, prepend=np.int32(last_document))
        starts.append(rows_read + np.flatnonzero(changes))
        rows_read += len(documents)
        if len(documents):
            last_document = documents[-1]
    return np.diff(np.concatenate(starts), append=rows_read)
