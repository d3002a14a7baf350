from typing import TYPE_CHECKING

from curvimeter.analyses.coin.parameters import COINS

from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTest


class Fairness(Record):
    file = File("fairness", f"results/coins/{COINS.key}/fairness.json")
    flips: int
    heads: "RankTest"  # their share, against that of fair coins
