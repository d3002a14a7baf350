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
LEAST_SETTINGS = 2
UNTESTED = "cannot be tested"
NEEDS_NO_ORDER, RESTS_ON_REPEATS = "needs no word order", "rests on repeats"


class Reversals(NamedTuple):
    """In how many other graphs a difference from the rewired null has the opposite sign."""

    opposite: int
    of: int


class Weighed(NamedTuple):
    test: RankTest  # against rewired graphs
    differs: bool  # from them, allowing for the number of statistics
    beyond_shuffles: bool | None  # whether it also differs from shuffled text; None if untestable
    when_shuffled: float | None  # the difference of shuffled text from its own rewired graphs
    settings: Reversals
    sizes: Reversals
    outlasts_repeats: bool | None  # whether half remains without repeated passages; None if untried

    @property
    def is_robust(self) -> bool:
        is_steady = not (self.settings.opposite or self.sizes.opposite)
        is_real = self.differs and bool(self.depends_on_order) and not self.rests_on_repeats
        return is_real and is_steady and self.settings.of >= LEAST_SETTINGS

    @property
    def verdict(self) -> str:
        """At this one setting and size."""
        if not self.differs:
            return "no different"
        if self.depends_on_order is None:
            return UNTESTED
        if not self.depends_on_order:
            return NEEDS_NO_ORDER
        if self.rests_on_repeats:
            return RESTS_ON_REPEATS
        return "above the null" if self.test["difference"] > 0 else "below the null"

    @property
    def depends_on_order(self) -> bool | None:
        """Whether shuffled text is unlike it, and changes its difference by half or more."""
        if not self.beyond_shuffles:
            return self.beyond_shuffles
        if self.when_shuffled is None:
            return None
        difference = self.test["difference"]
        return abs(self.when_shuffled - difference) >= abs(difference) / 2

    @property
    def rests_on_repeats(self) -> bool:
        return self.outlasts_repeats is False


def weigh(
    controls: Mapping[str, RankTests],
    edges: int,
    settings: Sequence[Trial] = (),
    sizes: Sequence[Size] = (),
    without_repeats: Size | None = None,
    without_order: Size | None = None,
) -> dict[str, Weighed]:
    """By statistic, for those that can be tested. `edges` is the corpus's own number."""
    rewired = controls["rewired"]
    shuffle = shuffle_of_order(controls)
    shuffled = controls[shuffle]
    beyond_degrees, beyond_shuffles = _differing(rewired), _differing(shuffled)
    both_nulls = {"rewired": rewired, shuffle: shuffled}
    weighed = {}
    for statistic in ON_THE_CURVE:
        test = rewired.get(statistic)
        if test and (test["different"] or test["effect_size"] is not None):
            weighed[statistic] = Weighed(
                test,
                differs=statistic in beyond_degrees,
                beyond_shuffles=statistic in beyond_shuffles if shuffled.get(statistic) else None,
                when_shuffled=difference_in(without_order, statistic, "rewired"),
                settings=_reversals(settings, edges, statistic, test["difference"]),
                sizes=_reversals(sizes, edges, statistic, test["difference"]),
                outlasts_repeats=_half_remains(without_repeats, statistic, both_nulls),
            )
    return weighed


def shuffle_of_order(controls: Mapping[str, RankTests]) -> str:
    """The null that tests word order. Shuffling across documents removes topic too."""
    return "within_documents" if controls.get("within_documents") else "shuffled"


def _differing(tests: RankTests) -> set[str]:
    """The statistics that pass their rank test, and Holm's correction too.

    With 39 replicates no rank gives a p below 0.05, so the correction takes the null to be normal.
    """
    passing = {name: test for name in ON_THE_CURVE if (test := tests.get(name))}
    significant = holm(list(map(p_if_normal, passing.values())))
    pairs = zip(passing.items(), significant, strict=True)
    return {name for (name, test), is_significant in pairs if is_significant and test["different"]}


def p_if_normal(test: RankTest) -> float:
    if test["effect_size"] is None:  # the null does not vary
        return 0 if test["different"] else 1
    count = test["replicates"]
    return float(2 * stdtr(count - 1, -abs(test["effect_size"]) / np.sqrt(1 + 1 / count)))


def is_another_graph(row: Trial | Size, edges: int) -> bool:
    """One with the corpus's number of `edges` is that same graph, and a small one is too noisy."""
    return LEAST_EDGES <= row["edges"] != edges


def differences_from_rewiring(
    rows: Sequence[Trial | Size], edges: int, statistic: str
) -> list[float]:
    others = [row for row in rows if is_another_graph(row, edges)]
    differences = [difference_in(row, statistic, "rewired") for row in others]
    return [difference for difference in differences if difference is not None]


def _reversals(rows: Sequence[Trial | Size], edges: int, statistic: str, sign: float) -> Reversals:
    differences = differences_from_rewiring(rows, edges, statistic)
    return Reversals(sum(difference * sign <= 0 for difference in differences), len(differences))


def _half_remains(row: Size | None, statistic: str, nulls: Mapping[str, RankTests]) -> bool | None:
    """Of the difference from each of the `nulls`."""
    if not row:
        return None
    for null, tests in nulls.items():
        test, remaining = tests.get(statistic), difference_in(row, statistic, null)
        if test and (remaining or 0) * np.sign(test["difference"]) < abs(test["difference"]) / 2:
            return False
    return True


def difference_in(row: Trial | Size | None, statistic: str, null: str) -> float | None:
    values = row.get("values", {}) if row else {}
    observed, expected = (values.get(name, {}).get(statistic) for name in ("observed", null))
    return None if observed is None or expected is None else observed - expected
