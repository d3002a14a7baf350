import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score

from curvimeter.stats.paired import Predictor, paired_differences

STATISTICS = "ece", "brier", "auroc", "accuracy", "brier_skill", "log_loss"


def two_predictors(stream, count, shifts, per_group):
    group = np.arange(count) // per_group
    difficulty, luck = stream.normal(1, 1.2, count), stream.random(count)
    predictors = []
    for shift, blur in zip(shifts, (0, 0.4), strict=True):
        logit = difficulty + stream.normal(0, 0.5, count)
        of_the_group = stream.normal(0, 0.7, count)[group] if per_group > 1 else 0
        confidence = expit(logit + shift + stream.normal(0, blur, count))
        predictors.append(Predictor(confidence, luck < expit(logit + of_the_group)))
    return *predictors, group


@pytest.mark.parametrize("per_group", [1, 40])
@pytest.mark.parametrize("shifts", [(0, 0.5), (0.5, -0.8)])
def test_intervals_cover_a_known_difference(shifts, per_group):
    stream = np.random.default_rng(0)
    first, second, _ = two_predictors(stream, 400_000, shifts, per_group)
    covered = dict.fromkeys(STATISTICS, 0)
    for seed in range(100):
        differences = paired_differences(*two_predictors(stream, 800, shifts, per_group), seed)
        for name in STATISTICS:
            low, high = differences[name].estimate["interval"]
            covered[name] += low <= first.scores[name] - second.scores[name] <= high
    assert min(covered.values()) >= 90, covered


def test_values_are_scikit_learns_and_the_auroc_error_is_a_bootstraps():
    stream = np.random.default_rng(1)
    first, second, group = two_predictors(stream, 1500, (0, 0.5), 1)

    def difference(score, rows):
        return np.subtract(
            *(score(one.correct[rows], one.confidence[rows]) for one in (first, second))
        )

    differences = paired_differences(first, second, group, 0)
    assert differences["brier"].estimate["value"] == pytest.approx(
        difference(brier_score_loss, group)
    )
    auroc = differences["auroc"].estimate
    assert auroc["value"] == pytest.approx(difference(roc_auc_score, group))
    resampled = [difference(roc_auc_score, stream.integers(1500, size=1500)) for _ in range(200)]
    assert np.ptp(auroc["interval"]) / 2 / 1.96 == pytest.approx(np.std(resampled), rel=0.15)


def test_a_predictor_does_not_differ_from_itself():
    first, _, group = two_predictors(np.random.default_rng(2), 500, (0, 0), 1)
    for name, (estimate, p_value) in paired_differences(first, first, group, 0).items():
        assert estimate["value"] == 0 and not p_value < 1
        if name not in ("accuracy", "mce"):
            assert estimate["interval"] == pytest.approx([0, 0], abs=1e-9)


def test_auroc_is_not_tested_on_a_handful_of_errors():
    confidence, correct = np.linspace(0.5, 1, 100), np.arange(100) > 2
    pair = Predictor(confidence, correct), Predictor(confidence[::-1], correct)
    estimate, p_value = paired_differences(*pair, np.arange(100), 0)["auroc"]
    assert estimate == {"value": 1, "interval": None} and np.isnan(p_value)
