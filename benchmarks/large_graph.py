"""`curvimeter graph` on a heavy-tailed graph of 200,000 nodes and a million edges."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import run_measured

NODES, EDGES, EXPONENT = 200_000, 1_000_000, 2.1

generator = np.random.default_rng(0)
weights = np.arange(1, NODES + 1) ** (-1 / (EXPONENT - 1))
pairs = generator.choice(NODES, (2 * EDGES, 2), p=weights / weights.sum())
pairs[:NODES, 0] = np.arange(NODES)  # every node has an edge
pairs = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1)
pairs = pairs[np.sort(np.unique(pairs @ [NODES, 1], return_index=True)[1])[:EDGES]]
degrees = np.bincount(pairs.ravel())
with TemporaryDirectory() as folder:
    np.savetxt(Path(folder, "edges.txt"), pairs, "%d")
    usage = run_measured(["curvimeter", "graph", "edges.txt", "--out", "out.parquet"], Path(folder))
print(
    f"{np.count_nonzero(degrees):,} nodes, {len(pairs):,} edges, largest degree {degrees.max():,}: "
    f"{usage.seconds:.1f} s, {usage.peak_mb:.0f} MB"
)
