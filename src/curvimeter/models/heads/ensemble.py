"""Fit several copies of a small model at once, each on its own batches."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from curvimeter.errors import InputError
from curvimeter.models.features.reference import Batch
from curvimeter.progress import progress

CHECKS = 8
Member = TypeVar("Member", bound=nn.Module)


def seeded(build: Callable[[], Member], count: int, generator: np.random.Generator) -> list[Member]:
    """Build `count` members, each under its own seed from `generator`."""
    members = []
    for seed in generator.integers(2**31, size=count):
        torch.manual_seed(int(seed))
        members.append(build())
    return members


def rate_factor(step: int, steps: int, warmup: int) -> float:
    """The share of the peak learning rate: a linear warm-up, then a cosine down to a fiftieth."""
    cosine = (1 + math.cos(math.pi * step / steps)) / 2
    return min(1, (step + 1) / (warmup + 1)) * (0.02 + 0.98 * cosine)


class _Adam:
    """Torch's fused step. Its class would import the compiler, which takes seconds in each job."""

    def __init__(self, rate: float, weights: list[Tensor]) -> None:
        self.rate, self.weights = rate, weights
        self.first_moments = [torch.zeros_like(weight) for weight in weights]
        self.second_moments = [torch.zeros_like(weight) for weight in weights]
        self.steps = [torch.zeros(()) for _ in weights]

    @torch.no_grad()
    def step(self, factor: float) -> None:
        gradients = [
            torch.zeros_like(weight) if weight.grad is None else weight.grad
            for weight in self.weights
        ]
        adam(
            self.weights,
            gradients,
            self.first_moments,
            self.second_moments,
            [],
            self.steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.95,
            lr=self.rate * factor,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )
        for weight in self.weights:
            weight.grad = None


def fit_together(
    members: Sequence[nn.Module],
    next_batch: Callable[[], Batch],
    steps: int,
    rate_of: Callable[[str], float],
    validation_loss: Callable[[], Tensor] | None = None,
) -> list[dict[str, float]]:
    """Adam on each member's `forward(batch)`, its loss. Batches have a leading member axis.

    Adam works entry by entry, so members share the arithmetic and nothing else. With
    `validation_loss`, one value a member, each ends at its own best check. Returns the first
    member's loss curve.
    """
    weights, buffers = torch.func.stack_module_state(list(members))  # each [members, ...]

    def loss_of(member_weights: Batch, member_buffers: Batch, batch: Batch) -> Any:
        return torch.func.functional_call(members[0], (member_weights, member_buffers), (batch,))

    def hand_back(stacked: Batch) -> None:
        for index, member in enumerate(members):
            state = {name: weight[index] for name, weight in stacked.items()}
            member.load_state_dict(state, strict=False)

    losses_of = torch.vmap(loss_of, randomness="different")
    weights_by_rate: dict[float, list[Tensor]] = {}
    for name, weight in weights.items():
        weights_by_rate.setdefault(rate_of(name), []).append(weight)
    optimizers = [_Adam(rate, weights_by_rate[rate]) for rate in sorted(weights_by_rate)]
    best = {name: weight.detach().clone() for name, weight in weights.items()}
    best_loss = torch.full((len(members),), torch.inf)
    check_every = max(1, steps // CHECKS)
    curve = []
    recent_losses = []  # the first member's, since the last check
    for step in progress(range(1, steps + 1), f"fitting {len(members)}"):
        losses = losses_of(weights, buffers, next_batch())  # [members]
        if not losses.isfinite().all():
            raise InputError(
                f"the head's loss is not finite at step {step}. Lower its learning rates."
            )
        losses.sum().backward()
        for optimizer in optimizers:
            optimizer.step(rate_factor(step - 1, steps, steps // 20))
        recent_losses.append(losses[0].item())
        if validation_loss and (step % check_every == 0 or step == steps):
            hand_back(weights)
            with torch.no_grad():
                held_out = validation_loss()  # [members]
                improved = held_out < best_loss
                best_loss[improved] = held_out[improved]
                for name, weight in weights.items():
                    best[name][improved] = weight[improved]
            train_loss = float(np.mean(recent_losses))
            curve.append({"step": step, "train": train_loss, "validation": held_out[0].item()})
            recent_losses = []
    hand_back(best if validation_loss else weights)
    return curve
