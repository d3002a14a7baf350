"""A branch's curvature at held-out tokens, over its seeds and its nulls, and the verdict."""

from itertools import combinations

import numpy as np
import torch

from curvimeter.analyses.heads.measure.density import dense_regions, density, rank_correlation
from curvimeter.analyses.heads.records.evidence import AgainstRandom, Evidence
from curvimeter.analyses.heads.records.probe import Trend
from curvimeter.geometry.riemann.metrics import in_float64
from curvimeter.geometry.riemann.readings import read_curvature
from curvimeter.models.features import surrogates
from curvimeter.models.features.reference import Batch
from curvimeter.models.features.store import Features
from curvimeter.models.heads.checkpoints import Checkpoint
from curvimeter.models.heads.fitting import locate_each
from curvimeter.models.heads.heads import FisherHead
from curvimeter.stats import verdicts
from curvimeter.stats.bootstrap import DocumentBootstrap, Estimate, side_of

QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
DENSITY_TOKENS = 20_000


def read_role(checkpoint: Checkpoint, role: str, inputs: Batch) -> list[verdicts.Reading]:
    """The curvature of each of the checkpoint's heads that has this role, such as `seeds`."""
    return [
        read_curvature(head.metric, head.coordinates(inputs)) for head in checkpoint.heads[role]
    ]


def curvature_verdict(
    checkpoint: Checkpoint, train: Features, held_out: Features, generator: np.random.Generator
) -> Evidence:
    inputs = null_inputs = checkpoint.reference.inputs_of(held_out)
    if isinstance(checkpoint.head, FisherHead):
        typical = torch.from_numpy(train["profile"].copy()).mean(0)
        null_inputs = {"profile": surrogates.flat_profiles(inputs["profile"], typical)}
    seeds = read_role(checkpoint, "seeds", inputs)
    ones = np.ones(len(held_out))
    agreement = [rank_correlation(a.scalar, b.scalar)(ones) for a, b in combinations(seeds, 2)]
    quantiles = np.quantile([seed.scalar for seed in seeds], QUANTILES)
    result: Evidence = {
        **verdicts.decide(seeds, read_role(checkpoint, "nulls", null_inputs)),
        "tokens": len(held_out),
        "seed_spearman": [min(agreement), max(agreement)],
        "scalar_quantiles": dict(zip(map(str, QUANTILES), quantiles, strict=True)),
    }
    if isinstance(checkpoint.head, FisherHead):
        error = checkpoint.head.squared_hellinger(
            checkpoint.head.coordinates(inputs), inputs["profile"]
        )
        result["squared_hellinger"] = float(error)
        entropy = torch.from_numpy(held_out["entropy"].copy())
        random = surrogates.gaussian_profiles(entropy, checkpoint.model["vocabulary"], generator)
        result["random_logits"] = _against_random(
            seeds, read_role(checkpoint, "random_logits", {"profile": random})
        )
    return result


def density_claim(
    checkpoint: Checkpoint, train: Features, held_out: Features, resampler: DocumentBootstrap
) -> dict[str, Trend]:
    inputs = checkpoint.reference.inputs_of(held_out)
    sample = train[:: len(train) // DENSITY_TOKENS + 1]
    seeds, heads = [], checkpoint.heads["seeds"]
    trained_on = locate_each(heads, checkpoint.reference, sample)
    for head, (train_points, _) in zip(heads, trained_on, strict=True):
        points = head.coordinates(inputs).double()
        crowding = density(train_points.numpy(), points.numpy())
        cost = in_float64(head.metric)(points).logdet().numpy().round(10)
        norm = read_curvature(head.metric, points).norm
        seeds.append({"density": crowding, "norm": norm, "cost": cost})
    return dense_regions(seeds, resampler)


def _against_random(seeds: list[verdicts.Reading], random: list[verdicts.Reading]) -> AgainstRandom:
    """Median scalar curvature is the statistic. Fits are independent, so any pairing serves."""
    gaps = [real.signed - other.signed for real, other in zip(seeds, random, strict=True)]
    gap = Estimate(value=float(np.mean(gaps)), interval=verdicts.mean_interval(gaps))
    return {**verdicts.summarise(random), "difference": gap, "different": bool(side_of(gap))}
