"""Results on each side of every threshold, and the words that they get."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvimeter.analyses.corpus.section.answer import answer as corpus_answer
from curvimeter.analyses.corpus.section.differences import DifferencesSection
from curvimeter.analyses.graph.section.graphs import GraphSection
from curvimeter.analyses.heads.records.comparison import Comparison
from curvimeter.analyses.heads.records.evaluation import Evaluated
from curvimeter.analyses.heads.records.probe import Probed
from curvimeter.analyses.heads.section import calibration_tables, geometry_tables
from curvimeter.analyses.heads.section.words import answer as heads_answer
from curvimeter.analyses.layers.section.words import answer as layers_answer
from curvimeter.analyses.reliability.section.reliability import ReliabilitySection
from curvimeter.analyses.uncertainty.records.verdict import SoftmaxVerdict
from curvimeter.analyses.uncertainty.section import tables as softmax_tables
from curvimeter.analyses.uncertainty.section.words import answer as softmax_answer
from curvimeter.report.words import against, with_interval
from curvimeter.stats.nulls import against_null
from curvimeter.stats.verdicts import Reading, decide

NULL = np.linspace(-0.1, 0.1, 39)
SIDES = {-1: [-0.3, -1e-5], 0: [-1e-5, 0.2], 1: [1e-5, 0.3]}


def numbers(sentence):
    return [float(own) for own in re.findall(r"[-+]\d+\.\d+", sentence.replace("−", "-"))]


def around(side, level=0):
    return {"value": level + np.mean(SIDES[side]), "interval": [level + end for end in SIDES[side]]}


@given(st.floats(-0.11, 0.11).map(lambda x: round(x, 7)), st.sampled_from([39, 99]))
def test_a_rank_tests_words_agree_with_the_numbers_that_they_print(value, count):
    null = np.linspace(-0.1, 0.1, count)
    said = against("It", against_null(value, null), "draws")
    shown, low, high = numbers(said)
    assert ("above" in said, "below" in said) == (shown > high, shown < low)
    assert (f"beyond all {count}" in said) == (abs(value) > 0.1)
    assert "SD" not in said


@pytest.mark.parametrize("side", SIDES)
def test_rounding_never_hides_which_side_of_zero_an_interval_lies(side):
    _, low, high = numbers(with_interval(around(side), "+.3f"))
    assert (low > 0) - (high < 0) == side


@pytest.mark.parametrize("value", [-0.2, -0.05, 0.2])
@pytest.mark.parametrize("fragments", [0.09, 0.11])
def test_a_corpus_headline_carries_its_caveats(value, fragments):
    test, rows = {"mean": against_null(value, NULL / 2)}, [(-0.3, -0.1), (-0.3, -0.2), (0.3, 0.1)]
    sensitivity = [
        {"edges": 900, "ollivier": a, "values": {"observed": {"mean": a}, "rewired": {"mean": b}}}
        for a, b in rows
    ]
    results = SimpleNamespace(
        controls={"rewired": test, "shuffled": test, "within_documents": test},
        measures={"ollivier": {"mean": value}},
        document_intervals={"mean": None},
        edges=1000,
        growth=[],
        without_repeats=None,
        without_order={"values": {"observed": {"mean": -0.01}, "rewired": {"mean": 0}}},
        sensitivity=sensitivity,
        fragments=fragments,
        repeats=0,
    )

    def said():
        return str(corpus_answer(results))

    different = abs(value) > 0.1
    assert said().startswith("Not beyond chance, in any robust way.")
    assert ("cannot be told apart" in said()) != different
    assert (f"changes sign in {1 if value < 0 else 2} of 3 other settings" in said()) == different
    assert ("fragments" in said()) == (fragments > 0.1)
    results.sensitivity = sensitivity[:2]
    assert said().startswith("This text is, beyond chance.") == (value < -0.1)
    assert ("its own random graphs by −0.010" in said()) == (value < -0.1)
    results.without_order["values"]["observed"]["mean"] = -0.15
    assert ("not shown to rest on which words" in said()) == (value < -0.1)
    results.without_order["values"]["observed"]["mean"] = 0
    results.sensitivity = sensitivity[:1]
    assert ("They differ, but too few other settings" in said()) == (value < -0.1)
    graph = SimpleNamespace(tests=test, has=[], null_keeps=[], edges=9, fixed_edges=0)
    of_the_graph = str(GraphSection("a", graph, None).answer)
    assert ("Yes" in of_the_graph, "is more than" in of_the_graph) == (different, value > 0.1)


@pytest.mark.parametrize(
    ("seeds", "null", "words", "absent"),
    [
        (0.0, 0.0, "same everywhere", "ceiling"),
        (0.77, 0.5, "is flat", "ceiling"),
        (0.77, 5.0, "could not have shown", "curved"),
        (1.5, 0.1, "more heads.seeds", "is flat"),
        (4.0, 5.0, "needs no fit", "curved"),
        (9.0, 5.0, "is curved", "undetermined"),
    ],
)
def test_a_verdict_says_what_it_could_see_and_the_way_forward(seeds, null, words, absent):
    def fits(size):
        return [Reading(own, own) for own in size * np.linspace(0.95, 1.05, 9)[:, None]]

    said = geometry_tables.verdict_clause(decide(fits(seeds), fits(null)))
    assert words in said
    assert absent not in said


@pytest.mark.parametrize("side", SIDES)
def test_a_branchs_sentences_follow_its_intervals(finished, side):
    folder = finished.folder / "results/branches/fisher_rao"
    found, probe = Evaluated.load(folder / "eval.json"), Probed.load(folder / "probe.json")
    found.test["manifold_minus"]["softmax"]["brier"] = around(side)
    found.thresholds["local_minus_global"] = around(side)
    said = calibration_tables.paired_differences({"a": found}, Comparison(first_minus_second=[]))
    relation = ["no different from", "worse than", "better than"][side]
    assert f"{relation} the softmax" in said.conclusion
    said = calibration_tables.thresholds({"a": found})
    assert said.conclusion == ["No difference is seen.", "They do worse.", "Yes."][side]
    senses = probe.word_senses["builtin"]["sentence_end"]
    senses["metric"] |= {"p_value": 0.01, "ratio": around(side, 1)}
    assert ("not clearly" in geometry_tables.senses_clause(senses)) == (side < 1)
    probe.verdict, probe.curvature["random_logits"]["different"] = "curved", bool(side)
    assert ("looks the same on random" in str(heads_answer({"a": probe}))) == (not side)
    for size in 0, 2 * probe.curvature["flat_margin"]:
        probe.curvature["random_logits"]["size"] = size
        assert ("curve it too" in str(heads_answer({"a": probe}))) == bool(side and size)
        table = geometry_tables.curvature({"a": probe})
        assert ("no evidence about the model" in table.conclusion) == bool(size)
        assert "Gaussian logits" in table.note


@pytest.mark.parametrize("side", SIDES)
def test_the_answer_on_calibration_follows_its_interval(side):
    scores = dict.fromkeys(("ece", "ece_high", "confidence", "accuracy", "predictions"), 0.5)
    scores |= {
        "ece_equal_mass": None,
        "reliability": dict.fromkeys(("confidence", "accuracy", "count"), ()),
    }
    scores = SimpleNamespace(ece_low=0, groups=0.5, bins=15, overconfidence=around(side), **scores)
    verdict = ReliabilitySection("a", scores).answer.verdict
    assert ["No error is seen", "over-confident", "under-confident"][side] in verdict


@pytest.mark.parametrize("side", SIDES)
def test_the_words_on_a_softmax_follow_its_intervals(finished, side):
    found = SoftmaxVerdict.load(finished.folder / "results/softmax/main/uncertainty.json")
    overall, run = found.curvature["sectional"], SimpleNamespace(perplexity=30, vocabulary=50_000)
    dealt = overall["nulls"]["dealt"] | {"difference": around(side)}
    overall |= {"verdict": ["unresolved", "positive", "negative"][side], "nulls": {"dealt": dealt}}
    assert ["unresolved", "sphere", "saddle"][side] in str(softmax_answer(run, found))
    relation = ["cannot be told from", "is higher", "is more negative"][side]
    assert relation in softmax_tables.over_all_planes(found).conclusion
    for least in 0.49, 0.51:
        dealt["share"] = {"value": 0.7, "interval": [least, 0.9]}
        assert ("mostly" in softmax_answer(run, found).verdict) == (side != 0 and least > 0.5)
    overall["nulls"]["untrained"] = dealt | {
        "median": around(0),
        "difference": {"value": side, "interval": [side - 0.1, side + 0.1]},
        "share": {"value": 0.39, "interval": [0.3, 0.6]},
    }
    assert ("equal confidence has 39%" in str(softmax_answer(run, found))) == (side != 0)
    test = {"cases": 9, "positives": 4, "known": around(1), "added": around(side)}
    found.claims = {"errors": {"entropy": test, "probabilities": test}}
    assert ("nothing clear" in softmax_tables.what_curvature_adds(found).conclusion) == (side < 1)


def test_a_difference_in_another_statistic_is_no_yes_for_the_mean():
    tests = {"mean": against_null(0, NULL), "gap": against_null(0.3, NULL)}
    row = {"edges": 900, "values": {"observed": {"gap": 0.3}, "rewired": {"gap": 0}}}
    results = SimpleNamespace(
        controls={"rewired": tests, "shuffled": tests},
        document_intervals={},
        edges=1000,
        growth=[],
        without_repeats=None,
        without_order={"values": {"observed": {"gap": 0}, "rewired": {"gap": 0}}},
        sensitivity=[row, row, row | {"edges": 100}],
        fragments=0,
        repeats=0,
    )
    answer = corpus_answer(results)
    assert answer.verdict.startswith("Not beyond chance on average")
    assert "2 other settings with graphs large enough" in answer.reason
    assert (
        answer.caveats[0]
        == "In mean curvature at the chosen settings, the two graphs cannot be told apart."
    )
    assert "It rests on word order" in answer.reason
    results.without_order["values"]["observed"]["gap"] = 0.9
    assert "makes the difference smaller" in corpus_answer(results).reason


@pytest.mark.parametrize(
    ("rewired", "said"),
    [(0.1, "0.100, the same"), (-0.4, "0.400, the other"), (0.4, "at least as much")],
)
def test_a_difference_between_texts_stands_beside_that_of_their_random_graphs(rewired, said):
    example = {"first": "a", "second": "b", "statistic": "mean", "difference": 0.3}
    corpora = [{"name": "a", "rewired": {"mean": rewired}}, {"name": "b", "rewired": {"mean": 0}}]
    section = DifferencesSection("all", SimpleNamespace(corpora=corpora))
    vars(section)["differing"] = [example]
    words = section._beside_rewired_graphs(example)
    assert said in words and ("at least as much" in words) == (rewired > 0.3)


def test_a_layer_that_order_bends_is_counted_beside_those_that_it_straightens():
    rows = [
        {
            "layer": layer,
            "turning_shuffled": 118,
            "turning_minus_shuffled": change,
            "order_beyond_smoothing": change,
        }
        for layer, change in enumerate([1, -2, 0.2, 1])
    ]
    model = SimpleNamespace(
        model="m",
        rows=rows,
        by_word_order=[1],
        turning_more=[3],
        weights=10**8,
        is_barely_trained=False,
    )
    said = layers_answer([model]).reason
    assert "1 of the 3 layers" in said and said.endswith("But layer 3 turns more.")
