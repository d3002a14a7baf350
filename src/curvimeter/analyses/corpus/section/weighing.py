"""Question 1's answer weighs every statistic, each null, the other settings and the smaller sizes.

Real text differs from any null in something, since the nulls vary so little. So a difference counts
as *robust* only if it points the same way however the graph is built.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE, Size
from curvimeter.analyses.corpus.records.sensitivity import Trial
from curvimeter.stats.nulls import RankTest, RankTests, holm

LEAST_EDGES = 500  # in a smaller graph, one rewiring is too noisy to give a sign


class Reversals(NamedTuple):
    """In how many other graphs a difference from the rewired null has the opposite sign."""

    opposite: int
    of: int


class Weighed(NamedTuple):
    test: RankTest  # against rewired graphs
    differs: bool  # from them, allowing for the number of statistics
    needs_order: bool | None  # whether it also differs from shuffled text; None if untestable
    settings: Reversals
    sizes: Reversals

    @property
    def is_robust(self) -> bool:
        is_steady = not (self.settings.opposite or self.sizes.opposite)
        return self.differs and bool(self.needs_order) and is_steady


def weigh(
    controls: Mapping[str, RankTests], settings: Sequence[Trial], sizes: Sequence[Size]
) -> dict[str, Weighed]:
    """By statistic, for those that can be tested. `sizes` ends with the whole corpus."""
    rewired = controls["rewired"]
    # Shuffling across documents removes topic too, so it alone cannot show that order matters.
    shuffled = controls.get("within_documents") or controls["shuffled"]
    beyond_degrees, beyond_frequencies = _differing(rewired), _differing(shuffled)
    weighed = {}
    for statistic in ON_THE_CURVE:
        test = rewired.get(statistic)
        if test and (test["different"] or test["effect_size"] is not None):
            weighed[statistic] = Weighed(
                test,
                differs=statistic in beyond_degrees,
                needs_order=statistic in beyond_frequencies if shuffled.get(statistic) else None,
                settings=_reversals(settings, statistic, test["difference"]),
                sizes=_reversals(sizes[:-1], statistic, test["difference"]),
            )
    return weighed


def _differing(tests: RankTests) -> set[str]:
    """The statistics that pass their rank test, and Holm's correction too.

    With 39 replicates no rank gives a p below 0.05, so the correction takes the null to be normal.
    """
    passing = {name: test for name in ON_THE_CURVE if (test := tests.get(name))}
    significant = holm(list(map(_p_if_normal, passing.values())))
    pairs = zip(passing.items(), significant, strict=True)
    return {name for (name, test), is_significant in pairs if is_significant and test["different"]}


def _p_if_normal(test: RankTest) -> float:
    if test["effect_size"] is None:  # the null does not vary
        return 0 if test["different"] else 1
    count = test["replicates"]
    return float(2 * stdtr(count - 1, -abs(test["effect_size"]) / np.sqrt(1 + 1 / count)))


def _reversals(rows: Sequence[Trial] | Sequence[Size], statistic: str, sign: float) -> Reversals:
    differences = []
    for row in rows:
        values = row.get("values", {})
        observed, null = (values.get(name, {}).get(statistic) for name in ("observed", "rewired"))
        if row["edges"] >= LEAST_EDGES and observed is not None and null is not None:
            differences.append(observed - null)
    return Reversals(sum(difference * sign <= 0 for difference in differences), len(differences))
