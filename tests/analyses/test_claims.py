"""Each claim's test must say yes where the effect is planted, and no where it is not."""

import numpy as np
import pytest
import torch
from scipy.special import expit

from curvimeter.analyses.heads.measure import claims, density
from curvimeter.analyses.heads.measure.senses import sense_separation
from curvimeter.stats.bootstrap import DocumentBootstrap, side_of

SIZE = 4000
DOCUMENTS = np.arange(SIZE) // 40
planted_or_not = pytest.mark.parametrize("effect", [0, 1])


@planted_or_not
def test_detection(effect):
    generator = np.random.default_rng(0)

    def scores(shift):
        curvature = claims.unusualness(
            generator.normal(-2 * shift, 1, SIZE // 2), generator.normal(size=SIZE)
        )
        return {"curvature": curvature} | {
            name: generator.random(SIZE // 2) for name in claims.RIVALS
        }

    found = claims.detection(scores(0), scores(effect), DOCUMENTS, 200, 0)
    assert side_of(found["scores"]["curvature"]["auroc"], 0.5) == effect
    assert (side_of(found["curvature_minus_best_rival"]) > 0) == effect


@planted_or_not
def test_local_thresholds(effect):
    generator = np.random.default_rng(0)

    def tokens():
        odds, curvature = generator.normal(size=(2, SIZE))
        correct = generator.random(SIZE) < expit(odds + 2 * effect * np.sign(curvature))
        return {"confidence": expit(odds), "curvature": curvature, "correct": correct.astype(float)}

    found = claims.local_thresholds(tokens(), tokens(), DocumentBootstrap(DOCUMENTS, 200, 0))
    assert side_of(found["local_minus_global"]) == -effect


@planted_or_not
def test_dense_regions(effect):
    generator = np.random.default_rng(0)
    points = generator.normal(size=(SIZE, 2))
    crowding = density.density(generator.normal(size=(SIZE, 2)), points)
    seeds = [
        {
            "density": crowding,
            "norm": effect * (points**2).sum(1) + generator.random(SIZE),
            "cost": np.ones(SIZE),
        }
        for _ in range(5)
    ]
    found = density.dense_regions(seeds, DocumentBootstrap(DOCUMENTS, 100, 0))
    assert (found["flatter"]["holds"], found["cheaper"]["holds"]) == (effect, False)


@planted_or_not
def test_sense_separation(effect):
    generator = np.random.default_rng(0)
    words, senses = np.arange(160) // 16, np.arange(160) % 2
    # Words lie far apart, which must not count as senses lying apart.
    points = generator.normal(size=(160, 2)) + np.c_[3 * effect * senses, 50 * words]
    distances = {
        "diagonal": lambda a, b: (a - b)[:, 1].abs(),
        "metric": lambda a, b: (a - b).norm(dim=1),
    }
    found = sense_separation(torch.from_numpy(points), words, senses, distances, 199, generator)
    assert (found["metric"]["p_value"] <= 0.05) == effect
    assert side_of(found["metric_minus_diagonal"]) == effect
    assert found["diagonal"]["ratio"]["value"] == pytest.approx(1, abs=0.06)
