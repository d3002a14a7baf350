"""How the time of Ricci flow grows from 20,000 to 200,000 edges. The argument is the steps."""

import sys

import numpy as np
import pandas as pd
from common import best_time
from graphs import nearest_in_a_cube, planted_groups

from curvimeter import ricci_flow


def seconds(pairs: np.ndarray, steps: int) -> float:
    edges = pd.DataFrame(pairs, columns=["source", "target"])
    repeats = 3 if len(edges) < 50_000 else 1
    return best_time(lambda: ricci_flow(edges, steps=steps, threads=2), repeats)[0]


steps = int(sys.argv[1]) if sys.argv[1:] else 20
for kind in nearest_in_a_cube, planted_groups:
    small, large = (seconds(kind(edges), steps) for edges in (20_000, 200_000))
    print(
        f"{kind.__name__}: {small:.1f} s and {large:.1f} s, {large / small:.0f} times", flush=True
    )
