import json

import numpy as np
import pandas as pd
import pytest
from browsing import VIEWS, assert_readable
from scipy.special import softmax
from scipy.stats import binom
from sklearn.metrics import brier_score_loss
from support import refusal, run_here

from curvimeter import InputError, calibration_report, expected_calibration_error

STREAM = np.random.default_rng(0)
LOGITS, LABELS = 2 * STREAM.normal(size=(300, 3)), STREAM.integers(3, size=300)
CHANCES = softmax(LOGITS, axis=1)
PLAIN = pd.DataFrame({"confidence": CHANCES.max(1), "correct": CHANCES.argmax(1) == LABELS})
ECE = expected_calibration_error(PLAIN.confidence, PLAIN.correct)


@pytest.mark.parametrize("truth", [0, 0.01, 0.08])
@pytest.mark.parametrize("grouped", [False, True])
def test_the_interval_covers_the_truth_and_is_narrow(truth, grouped):
    stream, found = np.random.default_rng(1), []
    groups = np.arange(3000) // 100 if grouped else None
    for _ in range(100):
        confidence = stream.uniform(0.2, 0.9, 3000)
        shared = stream.uniform(-0.1, 0.1, 30).repeat(100) * grouped
        own = calibration_report(
            confidence, stream.random(3000) < confidence - truth + shared, groups
        )
        assert own.ece_low <= own.ece <= own.ece_high
        found.append((own.ece_low, own.ece_high))
    low, high = np.transpose(found)
    assert ((low <= truth) & (truth <= high)).mean() >= 0.9
    assert (high - low).max() < (0.1 if grouped else 0.06)
    assert truth < 0.08 or (low > 0).mean() > 0.95


def test_the_floor_is_the_binomials_mean_gap_and_ten_lucky_guesses_prove_nothing():
    found, hits = calibration_report([0.9] * 10, [1] * 10), np.arange(11)
    assert found.ece_floor == pytest.approx(
        binom.pmf(hits, 10, 0.9) @ abs(hits / 10 - 0.9), rel=0.05
    )
    assert found.ece_low == 0


@pytest.mark.parametrize("errors", [0.5, 2, 5])
def test_the_interval_covers_the_truth_where_errors_are_few(errors):
    stream, truth = np.random.default_rng(0), errors / 200
    found = [calibration_report([1.0] * 200, stream.random(200) > truth) for _ in range(200)]
    assert np.mean([own.ece_low <= truth <= own.ece_high for own in found]) >= 0.95
    # With no error, the upper end is Clopper and Pearson's.
    assert min(own.ece_high for own in found) >= 1 - 0.025 ** (1 / 200)


def test_ignored_labels_and_one_logit_a_prediction():
    padded = calibration_report(np.r_[LOGITS, LOGITS], np.r_[LABELS, [-100] * 300], np.arange(600))
    assert (padded.ece, padded.predictions) == (pytest.approx(ECE), 300)
    odds = np.log(PLAIN.confidence / (1 - PLAIN.confidence))
    assert calibration_report(odds, PLAIN.correct, logits=True).ece == pytest.approx(ECE)


@pytest.mark.parametrize("labels", [LABELS, np.eye(3)[LABELS]])
@pytest.mark.parametrize("rows", [LOGITS, CHANCES, 100 * CHANCES, np.log(CHANCES)])
def test_rows_of_classes_are_judged_by_their_top_one(rows, labels):
    found = calibration_report(rows, labels)
    assert found.ece == pytest.approx(ECE) == expected_calibration_error(rows, labels)
    assert found.brier == pytest.approx(brier_score_loss(PLAIN.correct, PLAIN.confidence))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0.5, 1.5], [0, 1]), "must lie in .* prediction 2 of 2 has 1.5"),
        (([0.5, np.nan], [0, 1]), "prediction 2 holds NaN"),
        ((CHANCES / 2, LABELS), "add up to 1"),
        ((CHANCES, LABELS + 1), "from 0 to 2"),
        ((np.r_[[[0.7, 0.7, 0.7]], CHANCES[1:]], LABELS), "prediction 1 .* make 2.1"),
        ((np.r_[[[-1, 2, 3]], CHANCES[1:]], LABELS), "prediction 1 .* make 4"),
        ((CHANCES / 2, np.eye(3)[LABELS]), "ravel"),
        (([0.5, 0.5], [0, 1], ["a"]), "entries"),
        (([0.5, 0.5], [0, 1], ["a", "a"]), "one group"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        calibration_report(*arguments)


def test_the_command_prints_json_and_draws_the_diagram(tmp_path, request):
    PLAIN.set_axis(["sure", "ok"], axis=1).assign(doc=np.arange(300) // 10).to_csv(
        tmp_path / "a.csv"
    )
    command = "reliability", "a.csv", "--confidence", "sure", "--group", "doc"
    assert refusal("curvimeter", *command, cwd=tmp_path).endswith("Set --correct or --label.")
    found = json.loads(run_here(*command, "--correct", "OK", "--out", "out", cwd=tmp_path).stdout)
    assert (found["ece"], found["groups"]) == (pytest.approx(ECE), 30)
    assert "curvimeter reliability a.csv" in (tmp_path / "out/report.html").read_text()
    assert_readable(request.getfixturevalue("browser"), tmp_path / "out/report.html", VIEWS[2:])
