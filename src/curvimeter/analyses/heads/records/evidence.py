"""The evidence on whether a learned metric is flat or curved.

This module loads NumPy, so `probe.py`, which every job imports, takes it only for type checking.
"""

from typing import NotRequired

from curvimeter.stats.bootstrap import Estimate
from curvimeter.stats.verdicts import Decision, Summary


class AgainstRandom(Summary):
    """The same fits on random logits, and how the real ones' scalar curvature differs."""

    difference: Estimate
    different: bool


class Evidence(Decision):
    tokens: int
    seed_spearman: list[float]  # the least and the greatest rank correlation between two seeds
    scalar_quantiles: dict[str, float]
    squared_hellinger: NotRequired[float]  # the autoencoder's error, for `fisher_rao`
    random_logits: NotRequired[AgainstRandom]
