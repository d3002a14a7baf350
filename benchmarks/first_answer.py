"""The first `curvimeter graph` with nothing compiled, beside a script that only reads the file."""

import os
import statistics
import sys
from tempfile import TemporaryDirectory

from common import data_file, run_measured

football = data_file("graphs/football.gml")
script = f"import networkx, pandas, scipy; networkx.read_gml({str(football)!r})"
ours, plain = [], []
for _ in range(6):  # the first round lets Python compile its own modules for both
    with TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        ours.append(run_measured(["curvimeter", "graph", football, "--communities"]))
    plain.append(run_measured([sys.executable, "-c", script]))
first, second = (statistics.median(run.seconds for run in runs[1:]) for runs in (ours, plain))
print(f"curvimeter {first:.2f} s and {ours[-1].peak_mb:.0f} MB, the script {second:.2f} s")
print(f"{first / second:.1f} times as long")
