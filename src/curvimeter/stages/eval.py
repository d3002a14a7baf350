"""Calibration in and out of distribution, and what curvature adds to it."""

import numpy as np

from curvimeter.files.results import write_json, write_parquet, write_plot_rows
from curvimeter.manifold.curvature import scalar_curvature
from curvimeter.pipeline.runner import Work
from curvimeter.progress import progress
from curvimeter.stages._branch import named_under, read_branch
from curvimeter.text.windows import PERTURBATIONS
from curvimeter.uncertainty import claims, evaluation
from curvimeter.uncertainty.bootstrap import DocumentBootstrap
from curvimeter.uncertainty.checkpoints import Checkpoint
from curvimeter.uncertainty.feature_store import Features
from curvimeter.uncertainty.fitting import locate

DETECTION_TOKENS = 30_000


def run(work: Work) -> None:
    checkpoint, features, layout = read_branch(work)
    resampling = work.params.evaluation.resamples, work.params.seed
    shifted = named_under("shifted/", features)
    validation = _per_token(checkpoint, features["validation"])
    splits, tokens = {}, {}
    for name, part in progress({"test": features["test"], **shifted}.items(), "evaluating"):
        tokens[name] = _per_token(checkpoint, part)
        baselines = evaluation.baseline_confidences(checkpoint, features["validation"], part)
        splits[name] = evaluation.evaluate_split(
            {"manifold": tokens[name]["confidence"], **baselines}, part, *resampling
        )

    test = tokens["test"]
    inside = {name: column[:: len(column) // DETECTION_TOKENS + 1] for name, column in test.items()}
    detection = {}
    for name in shifted:
        # Perturbed text is resampled together with the test documents that it was made from.
        offset = 0 if name in PERTURBATIONS else test["document"].max() + 1
        documents = np.r_[inside["document"], tokens[name]["document"] + offset]
        scores = (_detection_scores(part, validation) for part in (inside, tokens[name]))
        detection[name] = claims.detection(next(scores), next(scores), documents, *resampling)
    thresholds = claims.local_thresholds(
        validation, test, DocumentBootstrap(test["document"], *resampling)
    )

    bins = splits["test"]["confidence"]["manifold"]["reliability"]
    rows = (dict(zip(bins, row, strict=True)) for row in zip(*bins.values(), strict=True))
    write_plot_rows(work.output["reliability"], list(bins), rows)

    shown = slice(len(layout["passage"]))
    write_json(
        work.output["evaluation"],
        {
            "metric": checkpoint.kind,
            "model": {
                key: checkpoint.model[key] for key in ("name", "backbone", "precision", "window")
            },
            "conclusions": {
                "calibration": evaluation.brier_sentence(splits["test"]),
                "detection": claims.detection_sentence(detection),
                "thresholds": thresholds.pop("sentence"),
            },
            "temperature": features["test"]["temperature"][0],
            "test": splits.pop("test"),
            "shifted": splits,
            "detection": detection,
            "thresholds": thresholds,
            "passage": {
                "tokens": layout["passage"],
                **{name: test[name][shown] for name in ("confidence", "curvature", "correct")},
            },
        },
    )
    write_parquet(work.output["predictions"], test)


def _per_token(checkpoint: Checkpoint, features: Features) -> claims.Scores:
    head, reference = checkpoint.head, checkpoint.reference
    points, confidence = locate(head, reference, features)
    curvature = without = (
        scalar_curvature(head.metric, points).numpy() * checkpoint.squared_median_distance
    )
    for ablated in checkpoint.heads.get("without_distance", ()):  # a Fisher head never sees it
        without = scalar_curvature(ablated.metric, locate(ablated, reference, features)[0]).numpy()
    return {
        **{name: features[name].copy() for name in ("document", "correct", "surprisal", "entropy")},
        **{f"x{axis}": values.copy() for axis, values in enumerate(points.numpy().T, 1)},
        "confidence": confidence.numpy(),
        "softmax_confidence": evaluation.top_probability(features),
        "curvature": curvature,
        "curvature_without_distance": without,
        "mahalanobis": reference.distances_of(features).copy(),
    }


def _detection_scores(tokens: claims.Scores, validation: claims.Scores) -> claims.Scores:
    """Each is meant to rise on shifted text."""
    curvatures = ("curvature", "curvature_without_distance")
    return {
        **{name: claims.unusualness(tokens[name], validation[name]) for name in curvatures},
        "max_softmax": -tokens["softmax_confidence"],
        "entropy": tokens["entropy"],
        "mahalanobis": tokens["mahalanobis"],
    }
