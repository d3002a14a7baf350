from functools import partial

from curvimeter.analyses.coin.measure import measure_fairness

from curvimeter.stats.nulls import Stream
from curvimeter.stats.trials import Trial, seed_from

UNFAIR = "Not fair"


def _claims(chance: float, stream: Stream) -> list[str]:
    flips = "".join(stream.choice(["H", "T"], 100, p=[chance, 1 - chance]))
    return [UNFAIR] if measure_fairness(flips, seed_from(stream)).heads["different"] else []


TRIALS = [
    Trial("100 flips of a bent coin", partial(_claims, 0.75), planted=[UNFAIR]),
    Trial("100 flips of a fair coin", partial(_claims, 0.5), impostor_of=[UNFAIR]),
]
