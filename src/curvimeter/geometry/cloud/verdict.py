"""Is a cloud curved? It is judged only where planted spaces like it are judged rightly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from curvimeter.geometry.cloud import patches, shapes
from curvimeter.geometry.cloud.patches import MARGIN, Fit, fit_patches
from curvimeter.geometry.cloud.planted import Planted
from curvimeter.geometry.cloud.points import Points
from curvimeter.stats.nulls import LEVEL
from curvimeter.stats.verdicts import Verdict

SCALES_AGREE = 4 / 3  # the most by which a true curvature changes when patches double
MIXED = 1 / 8  # this share of patches with the opposite sign denies a verdict
PLANTINGS = 3
Obstacle = Literal[
    "ties",
    "line",
    "dimension",
    "tangent",
    "points",
    "not euclidean",
    "fills",
    "noise",
    "interval",
    "scale",
    "mixed",
    "null",
]
SIGNS: dict[Verdict, int] = {"positive": 1, "flat": 0, "negative": -1}


@dataclass
class Judgement:
    tangent_dimension: int
    verdict: Verdict = "unresolved"
    obstacle: Obstacle | None = None  # why it is unresolved
    points_needed: int | None = None  # for patches to fit
    patch: int | None = None
    fits: list[dict[str, float]] = field(default_factory=list)  # at that size, and at twice it
    planted: dict[str, list[dict[str, float | str]]] = field(default_factory=dict)
    false_alarms: dict[str, int] = field(default_factory=dict)  # by null, for a curved verdict
    margin: float = MARGIN
    fills: bool = False  # the patches have every dimension that the points span

    def repeats_on(self, points: Points, stream: np.random.Generator) -> bool:
        """Whether other points, treated alike, get the same verdict."""
        if patches.tangent_dimension(points, stream) != self.tangent_dimension or not self.patch:
            return False
        verdict, _ = _rule(*_two_scales(points, self.tangent_dimension, self.patch, stream))
        return verdict == self.verdict

    def hold_against(self, null: str, repeated: Sequence[bool]) -> None:
        """A curved verdict falls if a flat null gets it too often."""
        self.false_alarms[null] = sum(repeated)
        if np.mean(repeated) > LEVEL:
            self.verdict, self.obstacle = "unresolved", "null"


def judge(points: Points, dimension: float, seed: int) -> Judgement:
    """Say whether the points are curved, or what prevents an answer.

    `dimension` is TwoNN's estimate, which noise raises.
    """
    stream = np.random.default_rng([seed, 1])
    count = len(points)
    dimension = np.nan_to_num(dimension, nan=1)
    if shapes.all_tie(points, stream):
        return Judgement(0, obstacle="ties")
    span = shapes.span(points, stream)
    if span > 1 and shapes.is_a_tree(points, stream):
        return Judgement(0, verdict="tree")
    gap = patches.tangent_dimension(points, stream)
    # Too wide a tangent space is that of what holds the data, as a sphere holds a flat torus.
    # TwoNN reads low by up to a sixth.
    has_tangent = gap is not None and gap <= 1.2 * dimension + 0.2
    tangent = gap if gap and has_tangent else max(round(dimension), 1)
    if tangent < 2:
        return Judgement(tangent, obstacle="line" if dimension < 1.5 else "tangent")
    least = patches.least_patch(tangent)
    if least > patches.MAX_PATCH:
        return Judgement(tangent, obstacle="dimension")
    if not has_tangent:
        return Judgement(tangent, obstacle="tangent")
    size = patches.patch_size(count, tangent)
    if size is None:
        return Judgement(tangent, obstacle="points", points_needed=2 * patches.MIN_PATCHES * least)
    if not shapes.is_locally_euclidean(points, tangent, size, stream):
        return Judgement(tangent, obstacle="not euclidean")
    if tangent == span and shapes.is_hollow(points, stream):
        return Judgement(tangent, obstacle="fills", fills=True)
    fits = _two_scales(points, tangent, size, stream)
    judgement = Judgement(tangent, patch=size, fits=[fit._asdict() for fit in fits])
    for truth, sign in SIGNS.items():
        judgement.planted[truth] = []
        for _ in range(PLANTINGS):
            small, large = _planted(sign, count, tangent, size, fits[0], stream)
            judgement.planted[truth].append({**small._asdict(), "verdict": _rule(small, large)[0]})
    judgement.verdict, judgement.obstacle = _rule(*fits)
    judgement.fills = tangent == span
    if not _told_apart(judgement):
        judgement.verdict, judgement.obstacle = "unresolved", "noise"
    return judgement


def _told_apart(judgement: Judgement) -> bool:
    """Whether every planted space got its true verdict."""
    for truth, plantings in judgement.planted.items():
        allowed = {truth}
        # Planted flat space may be unresolved, unless the data is to be called flat.
        if truth == "flat" and judgement.verdict != "flat":
            allowed.add("unresolved")
        if any(planting["verdict"] not in allowed for planting in plantings):
            return False
    return True


def _planted(
    sign: int, count: int, dimension: int, size: int, data: Fit, stream: np.random.Generator
) -> list[Fit]:
    """The fits at both scales of a space of known curvature, as noisy as `data`."""
    clean = Planted.draw(sign, count, dimension, stream)
    noisy = clean.as_noisy_as(data, fit_patches(clean, dimension, size, stream), stream)
    return _two_scales(noisy, dimension, size, stream)


def _two_scales(
    points: Points, dimension: int, size: int, stream: np.random.Generator
) -> list[Fit]:
    return [fit_patches(points, dimension, patch, stream) for patch in (size, 2 * size)]


def _rule(small: Fit, large: Fit) -> tuple[Verdict, Obstacle | None]:
    """The verdict that the fits at both scales support, and the obstacle if there is none."""
    low, high = min(small.low, large.low), max(small.high, large.high)
    if low > -MARGIN and high < MARGIN:
        return "flat", None
    if not (low > MARGIN or high < -MARGIN):
        return "unresolved", "interval"
    if not 1 / SCALES_AGREE < small.curvature / large.curvature < SCALES_AGREE:
        return "unresolved", "scale"
    opposite = small.negative + large.negative if low > 0 else small.positive + large.positive
    if opposite / 2 >= MIXED:
        return "unresolved", "mixed"
    return ("positive" if low > 0 else "negative"), None
