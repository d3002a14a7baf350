"""Sentences that follow from the geometry of a table of vectors."""

import numpy as np

from curvimeter.report.words import listed
from curvimeter.stats.nulls import RankTests
from curvimeter.studies.representations.stages.vector_geometry import VectorGeometry

STATISTICS = {
    "dimension": "Intrinsic dimension",
    "ollivier": "Neighbour-graph curvature",
    "delta": "δ-hyperbolicity",
    "triangles": "Curvature of triangles",
}
RUNGS = {
    "isotropic": "isotropic noise",
    "covariance": "noise of the same covariance",
    "flat": "flat data of the same dimension",
    "clusters": "flat clusters",
}


def explanation(found: VectorGeometry) -> str:
    own = found.resolution
    if found.verdict == "unresolved":
        said = f"Curvature is unresolved: {_obstacle(found)}"
    else:
        said = (
            f"Curvature is {found.verdict}: in {own['tangent_dimension']} dimensions it is "
            f"{_measured(found)}, on a scale where flat lies within ±{own['margin']} and a whole "
            "2-sphere has +4. Planted spaces of this dimension, size and noise were told apart."
        )
    sphere = " It concerns directions alone, which cosine puts on a sphere whatever the data."
    return said + sphere * (found.metric == "cosine")


def _measured(found: VectorGeometry) -> str:
    return "{curvature:+.2f} [{low:+.2f}, {high:+.2f}]".format_map(found.resolution["fits"][0])


def _obstacle(found: VectorGeometry) -> str:
    own, counts = found.resolution, found.counts
    tangent, needed = own["tangent_dimension"], own["points_needed"] or 0
    more = "A larger sample" if counts["points"] > max(counts["sample"], needed) else "More points"
    if found.tied and own["obstacle"] in ("line", "tangent", "noise"):
        return (
            "many neighbours are exactly equally far, as on a grid or among coarse whole numbers, "
            "and patches of such points could not be judged. Finer values could resolve it."
        )
    match own["obstacle"]:
        case "line":
            return "the points lie along a line, and curvature needs two dimensions or more."
        case "dimension":
            return (
                f"patches have about {tangent} dimensions, and no more than 11 can be fitted. "
                "A subset of lower dimension, such as one class, could be judged."
            )
        case "points":
            return (
                f"{counts['sample']:,} points are too few for {tangent} dimensions. "
                f"{more}, {needed:,} at least, could resolve it."
            )
        case "tangent":
            return (
                "patches show no tangent space of the points' own dimension, as with noise or "
                f"small clusters. {more} would make them smaller, and could resolve it."
            )
        case "noise":
            return (
                f"a sphere, flat space and hyperbolic space, planted in {tangent} dimensions at "
                f"this size and noise, were not told apart. {more} or less noise could resolve it."
            )
        case "null":
            return (
                f"it is {_measured(found)}, but flat data that is treated alike shows as much. "
                + ("Euclidean distances" if found.metric == "cosine" else more)
                + " could resolve it."
            )
    second = own["fits"][1]
    return (
        f"it is {_measured(found)}, and {second['curvature']:+.2f} [{second['low']:+.2f}, "
        f"{second['high']:+.2f}] in patches twice as large: neither flat nor curved alike "
        f"throughout. {more} could resolve it, unless it varies from place to place."
    )


def on_the_ladder(subject: str, statistic: str, tests: dict[str, RankTests]) -> str:
    """Where a statistic stops being unusual."""
    by_rung = {RUNGS[rung]: test for rung, own in tests.items() if (test := own.get(statistic))}
    if not by_rung:
        return f"{subject} is undefined here."
    by_side: dict[str, list[str]] = {"above": [], "below": [], "no different from": []}
    for rung, test in by_rung.items():
        side = "above" if test["difference"] > 0 else "below"
        by_side[side if test["different"] else "no different from"].append(
            f"{rung} ({test['null_mean']:.3g})"
        )
    parts = [f"{side} {listed(rungs)}" for side, rungs in by_side.items() if rungs]
    return f"{subject} is {next(iter(by_rung.values()))['observed']:.3g}: {'; '.join(parts)}."


def answers(found: VectorGeometry) -> list[str]:
    counts, whole = found.counts, found.whole_null
    said = f"The intrinsic dimension of {counts['points']:,} points is "
    digits = 2 if (found.dimension_error or 1) < 0.5 else 1
    if np.isfinite(found.dimension or np.nan):
        said += f"{found.dimension:.{digits}f} ± {found.dimension_error:.{digits}f}"
    else:
        said += "undefined"
    said += (
        f", and one draw of noise with their covariance has {whole['dimension']:.1f}."
        if whole
        else "."
    )
    if found.tied:
        said += " Neighbours are often equally far, so it comes from how their number grows."
    if outliers := counts.get("outliers"):
        said += f" Rows that lie 10,000 times as far out as the others were left out: {outliers:,}."
    if counts["drawn"] < counts["rows"]:
        said += f" They are a random sample of the {counts['rows']:,} rows."
    if counts["sample"] < counts["points"]:
        said += f" The verdict and the nulls use {counts['sample']:,} of them"
        test = found.tests["isotropic"]["dimension"]
        said += f", whose dimension is {test['observed']:.1f}." if test else "."
    ladder = [on_the_ladder(STATISTICS[key], key, found.tests) for key in ("ollivier", "delta")]
    caveat = "Both of these also follow dimension and clustering, so neither shows curvature."
    return [said, *ladder, caveat]
