"""A branch's confidence beside its baselines. What is fitted here is fitted on validation."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from sklearn.isotonic import IsotonicRegression
from torch import Tensor

from curvimeter.analyses.heads.measure import claims
from curvimeter.analyses.heads.measure.splits import named_under
from curvimeter.analyses.heads.records.evaluation import (
    ConfidenceScores,
    Detection,
    Evaluated,
    SplitScores,
)
from curvimeter.analyses.heads.records.windows import Splits
from curvimeter.geometry.riemann.curvature import scalar_curvature
from curvimeter.io.paths import shown
from curvimeter.models.features.reference import DISTANCE
from curvimeter.models.features.store import Features
from curvimeter.models.heads.checkpoints import Checkpoint
from curvimeter.models.heads.fitting import locate_each
from curvimeter.models.heads.heads import AnchoredHead, Head
from curvimeter.progress import progress
from curvimeter.stats import bootstrap
from curvimeter.stats.bootstrap import DocumentBootstrap
from curvimeter.stats.calibration import Forecast
from curvimeter.stats.paired import Predictor, paired_estimates
from curvimeter.stats.reliability import ece_with_interval
from curvimeter.text.windows import PERTURBATIONS

DETECTION_TOKENS = 30_000


def evaluate_branch(
    checkpoint: Checkpoint,
    features: Mapping[str, Features],
    layout: Splits,
    resamples: int,
    seed: int,
) -> tuple[Evaluated, claims.Scores]:
    """The record, and the head's readings at each test token."""
    validation = per_token(checkpoint, features["validation"])
    scores, tokens = {}, {}
    splits = {"test": features["test"], **named_under("shifted/", features)}
    for name, split in progress(splits.items(), "evaluating"):
        tokens[name] = per_token(checkpoint, split)
        confidences = {
            "manifold": tokens[name]["confidence"],
            **softmax_confidences(features["validation"], split),
            "mlp": tokens[name].pop("mlp"),
        }
        scores[name] = evaluate_split(confidences, split, resamples, seed)
    test = tokens.pop("test")
    model = checkpoint.model
    evaluated = Evaluated(
        metric=checkpoint.kind,
        model={
            "name": shown(model["name"]),
            "backbone": model["backbone"],
            "precision": model["precision"],
            "window": model["window"],
            "vocabulary": model["vocabulary"],
        },
        temperature=features["test"]["temperature"][0],
        test=scores.pop("test"),
        shifted=scores,
        detection=detect_shifts(validation, test, tokens, resamples, seed),
        thresholds=claims.local_thresholds(
            validation, test, DocumentBootstrap(test["document"], resamples, seed)
        ),
        sources=list(map(shown, layout.sources)),
        reading=layout.reading,
        revisions=layout.revisions,
    )
    return evaluated, test


def top_probability(features: Features) -> np.ndarray:
    return np.asarray(features["profile"][:, 0].clip(0, 1), float)


def softmax_confidences(validation: Features, features: Features) -> dict[str, np.ndarray]:
    isotonic = IsotonicRegression(y_min=1e-4, y_max=1 - 1e-4, out_of_bounds="clip")
    isotonic.fit(top_probability(validation), validation["correct"].astype(float))
    return {
        "softmax": top_probability(features),
        "temperature": np.array(features["tempered_confidence"]),
        "isotonic": isotonic.predict(top_probability(features)),
    }


def evaluate_split(
    confidences: dict[str, np.ndarray], features: Features, resamples: int, seed: int
) -> SplitScores:
    """Scores of each confidence, and paired differences of `manifold` from each other one."""
    correct, surprisal = (np.array(features[name], float) for name in ("correct", "surprisal"))
    resampler = DocumentBootstrap(features["document"], resamples, seed)
    forecasts = {name: Forecast(values, correct) for name, values in confidences.items()}
    draws = {name: resampler.draws(forecast.scores) for name, forecast in forecasts.items()}

    def of_the_model(weights: np.ndarray) -> dict[str, float]:
        share = weights / weights.sum()
        return {"accuracy": share @ correct, "perplexity": np.exp(share @ surprisal)}

    def scores(name: str) -> ConfidenceScores:
        scored: dict[str, Any] = {**bootstrap.estimates(draws[name]), **forecasts[name].curves()}
        case = forecasts[name].confidence, correct, documents, seed
        scored["ece"], scored["ece_floor"] = ece_with_interval(*case)
        scored["ece_equal_mass"] = ece_with_interval(*case, binning="mass").estimate
        scored["mce"]["interval"] = None  # a maximum's bootstrap lies above it
        return cast(ConfidenceScores, scored)

    documents = np.unique(features["document"], return_inverse=True)[1]
    predictors = {name: Predictor(values, correct) for name, values in confidences.items()}
    model = bootstrap.estimates(resampler.draws(of_the_model))
    return {
        "predictions": len(correct),
        "documents": resampler.documents,
        "accuracy": model["accuracy"],
        "perplexity": model["perplexity"],
        "confidence": {name: scores(name) for name in forecasts},
        "manifold_minus": {
            name: paired_estimates(predictors["manifold"], rival, documents, seed)
            for name, rival in predictors.items()
            if name != "manifold"
        },
    }


def per_token(checkpoint: Checkpoint, features: Features) -> claims.Scores:
    """A column for each of the head's readings, and of the simple scores that rival them."""
    head, reference = checkpoint.head, checkpoint.reference
    ablated = checkpoint.heads.get("without_distance", [])  # a Fisher head never sees it
    statistics = reference.statistics_of(features)
    heads = [head, checkpoint.heads["mlp"][0], *ablated]
    (points, confidence), (_, plain), *others = locate_each(heads, reference, features, statistics)
    curvature = without = _curvature(head, points) * checkpoint.squared_median_distance
    for other, (its_points, _) in zip(ablated, others, strict=True):
        without = _curvature(other, its_points)
    return {
        **{name: features[name].copy() for name in ("document", "correct", "surprisal", "entropy")},
        **{f"x{axis}": values.copy() for axis, values in enumerate(points.numpy().T, 1)},
        "confidence": confidence.numpy(),
        "softmax_confidence": top_probability(features),
        "curvature": curvature,
        "curvature_without_distance": without,
        "mahalanobis": statistics[:, DISTANCE].numpy().copy(),
        "mlp": plain.numpy(),
    }


def _curvature(head: Head, points: Tensor) -> np.ndarray:
    """That of a constant metric is 0, which `probe` confirms on its sample of the tokens."""
    if isinstance(head, AnchoredHead) and head.metric.CONSTANT:
        return np.zeros(len(points))
    return scalar_curvature(head.metric, points).numpy()


def detect_shifts(
    validation: claims.Scores,
    test: claims.Scores,
    shifted: dict[str, claims.Scores],
    resamples: int,
    seed: int,
) -> dict[str, Detection]:
    """By set of shifted text, how well each score tells it from the test text."""

    def scores(tokens: claims.Scores) -> claims.Scores:
        """Each is meant to rise on shifted text."""
        curvatures = ("curvature", "curvature_without_distance")
        unusual = {name: claims.unusualness(tokens[name], validation[name]) for name in curvatures}
        simple = {name: tokens[name] for name in ("entropy", "mahalanobis")}
        return {**unusual, "max_softmax": -tokens["softmax_confidence"], **simple}

    inside = {name: column[:: len(column) // DETECTION_TOKENS + 1] for name, column in test.items()}
    detections = {}
    for name, outside in shifted.items():
        # Perturbed text is resampled together with the test documents that it was made from.
        offset = 0 if name in PERTURBATIONS else test["document"].max() + 1
        documents = np.r_[inside["document"], outside["document"] + offset]
        detections[name] = claims.detection(
            scores(inside), scores(outside), documents, resamples, seed
        )
    return detections
