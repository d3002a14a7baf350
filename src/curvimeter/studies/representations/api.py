"""The public function for a table of vectors."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, cast

import numpy as np

from curvimeter.errors import InputError, whole_number
from curvimeter.geometry.cloud import measures
from curvimeter.geometry.cloud.dimension import (
    across_scales,
    by_growth,
    has_ties,
    intrinsic_dimension,
    two_nn,
)
from curvimeter.geometry.cloud.given import MIN_POINTS, as_table, given_points, metric_of
from curvimeter.geometry.cloud.ladder import ladder, matched_noise
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.points import Distances, Vectors
from curvimeter.geometry.cloud.verdict import SIGNS, Judgement, judge
from curvimeter.geometry.graph.measures import ollivier
from curvimeter.io.notes import Notes
from curvimeter.report.vector_sentences import explanation
from curvimeter.stats.nulls import MIN_REPLICATES, RankTests, null_test
from curvimeter.studies.representations.labelled import group_figures, most_curved
from curvimeter.studies.representations.stages.vector_geometry import Resolution, VectorGeometry
from curvimeter.threads import run_threaded, serial_blas, thread_count


def vector_geometry(
    vectors: Any,
    metric: str | None = None,
    *,
    labels: Sequence[object] | None = None,
    names: Sequence[object] | None = None,
    sample: int = 2000,
    seed: int = 0,
    threads: int | None = None,
) -> VectorGeometry:
    """The dimension and curvature of points `[n, d]`, and whether they mean anything.

    `metric` is `euclidean`, `cosine` (directions alone) or `precomputed` (a matrix of distances).
    Without it, a square table with a zero diagonal is distances, and any other is Euclidean.
    `verdict` is `positive`, `negative`, `flat` or `unresolved`, and `explanation` says why.
    `dimension` is TwoNN's. `table` sets each statistic of `sample` points against each null.
    `labels` give `groups`, and they or `names` name the most curved `edges`.
    """
    whole_number("seed", seed, 0)
    threads, table, stream = thread_count(threads), as_table(vectors), np.random.default_rng(seed)
    whole_number("sample", sample, MIN_POINTS)
    groups, called = _texts(labels, "labels", len(table)), _texts(names, "names", len(table))
    metric = metric or metric_of(table)
    given, notes = given_points(table, metric, stream), Notes("vectors")
    notes.count("repeated rows merged", times=given.repeats)
    notes.count(
        "zero vectors " + ("left out" if metric == "cosine" else "kept as one point"),
        times=given.zeros,
    )
    notes.count("rows left out that lie 10,000 times as far as the others", times=given.outliers)
    notes.count("rows outside the random sample", times=len(table) - given.drawn)
    notes.say()
    points = given.points
    with serial_blas():
        neighbours = nearest(points, measures.NEIGHBOURS, threads)
        graph = neighbours.graph(measures.GRAPH_NEIGHBOURS)
        kappa = ollivier(graph, graph.edges, measures.ALPHA, threads)
        tested = points.only(np.sort(stream.permutation(len(points))[:sample]))
        judged, tests, rungs = _against_the_ladder(tested, seed, threads)
        whole_null = _one_draw(points, stream, threads) if len(points) > sample else {}
    scales = across_scales(neighbours.distance * given.unit)
    if tied := has_ties(neighbours.distance):
        dimension, error = by_growth(neighbours.distance)
    else:
        dimension = two_nn(neighbours.distance)
        error = scales[0]["error"] * dimension / scales[0]["dimension"]
    groups, called = (None if own is None else own[given.rows] for own in (groups, called))
    found = VectorGeometry(
        verdict=judged.verdict,
        explanation="",
        dimension=dimension,
        dimension_error=error,
        tied=tied,
        ollivier=float(kappa.mean()),
        metric=metric,
        counts={
            "rows": len(table),
            "width": table.shape[1],
            "drawn": given.drawn,
            "repeats": given.repeats,
            "zeros": given.zeros,
            "outliers": given.outliers,
            "points": len(points),
            "sample": len(tested),
        },
        scales=scales,
        whole_null=whole_null,
        tests=tests,
        rungs=rungs,
        resolution=cast(Resolution, {k: v for k, v in asdict(judged).items() if k != "verdict"}),
        groups=[] if groups is None else group_figures(groups, neighbours, graph, kappa, stream),
        edges=most_curved(graph, kappa, given.rows, groups if called is None else called),
    )
    found.explanation = explanation(found)
    return found


def _texts(values: Sequence[object] | None, name: str, count: int) -> np.ndarray | None:
    if values is None:
        return None
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, str) or not hasattr(values, "__len__") or len(values) != count:
        raise InputError(f"{name} does not match the {count:,} vectors. Give one for each row.")
    return np.array(list(map(str, values)), object)


def _against_the_ladder(
    points: Vectors | Distances, seed: int, threads: int
) -> tuple[Judgement, dict[str, RankTests], dict[str, int]]:
    dimension = intrinsic_dimension(nearest(points, measures.NEIGHBOURS).distance)
    judged = judge(points, dimension, seed)
    rungs, sizes = ladder(points, dimension, seed)

    def streams(rung: str) -> list[np.random.Generator]:
        return np.random.default_rng([seed, 3, list(rungs).index(rung)]).spawn(MIN_REPLICATES)

    def draw(rung: str, stream: np.random.Generator) -> Vectors | Distances:
        return Vectors.of(rungs[rung](stream), points.on_sphere)

    def against(rung: str) -> RankTests:
        own, label = np.random.default_rng([seed, 4]), f"{rung} null"
        test = null_test(
            points,
            measures.all_measures,
            lambda _, s: draw(rung, s),
            own,
            streams(rung),
            threads,
            label,
        )
        return test.rank_tests()

    def repeats(rung: str) -> list[bool]:
        return run_threaded(lambda s: judged.repeats_on(draw(rung, s), s), streams(rung), threads)

    for rung in "flat", "clusters":
        if SIGNS.get(judged.verdict):
            judged.hold_against(rung, repeats(rung))
    return judged, {rung: against(rung) for rung in rungs}, sizes


def _one_draw(
    points: Vectors | Distances, stream: np.random.Generator, threads: int
) -> dict[str, float]:
    """A matrix has no covariance but that of its scaling, which is too dear at full size."""
    if isinstance(points, Distances):
        return {}
    drawn = Vectors.of(matched_noise(points.values)(stream) - points.origin, points.on_sphere)
    neighbours = nearest(drawn, measures.GRAPH_NEIGHBOURS, threads)
    curvature = measures.mean_curvature(neighbours, threads=threads)
    return {"dimension": two_nn(neighbours.distance), "ollivier": curvature}
