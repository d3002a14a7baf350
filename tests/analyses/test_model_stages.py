"""Flat labels, fine-tuning and baselines, against independent truth."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from safetensors.numpy import load_file
from sklearn.metrics import roc_auc_score

from curvimeter.models.features.store import read_features
from curvimeter.models.heads.checkpoints import Checkpoint
from curvimeter.models.heads.fitting import FitSettings, Fitter
from curvimeter.text import pydocs


def test_flat_labels_are_fresh_draws_with_the_real_labels_signal(finished):
    results = finished.folder / "results"
    reference = Checkpoint.load(results / "branches/main/checkpoint.safetensors").reference
    features = read_features(
        results / "model/features.npy", finished.read("model/windows.json")["splits"]
    )
    train, validation = np.array(features["train"]), np.array(features["validation"])
    generator = np.random.default_rng(0)
    for split in train, validation:  # planted: the lower the entropy, the likelier to be right
        rank = split["entropy"].argsort().argsort() / len(split)
        split["correct"] = generator.random(len(split)) < 0.9 - 0.8 * rank
    fitter = Fitter(reference, train, validation, FitSettings(steps=300))
    first, second = (own["correct"][0].numpy() for own in fitter.flat_labels(2, generator))
    real = roc_auc_score(train["correct"], -train["entropy"])
    for labels in first, second:
        assert labels.mean() == pytest.approx(train["correct"].mean(), abs=0.05)
        assert roc_auc_score(labels, -train["entropy"]) == pytest.approx(real, abs=0.05)
    assert min((first != second).mean(), (first != train["correct"]).mean()) > 0.3


def test_finetuning_starts_from_the_model_and_improves_it(study, tiny_model):
    study.set(branches={"main": {"backbone": "finetune"}}, heads__steps=5)
    study.run_jobs("train@main")
    losses = pd.read_csv(study.folder / "results/branches/main/loss.csv").validation_next_token
    splits = study.read("model/windows.json")["splits"]
    frozen = read_features(study.folder / "results/model/features.npy", splits)["validation"]
    assert losses.iloc[0] == pytest.approx(frozen["surprisal"].mean(), rel=1e-4)
    assert losses.iloc[-1] < losses.iloc[0]
    before = load_file(tiny_model / "model.safetensors")["transformer.wte.weight"]
    stored = load_file(study.folder / "results/branches/main/checkpoint.safetensors")
    after = stored["backbone.model.transformer.wte.weight"]
    assert 0.8 < np.corrcoef(before.ravel(), after.ravel())[0, 1] < 0.9999


def test_the_baselines_stage_gives_the_models_own_loss_and_accuracy(fresh, tiny_model, tokenizer):
    line = " ".join(next(pydocs.prose())[0].split()[:600])
    (fresh.folder / "test.txt").write_text(line, "utf-8")
    fresh.set(baselines=["models/tiny"], text__test="test.txt")
    fresh.run_jobs("baselines")
    found = fresh.read("model/baselines.json")["models"]["models/tiny"]
    ids = tokenizer.encode(line + "\n").ids[:1500]
    blocks = torch.tensor(ids[: len(ids) // 65 * 65]).view(-1, 65)
    logits = transformers.AutoModelForCausalLM.from_pretrained(tiny_model)(blocks[:, :-1]).logits
    loss = torch.nn.functional.cross_entropy(logits.mT, blocks[:, 1:])
    correct = logits.argmax(-1) == blocks[:, 1:]
    assert found["predictions"] == correct.numel() > 0
    assert found["perplexity"] == pytest.approx(loss.exp().item(), rel=1e-4)
    assert found["accuracy"] == pytest.approx(correct.double().mean().item())
