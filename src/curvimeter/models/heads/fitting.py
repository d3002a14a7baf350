"""Fit a branch's heads on fixed features: its seeds, its flat null and its baselines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from curvimeter.models.features import surrogates
from curvimeter.models.features.reference import ROWS_AT_ONCE, Batch, Reference
from curvimeter.models.features.store import Features, as_columns
from curvimeter.models.heads.ensemble import fit_together, seeded
from curvimeter.models.heads.heads import AnchoredHead, Head, LossWeights, build_head
from curvimeter.threads import blocks

MAX_VALIDATION_TOKENS = 20_000
Curve = list[dict[str, float]]


class StandIn(NamedTuple):
    """What a member sees in place of a real column."""

    train: Tensor
    validation: Tensor


Substitute = dict[str, StandIn]  # one member's, by column


@dataclass(frozen=True)
class FitSettings:
    steps: int = 800
    batch: int = 256
    learning_rate: float = 2e-3
    metric_learning_rate: float = 2e-2
    seeds: int = 5
    nulls: int = 9
    axis_weight: float = 0.1
    smoothness_weight: float = 0.1


def locate(head: Head, reference: Reference, features: Features) -> tuple[Tensor, Tensor]:
    """Every token's coordinates and confidence."""
    return locate_each([head], reference, features)[0]


@torch.no_grad()
def locate_each(
    heads: Sequence[Head],
    reference: Reference,
    features: Features,
    statistics: Tensor | None = None,
) -> list[tuple[Tensor, Tensor]]:
    """`locate` for several heads. They share their inputs, which cost more than the heads do.

    Most of that cost is spared if `statistics` has the features' `Reference.statistics_of`.
    """
    by_head: list[list[Tensor]] = [[] for _ in heads]
    for rows in blocks(len(features), ROWS_AT_ONCE):
        known = None if statistics is None else statistics[rows]
        inputs = reference.inputs(as_columns(features[rows]), known)
        for head, parts in zip(heads, by_head, strict=True):
            parts.append(head.coordinates(inputs))
    located = []
    for head, parts in zip(heads, by_head, strict=True):
        confidences = [head.confidence(part) for part in parts]
        located.append((torch.cat(parts), torch.cat(confidences)))
    return located


def _rows(column: Tensor, rows: np.ndarray) -> Tensor:
    """`column[rows]`, but faster: NumPy copies whole rows, where torch goes entry by entry."""
    return torch.from_numpy(column.numpy().take(rows, 0))


class Fitter:
    """Fits heads on stored features. Hidden states stay on disk, and a step reads only its rows."""

    def __init__(
        self, reference: Reference, train: Features, validation: Features, settings: FitSettings
    ) -> None:
        self.reference, self.settings = reference, settings
        validation = validation[:: len(validation) // MAX_VALIDATION_TOKENS + 1]
        self.splits = train, validation
        self.width = len(reference.hidden_mean)
        self.validation = reference.inputs_of(validation)
        self.train = {
            "statistics": reference.statistics_of(train),
            "profile": torch.from_numpy(train["profile"].copy()),
            "correct": torch.from_numpy(train["correct"].copy()),
        }

    def new_heads(self, kind: str, count: int, generator: np.random.Generator) -> list[Head]:
        weights = LossWeights(self.settings.axis_weight, self.settings.smoothness_weight)
        return seeded(lambda: build_head(kind, self.width, weights), count, generator)

    def fit(
        self,
        kind: str,
        heads: Sequence[Head],
        substitutes: Sequence[Substitute],
        generator: np.random.Generator,
    ) -> Curve:
        """Fit the heads in place, each with its own substitutes. Returns the first one's curve."""
        settings = self.settings
        train, _ = self.splits
        hidden = np.asarray(train["hidden"])  # [tokens, width]

        def next_batch() -> Batch:
            # `rows` is [members, batch], and so each column is [members, batch, ...].
            rows = generator.integers(len(hidden), size=(len(heads), settings.batch))
            batch = {name: _rows(column, rows) for name, column in self.train.items()}
            for member, substitute in enumerate(substitutes):
                for name, (train_column, _) in substitute.items():
                    batch[name][member] = _rows(train_column, rows[member])
            if kind != "fisher_rao":
                states = torch.from_numpy(hidden[rows]).float()  # [members, batch, width]
                states.sub_(self.reference.hidden_mean).div_(self.reference.hidden_sd)
                batch["hidden"] = states
            return batch

        def validation_loss() -> Tensor:
            losses = []
            for head, substitute in zip(heads, substitutes, strict=True):
                replaced = {name: column for name, (_, column) in substitute.items()}
                losses.append(head.fit_loss(self.validation | replaced))
            return torch.stack(losses)  # [members]

        def rate_of(name: str) -> float:
            fast = heads[0].learns_fast(name)
            return settings.metric_learning_rate if fast else settings.learning_rate

        # The autoencoder converges more slowly, and its steps cost less.
        steps = settings.steps * (2 if kind == "fisher_rao" else 1)
        return fit_together(heads, next_batch, steps, rate_of, validation_loss)

    def fit_one(self, kind: str, generator: np.random.Generator) -> Head:
        heads = self.new_heads(kind, 1, generator)
        self.fit(kind, heads, [{}], generator)
        return heads[0]

    def flat_labels(self, count: int, generator: np.random.Generator) -> list[Substitute]:
        """Outcomes drawn afresh from a fitted diagonal head: as much signal, and no curvature."""
        teacher = self.fit_one("diagonal", generator)
        train, validation = self.splits
        ((_, train_chance),) = locate_each(
            [teacher], self.reference, train, self.train["statistics"]
        )
        _, validation_chance = locate(teacher, self.reference, validation)

        def drawn(chance: Tensor) -> Tensor:
            return torch.from_numpy(generator.random(len(chance)) < chance.numpy()).float()

        return [
            {"correct": StandIn(drawn(train_chance), drawn(validation_chance))}
            for _ in range(count)
        ]

    def _profile_controls(
        self, vocabulary: int, generator: np.random.Generator
    ) -> dict[str, list[Substitute]]:
        """The Fisher–Rao head's controls, by role: flat profiles, and those of random logits."""
        typical = self.train["profile"].mean(0)
        flat = StandIn(
            surrogates.flat_profiles(self.train["profile"], typical),
            surrogates.flat_profiles(self.validation["profile"], typical),
        )

        def gaussian(split: Features) -> Tensor:
            entropy = torch.from_numpy(split["entropy"].copy())
            return surrogates.gaussian_profiles(entropy, vocabulary, generator)

        train, validation = self.splits
        random = StandIn(gaussian(train), gaussian(validation))
        return {
            "nulls": [{"profile": flat}] * self.settings.nulls,
            "random_logits": [{"profile": random}] * self.settings.seeds,
        }

    def fit_branch(
        self, kind: str, vocabulary: int, generator: np.random.Generator
    ) -> tuple[dict[str, list[Head]], Curve]:
        """The seeds and their controls, by role, all fitted in one run."""
        roles: dict[str, list[Substitute]] = {"seeds": [{}] * self.settings.seeds}
        if kind == "fisher_rao":
            roles |= self._profile_controls(vocabulary, generator)
        else:
            roles |= {
                "nulls": self.flat_labels(self.settings.nulls, generator),
                "without_distance": [{}],
            }
        heads = {role: self.new_heads(kind, len(group), generator) for role, group in roles.items()}
        for head in heads.get("without_distance", ()):
            assert isinstance(head, AnchoredHead)
            head.hide_distance()
        members = list(chain.from_iterable(heads.values()))
        substitutes = list(chain.from_iterable(roles.values()))
        curve = self.fit(kind, members, substitutes, generator)
        return heads, curve
