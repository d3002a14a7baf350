"""Uncertainty profiles with a known origin, to set beside a model's own."""

import numpy as np
import torch
from torch import Tensor

from curvimeter.models.features.logit_statistics import BUCKET_ENDS, BUCKETS, bucketed

TAIL_QUANTILES = 64
_PAIRS = torch.tensor([[rank, BUCKETS - 1 - rank] for rank in range(5)])


def flat_profiles(profiles: Tensor, typical: Tensor) -> Tensor:
    """Each profile's counterpart on a flat five-dimensional torus.

    Five pairs of buckets keep the token's own split, while each pair's total, and every other
    bucket, is held at its `typical` value. A pair's square roots then lie on a circle, and a
    product of circles is flat.
    """
    pairs = profiles[:, _PAIRS] + 1e-12
    split = pairs / pairs.sum(-1, keepdim=True) * typical[_PAIRS].sum(-1, keepdim=True)
    middle = typical[len(_PAIRS) : -len(_PAIRS)].expand(len(profiles), -1)
    return torch.cat([split[..., 0], middle, split[..., 1].flip(1)], 1)


def gaussian_profiles(entropy: Tensor, vocabulary: int, generator: np.random.Generator) -> Tensor:
    """Profiles of independent Gaussian logits, each scaled until it has the given entropy."""
    return torch.cat([_gaussian_rows(part, vocabulary, generator) for part in entropy.split(256)])


def _gaussian_rows(entropy: Tensor, vocabulary: int, generator: np.random.Generator) -> Tensor:
    # The leading order statistics are drawn exactly, from exponential spacings. The rest are
    # so many that quantiles stand in for them.
    leading = min(BUCKET_ENDS[-1], vocabulary)
    arrivals = generator.standard_exponential((len(entropy), leading)).cumsum(axis=1)
    later_spacings = generator.gamma(vocabulary + 1 - leading, size=(len(entropy), 1))
    above = arrivals / (arrivals[:, -1:] + later_spacings)  # [rows, leading] upper-tail areas
    edges = np.linspace(0, 1, TAIL_QUANTILES + 1) ** 3
    tail = above[:, -1:] + (1 - above[:, -1:]) * (edges[1:] + edges[:-1]) / 2
    logits = -torch.special.ndtri(torch.from_numpy(np.c_[above, tail])).float()
    counts = np.r_[np.ones(leading), (vocabulary - leading) * np.diff(edges)]
    log_count = torch.from_numpy(counts).float().clamp_min(1e-30).log()
    logits = logits - logits[:, :1]

    low, high = torch.full((len(entropy), 1), -3.0), torch.full((len(entropy), 1), 9.0)
    for _ in range(14):  # entropy falls as the scale grows, so bisect on its logarithm
        middle = (low + high) / 2
        log_mass = ((middle.exp() * logits).clamp_min(-60) + log_count).log_softmax(1)
        mass = log_mass.exp()
        entropy_at_middle = -(mass * (log_mass - log_count)).sum(1, keepdim=True)
        too_flat = entropy_at_middle > entropy[:, None]
        low = torch.where(too_flat, middle, low)
        high = torch.where(too_flat, high, middle)
    return bucketed(mass[:, :leading])
