"""Sentences that follow from the geometry of a table of vectors."""

import math
from collections.abc import Mapping

from curvimeter.analyses.vectors.records import Explained, MeasuredVectors
from curvimeter.report.words import on_the_ladder

STATISTICS = {
    "dimension": "Intrinsic dimension",
    "ollivier": "Neighbour-graph curvature",
    "delta": "δ-hyperbolicity",
    "triangles": "Curvature of triangles",
}


def explained(vectors: MeasuredVectors) -> Explained:
    return Explained(**vars(vectors), explanation=explanation(vectors))


def explanation(vectors: MeasuredVectors) -> str:
    """The verdict with its reason, or with what would resolve it."""
    resolution = vectors.resolution
    if vectors.verdict == "unresolved":
        said = f"Curvature is unresolved: {_obstacle(vectors)}"
    else:
        said = (
            f"Curvature is {vectors.verdict}: in {resolution['tangent_dimension']} dimensions it "
            f"is {_fitted(resolution['fits'][0])}, on a scale where flat lies within "
            f"±{resolution['margin']} and a whole 2-sphere has +4. Planted spaces of this "
            "dimension, size and noise were told apart."
        )
    if vectors.metric == "cosine":
        said += " It concerns directions alone, which cosine puts on a sphere whatever the data."
    return said


def answers(vectors: MeasuredVectors) -> list[str]:
    ladder = [on_the_ladder(STATISTICS[key], key, vectors.tests) for key in ("ollivier", "delta")]
    caveat = "Both of these also follow dimension and clustering, so neither shows curvature."
    return [_dimension(vectors), *ladder, caveat]


def _fitted(fit: Mapping[str, float]) -> str:
    return f"{fit['curvature']:+.2f} [{fit['low']:+.2f}, {fit['high']:+.2f}]"


def _obstacle(vectors: MeasuredVectors) -> str:
    resolution, counts = vectors.resolution, vectors.counts
    tangent, needed = resolution["tangent_dimension"], resolution["points_needed"] or 0
    more = "A larger sample" if counts["points"] > max(counts["sample"], needed) else "More points"
    if vectors.tied and resolution["obstacle"] in ("line", "tangent", "noise"):
        return (
            "many neighbours are exactly equally far, as on a grid or among coarse whole numbers, "
            "and patches of such points could not be judged. Finer values could resolve it."
        )
    match resolution["obstacle"]:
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
    small_patches, large_patches = map(_fitted, resolution["fits"])
    if resolution["obstacle"] == "null":
        way_out = "Euclidean distances" if vectors.metric == "cosine" else more
        return (
            f"it is {small_patches}, but flat data that is treated alike shows as much. "
            f"{way_out} could resolve it."
        )
    return (
        f"it is {small_patches}, and {large_patches} in patches twice as large: neither flat nor "
        f"curved alike throughout. {more} could resolve it, unless it varies from place to place."
    )


def _dimension(vectors: MeasuredVectors) -> str:
    counts = vectors.counts
    value = "undefined"
    if vectors.dimension and math.isfinite(vectors.dimension):
        digits = 2 if (vectors.dimension_error or 1) < 0.5 else 1
        value = f"{vectors.dimension:.{digits}f} ± {vectors.dimension_error:.{digits}f}"
    said = f"The intrinsic dimension of {counts['points']:,} points is {value}"
    if noise := vectors.whole_null:
        said += f", and one draw of noise with their covariance has {noise['dimension']:.1f}"
    said += "."
    if vectors.tied:
        said += " Neighbours are often equally far, so it comes from how their number grows."
    if outliers := counts.get("outliers"):
        said += f" Rows that lie 10,000 times as far out as the others were left out: {outliers:,}."
    if counts["drawn"] < counts["rows"]:
        said += f" They are a random sample of the {counts['rows']:,} rows."
    if counts["sample"] < counts["points"]:
        said += f" The verdict and the nulls use {counts['sample']:,} of them"
        test = vectors.tests["isotropic"]["dimension"]
        said += f", whose dimension is {test['observed']:.1f}." if test else "."
    return said
