from curvimeter.analyses.coin.parameters import COINS, P, Work
from curvimeter.analyses.coin.records import Fairness

from curvimeter.io.paths import expanded
from curvimeter.pipeline.stage import Stage


@Stage(each=[COINS], writes=[Fairness], uses=[P.seed, P.coins[COINS.key]])
def fairness(work: Work) -> None:
    """A coin's share of heads, against fair coins."""
    from curvimeter.analyses.coin.measure import measure_fairness

    entry = work.params.coins[work.key]
    flips = expanded(entry.path).read_text(entry.encoding).strip()
    work.write(measure_fairness(flips, work.params.seed))
