"""A model that the caller has loaded is measured as it is, and left as it was."""

import copy
import random
from itertools import islice

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from tokenizers import Tokenizer

import curvimeter
from curvimeter import InputError
from curvimeter.text import pydocs

QUICK = {"states": 16, "null_states": 8, "claims": False}
LLAMA = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2}
LLAMA |= {"num_attention_heads": 2, "vocab_size": 1200, "attention_dropout": 0.5}


@pytest.fixture(scope="module")
def texts():
    return [text[:300] for text, _ in islice(pydocs.prose(), 10)]


@pytest.fixture
def tokenizer(tiny_model):
    tokenizer = Tokenizer.from_file(str(tiny_model / "tokenizer.json"))
    tokenizer.enable_truncation(5)
    return tokenizer


def built(kind, tiny_model):
    torch.manual_seed(0)
    if kind == "gpt2":
        return transformers.AutoModelForCausalLM.from_pretrained(tiny_model)
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**LLAMA))
    return model.to(torch.bfloat16 if kind == "bfloat16" else torch.float64)


def with_lora(model, *targets):
    import peft

    config = peft.LoraConfig(r=2, target_modules=targets, init_lora_weights=False)
    return peft.get_peft_model(model, config)


def state_of(model, tokenizer):
    def held(value):
        return dict(value) if isinstance(value, dict) else value

    modules = {
        name: (id(module), {key: repr(held(value)) for key, value in vars(module).items()})
        for name, module in model.named_modules()
    }
    tensors = {
        name: (id(p), p.dtype, p.requires_grad, p.tolist(), p.grad is None or p.grad.tolist())
        for name, p in model.named_parameters()
    }
    randomness = (
        torch.get_rng_state().tolist(),
        np.random.get_state()[1].tolist(),
        random.getstate(),
    )
    settings = torch.is_grad_enabled(), transformers.logging.get_verbosity()
    return modules, tensors, randomness, settings, tokenizer.to_str()


@pytest.mark.parametrize("kind", ["gpt2", "bfloat16", "lora"])
def test_a_model_in_training_is_left_exactly_as_it_was(kind, tiny_model, tokenizer, texts):
    transformers.logging.set_verbosity_warning()
    model = built(kind, tiny_model)
    model = (with_lora(model, "q_proj") if kind == "lora" else model).train()
    model.get_input_embeddings().eval().register_forward_hook(lambda *_: None)
    ids = torch.arange(8)[None]
    model(ids, labels=ids).loss.backward()
    before = state_of(model, tokenizer)
    first = curvimeter.uncertainty_geometry(model, texts, tokenizer=tokenizer, **QUICK)
    curvimeter.layer_geometry(model, texts, tokenizer=tokenizer, passages=3, states=50)
    with pytest.raises(InputError, match="no document of"):
        curvimeter.uncertainty_geometry(model, ["a"], tokenizer=tokenizer, **QUICK)
    assert state_of(model, tokenizer) == before
    # Dropout was off, and the tokenizer's truncation played no part.
    again = curvimeter.uncertainty_geometry(model, texts, tokenizer=tokenizer, **QUICK)
    assert again.table.equals(first.table)
    assert first.table.position.max() > 5
    model(ids, labels=ids).loss.backward()


def test_an_adapter_is_measured_as_its_merged_model_is(tiny_model, tokenizer, texts):
    def states(model):
        return curvimeter.uncertainty_geometry(model, texts, tokenizer=tokenizer, **QUICK).table

    base = built("float64", tiny_model)
    adapted = with_lora(copy.deepcopy(base), "v_proj", "lm_head")
    measured = states(adapted)
    assert not np.allclose(measured.sectional, states(base).sectional, rtol=1e-3)
    pd.testing.assert_frame_equal(measured, states(adapted.merge_and_unload()), rtol=1e-3)


def test_what_cannot_be_measured_is_refused(tiny_model, tokenizer, texts):
    import peft

    model = built("gpt2", tiny_model)
    prompted = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    too_few_rows = transformers.LlamaForCausalLM(
        transformers.LlamaConfig(**LLAMA | {"vocab_size": 99})
    )
    for given, options, message in [
        (model, {"tokenizer": None}, "needs its tokenizer"),
        (model, {"precision": "bfloat16"}, "precision that it has"),
        (model, {"nulls": "dealt"}, "Give a list"),
        (model.base_model, {}, "AutoModelForCausalLM"),
        (torch.nn.Linear(2, 2), {}, "is a Linear"),
        (too_few_rows, {}, "99 rows"),
        (peft.get_peft_model(copy.deepcopy(model), prompted), {}, "learns a prompt"),
    ]:
        with pytest.raises(InputError, match=message):
            curvimeter.uncertainty_geometry(given, texts, **{"tokenizer": tokenizer, **options})
