"""What a CUDA device gives, beside the CPU."""

import numpy as np
import pytest
import torch
import transformers

import curvimeter
from curvimeter.models.tiny_model import write_tiny_model

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a CUDA device"),
]


def test_a_softmax_has_the_same_curvature():
    stream = np.random.default_rng(0)
    weight = torch.tensor(stream.standard_t(8, (30_000, 256)), dtype=torch.float32)
    hidden, plane = stream.normal(0, 0.2, (8, 256)), stream.normal(size=(2, 256))
    on_cpu, on_gpu = (
        curvimeter.softmax_curvature(weight.to(device), hidden, plane=plane, null=True)
        for device in ("cpu", "cuda")
    )
    assert on_cpu.notna().all(axis=None)
    for value, error in ("sectional", "error"), ("plane", "plane_error"):
        assert ((on_gpu[value] - on_cpu[value]).abs() < on_cpu[error]).all()


def test_a_loaded_model_has_the_same_curvature(tmp_path):
    write_tiny_model(tmp_path)
    model = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=f"{tmp_path}/tokenizer.json")
    words = np.array(["the", "a", "of", "state", "model", "curve", "flat", "text", "word", "token"])
    texts = [" ".join(np.random.default_rng(seed).choice(words, 60)) for seed in range(20)]
    on_cpu, on_gpu = (
        curvimeter.uncertainty_geometry(
            model.to(device), texts, tokenizer=tokenizer, states=16, null_states=8, window=32
        ).table
        for device in ("cpu", "cuda")
    )
    for column in "entropy", "sectional", "dealt_sectional", "untrained_sectional":
        np.testing.assert_allclose(on_gpu[column], on_cpu[column], rtol=0.01, atol=1e-3)
