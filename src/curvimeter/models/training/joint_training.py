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

WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0
VALIDATION_TOKENS = 4096
REFERENCE_EVERY = 512  # steps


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
        self.model = model
        self.settings = settings
        self.state_path = state_path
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
                {"params": weights, "peak": rate, "weight_decay": decay}
                for (rate, decay), weights in groups.items()
            ],
            fused=True,
        )
        self.step = 0
        self.curve: Curve = []
        if state_path.exists():
            self._resume()
        self.parallel = self.accelerator.prepare_model(model)

    def train(self, train: np.ndarray, validation: np.ndarray) -> None:
        """Take the steps that remain, saving the state at every checkpoint."""
        settings = self.settings
        quiet = not self.accelerator.is_main_process
        held_out = first_tokens(validation, VALIDATION_TOKENS)
        recent_losses = []  # a [2] for each step since the last checkpoint
        steps = range(self.step, settings.steps)
        for step in progress(
            steps, "training", initial=self.step, total=settings.steps, disable=quiet
        ):
            # The states drift fastest at first, so also at steps 0, 1, 2, 4, 8 and so on.
            if step.bit_count() <= 1 or step % REFERENCE_EVERY == 0:
                self.model.refresh_reference(train)
            if step == 0:
                self._record(held_out, None)
            recent_losses.append(self._take_step(train))
            self.step += 1
            if self.step % settings.checkpoint_every == 0 or self.step == settings.steps:
                self._record(held_out, np.mean(recent_losses, axis=0))
                self._save()
                recent_losses = []

    def _next_batch(self, train: np.ndarray) -> np.ndarray:
        """This step's windows, for all processes together."""
        settings = self.settings
        rows = []
        for place in range(self.step * settings.batch, (self.step + 1) * settings.batch):
            epoch, place_in_epoch = divmod(place, len(train))
            rows.append(_epoch_order(len(train), settings.seed, epoch)[place_in_epoch])
        return train[rows]

    def _take_step(self, train: np.ndarray) -> np.ndarray:
        """Update the weights once. Returns the mean next-token loss and the head's."""
        settings, accelerator = self.settings, self.accelerator
        batch = self._next_batch(train)
        predictions = int(predictions_in(batch).sum())
        all_starts = range(0, settings.batch, settings.micro_batch)
        starts_here = all_starts[accelerator.process_index :: accelerator.num_processes]
        self.model.train()
        total = torch.zeros(2, device=accelerator.device)
        for start in starts_here:
            dropout_stream = np.random.default_rng([settings.seed, self.step, start, 1])
            torch.manual_seed(int(dropout_stream.integers(2**62)))
            ids = batch["ids"][start : start + settings.micro_batch]  # [micro_batch, window + 1]
            is_last = start == starts_here[-1]
            with nullcontext() if is_last else accelerator.no_sync(self.parallel):
                losses = self.parallel(ids) / predictions  # [2]
                # Gradients are averaged over processes, and these losses are shares of a sum.
                accelerator.backward(losses.sum() * accelerator.num_processes)
            total += losses.detach()
        total = accelerator.reduce(total, "sum")
        norm = accelerator.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        self._require_finite(total[0], self.step + 1, cause="the next-token loss")
        self._require_finite(total[1], self.step + 1, cause="the head's loss")
        self._require_finite(norm, self.step + 1, cause="the gradient")
        factor = rate_factor(self.step, settings.steps, settings.warmup_steps)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * factor
        self.optimizer.step()
        self.optimizer.zero_grad()
        return np.asarray(total.cpu().numpy())

    def _require_finite(self, value: torch.Tensor, step: int, cause: str) -> None:
        if value.isfinite():
            return
        message = f"{cause} is not finite at step {step}."
        if self.state_path.exists():
            message = f"{message} The last good checkpoint is {self.state_path}."
        raise InputError(
            f"{message} Lower {setting('training.learning_rate')}, "
            f"or set {setting('model.precision')} to float32."
        )

    @torch.no_grad()
    def _record(self, held_out: np.ndarray, train_losses: np.ndarray | None) -> None:
        """Add this step's row to the loss curve."""
        self.model.eval()
        torch.manual_seed(self.settings.seed)
        size = self.settings.micro_batch
        sums = [
            self.model(held_out["ids"][start : start + size])
            for start in range(0, len(held_out), size)
        ]
        losses = torch.stack(sums).sum(0) / int(predictions_in(held_out).sum())  # [2]
        self._require_finite(losses.sum(), self.step, cause="the held-out loss")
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
            raise checkpoints.damaged(
                self.state_path, cause="it lacks part of the optimizer's state"
            )
        state = self.optimizer.state_dict()
        for name, moment in checkpoints.under("optimizer", tensors).items():
            index, kind = name.split(".")
            state["state"].setdefault(int(index), {})[kind] = moment
        self.optimizer.load_state_dict(state)
        self.step, self.curve = description["step"], description["curve"]
        self.accelerator.print(f"resuming from step {self.step}", flush=True)
