"""Device choices, with what torch reports faked."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch
from accelerate import PartialState
from filelock import FileLock
from support import refusal

from curvimeter import InputError
from curvimeter.models.backbones.devices import resolve_precision
from curvimeter.models.backbones.protocol import best_device
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.params_file import validate
from curvimeter.study.parameters import Params

# Cards in exclusive-process mode: each has one context, which a process keeps until it ends.
CLAIM = """
import os, sys, torch
from filelock import FileLock, Timeout
from curvimeter.models.backbones.devices import claim_gpus
contexts = {}

def open_card(index):
    name = os.environ["CUDA_VISIBLE_DEVICES"].split(",")[index]
    try:
        if name not in contexts:
            (context := FileLock(f"{os.environ['TMPDIR']}/card-{name}")).acquire(timeout=0)
            contexts[name] = context
    except Timeout:
        raise RuntimeError("CUDA error: CUDA-capable device(s) is/are busy or unavailable")

torch.cuda.is_available, torch.cuda.device_count = lambda: True, lambda: 3
torch.cuda.set_device = torch.cuda.synchronize = open_card
print(claim_gpus(int(sys.argv[1]))["CUDA_VISIBLE_DEVICES"], "opened", *contexts, flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    hidden = ("ACCELERATE_USE_CPU", "CUDA_VISIBLE_DEVICES")
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if k not in hidden})


def params(gpus, processes=1, backbone="frozen"):
    branches = {"main": {"backbone": backbone}}
    return validate(
        Params,
        {"branches": branches, "model": {"gpus": gpus}, "training": {"processes": processes}},
    )


def fake_cuda(monkeypatch, major=8):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: SimpleNamespace(major=major))
    monkeypatch.setattr(torch.cuda, "_check_bf16_tensor_supported", lambda _: True)


@pytest.mark.parametrize(("gpus", "expected"), [(0, "cpu"), (1, "mps")])
def test_a_mac_uses_its_gpu_only_when_asked(monkeypatch, gpus, expected):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_built", lambda: True)
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    monkeypatch.setattr(PartialState, "_shared_state", {})  # Accelerate keeps its first choice
    all_jobs(params(gpus))["features"].keep_to_threads()
    assert best_device().type == expected


@pytest.mark.parametrize(("major", "expected"), [(7, "float32"), (8, "bfloat16")])
def test_auto_never_picks_emulated_bfloat16(monkeypatch, major, expected):
    fake_cuda(monkeypatch, major)
    assert resolve_precision("auto") == expected


def test_a_gpu_that_is_not_there_is_refused(fresh):
    fresh.set(model__gpus=1)
    fresh.run_jobs("windows")
    command = "python", "-m", "curvimeter.stages", "features"
    line = refusal(*command, cwd=fresh.folder, ACCELERATE_USE_CPU="true")
    assert "model.gpus asks for 1" in line


def test_too_few_gpus_are_refused(monkeypatch):
    from curvimeter.models.backbones.devices import claim_gpus

    fake_cuda(monkeypatch)
    with pytest.raises(InputError, match=r"asks for 2, .* finds 1"):
        claim_gpus(2)


def test_training_processes_cannot_share_a_gpu():
    with pytest.raises(InputError, match=r"raise model\.gpus to 2"):
        params(1, 2, "finetune")
    for harmless in (0, 2, "finetune"), (2, 2, "finetune"), (1, 2, "frozen"):
        params(*harmless)


@pytest.mark.long
def test_local_jobs_take_different_gpus_and_wait_their_turn(tmp_path):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "4,5,7", "TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}

    def job(gpus):
        command = sys.executable, "-c", CLAIM, str(gpus)
        return subprocess.Popen(command, env=environment, text=True, **pipes)

    someone_elses = FileLock(tmp_path / "card-4")
    with someone_elses, job(1) as first:
        assert first.stdout.readline() == "5 opened 5\n"
        someone_elses.release()
        with job(2) as second:
            assert second.stdout.readline() == "4,7 opened\n"  # none, so that its children can
            with job(1) as third:
                waiting = third.stdout.readline()
                second.stdin.close()
                assert "waiting" in waiting
                assert third.stdout.readline() == "4 opened 4\n"


def test_a_job_with_several_gpus_asks_for_one_node(fresh):
    fresh.set(model__gpus=2, training__processes=2, branches={"main": {"backbone": "scratch"}})
    done = fresh.snakemake("train_main", "--dry-run")
    assert "gpu=2, nodes=1" in done.stdout + done.stderr
