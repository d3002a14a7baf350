"""A branch's confidence beside its baselines. What is fitted here is fitted on validation."""

import numpy as np
from sklearn.isotonic import IsotonicRegression

from curvimeter.files.results import Json
from curvimeter.uncertainty import bootstrap
from curvimeter.uncertainty.bootstrap import DocumentBootstrap, side_of, with_interval
from curvimeter.uncertainty.calibration import Forecast
from curvimeter.uncertainty.checkpoints import Checkpoint
from curvimeter.uncertainty.feature_store import Features
from curvimeter.uncertainty.fitting import locate


def top_probability(features: Features) -> np.ndarray:
    return np.asarray(features["profile"][:, 0].clip(0, 1), float)


def baseline_confidences(
    checkpoint: Checkpoint, validation: Features, features: Features
) -> dict[str, np.ndarray]:
    isotonic = IsotonicRegression(y_min=1e-4, y_max=1 - 1e-4, out_of_bounds="clip")
    isotonic.fit(top_probability(validation), validation["correct"].astype(float))
    return {
        "softmax": top_probability(features),
        "temperature": np.array(features["tempered_confidence"]),
        "isotonic": isotonic.predict(top_probability(features)),
        "mlp": locate(checkpoint.heads["mlp"][0], checkpoint.reference, features)[1].numpy(),
    }


def evaluate_split(
    confidences: dict[str, np.ndarray], features: Features, resamples: int, seed: int
) -> Json:
    """Scores of each confidence, and paired differences of `manifold` from each other one."""
    correct, surprisal = (np.array(features[name], float) for name in ("correct", "surprisal"))
    resampler = DocumentBootstrap(features["document"], resamples, seed)
    forecasts = {name: Forecast(values, correct) for name, values in confidences.items()}
    draws = {name: resampler.draws(forecast.scores) for name, forecast in forecasts.items()}

    def of_the_model(weights: np.ndarray) -> dict[str, float]:
        share = weights / weights.sum()
        return {"accuracy": share @ correct, "perplexity": np.exp(share @ surprisal)}

    return {
        "predictions": len(correct),
        "documents": resampler.documents,
        **bootstrap.estimates(resampler.draws(of_the_model)),
        "confidence": {
            name: bootstrap.estimates(draws[name]) | forecast.curves()
            for name, forecast in forecasts.items()
        },
        "manifold_minus": {
            name: bootstrap.differences(draws["manifold"], own)
            for name, own in draws.items()
            if name != "manifold"
        },
    }


def brier_sentence(test: Json) -> str:
    def against(name: str) -> str:
        difference = test["manifold_minus"][name]["brier"]
        relation = {-1: "better than", 0: "no different from", 1: "worse than"}[side_of(difference)]
        return f"{relation} {{}} ({with_interval(difference, '+.4f')})"

    return (
        f"Its Brier score, {with_interval(test['confidence']['manifold']['brier'], '.4f')}, is "
        + against("softmax").format("the softmax's")
        + " and "
        + against("mlp").format("that of a plain MLP on the same inputs")
        + "."
    )
