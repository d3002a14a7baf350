"""Sentences that follow from the fits of each space."""

from curvimeter.analyses.spaces.records import FLAT, FitRow, Fitted
from curvimeter.analyses.spaces.section import choosing
from curvimeter.report.words import against, listed

SPACES = {FLAT: "Euclidean", "hyperbolic": "hyperbolic", "spherical": "spherical"}
NULLS = {
    "rewired": "rewired graphs",
    "covariance": "flat noise of the same covariance",
    "radii": "flat noise as far from its centre",
    "clusters": "flat noise in like clusters",
}


def headline(fitted: Fitted) -> str:
    said = [_which_to_use(fitted), _beyond_chance(fitted)]
    if fitted.sample < fitted.points:
        said.append(f"The fits are to a random sample of {fitted.sample:,}.")
    return " ".join(said)


def answers(fitted: Fitted) -> list[str]:
    said = []
    row = choosing.to_use(fitted.rows)
    if row:
        kept = f"It keeps {row['recall']:.0%} of the nearest neighbours"
        if row["curvature"]:
            radius = abs(row["curvature"]) ** -0.5
            kept = (
                f"That space's curvature is {curvature_of(row)}, a radius of {radius:,.4g}. {kept}"
            )
        said.append(f"{kept}, and its distortion on all pairs is {row['distortion']:.2%}.")
    for name, null in fitted.nulls.items():
        if name == hardest_null(fitted):
            said.append(against("Gromov's δ", null["tests"]["delta"], f"draws of {NULLS[name]}"))
    return said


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


def curvature_of(row: FitRow) -> str:
    if row["space"] == FLAT:
        return "0"
    if row["curvature_low"] is None:
        return f"{row['curvature']:.3g} (no interval)"
    return "{curvature:.3g} [{curvature_low:.3g}, {curvature_high:.3g}]".format_map(row)


def hardest_null(fitted: Fitted) -> str | None:
    """The one on which the tested space gains most."""
    space = choosing.tested_space(fitted)
    tests = {name: test for name, null in fitted.nulls.items() if (test := null["tests"][space])}
    return max(tests, key=lambda name: tests[name]["null_interval"][1], default=None)


def _which_to_use(fitted: Fitted) -> str:
    row = choosing.to_use(fitted.rows)
    if not row:
        return "No space can be advised, since the fits did not converge."
    said = (
        f"Of those tried, use {SPACES[row['space']]} space in {row['dimension']} dimensions: "
        f"held-out distances are off by {row['held_out_distortion']:.2%} on average"
    )
    others = [other for other in fitted.rows if other["dimension"] == row["dimension"]]
    if row["space"] != FLAT:
        said += f", against {others[0]['held_out_distortion']:.2%} in flat space."
    elif all(other["converged"] for other in others):
        said += ", and curving it does not clearly help."
    else:
        said += ", and a curved fit did not converge."
    return said + (
        " Its curvature reached the bound of what can be fitted." if row["at_bound"] else ""
    )


def _beyond_chance(fitted: Fitted) -> str:
    verdict, space = choosing.verdict(fitted), choosing.tested_space(fitted)
    if verdict == "tree":
        return "It is a tree, and so hyperbolic by its nature. That needs no null."
    if verdict == choosing.UNTESTED:
        return (
            "Whether that is more than chance cannot be tested: too few fits converged, or the "
            "null has no other graphs."
        )
    gain, null = fitted.observed[space] or 0, hardest_null(fitted)
    test = null and fitted.nulls[null]["tests"][space]
    if not (null and test and choosing.passes(gain, 0)):
        return f"On {fitted.null_sample} points no curved space gains enough to set against chance."
    low, high = test["null_interval"]
    numbers = (
        f"over all the dimensions, on {fitted.null_sample} points, it saves {gain:.0%} of flat "
        f"space's distortion, and on {NULLS[null]} {low:.0%} to {high:.0%}"
    )
    if verdict == space:
        return f"The gain of {space} space is beyond chance: {numbers}."
    return f"The gain of {space} space is not shown to be beyond chance: {numbers}."
