"""`curvimeter graph` on a heavy-tailed graph in hops, and on a star with lengths."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import run_measured
from graphs import heavy_tailed, save_with_lengths


def measure(pairs: np.ndarray, *options: str) -> None:
    with TemporaryDirectory() as folder:
        save_with_lengths(Path(folder, "edges.txt"), pairs)
        command = "curvimeter", "graph", "edges.txt", "--out", "out.parquet", *options
        usage = run_measured(command, Path(folder))
    degrees = np.bincount(pairs.ravel())
    print(
        f"{np.count_nonzero(degrees):,} nodes, {len(pairs):,} edges, largest degree "
        f"{degrees.max():,} {options}: {usage.seconds:.1f} s, {usage.peak_mb:.0f} MB",
        flush=True,
    )


measure(heavy_tailed(200_000, 1_000_000))
measure(np.c_[np.zeros(20_000, int), np.arange(1, 20_001)], "--length", "3")
