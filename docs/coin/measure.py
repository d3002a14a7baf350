import numpy as np
from curvimeter.analyses.coin.records import Fairness

from curvimeter.errors import InputError
from curvimeter.stats.nulls import against_null


def measure_fairness(flips: str, seed: int) -> Fairness:
    if not flips or set(flips) - {"H", "T"}:
        raise InputError("the flips are not all H or T. Give a row of those, such as HTTH.")
    fair_shares = np.random.default_rng(seed).binomial(len(flips), 0.5, 999) / len(flips)
    test = against_null(flips.count("H") / len(flips), fair_shares)
    assert test, "999 draws are enough for a test"
    return Fairness(flips=len(flips), heads=test)
