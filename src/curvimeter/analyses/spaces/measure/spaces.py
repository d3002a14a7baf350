"""Fit every space at every dimension, judge the fits on held-out pairs, and draw the nulls."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from curvimeter.analyses.spaces.measure import fitting
from curvimeter.analyses.spaces.measure.descent import Fit, Target
from curvimeter.analyses.spaces.measure.layout import Layout
from curvimeter.analyses.spaces.measure.nulls import Draw, gains, nulls_of
from curvimeter.analyses.spaces.measure.subjects import Subject, broken_triangles
from curvimeter.analyses.spaces.records import CURVED, FLAT, Drawing, FitRow, Fitted, Null, Space
from curvimeter.errors import InputError, setting
from curvimeter.geometry.cloud.points import Distances
from curvimeter.geometry.cloud.shapes import is_a_tree
from curvimeter.geometry.graph.pieces import cycles
from curvimeter.progress import progress
from curvimeter.stats.nulls import Statistics, Stream, against_null, gathered
from curvimeter.tasks import run_counted
from curvimeter.threads import serial_blas

HELD_OUT, NEIGHBOURS, NULL_SAMPLE = 0.1, 10, 200
# Over flat space: as a share of its distortion, and in all.
LEAST_GAIN, LEAST_DIFFERENCE = 0.02, 1e-4
_MOST_LINKS = 3000


@dataclass(frozen=True, repr=False)
class SpaceFit:
    """Points placed in one space. `curvature` is in the data's units, to the power −2."""

    space: Space
    dimension: int
    curvature: float
    curvature_low: float
    curvature_high: float
    scaled_curvature: float
    distortion: float
    held_out_distortion: float
    recall: float
    converged: bool
    at_bound: bool
    names: Sequence[Hashable]  # of the points that were placed
    _layout: Layout

    @property
    def coordinates(self) -> np.ndarray:
        """`[points, dimension]` if the curvature is 0. Otherwise a further column comes first.

        Points then lie on the unit sphere or hyperboloid, whose distances √|curvature| divides.
        """
        return self._layout.coordinates()

    def distances(self) -> np.ndarray:
        """`[points, points]`, in the data's units."""
        return self._layout.distances()

    @property
    def filename(self) -> str:
        return f"{self.space}_{self.dimension}.csv"

    def table(self) -> pd.DataFrame:
        """The coordinates, after a column of names."""
        axes = pd.DataFrame(self.coordinates).add_prefix("x")
        return pd.DataFrame({"name": list(map(str, self.names))}).join(axes)

    def __repr__(self) -> str:
        state = "" if self.converged else ", not converged"
        return (
            f"<SpaceFit: {len(self.names):,} points in {self.dimension} {self.space} dimensions, "
            f"curvature {self.curvature:.3g}, distortion {self.distortion:.4f}{state}>"
        )


class Placing:
    """One sample of a subject, with a tenth of its pairs held out."""

    def __init__(self, subject: Subject, dimensions: Sequence[int], sample: int, seed: int) -> None:
        count = min(len(subject.names), sample)
        if max(dimensions) >= count:
            raise InputError(
                f"{count} points span fewer than {max(dimensions)} dimensions. Lower "
                f"{setting('dimensions')}."
            )
        self.subject, self.seed = subject, seed
        self.places, distances = subject.sampled(sample, seed)
        if subject.kind == "distances" and (share := broken_triangles(distances, seed)):
            broken = "triangles in 100,000 that break the triangle inequality, and so fit no space"
            subject.notes.count(broken, times=round(100_000 * share))
        subject.notes.count(
            "points beyond the sample, not placed", times=len(subject.names) - count
        )
        subject.notes.say()
        self.whole = Target.of(distances)
        self.unit = float(distances.max() / self.whole.distances.max())
        is_held = np.tril(np.random.default_rng([seed, 4]).random(distances.shape) < HELD_OUT, -1)
        self.is_held = (is_held | is_held.T) & self.whole.known

    def fits(
        self, dimensions: Sequence[int], curved: Collection[Space], threads: int
    ) -> Iterator[tuple[SpaceFit, bool]]:
        """Each fit to all pairs, and whether it beat flat space on held-out ones."""
        with _threaded(threads) as pool:
            whole = replace(self.whole, pool=pool)
            seen = replace(whole, known=whole.known & ~self.is_held)
            for dimension in progress(dimensions, "dimensions"):
                judged = fitting.fit_spaces(seen, dimension, curved)
                errors = {space: self._held_out_errors(fit) for space, fit in judged.items()}
                for space, fit in fitting.refitted(whole, judged).items():
                    fit = fit._replace(converged=fit.converged and judged[space].converged)
                    both_converged = fit.converged and judged[FLAT].converged
                    beats_flat = both_converged and _is_lower(errors[space], errors[FLAT])
                    yield self._described(whole, space, fit, errors[space]), beats_flat

    def _held_out_errors(self, fit: Fit) -> np.ndarray:
        """Each point's sum of them, in units of the mean number of such pairs that a point has."""
        errors = np.abs(fit.layout.distances() * self.whole.inverse - 1)
        return np.asarray(errors.sum(axis=1, where=self.is_held) / self.is_held.sum(axis=1).mean())

    def _described(self, whole: Target, space: Space, fit: Fit, errors: np.ndarray) -> SpaceFit:
        layout, per_area = fit.layout, self.unit**-2
        at_bound = abs(layout.curvature) > 0.999 * max(map(abs, fitting.bounds_of(space, whole)))
        low = high = np.nan  # at the bound, every sample of the points would agree for that reason
        if not at_bound:
            low, high = fitting.curvature_interval(whole, space, fit, self.seed)
        return SpaceFit(
            space=space,
            dimension=layout.points.shape[1],
            curvature=layout.curvature * per_area,
            curvature_low=low * per_area,
            curvature_high=high * per_area,
            scaled_curvature=layout.curvature,
            distortion=fit.distortion,
            held_out_distortion=float(errors.mean()),
            recall=_recall(whole.distances, layout.distances()),
            converged=fit.converged,
            at_bound=at_bound,
            names=[self.subject.names[place] for place in self.places],
            _layout=layout.scaled(self.unit),
        )


def measure_spaces(
    subject: Subject,
    dimensions: Sequence[int],
    sample: int,
    replicates: int,
    seed: int,
    threads: int,
) -> tuple[Fitted, list[SpaceFit]]:
    dimensions = sorted(set(dimensions))
    placing = Placing(subject, dimensions, sample, seed)
    judged = list(placing.fits(dimensions, CURVED, threads))
    fits = [fit for fit, _ in judged]
    places, distances = subject.sampled(min(max(NULL_SAMPLE, 4 * dimensions[-1]), sample), seed)
    with serial_blas():
        observed = gains(distances, dimensions)
        is_tree = is_treelike(subject, distances, seed)
        draws = {} if is_tree else nulls_of(subject, places, distances)
        nulls = {
            name: _null(
                observed, partial(replicate, draw, dimensions), seed, number, replicates, threads
            )
            for number, (name, draw) in enumerate(draws.items())
        }
    drawings = [_drawing(fit) for fit in fits if fit.dimension == 2]
    record = Fitted(
        kind=subject.kind,
        points=len(subject.names),
        sample=len(placing.places),
        null_sample=len(places),
        rows=[_row(fit, beats_flat) for fit, beats_flat in judged],
        is_a_tree=is_tree,
        observed={name: float(np.asarray(observed[name])) for name in (*CURVED, "delta")},
        distortions=_distortions(observed),
        nulls=nulls,
        drawings=drawings,
        links=_links(subject, placing.places) if drawings else [],
        reading=subject.notes.tallies(examples=False),
    )
    return record, fits


def is_treelike(subject: Subject, distances: np.ndarray, seed: int) -> bool:
    if subject.graph:
        return not cycles(subject.graph)
    return is_a_tree(Distances(distances), np.random.default_rng(seed))


def replicate(draw: Draw, dimensions: Sequence[int], stream: Stream) -> Statistics | None:
    """One draw of a null. One whose fits did not converge is drawn once more."""
    for _ in range(2):
        if (distances := draw(stream)) is None:
            return None
        statistics = gains(distances, dimensions)
        if all(np.isfinite(statistics[space]) for space in CURVED):
            return statistics
    return None


@contextmanager
def _threaded(threads: int) -> Iterator[ThreadPoolExecutor | None]:
    with serial_blas(), ThreadPoolExecutor(threads) as pool:
        yield pool if threads > 1 else None


def _null(
    observed: Statistics,
    draw: partial[Statistics | None],
    seed: int,
    number: int,
    replicates: int,
    threads: int,
) -> Null:
    streams = np.random.default_rng([seed, 5, number]).spawn(replicates)
    drawn = gathered(run_counted(draw, streams, threads, "nulls"))
    tests = {name: against_null(observed[name], drawn.get(name, [])) for name in (*CURVED, "delta")}
    return Null(tests=tests, distortions=_distortions(drawn) if drawn else {})


def _distortions(statistics: Statistics) -> dict[str, Any]:
    return {space: statistics[f"{space}_distortions"] for space in (FLAT, *CURVED)}


def _is_lower(errors: np.ndarray, of_flat_space: np.ndarray) -> bool:
    """By a margin, and by three standard errors over points. Each pair is counted at both ends."""
    saved = of_flat_space - errors
    by_chance = 3 * saved.std(ddof=1) * np.sqrt(2 / len(saved))
    return bool(saved.mean() > max(LEAST_GAIN * of_flat_space.mean(), LEAST_DIFFERENCE, by_chance))


def _recall(true: np.ndarray, fitted: np.ndarray) -> float:
    """A neighbour that ties with the last true one counts, as many do in a graph."""
    count = min(NEIGHBOURS, len(true) // 4)
    np.fill_diagonal(fitted, np.inf)
    nearest = np.argpartition(fitted, count - 1, axis=1)[:, :count]
    reach = np.partition(true, count, axis=1)[:, count, None]
    return float((np.take_along_axis(true, nearest, axis=1) <= reach).mean())


def _row(fit: SpaceFit, beats_flat: bool) -> FitRow:
    values = vars(fit) | {"beats_flat": beats_flat}
    return FitRow(**{name: values[name] for name in FitRow.__annotations__})  # type: ignore[typeddict-item]


def _drawing(fit: SpaceFit) -> Drawing:
    """The Poincaré disc, or the sphere from above its centre, or the plane."""
    points = fit.coordinates
    if fit.curvature:
        height, around = points[:, :1], points[:, 1:]
        stretch = (
            1 / (1 + height)
            if fit.curvature < 0
            else 1 / np.sinc(np.arccos(height.clip(-1, 1)) / np.pi)
        )
        points = around * stretch
    x, y = (points / (1 if fit.curvature else np.abs(points).max())).round(4).T
    return Drawing(space=fit.space if fit.curvature else FLAT, x=x, y=y)


def _links(subject: Subject, places: np.ndarray) -> list[list[int]]:
    """None for a sample, whose edges are nearly all to points that are not drawn."""
    graph = subject.graph
    is_whole = graph and len(places) == graph.nodes and len(graph.edges) <= _MOST_LINKS
    return graph.edges.tolist() if graph and is_whole else []
