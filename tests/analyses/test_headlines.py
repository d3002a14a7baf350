"""What the headlines say in the cases where a plain test would mislead."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from support import data_file

import curvimeter
from curvimeter.analyses.corpus.records.differences import Differences
from curvimeter.analyses.corpus.section.family import differing
from curvimeter.analyses.corpus.section.weighing import weigh
from curvimeter.analyses.uncertainty.measure.verdict import judge
from curvimeter.analyses.vectors.trials import clouds
from curvimeter.geometry.riemann.softmax.family import Family
from curvimeter.geometry.riemann.softmax.leading import leading_planes
from curvimeter.stats.added_value import logistic_fits
from curvimeter.stats.nulls import against_null
from curvimeter.stats.reliability import overconfidence


@pytest.mark.parametrize(
    "graph",
    [nx.complete_graph(6), nx.star_graph(9), nx.path_graph(2), nx.complete_bipartite_graph(3, 4)],
)
def test_a_graph_with_no_other_rewiring_cannot_be_tested(graph, tmp_path):
    result = curvimeter.graph_geometry(graph, threads=1)
    assert result.answer.startswith("It cannot be tested")
    assert "no different" not in str(result.summary())
    assert result.tests.p.isna().all()
    assert result.tests.observed["mean"] == pytest.approx(result.table.ollivier.mean())


def test_a_tree_is_named_and_a_positive_graph_is_not_called_negative():
    assert "It is a tree" in curvimeter.graph_geometry(nx.balanced_tree(3, 3), threads=1).answer
    # Dense and without triangles: positive, and still below its null.
    blown_up_pentagon = nx.lexicographic_product(nx.cycle_graph(5), nx.empty_graph(5))
    result = curvimeter.graph_geometry(nx.convert_node_labels_to_integers(blown_up_pentagon))
    assert result.tests.null["mean"] > result.tests.observed["mean"] > 0
    assert "is less than" in result.answer
    assert "negativ" not in result.answer


def test_the_methods_say_that_masses_were_weighted(tmp_path):
    curvimeter.graph_geometry(nx.karate_club_graph(), weight="weight", threads=1).save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "masses in proportion to the weights" in page
    assert "even masses" not in page


def test_the_signed_gap_has_the_jackknifes_interval():
    stream = np.random.default_rng(0)
    group = np.repeat(np.arange(12), 30)
    confidence, correct = stream.random(360), stream.random(360) < stream.random(12)[group]
    excess = confidence - correct
    left_out = np.array([excess[group != each].mean() for each in range(12)])
    error = np.sqrt(11 * left_out.var())
    low, high = overconfidence(confidence, correct, group)["interval"]
    assert (high - low) / 2 == pytest.approx(2.593 * error, rel=1e-3)  # Student's, 11 degrees
    assert (high + low) / 2 == pytest.approx(excess.mean())


def test_calibration_names_its_side_or_that_it_cannot_tell():
    assert "over-confident" in curvimeter.calibration_report([0.9] * 200, [1, 1, 1, 0] * 50).answer
    assert "under-confident" in curvimeter.calibration_report([0.6] * 200, [1, 1, 1, 0] * 50).answer
    in_two_groups = curvimeter.calibration_report([0.6] * 8, [1] * 4 + [0] * 4, [0] * 4 + [1] * 4)
    assert in_two_groups.answer.startswith("It cannot be tested")


@pytest.mark.parametrize(
    ("table", "said", "unsaid"),
    [
        (np.eye(60), "equally far from every other", "line"),
        (clouds.tree_distances(np.random.default_rng(0), 120), "distances of a tree", "More"),
        (load_digits().data[:250], "cannot be tested", "47"),
        (np.random.default_rng(0).random((400, 2)), "fill their space", "+0.00"),
    ],
)
def test_vectors_that_no_fit_suits_are_named(table, said, unsaid, tmp_path):
    metric = "precomputed" if "tree" in said else "euclidean"
    result = curvimeter.vector_geometry(table, metric, threads=1)
    assert said in result.answer
    assert unsaid not in result.answer
    if "equally" in said:
        result.save(tmp_path)
        assert "No curvature was fitted" in (tmp_path / "report.html").read_text()


def test_cities_are_slightly_positive():
    table = pd.read_csv(data_file("usca312.csv"), header=None).to_numpy(float)
    assert "slightly positive" in curvimeter.vector_geometry(table, "precomputed").answer


def test_copies_of_predictions_count_once_and_rounded_confidences_are_no_copies():
    stream = np.random.default_rng(0)
    confidence = stream.beta(5, 1.5, 1000)
    correct = stream.random(1000) < confidence
    once = curvimeter.calibration_report(confidence, correct)
    thrice = curvimeter.calibration_report(np.tile(confidence, 3), np.tile(correct, 3))
    assert thrice.overconfidence["interval"] == pytest.approx(
        once.overconfidence["interval"], abs=0.002
    )
    for digits in 1, 2, 3:
        assert curvimeter.calibration_report(confidence.round(digits), correct).groups == 1000


def test_a_small_average_gap_does_not_hide_large_errors_both_ways():
    stream = np.random.default_rng(0)
    confidence = stream.uniform(0.2, 1, 20_000)
    for slope in 0.3, 1:
        correct = stream.random(20_000) < 0.58 + slope * (confidence - 0.6)
        answer = curvimeter.calibration_report(confidence, correct).answer
        assert "on average they are over-confident" in answer
        assert ("err both ways" in answer) == (slope < 1)


def test_city_blocks_are_no_smooth_space():
    square = np.random.default_rng(0).random((400, 2))
    result = curvimeter.vector_geometry(cdist(square, square, "cityblock"), "precomputed")
    assert result.verdict == "unresolved"


def rank_tests_of(**observed):
    null = np.random.default_rng(0).normal(0, 0.001, 39)
    return {name: against_null(observed.get(name, 0), null) for name in ("mean", "share_positive")}


def test_question_one_needs_both_nulls_and_a_steady_sign():
    def row(difference, edges=1000):
        values = {"observed": {"share_positive": difference}, "rewired": {"share_positive": 0}}
        values["shuffled"] = values["rewired"]
        return {"edges": edges, "values": values}

    def robust(shuffled=0.05, **others):
        controls = {
            "rewired": rank_tests_of(share_positive=0.05),
            "shuffled": rank_tests_of(share_positive=shuffled),
        }
        weighed = weigh(controls, 2000, **{"settings": steady, "without_order": row(0)} | others)
        return [name for name, each in weighed.items() if each.is_robust]

    steady = [row(0.01), row(0.02, edges=1500)]
    not_counted = [row(-0.01, edges=100), row(-0.01, edges=2000)]
    assert robust(settings=steady + not_counted, without_repeats=row(0.03)) == ["share_positive"]
    assert robust(without_repeats=row(0.02)) == robust(without_order=row(0.04)) == []
    assert robust(settings=steady[:1]) == robust(settings=[*steady, row(-0.01)]) == []
    assert robust(shuffled=0) == robust(sizes=[row(-0.01)]) == []


def test_corpora_differ_by_the_whole_family_and_not_by_one_near_miss():
    def differing_among(*values):
        rows = [
            {"statistic": n, "difference": v, "low": v - 1, "high": v + 1}
            for n, v in enumerate(values)
        ]
        record = Differences(tokens=0, min_count=0, corpora=[], rows=rows)
        return [row["statistic"] for row in differing(record)]

    assert differing_among(0, 3, 3, 3, -3, 3, 3) == [1, 2, 3, 4, 5, 6]
    assert differing_among(1.1, 0, 0, 0, 0, 0, 0) == []


def test_a_null_stands_beside_the_model_on_its_own_states_unless_too_many_are_lost():
    stream = np.random.default_rng(0)
    states = pd.DataFrame({"sectional": -stream.lognormal(size=160), "entropy": 1.0})
    states["unit"] = states.index // 4
    states["dealt_sectional"] = 0.7 * states.sectional.where(states.index % 3 == 0)
    states["untrained_sectional"] = states.dealt_sectional.where(states.sectional > -2)
    nulls = judge(states, "sectional", ["dealt", "untrained"], 200, 0)["nulls"]
    dealt, untrained = nulls["dealt"], nulls["untrained"]
    assert dealt["model"]["value"] == pytest.approx(states.sectional[::3].median())
    assert dealt["share"]["value"] == pytest.approx(0.7)
    assert dealt["median"]["value"] / dealt["model"]["value"] == dealt["share"]["value"]
    assert untrained["lost"] == (states.sectional[::3] <= -2).sum() > 6
    assert untrained["difference"]["interval"] is None


def test_leading_planes_lie_among_the_fisher_metrics_top_eigenvectors():
    stream = np.random.default_rng(0)
    weight = stream.normal(size=(80, 9)) * np.arange(1, 10)
    family = Family.of(weight, None, 1)
    (probability,) = family.probabilities(stream.normal(size=(1, 9)) / 15)
    metric = np.cov(weight, rowvar=False, aweights=probability, ddof=0)
    three, nine = leading_planes(np.linalg.cholesky(metric), [3, 9], 2000, stream).reshape(2, -1, 9)
    assert np.abs(three @ np.linalg.eigh(metric)[1][:, :-3]).max() < 1e-8
    whitened = nine @ np.linalg.cholesky(metric)
    assert np.cov(whitened.T) / whitened.var() == pytest.approx(np.eye(9), abs=0.1)


def by_leading_directions(family, hidden, seed, dealt=False):
    states = hidden[:, -1]

    def as_they_are(batch):
        return family.probabilities(states[batch])

    chances = family.dealt(states, np.random.default_rng(seed)) if dealt else as_they_are
    table = family.curvature(chances, len(states), {}, seed, leading_at=range(len(states)))
    return table.filter(like="leading")


def test_leading_directions_have_a_null_that_keeps_each_states_probabilities():
    """Three directions among four likely words span their simplex, whichever words those are."""
    stream = np.random.default_rng(0)
    family = Family.of(np.eye(12), None, 1)
    logits = stream.permuted(np.tile([9.0] * 4 + [0] * 8, (10, 1)), axis=1)
    for dealt in False, True:
        table = by_leading_directions(family, logits[:, None], 0, dealt)
        assert table.to_numpy() == pytest.approx(0.25, abs=1e-3)
    # A product of coins is flat, until its probabilities go to the wrong words.
    family = Family.of(np.array(list(product((-1.0, 1.0), repeat=5))), None, 1)
    hidden = stream.normal(size=(10, 1, 5))
    assert by_leading_directions(family, hidden, 0).abs().max().item() < 1e-9
    assert by_leading_directions(family, hidden, 0, dealt=True).abs().median().item() > 0.01


def test_refits_agree_with_scikit_learn():
    stream = np.random.default_rng(0)
    features, counts = stream.normal(size=(90, 4)), stream.poisson(1, (3, 90))
    label = stream.random(90) < expit(2 * features[:, 0] - 1)
    for fitted, times in zip(logistic_fits(features, label, counts), counts, strict=True):
        peer = LogisticRegression(class_weight="balanced", tol=1e-9)
        peer.fit(features.repeat(times, axis=0), label.repeat(times))
        assert fitted == pytest.approx(np.r_[peer.intercept_, peer.coef_[0]], abs=1e-4)


def test_the_tiny_studys_answers_say_so_first_and_settle_the_articles_experiment(finished):
    study = curvimeter.load_study(finished.folder)
    for result in study.softmax["main"], study.branches["real_geodesic"]:
        assert result.answer.startswith("This model is very small or barely trained")
    assert "Its bending shows nothing" in study.branches["real_geodesic"].answer
    report = (finished.folder / "results/report.html").read_text()
    assert report.count("since curvature is zero everywhere") == 2
    probe = finished.read("branches/real_geodesic/probe.json")
    assert probe["verdict"] == "undetermined"
    assert probe["flat_twin"]["confidence_difference"] < 1e-6
    assert probe["flat_twin"]["riemann"] < 1e-9 < 1e-3 < probe["flat_twin"]["riemann_of_the_head"]
    assert finished.read("branches/fisher_rao/probe.json")["flat_twin"] is None
