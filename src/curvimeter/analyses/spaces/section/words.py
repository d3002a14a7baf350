"""Sentences that follow from the fits of each space."""

from curvimeter.analyses.spaces.records import FLAT, Fitted
from curvimeter.analyses.spaces.section import choosing
from curvimeter.report.section import Answer
from curvimeter.report.words import listed

SPACES = {FLAT: "Euclidean", "hyperbolic": "hyperbolic", "spherical": "spherical"}
NULLS = {
    "rewired": "rewired graphs",
    "covariance": "flat noise of the same covariance",
    "radii": "flat noise as far from its centre",
    "clusters": "flat noise in like clusters",
}


def answer(fitted: Fitted) -> Answer:
    row = choosing.to_use(fitted.rows)
    if not row:
        return Answer("No space can be advised.", "The fits did not converge.")
    reason = (
        f"Distances that the fit had not seen are then off by {row['held_out_distortion']:.2%} on "
        "average"
    )
    others = [other for other in fitted.rows if other["dimension"] == row["dimension"]]
    if row["space"] != FLAT:
        reason += (
            f", against {others[0]['held_out_distortion']:.2%} in flat space of as many dimensions."
        )
    elif all(other["converged"] for other in others):
        reason += ", and curving the space does not clearly help."
    else:
        reason += ", and a curved fit did not converge."
    # With flat space as the advice, a gain that is not shown adds nothing.
    is_moot = row["space"] == FLAT and choosing.verdict(fitted) == choosing.NOT_SHOWN
    caveats = [] if is_moot else [beyond_chance(fitted)]
    if row["at_bound"]:
        caveats.append("Its curvature reached the bound of what can be fitted.")
    verdict = f"Of those tried, use {SPACES[row['space']]} space in {row['dimension']} dimensions."
    return Answer(verdict, reason, caveats)


def methods(fitted: Fitted) -> str:
    dimensions = listed(list(dict.fromkeys(str(row["dimension"]) for row in fitted.rows)))
    said = (
        f"{fitted.sample:,} points were placed in Euclidean, hyperbolic and spherical space of "
        f"{dimensions} dimensions, from an eigenvector start, by L-BFGS on the points and the "
        "curvature together, to lower the mean relative error of their distances. Spaces were "
        "compared on a held-out tenth of the pairs. The curvature's 95% interval comes from "
        "complementary halves of the points."
    )
    if fitted.nulls:
        said += (
            f" On {fitted.null_sample} points, each curved space's gain was set by a rank test "
            f"against {listed([NULLS[name] for name in fitted.nulls])}."
        )
    return said


def hardest_null(fitted: Fitted) -> str | None:
    """The one on which the tested space gains most."""
    space = choosing.tested_space(fitted)
    tests = {name: test for name, null in fitted.nulls.items() if (test := null["tests"][space])}
    return max(tests, key=lambda name: tests[name]["null_interval"][1], default=None)


def beyond_chance(fitted: Fitted) -> str:
    verdict, space = choosing.verdict(fitted), choosing.tested_space(fitted)
    if verdict == "tree":
        return "It is a tree, and so hyperbolic by its nature."
    if verdict == choosing.UNTESTED:
        return (
            "Whether curving it helps more than by chance cannot be tested: too few fits "
            "converged, or there are no random graphs to set it against."
        )
    null = hardest_null(fitted)
    if not (null and choosing.passes(fitted.observed[space] or 0, 0)):
        return "No curved space gains enough to set against chance."
    if verdict == space:
        return f"The gain of {space} space is beyond chance: it helps random data clearly less."
    random = "graphs with the same numbers of links" if null == "rewired" else "flat data"
    return (
        f"There is no evidence of {space} structure: its gain is not shown to be beyond "
        f"chance. On {fitted.null_sample} points, {space} space can help random {random} about as "
        "much, or more."
    )
