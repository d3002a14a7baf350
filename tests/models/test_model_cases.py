"""Models that are not as they seem, or that have changed, and scorers shared among threads."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from huggingface_hub import constants
from huggingface_hub.utils import build_hf_headers
from support import CASES, run_here

from curvimeter import InputError, kernels, load_scorer
from curvimeter.geometry.riemann.softmax import algebra
from curvimeter.io import hub
from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.backbones.layers import LayerStack

MODELS, TEXT = CASES / "models", CASES / "text/plain.jsonl"
SMALL = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 3}
GEMMA_3N = {
    **{"intermediate_size": 16, "num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 8},
    **{"vocab_size_per_layer_input": 50, "hidden_size_per_layer_input": 4, "laurel_rank": 2},
    **{"num_kv_shared_layers": 0, "activation_sparsity_pattern": [0.0] * 3},
}
OPT_350M = {"word_embed_proj_dim": 8, "do_layer_norm_before": False, "num_attention_heads": 2}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["vectors", MODELS / "packed_4bit"], "quantized"),
        (["vectors", MODELS / "packed_4bit/model.safetensors"], "quantized"),
        (["layers", MODELS / "packed_4bit", TEXT], "quantized"),
        (["layers", MODELS / "added_token", TEXT], "401 tokens, and its embeddings have 400 rows"),
        (["uncertainty", MODELS / "added_token", TEXT], "401 tokens"),
        (["vectors", MODELS / "added_token"], "401 tokens"),
        (["uncertainty", MODELS / "lora", TEXT], "an adapter.* Merge"),
        (["layers", MODELS / "lora", TEXT], "an adapter.* Merge"),
        (["vectors", MODELS / "lora"], "an adapter.* Merge"),
        (["uncertainty", "runs/may/final", TEXT], "runs/may/final does not exist"),
        (["layers", "my model", TEXT], "my model does not exist"),
        (["uncertainty", f"{MODELS / 'mamba'}@main", TEXT], "a folder, so it has no revisions"),
    ],
    ids=range(12),
)
def test_refusals(tmp_path, words, cause):
    with pytest.raises(InputError, match=cause):
        run_here(*words, "--out", tmp_path / "out")


def test_a_revision_after_the_name_reaches_the_hub(tmp_path, monkeypatch):
    def asked(model, _):
        raise InputError(f"asked for {model.name} at {model.revision}")

    monkeypatch.setattr(hub.ModelRef, "find", asked)
    for command in ("uncertainty", "a/b@step9", TEXT), ("vectors", "a/b@step9"):
        with pytest.raises(InputError, match="asked for a/b at step9"):
            run_here(*command, "--out", tmp_path / "out")


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("mamba", {}),
        ("falcon_mamba", {}),
        ("rwkv", {}),
        ("opt", OPT_350M),
        ("gemma3n_text", GEMMA_3N),
    ],
)
def test_layers_run_from_the_embedding_to_the_last_block(kind, shape):
    model = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(kind, **SMALL, **shape)
    ).requires_grad_(False)
    states, ids = LayerStack(model).states([3, 4, 5]), torch.tensor([[3, 4, 5]])
    assert states.shape == (4, 3, 16)
    first, last = model.get_input_embeddings()(ids)[0], torch.from_numpy(states[-1])
    if kind == "opt":
        last = model.decoder.project_out(last)
    else:
        np.testing.assert_allclose(states[0], first, atol=1e-6)
    np.testing.assert_allclose(last, model(ids).last_hidden_state[0], atol=1e-5)
    assert len({layer.tobytes() for layer in states}) == 4


def test_a_changed_backbone_or_tokenizer_is_refused_and_one_saved_anew_is_not(finished, tmp_path):
    branch, folder = finished.folder / "results/branches/main", tmp_path / "model"
    shutil.copytree(finished.folder / "models/tiny", folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    (folder / "model.safetensors").unlink()
    model.save_pretrained(folder, max_shard_size="50KB")
    pd.testing.assert_frame_equal(
        load_scorer(branch, folder).score("a graph"), load_scorer(branch).score("a graph")
    )
    words = json.loads((folder / "tokenizer.json").read_text())
    (folder / "tokenizer.json").write_text(
        json.dumps(words | {"normalizer": {"type": "Lowercase"}})
    )
    with pytest.raises(InputError, match="its tokenizer differs"):
        load_scorer(branch, folder)
    model.transformer.ln_f.bias[0] += 1e-3
    model.save_pretrained(folder, max_shard_size="50KB")
    with pytest.raises(InputError, match="its weights differ"):
        load_scorer(branch, folder)


def test_threads_that_share_a_scorer_get_their_own_states(finished):
    scorer = load_scorer(finished.folder / "results/branches/main")
    texts = [f"Return the {n} nodes of graph {n * n}." for n in range(100)]
    with ThreadPoolExecutor(4) as pool:
        for text, table in zip(texts, list(pool.map(scorer.score, texts)), strict=True):
            pd.testing.assert_frame_equal(table, scorer.score(text))


def test_logits_are_shared_out_without_touching_torchs_threads(tiny_model, monkeypatch):
    backbone = Backbone.pretrained(hub.ModelRef(str(tiny_model)), "float32")
    monkeypatch.setattr(torch, "set_num_threads", None)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    hidden, to_logits = torch.randn(2000, backbone.width), backbone.logit_function(centred=False)
    tops = backbone.of_logits(lambda x, _: x.argmax(1), to_logits, hidden, torch.zeros(2000))
    assert len(tops) > 1
    assert torch.cat(tops).equal(to_logits(hidden).argmax(1))


def test_the_output_layer_is_widened_only_on_the_cpu(tiny_model):
    class OnAMacsGpu(torch.Tensor):
        def double(self):
            raise TypeError("MPS has no float64")

        def cpu(self):
            return self.as_subclass(torch.Tensor)

    backbone = Backbone.pretrained(hub.ModelRef(str(tiny_model)), "float32")
    layer = backbone.model.get_output_embeddings()
    layer.weight = torch.nn.Parameter(layer.weight.detach().as_subclass(OnAMacsGpu))
    assert backbone.affine_output()[2] == 1


def test_torchs_solvers_are_loaded_before_any_thread_starts(monkeypatch):
    calls, cholesky = [], torch.linalg.cholesky_ex
    monkeypatch.setattr(torch.linalg, "cholesky_ex", lambda x: calls.append(x) or cholesky(x))
    algebra.torch_algebra("cpu")
    assert len(calls) == 1


@pytest.mark.parametrize("setting", [None, "0"])
def test_the_hubs_telemetry_is_off_unless_the_user_turns_it_on(monkeypatch, setting):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr("os.environ", {"HF_HUB_DISABLE_TELEMETRY": setting} if setting else {})
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: "config.json")
    hub.ModelRef("some/model", "a" * 40).find("config.json")
    assert ("torch/" in build_hf_headers()["user-agent"]) == bool(setting)


def test_a_kernel_compiles_where_no_cache_can_be_written():
    names = {}
    exec("def double(x):\n    return 2 * x", names)  # with no file, so numba finds it no folder
    assert kernels.kernel()(names["double"])(4) == 8
