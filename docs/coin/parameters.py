from typing import cast

from pydantic import Field

from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import DataFile, Name
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import SharedParams


class CoinParams(SharedParams):
    coins: dict[Name, DataFile] = Field(default={}, description="Files of flips, such as HTTH.")


P = cast(CoinParams, Key())
Work = runner.Work[CoinParams]
COINS = Axis("coin", P.coins)
