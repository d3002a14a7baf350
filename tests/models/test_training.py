import os
import signal
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

import curvimeter
from curvimeter.models.heads.checkpoints import load_tensors, save_tensors
from curvimeter.models.training.joint_training import Trainer
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.runner import run_job
from curvimeter.study.parameters import load_params

BRANCH = "results/branches/real_geodesic"
TRAIN = ("python", "-m", "curvimeter.stages", "train", "real_geodesic")


@pytest.fixture(scope="module")
def unbroken(laid_out, tmp_path_factory):
    study = laid_out.copy(tmp_path_factory.mktemp("scratch") / "study")
    study.set(corpora={}, branches={"real_geodesic": {"backbone": "scratch"}}, heads__steps=5)
    study.run_jobs("windows", "features", "train@real_geodesic")
    return study


def weights(study):
    return load_file(study.folder / BRANCH / "checkpoint.safetensors")


def test_a_model_trained_from_scratch_lowers_its_held_out_loss(unbroken):
    losses = pd.read_csv(unbroken.folder / BRANCH / "loss.csv").validation_next_token
    assert losses.iloc[0] == pytest.approx(np.log(1200), abs=0.1)
    assert losses.iloc[-1] < losses.iloc[0] - 0.3
    assert np.abs(weights(unbroken)["head.0.metric.network.last.weight"]).max() > 0


def test_a_trained_backbone_is_scored_from_its_checkpoint_alone(unbroken, tokenizer, tmp_path):
    alone = tmp_path / "head.safetensors"
    alone.write_bytes((unbroken.folder / BRANCH / "checkpoint.safetensors").read_bytes())
    table = curvimeter.load_scorer(alone).score("The capital of France is Paris")
    features = np.load(unbroken.folder / BRANCH / "features.npy")
    prompts = features[
        features["split"] == list(unbroken.read("model/windows.json")["splits"]).index("prompts")
    ]
    np.testing.assert_allclose(
        table.softmax_confidence, prompts["profile"][: len(table), 0], rtol=1e-4
    )


@pytest.mark.long
def test_a_killed_run_resumes_to_the_same_bytes(unbroken, tmp_path):
    study = unbroken.copy(tmp_path / "study")
    study.stage("fingerprints")
    study.run(*TRAIN)
    whole = study.digests()
    (study.folder / BRANCH / "checkpoint.safetensors").unlink()
    with subprocess.Popen(TRAIN, cwd=study.folder) as process:
        while process.poll() is None and not list(study.folder.glob("results/.resume/*/*/[!.]*")):
            time.sleep(0.01)
        os.kill(process.pid, signal.SIGKILL)
    resumed = study.run("dvc", "repro", "--force", "--single-item", "train@real_geodesic")
    assert "resuming from step 10" in resumed.stdout
    assert study.digests() == whole


@pytest.mark.long
def test_two_processes_match_one(unbroken, tmp_path):
    study = unbroken.copy(tmp_path / "study")
    study.set(training__processes=2)
    study.run(*TRAIN, GLOO_SOCKET_IFNAME="lo" if os.uname().sysname == "Linux" else "lo0")
    one, two = weights(unbroken), weights(study)
    for name in (name for name in one if name.startswith(("backbone.", "head."))):
        np.testing.assert_allclose(two[name], one[name], atol=2e-3, err_msg=name)


@pytest.mark.long
def test_two_processes_train_a_model_with_unused_weights(unbroken, tmp_path):
    study = unbroken.copy(tmp_path / "study")
    study.set(training__processes=2, training__steps=3, model__config={"add_cross_attention": True})
    study.run(*TRAIN, GLOO_SOCKET_IFNAME="lo" if os.uname().sysname == "Linux" else "lo0")
    assert any("crossattention" in name for name in weights(study))


def test_a_non_finite_loss_stops_the_run_which_resumes_from_the_last_good_state(
    unbroken, tmp_path, monkeypatch
):
    study = unbroken.copy(tmp_path / "study")
    monkeypatch.chdir(study.folder)
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    take_step = Trainer._take_step

    def spoilt_at_step_13(trainer, windows):
        if trainer.step == 12:
            next(trainer.model.backbone.parameters()).data.fill_(np.nan)
        return take_step(trainer, windows)

    monkeypatch.setattr(Trainer, "_take_step", spoilt_at_step_13)
    with pytest.raises(
        curvimeter.InputError, match="next-token loss is not finite at step 13"
    ) as stopped:
        run_job(all_jobs(load_params())["train@real_geodesic"], 1)
    (state,) = study.folder.glob("results/.resume/train/*/*.safetensors")
    assert state.name in str(stopped.value)
    tensors, description = load_tensors(state)
    assert description["step"] == 10
    assert all(tensor.isfinite().all() for tensor in tensors.values())

    resumed = study.copy(tmp_path / "resumed")
    monkeypatch.setattr(Trainer, "_take_step", take_step)
    resumed.run_jobs("train@real_geodesic")
    assert all(np.array_equal(own, weights(unbroken)[n]) for n, own in weights(resumed).items())

    for lost in "model.backbone.model.transformer.ln_f.bias", "optimizer.0.":
        save_tensors(state, {n: t for n, t in tensors.items() if lost not in n}, description)
        with pytest.raises(curvimeter.InputError, match="is damaged"):
            run_job(all_jobs(load_params())["train@real_geodesic"], 1)
