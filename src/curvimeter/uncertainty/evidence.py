"""A branch's curvature at held-out tokens, over its seeds and its nulls, and the verdict."""

from itertools import combinations

import numpy as np
import torch

from curvimeter.files.results import Json
from curvimeter.manifold import verdict
from curvimeter.manifold.ensemble import Batch
from curvimeter.manifold.metrics import in_float64
from curvimeter.uncertainty import claims, surrogates
from curvimeter.uncertainty.bootstrap import DocumentBootstrap, side_of, with_interval
from curvimeter.uncertainty.checkpoints import Checkpoint
from curvimeter.uncertainty.feature_store import Features
from curvimeter.uncertainty.fitting import locate
from curvimeter.uncertainty.heads import FisherHead

QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
DENSITY_TOKENS = 20_000


def read_role(checkpoint: Checkpoint, role: str, inputs: Batch) -> list[verdict.Reading]:
    return [verdict.read_curvature(h.metric, h.coordinates(inputs)) for h in checkpoint.heads[role]]


def curvature_verdict(
    checkpoint: Checkpoint, train: Features, held_out: Features, generator: np.random.Generator
) -> Json:
    inputs = null_inputs = checkpoint.reference.inputs_of(held_out)
    if isinstance(checkpoint.head, FisherHead):
        typical = torch.from_numpy(train["profile"].copy()).mean(0)
        null_inputs = {"profile": surrogates.flat_profiles(inputs["profile"], typical)}
    seeds = read_role(checkpoint, "seeds", inputs)
    result = verdict.decide(seeds, read_role(checkpoint, "nulls", null_inputs))
    ones = np.ones(len(held_out))
    agreement = [
        claims.rank_correlation(a.scalar, b.scalar)(ones) for a, b in combinations(seeds, 2)
    ]
    result |= {
        "tokens": len(held_out),
        "seed_spearman": [min(agreement), max(agreement)],
        "scalar_quantiles": dict(
            zip(QUANTILES, np.quantile([s.scalar for s in seeds], QUANTILES), strict=True)
        ),
        "sentence": _verdict_sentence(result),
    }
    if isinstance(checkpoint.head, FisherHead):
        points = checkpoint.head.coordinates(inputs)
        result["squared_hellinger"] = checkpoint.head.squared_hellinger(points, inputs["profile"])
        entropy = torch.from_numpy(held_out["entropy"].copy())
        random = surrogates.gaussian_profiles(entropy, checkpoint.model["vocabulary"], generator)
        result["random_logits"] = _against_random(
            seeds, read_role(checkpoint, "random_logits", {"profile": random})
        )
    return result


def density_claim(
    checkpoint: Checkpoint, train: Features, held_out: Features, resampler: DocumentBootstrap
) -> Json:
    inputs, sample = (
        checkpoint.reference.inputs_of(held_out),
        train[:: len(train) // DENSITY_TOKENS + 1],
    )
    seeds = []
    for head in checkpoint.heads["seeds"]:
        points = head.coordinates(inputs).double()
        seeds.append(
            {
                "density": claims.density(
                    locate(head, checkpoint.reference, sample)[0].numpy(), points.numpy()
                ),
                "norm": verdict.read_curvature(head.metric, points).norm,
                "cost": in_float64(head.metric)(points).logdet().numpy().round(10),
            }
        )
    return claims.dense_regions(seeds, resampler)


def _verdict_sentence(result: Json) -> str:
    size = with_interval({"value": result["size"], "interval": result["size_interval"]}, ".2f")
    scalar = with_interval(
        {"value": result["scalar"], "interval": result["scalar_interval"]}, "+.2f"
    )
    measured = f"the size of its curvature is {size}"
    null = f"the flat null's ceiling is {result['null']['ceiling']:.2f}"
    if result["verdict"] == "flat":
        return f"Flat: {measured}, below the margin of {result['flat_margin']} ({null})."
    if result["verdict"] == "curved":
        return (
            f"Curved, with {result['sign']} sign: {measured} where {null}, "
            f"and its scalar curvature is {scalar}."
        )
    failures = {
        "above_margin": "it may lie below the flat margin",
        "above_null": "not every seed exceeds the null",
        "seeds_agree": "the seeds disagree",
    }
    reasons = " and ".join(text for name, text in failures.items() if not result["criteria"][name])
    return f"Undetermined, because {reasons}: {measured}, and {null}."


def _against_random(seeds: list[verdict.Reading], random: list[verdict.Reading]) -> Json:
    """Median scalar curvature is the statistic. Fits are independent, so any pairing serves."""
    gaps = [real.signed - other.signed for real, other in zip(seeds, random, strict=True)]
    difference = {"value": np.mean(gaps), "interval": verdict.mean_interval(gaps)}
    finding = "differs from" if side_of(difference) else "is no different from"
    summary = verdict.summarise(random)
    return {
        **summary,
        "difference": difference,
        "different": bool(side_of(difference)),
        "sentence": (
            f"Its scalar curvature {finding} that of Gaussian logits of the same entropy "
            f"({summary['scalar']:+.2f}; the difference is {with_interval(difference, '+.2f')})."
        ),
    }
