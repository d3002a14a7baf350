"""The part of `train` that moves the backbone. Run as a module, it is one of several processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import torch
from pydantic import BaseModel

from curvimeter.analyses.heads.parameters import Branch, Work
from curvimeter.analyses.heads.records.training import TRAINED_FEATURES
from curvimeter.analyses.heads.records.windows import WINDOWS, Splits
from curvimeter.errors import InputError, exit_on_bad_input, located
from curvimeter.io.hub import ModelRef
from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.backbones.devices import (
    best_device,
    claim_gpus,
    resolve_precision,
    use_claimed_gpu,
)
from curvimeter.models.features.extraction import write_features
from curvimeter.models.heads import checkpoints
from curvimeter.models.heads.fitting import Curve
from curvimeter.models.heads.heads import LossWeights, build_head
from curvimeter.models.training.joint_model import JointModel
from curvimeter.models.training.joint_training import Trainer, TrainingSettings
from curvimeter.pipeline.runner import resume_file
from curvimeter.text.window_store import read_windows
from curvimeter.toolkit.parameters import Model


class _Plan(BaseModel):
    """All that a process needs, so that every one has the same."""

    branch: Branch
    model: Model
    reference: ModelRef
    weights: LossWeights
    settings: TrainingSettings
    windows: Path
    splits: dict[str, list[int]]
    state: Path

    def initial_model(self) -> JointModel:
        torch.manual_seed(self.settings.seed)
        with located("model"):
            if self.branch.backbone == "scratch":
                config = json.loads(self.reference.file("config.json").read_text())
                backbone = Backbone.untrained(config, self.model.config)
            else:
                backbone = Backbone.pretrained(self.reference, "float32")
            backbone.check_window(self.model.window, "model.window")
        head = build_head(self.branch.metric, backbone.width, self.weights)
        return JointModel(backbone, head, self.model.precision == "bfloat16")

    def train(self) -> Trainer:
        windows = read_windows(self.windows, self.splits)
        trainer = Trainer(self.initial_model(), self.settings, self.state)
        trainer.train(windows["train"], windows["validation"])
        return trainer


def train_backbone(work: Work, description: checkpoints.FittedOn) -> tuple[JointModel, Curve]:
    """Train, or go on training. Then write the features, and complete the `description`."""
    params, needs = work.params, work.job.needs
    environment = os.environ | claim_gpus(needs.gpus)
    precision = resolve_precision(params.model.precision)
    plan = _Plan(
        branch=params.branches[work.key],
        model=Model.model_validate(vars(params.model) | {"precision": precision}),
        reference=work.job.model(params.model.name),
        weights=LossWeights(params.heads.axis_weight, params.heads.smoothness_weight),
        settings=TrainingSettings(params.seed, **params.training.model_dump(exclude={"processes"})),
        windows=work.path(WINDOWS),
        splits=work.read(Splits).splits,
        state=resume_file(work.job).with_suffix(".safetensors"),
    )
    for half_written in plan.state.parent.glob(".*"):
        half_written.unlink()
    if needs.processes == 1:
        trainer = plan.train()
        joint, curve = trainer.model, trainer.curve
        del trainer  # and with it the optimizer's memory
    else:
        plan_file = work.folder / "plan"
        plan_file.write_text(plan.model_dump_json(), "utf-8")
        launch = [sys.executable, "-m", "torch.distributed.run"]
        launch += [f"--nproc-per-node={needs.processes}"]
        launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        if subprocess.run([*launch, "-m", __name__, plan_file], env=environment).returncode:
            raise InputError("a training process failed. Its own message stands above.")
        use_claimed_gpu()
        tensors, saved = checkpoints.load_tensors(plan.state, without=("optimizer.",))
        joint, curve = plan.initial_model(), saved["curve"]
        checkpoints.restore(joint, checkpoints.under("model", tensors), plan.state)
    joint.zero_grad()
    with joint.eval().to(best_device()).backbone_precision():
        windows = read_windows(plan.windows, plan.splits)
        write_features(
            work.path(TRAINED_FEATURES), joint.backbone, windows, params.heads.max_tokens
        )
    description["config"] = json.loads(joint.backbone.model.config.to_json_string())
    description["tokenizer"] = plan.reference.file("tokenizer.json").read_text("utf-8")
    return joint, curve


if __name__ == "__main__":
    with exit_on_bad_input():
        _Plan.model_validate_json(Path(sys.argv[1]).read_bytes()).train().accelerator.end_training()
