from curvimeter.analyses.coin.parameters import COINS, CoinParams
from curvimeter.analyses.coin.records import Fairness

from curvimeter.toolkit.declaring import Analysis, Topic

TOPIC = Topic(
    name="coins",
    entries=COINS,
    reads=[Fairness],
    section="curvimeter.analyses.coin.section:CoinSection",
)
ANALYSIS = Analysis(CoinParams, [TOPIC])
