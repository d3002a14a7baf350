"""Files of predictions give the ECE that was put into them, or a refusal that names the options."""

import random

import numpy as np
import pandas as pd
import pytest
from layouts import saved
from scipy.special import logit, softmax
from support import CASES, data_file

from curvimeter import InputError, calibration_report
from curvimeter.io.predictions.reading import read_predictions
from curvimeter.io.predictions.roles import PredictionFile

FILES = CASES / "predictions"
NAMES = np.array(["cat", "dog", "eel", "fox"])


def report(path, **options):
    read = read_predictions(PredictionFile(path, **options))
    return calibration_report(read.confidence, read.correct, read.groups)


def plain_ece(confidence, correct):
    bins = np.minimum((np.asarray(confidence) * 15).astype(int), 14)
    return pd.Series(confidence - correct).groupby(bins).sum().abs().sum() / len(bins)


@pytest.mark.parametrize(
    ("name", "options", "ece"),
    [
        ("binary_with_prediction.csv", {}, 0.060),
        ("binary_with_correct.csv", {}, 0.060),
        ("pred_label.csv", {}, 0.0205),
        ("y_pred_prob.csv", {}, 0.060),
        ("y_pred_prob.csv", {"confidence": "y_pred"}, 0.060),
        ("percent_columns.csv", {}, 0.027),
        ("just_above_one.csv", {}, 0.032),
        ("class_absent_logits.csv", {"classes": "cat,dog,fox"}, 0.225),
        ("prob_class.csv", {}, 0.027),
        ("percent_conf.csv", {}, 0.021),
        ("labels_words.csv", {}, 0.060),
        ("labels_words.csv", {"positive": "Spam"}, 0.060),
        ("labels_pm1.csv", {}, 0.060),
        ("ignore_index.npz", {}, 0.040),
        ("trainer.npz", {}, 0.027),
        ("logprob.csv", {}, 0.0205),
        ("workbook.xlsx", {}, 0.197),
    ],
)
def test_cases(name, options, ece):
    assert report(FILES / name, **options).ece == pytest.approx(ece, abs=5e-4)


def test_groups_are_found_and_few_errors_leave_room():
    assert report(FILES / "group_spaces.csv", group="document").groups == 2
    grouped = report(FILES / "grouped.csv")
    assert (grouped.ece_low, grouped.ece_high) == pytest.approx((0, 0.195), abs=1e-3)
    assert report(FILES / "grouped.csv", group="none").ece_low > 0.03
    assert report(FILES / "all_one.csv").ece_high == pytest.approx(0.018, abs=1e-3)


def test_the_reading_is_said():
    assert "percentages" in read_predictions(PredictionFile(FILES / "percent_conf.csv")).reading[0]
    assert read_predictions(PredictionFile(FILES / "ignore_index.npz")).reading[1].endswith(": 80")


@pytest.mark.parametrize("model", ["resnet34", "efficientnet_b1"])
def test_imagenet_predictions_need_no_option(model):
    rows = pd.read_csv(path := data_file(f"predictions/{model}.csv.xz"))
    expected = plain_ece(rows.confidence, rows.true_label == rows.pred_label)
    assert report(path).ece == pytest.approx(expected)


def laid_out(seed, draw):
    """A DataFrame of predictions in one of the ways that people keep them, and their ECE."""
    stream, classes = np.random.default_rng(seed), draw.choice([2, 2, 3, 4])
    logits = 2 * stream.normal(size=(150, classes))
    chances = softmax(logits, axis=1)
    labels = (logits / 1.5 + stream.gumbel(size=logits.shape)).argmax(axis=1)
    top, confidence = chances.argmax(axis=1), chances.max(axis=1)
    called = draw.choice([NAMES, np.arange(4), np.arange(1, 5)])
    label = {draw.choice(["label", "y_true", "true_label", "target", "gold"]): called[labels]}
    guess = {draw.choice(["prediction", "y_pred", "pred_label", "predicted"]): called[top]}
    right = {
        draw.choice(["correct", "is_correct"]): (top == labels).astype(draw.choice([int, bool]))
    }
    score, scale = draw.choice(["confidence", "probability", "score"]), draw.choice([1, 1, 100])

    def by_class(pattern, values):
        return {
            pattern.format(name): column for name, column in zip(called, values.T, strict=False)
        }

    of_the_top = [
        {score: scale * confidence} | right,
        {score: scale * confidence} | guess | label,
        {score: confidence} | guess | right,
        {"logprob": np.log(confidence)} | right | label,
        by_class(draw.choice(["p_{}", "prob_class_{}", "{}_prob", "{}"]), scale * chances) | label,
        by_class(draw.choice(["logit_{}", "logits.{}"]), logits) | guess | label,
        {draw.choice(["probs", "scores"]): chances.tolist(), "label": labels},
        {draw.choice(["logits", "predictions"]): logits.tolist(), "label": labels},
    ]
    second = chances[:, 1]
    of_one_class = [
        {score: scale * second} | label,
        {score: second} | guess | label,
        {score: second} | right | label,
        {score: second} | guess | right,
        {"logit": logit(second)} | label,
    ]
    columns = draw.choice(of_the_top + of_one_class * (classes == 2))
    judged = (
        (confidence, top == labels) if any(columns is c for c in of_the_top) else (second, labels)
    )
    columns |= draw.choice([{}, {"id": range(150)}, {"text": "Well, it rained; then not."}])
    frame = pd.DataFrame(columns)
    return frame[draw.sample(list(frame), frame.shape[1])], plain_ece(*judged)


def test_predictions_in_any_layout_give_the_same_ece_or_are_refused(tmp_path):
    same = 0
    for seed in range(400):
        frame, ece = laid_out(seed, draw := random.Random(seed))
        path = saved(frame, tmp_path / str(seed), draw)
        try:
            read = read_predictions(PredictionFile(path))
        except InputError:
            continue
        assert plain_ece(read.confidence, read.correct) == pytest.approx(ece), (seed, read.reading)
        same += 1
    assert same >= 390


STREAM = np.random.default_rng(0)
SCORES, LABELS = STREAM.random(200), STREAM.integers(2, size=200)
FOLLOWING = (STREAM.random(200) < SCORES).astype(int)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"confidence": [5, *SCORES[1:]], "correct": LABELS}, "prediction 1 of 200 has 5"),
        ({"confidence": np.nan, "correct": LABELS}, '"confidence" in .* holds no numbers'),
        ({"p": SCORES, "label": ["cat.", *NAMES[LABELS[1:]]]}, "3 classes .'cat', 'cat.', 'dog'"),
        ({"score": 1 + 9 * SCORES, "correct": LABELS}, "scale"),
        ({"p": SCORES, "label": 1 - FOLLOWING}, "chance of 0 or of 1: set positive"),
        ({"p": SCORES, "label": NAMES[LABELS]}, "chance of cat or of dog"),
        ({"p": SCORES, "pred": FOLLOWING, "label": LABELS}, "positive to predicted"),
        ({"p": SCORES, "correct": abs(SCORES - 0.5) > 0.1}, "Add the labels"),
        ({"p": 0.5 + SCORES / 2, "answer": LABELS, "label": LABELS}, 'perhaps "answer"'),
        ({"p": SCORES, "pred": np.arange(200) % 9, "label": np.arange(200) % 9 + 1}, "same names"),
        ({"p": SCORES, "prob": SCORES / 2, "correct": LABELS}, "Choose with confidence"),
        ({"logit_0": SCORES, "logit_1": 1 - SCORES, "label": LABELS}, "add up as probabilities"),
        ({"p_0": SCORES, "p_1": SCORES, "label": LABELS}, "no probabilities that add up to 1"),
    ],
    ids=range(13),
)
def test_where_two_readings_survive_the_options_are_named(tmp_path, columns, cause):
    pd.DataFrame(columns).to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=cause):
        report(tmp_path / "a.csv")


def test_a_class_that_no_label_has_is_not_dropped():
    with pytest.raises(InputError, match=r"classes .* cat,dog,fox"):
        report(FILES / "class_absent_logits.csv")


def test_a_pipelines_label_is_its_prediction(tmp_path):
    confidence, guess = 0.5 + SCORES / 2, NAMES[FOLLOWING]
    rows = pd.DataFrame({"label": guess, "score": confidence, "true_label": NAMES[LABELS]})
    rows.to_csv(tmp_path / "a.csv")
    assert report(tmp_path / "a.csv").ece == pytest.approx(
        plain_ece(confidence, FOLLOWING == LABELS)
    )


def test_tokens_are_grouped_by_sequence_and_must_be_shifted(tmp_path):
    labels = STREAM.integers(5, size=(20, 12))
    logits = STREAM.normal(size=(20, 12, 5)) + 3 * np.eye(5)[labels]
    np.savez(tmp_path / "a.npz", predictions=logits, label_ids=np.where(labels, labels, -100))
    result = report(tmp_path / "a.npz")
    assert (result.groups, result.predictions) == (20, np.count_nonzero(labels))
    np.savez(tmp_path / "a.npz", logits=logits, labels=np.roll(labels, 1, axis=1))
    with pytest.raises(InputError, match="causal"):
        report(tmp_path / "a.npz")
