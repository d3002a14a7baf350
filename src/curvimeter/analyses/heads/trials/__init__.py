"""Trials of the rule that calls a learned metric curved or flat."""

from functools import partial

import numpy as np
import torch

from curvimeter.analyses.heads.trials import planted
from curvimeter.stats.nulls import Stream
from curvimeter.stats.trials import Trial, seed_from
from curvimeter.stats.verdicts import Reading, decide

CURVED, FLAT = "Curved", "Flat"
_CLAIMS = {"curved": [CURVED], "flat": [FLAT]}


def _of_fits(distance: planted.Distance, stream: Stream) -> list[str]:
    torch.set_num_threads(1)
    return _CLAIMS.get(planted.planted_verdict(distance, seed_from(stream))["verdict"], [])


def _of_like_sizes(shared: float, stream: Stream) -> list[str]:
    """Flat data bends every fit. The seeds share one data set, and so that much of their spread."""
    of_data, of_fits = stream.normal(size=10), stream.normal(size=14)
    logs = shared**0.5 * np.r_[of_data[:1].repeat(4), of_data] + (1 - shared) ** 0.5 * of_fits
    fits = [Reading(-np.array([size]), np.array([size])) for size in 5 * np.exp(0.7 * logs)]
    return _CLAIMS.get(decide(fits[:5], fits[5:])["verdict"], [])


def _fitted(case: str, distance: planted.Distance, truth: str, falsehood: str) -> Trial:
    """Each run trains 14 networks."""
    return Trial(
        case, partial(_of_fits, distance), [truth], [falsehood], fewer_runs=10, quick_runs=0
    )


TRIALS = [
    _fitted("Networks fitted to distances on a sphere", planted.sphere, CURVED, FLAT),
    _fitted("The same, in hyperbolic space", planted.hyperbolic, CURVED, FLAT),
    _fitted("The same, in warped flat space", planted.warped_flat, FLAT, CURVED),
    Trial(
        "Made-up sizes, where the seeds share the chance in their data",
        partial(_of_like_sizes, 0.9),
        impostor_of=[CURVED],
        quick_runs=200,
    ),
]
