"""The two answers: which space to use, and whether its gain is more than chance gives."""

from collections.abc import Sequence

from curvimeter.analyses.spaces.records import CURVED, FLAT, FitRow, Fitted, Space
from curvimeter.report.words import is_constant

# A lower dimension is preferred while its distortion is within both of these of the least.
TOLERATED_SHARE, TOLERATED = 0.1, 0.001
MARGIN = 0.02  # by which a gain must pass every null's
NOT_SHOWN, UNTESTED = "not shown", "cannot be tested"


def to_use(rows: Sequence[FitRow]) -> FitRow | None:
    """The lowest dimension that will do, in flat space unless a curved one beats it there."""
    by_dimension: dict[int, FitRow] = {}
    usable = [
        row for row in rows if row["converged"] and (row["space"] == FLAT or row["beats_flat"])
    ]
    for row in sorted(usable, key=lambda row: row["held_out_distortion"]):
        by_dimension.setdefault(row["dimension"], row)
    least = min((row["held_out_distortion"] for row in usable), default=0)
    allowed = (1 + TOLERATED_SHARE) * least + TOLERATED
    good = [row for row in by_dimension.values() if row["held_out_distortion"] <= allowed]
    return min(good, key=lambda row: row["dimension"], default=None)


def passes(gain: float, of_the_null: float) -> bool:
    return gain > of_the_null + MARGIN


def verdict(fitted: Fitted) -> str:
    """A curved space whose gain passes the 95% range of every null, or why there is none."""
    if None in fitted.observed.values():  # a fit did not converge
        return UNTESTED
    if fitted.is_a_tree:
        return "tree" if passes(fitted.observed["hyperbolic"], 0) else NOT_SHOWN
    tests = {space: [null["tests"][space] for null in fitted.nulls.values()] for space in CURVED}
    if not all(map(all, tests.values())) or _cannot_vary(fitted):
        return UNTESTED
    beyond = [
        space
        for space in CURVED
        if all(test and passes(test["observed"], test["null_interval"][1]) for test in tests[space])
    ]
    return max(beyond, key=fitted.observed.__getitem__, default=NOT_SHOWN)


def tested_space(fitted: Fitted) -> Space:
    """The curved space that the second answer speaks of."""
    said = verdict(fitted)
    return max(CURVED, key=lambda space: (space == said, fitted.observed[space] or 0))


def _cannot_vary(fitted: Fitted) -> bool:
    """As for a complete graph, whose every rewiring is itself."""
    rewired = fitted.nulls.get("rewired")
    return bool(rewired and all(test and is_constant(test) for test in rewired["tests"].values()))
