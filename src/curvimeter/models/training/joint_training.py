"""Train a backbone together with its head, under Accelerate, resumably.

All randomness is derived from the seed, the step and the micro-batch's place in the global batch.
So a resumed run, and a run on any number of processes, sees the same data and the same dropout.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from curvimeter.errors import InputError, setting
from curvimeter.io.results import replacing
from curvimeter.models.heads import checkpoints
from curvimeter.models.heads.ensemble import rate_factor
from curvimeter.models.heads.fitting import Curve
from curvimeter.models.training.joint_model import JointModel
from curvimeter.progress import progress
from curvimeter.text.window_store import first_tokens, predictions_in

WEIGHT_DECAY, MAX_GRADIENT_NORM = 0.01, 1.0
VALIDATION_TOKENS, REFERENCE_EVERY = 4096, 512


@dataclass(frozen=True)
class TrainingSettings:
    seed: int
    steps: int
    batch: int
    micro_batch: int
    learning_rate: float
    metric_learning_rate: float
    warmup_steps: int
    checkpoint_every: int


@lru_cache(maxsize=2)
def _epoch_order(windows: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(windows)


class Trainer:
    def __init__(self, model: JointModel, settings: TrainingSettings, state_path: Path) -> None:
        self.model, self.settings, self.state_path = model, settings, state_path
        self.accelerator = Accelerator(
            mixed_precision="no",  # the model sets its own, whatever the environment says
            # Cross-attention, an image tower or an expert that no token chose gets no gradient.
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        model.to(self.accelerator.device)
        groups: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name, weight in model.named_parameters():
            fast = name.startswith("head.") and model.head.learns_fast(name.removeprefix("head."))
            rate = settings.metric_learning_rate if fast else settings.learning_rate
            decay = WEIGHT_DECAY if name.startswith("backbone.") and weight.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(weight)
        self.optimizer = torch.optim.AdamW(
            [
                {"params": p, "peak": rate, "weight_decay": decay}
                for (rate, decay), p in groups.items()
            ],
            fused=True,
        )
        self.step = 0
        self.curve: Curve = []
        if state_path.exists():
            self._resume()
        self.parallel = self.accelerator.prepare_model(model)

    def train(self, train: np.ndarray, validation: np.ndarray) -> None:
        settings, quiet = self.settings, not self.accelerator.is_main_process
        held_out = first_tokens(validation, VALIDATION_TOKENS)
        recent = []
        steps = range(self.step, settings.steps)
        for step in progress(
            steps, "training", initial=self.step, total=settings.steps, disable=quiet
        ):
            if step.bit_count() <= 1 or step % REFERENCE_EVERY == 0:
                self.model.refresh_reference(train)
            if step == 0:
                self._record(held_out, None)
            recent.append(self._take_step(train))
            self.step += 1
            if self.step % settings.checkpoint_every == 0 or self.step == settings.steps:
                self._record(held_out, np.mean(recent, axis=0))
                self._save()
                recent = []

    def _take_step(self, train: np.ndarray) -> np.ndarray:
        settings, accelerator = self.settings, self.accelerator
        places = range(self.step * settings.batch, (self.step + 1) * settings.batch)
        rows = [
            _epoch_order(len(train), settings.seed, p // len(train))[p % len(train)] for p in places
        ]
        batch = train[rows]
        predictions = int(predictions_in(batch).sum())
        starts = range(0, settings.batch, settings.micro_batch)
        own = starts[accelerator.process_index :: accelerator.num_processes]
        self.model.train()
        total = torch.zeros(2, device=accelerator.device)
        for start in own:
            torch.manual_seed(
                int(np.random.default_rng([settings.seed, self.step, start, 1]).integers(2**62))
            )
            with nullcontext() if start == own[-1] else accelerator.no_sync(self.parallel):
                losses = (
                    self.parallel(batch["ids"][start : start + settings.micro_batch]) / predictions
                )
                # Gradients are averaged over processes, and these losses are shares of a sum.
                accelerator.backward(losses.sum() * accelerator.num_processes)
            total += losses.detach()
        total = accelerator.reduce(total, "sum")
        norm = accelerator.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        self._require_finite(
            {"next-token loss": total[0], "head's loss": total[1], "gradient": norm}, self.step + 1
        )
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * rate_factor(
                self.step, settings.steps, settings.warmup_steps
            )
        self.optimizer.step()
        self.optimizer.zero_grad()
        return np.asarray(total.cpu().numpy())

    def _require_finite(self, values: dict[str, torch.Tensor], step: int) -> None:
        for cause, value in values.items():
            if not value.isfinite():
                kept = (
                    f"The last good checkpoint is {self.state_path}. "
                    if self.state_path.exists()
                    else ""
                )
                raise InputError(
                    f"the {cause} is not finite at step {step}. {kept}"
                    f"Lower {setting('training.learning_rate')}, or set {setting('model.precision')} to float32."
                )

    @torch.no_grad()
    def _record(self, held_out: np.ndarray, train_losses: np.ndarray | None) -> None:
        self.model.eval()
        torch.manual_seed(self.settings.seed)
        size = self.settings.micro_batch
        sums = [self.model(held_out["ids"][at : at + size]) for at in range(0, len(held_out), size)]
        losses = torch.stack(sums).sum(0) / int(predictions_in(held_out).sum())
        self._require_finite({"held-out loss": losses.sum()}, self.step)
        row = {
            "step": self.step,
            "validation": losses.sum().item(),
            "validation_next_token": losses[0].item(),
        }
        if train_losses is not None:
            row |= {"train": float(train_losses.sum()), "train_next_token": float(train_losses[0])}
        self.curve.append(row)

    def _save(self) -> None:
        if self.accelerator.is_main_process:
            tensors = checkpoints.prefixed("model", checkpoints.unique_state(self.model))
            for index, moments in self.optimizer.state_dict()["state"].items():
                tensors |= checkpoints.prefixed(f"optimizer.{index}", moments)
            # Counted, because an unused weight has no moments and the model cannot tell which.
            description = {"step": self.step, "curve": self.curve, "tensors": len(tensors)}
            with replacing(self.state_path) as temporary:
                checkpoints.save_tensors(temporary, tensors, description)
        self.accelerator.wait_for_everyone()

    def _resume(self) -> None:
        tensors, description = checkpoints.load_tensors(self.state_path)
        checkpoints.restore(self.model, checkpoints.under("model", tensors), self.state_path)
        if len(tensors) != description.get("tensors", len(tensors)):
            raise checkpoints.damaged(self.state_path, "it lacks part of the optimizer's state")
        state = self.optimizer.state_dict()
        for name, moment in checkpoints.under("optimizer", tensors).items():
            index, kind = name.split(".")
            state["state"].setdefault(int(index), {})[kind] = moment
        self.optimizer.load_state_dict(state)
        self.step, self.curve = description["step"], description["curve"]
        self.accelerator.print(f"resuming from step {self.step}", flush=True)
