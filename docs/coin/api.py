from curvimeter.analyses.coin.measure import measure_fairness
from curvimeter.analyses.coin.section import CoinSection

from curvimeter.toolkit.arguments import call_text
from curvimeter.toolkit.one_shot import ENTRY
from curvimeter.toolkit.result import Origin, Result, record_files


def coin_fairness(flips: str, *, seed: int = 0) -> Result[CoinSection]:
    """Is a coin fair? `flips` is a row of H and T."""
    fairness = measure_fairness(flips, seed)
    origin = Origin(call_text("coin_fairness", seed=seed), seed, record_files(fairness))
    return Result(CoinSection(ENTRY, fairness.as_stored()), origin)
