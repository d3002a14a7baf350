"""What the training states look like, and the head's inputs measured against that."""

import numpy as np
import torch
from torch import Tensor, nn

from curvimeter.models.features.logit_statistics import Columns
from curvimeter.models.features.store import Features, as_columns

STATISTICS = ("entropy", "distance", "recent_surprisal", "margin", "top", "top_ratio", "position")
DISTANCE = STATISTICS.index("distance")
SHRINKAGE = 0.05
FIT_TOKENS = 40_000
Batch = dict[str, Tensor]  # a head's inputs, by name
ROWS_AT_ONCE = 4096


class Reference(nn.Module):
    hidden_mean: Tensor
    hidden_sd: Tensor
    whitening: Tensor
    statistic_mean: Tensor
    statistic_sd: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("hidden_mean", torch.zeros(width))
        self.register_buffer("hidden_sd", torch.ones(width))
        self.register_buffer("whitening", torch.eye(width))
        self.register_buffer("statistic_mean", torch.zeros(len(STATISTICS)))
        self.register_buffer("statistic_sd", torch.ones(len(STATISTICS)))

    @torch.no_grad()
    def fit(self, train: Features) -> None:
        """Fit the states' whitening on three quarters of a sample, and the scales on the rest."""
        sample = train[:: len(train) // FIT_TOKENS + 1]
        hidden = as_columns(sample[: 3 * len(sample) // 4])["hidden"].to(self.hidden_mean)
        self.hidden_mean.copy_(hidden.mean(0))
        self.hidden_sd.copy_(hidden.std(0).clamp_min(1e-6))
        hidden = self.standardised(hidden)
        identity = torch.eye(hidden.shape[1]).to(hidden)
        correlation = torch.lerp(hidden.mT @ hidden / len(hidden), identity, SHRINKAGE)
        factor = torch.linalg.cholesky(correlation)
        self.whitening.copy_(torch.linalg.solve_triangular(factor, identity, upper=False).mT)
        # Distances are smaller on the tokens that gave the covariance, so those are left out.
        unseen = as_columns(sample[len(hidden) :])
        unseen = {name: column.to(hidden) for name, column in unseen.items()}
        statistics = self._raw_statistics(unseen)
        self.statistic_mean.copy_(statistics.mean(0))
        self.statistic_sd.copy_(statistics.std(0).clamp_min(1e-6))

    def standardised(self, hidden: Tensor) -> Tensor:
        return (hidden - self.hidden_mean) / self.hidden_sd

    def inputs(self, columns: Columns, statistics: Tensor | None = None) -> Batch:
        """A head's batch. Only `hidden` carries a gradient back to the backbone."""
        if statistics is None:
            statistics = (self._raw_statistics(columns) - self.statistic_mean) / self.statistic_sd
        return {
            "hidden": self.standardised(columns["hidden"]),
            "statistics": statistics,
            "profile": columns["profile"],
            "correct": columns["correct"],
        }

    def inputs_of(self, features: Features) -> Batch:
        return self.inputs(as_columns(features))

    def statistics_of(self, features: Features) -> Tensor:
        """The standardised statistics, `[rows, len(STATISTICS)]`."""
        parts = []
        for start in range(0, len(features), ROWS_AT_ONCE):
            inputs = self.inputs_of(features[start : start + ROWS_AT_ONCE])
            parts.append(inputs["statistics"])
        return torch.cat(parts)

    def distances_of(self, features: Features) -> np.ndarray:
        """Standardised log Mahalanobis distance from the training states."""
        return self.statistics_of(features)[:, DISTANCE].numpy()

    @torch.no_grad()
    def _raw_statistics(self, columns: Columns) -> Tensor:
        top, second = columns["profile"][:, :2].clamp_min(1e-9).unbind(1)
        distance = (self.standardised(columns["hidden"]) @ self.whitening).norm(dim=1)
        values = columns | {
            "distance": distance.clamp_min(1e-6).log(),
            "margin": top - second,
            "top": top.logit(1e-6),
            "top_ratio": (top / second).log(),
            "position": columns["position"].log1p(),
        }
        return torch.stack([values[name] for name in STATISTICS], 1)
