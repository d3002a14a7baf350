"""Results on each side of every threshold, and the words that they get."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvimeter.analyses.corpus.section import words as corpus_sentences
from curvimeter.analyses.graph.section.graphs import GraphSection
from curvimeter.analyses.heads.records.evaluation import Evaluated
from curvimeter.analyses.heads.records.probe import Probed
from curvimeter.analyses.heads.section import words as branch_sentences
from curvimeter.analyses.reliability.section.reliability import ReliabilitySection
from curvimeter.analyses.uncertainty.section import words as softmax_sentences
from curvimeter.report.takeaways import as_latex
from curvimeter.report.words import against, with_interval
from curvimeter.stats.nulls import against_null
from curvimeter.stats.verdicts import Reading, decide

NULL = np.linspace(-0.1, 0.1, 39)
SIDES = {-1: [-0.3, -1e-5], 0: [-1e-5, 0.2], 1: [1e-5, 0.3]}


def numbers(sentence):
    return [float(own) for own in re.findall(r"[-+]\d+\.\d+", sentence)]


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
    said, different = corpus_sentences.headline(results), abs(value) > 0.1
    assert "not curved beyond chance in any robust way" in said
    assert ("cannot be told from that of random graphs" in said) != different
    assert (f"turns round in {1 if value < 0 else 2} of 3 other settings" in said) == different
    assert ("fragments" in said) == (fragments > 0.1)
    results.sensitivity = sensitivity[:2]
    assert ("differs robustly" in corpus_sentences.headline(results)) == (value < -0.1)
    results.without_order["values"]["observed"]["mean"] = -0.15
    assert ("not shown to rest on which words" in corpus_sentences.headline(results)) == (
        value < -0.1
    )
    results.without_order["values"]["observed"]["mean"] = 0
    results.sensitivity = sensitivity[:1]
    assert ("too few other settings" in corpus_sentences.headline(results)) == (value < -0.1)
    graph = SimpleNamespace(tests=test, has=[], null_keeps=[], edges=9, fixed_edges=0)
    said = GraphSection("a", graph, None).headline
    assert ("Yes" in said, "is more than" in said) == (different, value > 0.1)


@pytest.mark.parametrize(
    ("seeds", "null", "words", "absent"),
    [
        (0.0, 0.0, "same everywhere", "ceiling"),
        (0.77, 0.5, "Flat", "ceiling"),
        (0.77, 5.0, "could not have shown", "Curved"),
        (1.5, 0.1, "More heads.seeds", "Flat"),
        (4.0, 5.0, "needs no fit", "Curved"),
        (9.0, 5.0, "Curved", "Undetermined"),
    ],
)
def test_a_verdict_says_what_it_could_see_and_the_way_forward(seeds, null, words, absent):
    def fits(size):
        return [Reading(own, own) for own in size * np.linspace(0.95, 1.05, 9)[:, None]]

    said = branch_sentences.verdict_sentence(decide(fits(seeds), fits(null)))
    assert words in said
    assert absent not in said


@pytest.mark.parametrize("side", SIDES)
def test_a_branchs_sentences_follow_its_intervals(finished, side):
    folder = finished.folder / "results/branches/fisher_rao"
    found, probe = Evaluated.load(folder / "eval.json"), Probed.load(folder / "probe.json")
    found.test["manifold_minus"]["softmax"]["brier"] = around(side)
    found.thresholds["local_minus_global"] = around(side)
    said = branch_sentences.evaluation_sentences(found)
    relation = ["no different from", "worse than", "better than"][side]
    assert f"{relation} the softmax" in said["calibration"]
    assert ["cannot be told from", "do worse than", "beat"][side] in said["thresholds"]
    probe.word_senses["builtin"]["sentence_end"]["metric"] |= {
        "p_value": 0.01,
        "ratio": around(side, 1),
    }
    assert ("not clearly" in branch_sentences.probe_sentences(probe)["senses_builtin"]) == (
        side < 1
    )
    probe.verdict, probe.curvature["random_logits"]["different"] = "curved", bool(side)
    assert ("random logits look the same" in branch_sentences.headline({"a": probe})) == (not side)


@pytest.mark.parametrize("side", SIDES)
def test_the_other_headlines_follow_their_intervals(side):
    scores = dict.fromkeys(("ece", "ece_high", "confidence", "accuracy", "predictions"), 0.5)
    scores |= {"ece_equal_mass": None}
    scores = SimpleNamespace(ece_low=0, groups=0.5, bins=15, overconfidence=around(side), **scores)
    said = ReliabilitySection("a", scores).headline
    assert ["No error is seen", "over-confident", "under-confident"][side] in said

    test = {"share": around(1), "difference": around(side), "median": around(1)}
    nulls = {"dealt": test}
    own = {
        "verdict": ["unresolved", "positive", "negative"][side],
        "median": around(side),
        "nulls": nulls,
    }
    claims = {"errors": {name: {"added": around(side)} for name in ("entropy", "probabilities")}}
    found = SimpleNamespace(
        curvature=dict.fromkeys(softmax_sentences.DIRECTIONS, own),
        claims=claims,
        leading={},
        domains={},
    )
    assert ["unresolved", "sphere", "saddle"][side] in softmax_sentences.headline(
        SimpleNamespace(perplexity=30, vocabulary=50_000), found
    )
    first, _, claim = softmax_sentences.answers(SimpleNamespace(domains=0), found)
    assert ["cannot be told from", "lies above", "lies below"][side] in first
    assert ("nothing clear" in claim) == (side < 1)


@given(st.text() | st.text("\\{}$&#^_%~[]input"))
def test_no_text_becomes_a_latex_command(text):
    ours = r"\\text[a-z]+\{\}|\\[#$%&_{}]|\{[][*]\}|\$(\\[a-z]+|-|\^\\circ)\$"
    assert not set(re.sub(ours, "", as_latex(text))) & set("\\{}$&#^_%~[]\n")
