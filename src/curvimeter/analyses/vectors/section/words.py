"""Sentences that follow from the geometry of a table of vectors."""

import math

import numpy as np

from curvimeter.analyses.vectors.records import Explained, MeasuredVectors, Resolution
from curvimeter.analyses.vectors.section.fits import fitted
from curvimeter.analyses.vectors.section.obstacles import obstacle
from curvimeter.geometry.cloud.verdict import SCALES_AGREE
from curvimeter.report.section import Answer
from curvimeter.report.words import TOY, capitalised

STATISTICS: dict[str, str] = {
    "dimension": "Intrinsic dimension",
    "ollivier": "Neighbour-graph curvature",
    "delta": "δ-hyperbolicity",
    "triangles": "Curvature of triangles",
}


def explained(vectors: MeasuredVectors) -> Explained:
    return Explained(**vars(vectors), explanation=str(answer(vectors)))


def answer(vectors: MeasuredVectors) -> Answer:
    caveats, warning = [], TOY if vectors.of_a_toy else ""
    if vectors.metric == "cosine":
        caveats.append(
            "It concerns directions alone, which cosine puts on a sphere whatever the data."
        )
    if vectors.verdict == "tree":
        reason = (
            "Every sample of the points has exactly the distances of a tree. That is the extreme "
            "of negative curvature, and is no smooth space, so it has no value to fit."
        )
        return Answer("They form a tree.", reason, caveats, warning)
    if vectors.verdict != "unresolved":
        return Answer(*_resolved(vectors), caveats, warning)
    verdict = "It is unresolved." if vectors.resolution["fits"] else "It cannot be tested."
    if vectors.resolution["obstacle"] in ("tangent", "noise") and math.isfinite(
        vectors.dimension or math.nan
    ):
        caveats.insert(0, f"Locally they vary in about {vectors.dimension:.0f} dimensions.")
    caveats.append("To choose a space for them, use the command “curvimeter spaces”.")
    return Answer(verdict, capitalised(obstacle(vectors)), caveats, warning)


def methods(vectors: MeasuredVectors, title: str) -> str:
    counts, resolution = vectors.counts, vectors.resolution
    estimator = "the growth of the number of neighbours with distance" if vectors.tied else "TwoNN"
    judged = "No curvature was fitted, since the points did not allow it."
    if vectors.verdict == "tree":
        judged = "A tree was recognised by the four-point condition, on samples of the points."
    elif resolution["fits"]:
        judged = (
            "Curvature is the median sectional curvature of quadratic surfaces fitted to patches "
            f"of {resolution['patch']} points and of twice that, and was checked on simulated "
            "spaces of the same dimension, size and noise."
        )
    return (
        f"The intrinsic dimension of {counts['points']:,} points of {title} was estimated by "
        f"{estimator}. On {counts['sample']:,} of them, each statistic was set against 39 draws "
        f"from each of four flat nulls. {judged}"
    )


def slight_sign(resolution: Resolution) -> int:
    """The sign of a curvature within the margin, or 0 if fitting error could explain it.

    That error fades as patches shrink, and a true curvature does not.
    """
    small, large = resolution["fits"]
    sides = {np.sign(fit[end]) for fit in (small, large) for end in ("low", "high")}
    if sides not in ({1}, {-1}) or abs(small["curvature"]) < resolution["margin"] / 4:
        return 0
    fades = large["curvature"] / small["curvature"] > SCALES_AGREE
    return 0 if fades else int(sides.pop())


def _resolved(vectors: MeasuredVectors) -> tuple[str, str]:
    """The verdict and its reason."""
    resolution = vectors.resolution
    tangent, fit = resolution["tangent_dimension"], resolution["fits"][0]
    if resolution.get("fills"):
        return (
            "Flat, since they fill their space.",
            f"With points in all its {tangent} dimensions a fit is forced to give zero, so a "
            "curved surface under thick noise could look the same.",
        )
    reason = (
        f"They lie on a surface of {tangent} dimensions, whose median curvature is {fitted(fit)}. "
        "This scale is set by how far the points spread. On it, flat is within "
        f"±{resolution['margin']}, and a whole globe has +4."
    )
    if vectors.verdict != "flat":
        shape = "sphere" if vectors.verdict == "positive" else "saddle"
        return f"Their curvature is {vectors.verdict}, as on a {shape}.", reason
    if sign := slight_sign(resolution):
        return (
            f"Nearly flat, and slightly {'positive' if sign > 0 else 'negative'}.",
            f"{reason} So slight a value could also be a small error in the distances.",
        )
    if fit["low"] > 0 or fit["high"] < 0:
        reason += " It misses zero by no more than fitting error could explain."
    return "Flat.", reason


def _two_dimensions(vectors: MeasuredVectors) -> str:
    """Why the verdict's dimension is not the estimated one, if it is not."""
    resolution, estimate = vectors.resolution, vectors.dimension
    tangent = resolution["tangent_dimension"]
    is_named = resolution["fits"] or resolution["obstacle"] in ("points", "fills", "dimension")
    if not (is_named and estimate and math.isfinite(estimate)) or abs(tangent - estimate) < 0.75:
        return ""
    if (
        resolution["obstacle"] == "dimension"
        and vectors.counts["sample"] < vectors.counts["points"]
    ):
        return f" The {tangent} above is for the sample, since an estimate moves with their number."
    cause = "counts noise as dimensions" if estimate > tangent else "reads low in many dimensions"
    return f" Whole patches span {tangent}, and an estimate from nearest neighbours {cause}."


def of_the_dimension(vectors: MeasuredVectors) -> str:
    counts = vectors.counts
    value = "undefined"
    if vectors.dimension and math.isfinite(vectors.dimension):
        digits = 2 if (vectors.dimension_error or 1) < 0.5 else 1
        value = f"{vectors.dimension:.{digits}f} ± {vectors.dimension_error:.{digits}f}"
    said = f"Locally, the {counts['points']:,} points have a dimension of {value}"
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
    return said + _two_dimensions(vectors)
