import json

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import save_file
from scipy.optimize import minimize_scalar
from support import run

from curvimeter import InputError, expected_calibration_error
from curvimeter.files.hub import ModelRef
from curvimeter.text.tokenizing import encode
from curvimeter.text.window_store import PADDING, window_type
from curvimeter.uncertainty.backbone import Backbone
from curvimeter.uncertainty.embeddings import input_embeddings
from curvimeter.uncertainty.features import Extractor
from curvimeter.uncertainty.logit_statistics import OUTCOMES

SMALL = {
    "vocab_size": 90,
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "initializer_range": 0.5,
}
DECODER = SMALL | {"intermediate_size": 32, "num_key_value_heads": 2}
ARCHITECTURES = {
    "gpt2": SMALL,
    "llama": DECODER,
    "gemma2": DECODER | {"final_logit_softcapping": 1.0},
}


def saved(folder, kind, **options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **ARCHITECTURES.get(kind, SMALL))
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    model.save_pretrained(folder, **options)
    return model


def windows_of(*rows):
    windows = np.zeros(len(rows), window_type(max(map(len, rows)) - 1))
    windows["ids"] = PADDING
    for at, row in enumerate(rows):
        windows["ids"][at, : len(row)] = row
    return windows


def features_of(backbone, *rows):
    return np.concatenate(list(Extractor(backbone).features(windows_of(*rows))))


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_chunked_padded_features_equal_the_models_own_logits(tmp_path, kind):
    model, rows = saved(tmp_path, kind), [list(range(3, 20)), [7, 5, 9, 4]]
    backbone = Backbone.pretrained(ModelRef(str(tmp_path)), "float32")
    backbone.rows_at_once = 5
    found = features_of(backbone, *rows)
    logits = torch.cat([model(torch.tensor([row[:-1]])).logits[0] for row in rows]).detach()
    expected, targets = (
        torch.distributions.Categorical(logits=logits),
        torch.tensor(rows[0][1:] + rows[1][1:]),
    )
    np.testing.assert_allclose(found["surprisal"], -expected.log_prob(targets), atol=1e-4)
    np.testing.assert_allclose(found["entropy"], expected.entropy(), atol=1e-4)
    np.testing.assert_allclose(found["profile"][:, :4], expected.probs.topk(4).values, atol=1e-4)
    np.testing.assert_allclose(found["profile"].sum(axis=1), 1, atol=1e-5)
    assert found["recent_surprisal"][10] == pytest.approx(found["surprisal"][2:10].mean())


def test_nothing_that_a_head_sees_depends_on_the_predicted_token(tiny_model):
    backbone = Backbone.pretrained(ModelRef(str(tiny_model)), "float32")
    first, second = (features_of(backbone, [*range(300, 312), last]) for last in (5, 900))
    assert first["surprisal"][-1] != second["surprisal"][-1]
    for name in set(first.dtype.names) - set(OUTCOMES):
        np.testing.assert_array_equal(first[name], second[name])


def test_the_fitted_temperature_minimises_log_loss(tiny_model, tokenizer):
    backbone = Backbone.pretrained(ModelRef(str(tiny_model)), "float32")
    ids = torch.tensor(
        encode(tokenizer, "Return the number of nodes in the graph. A cat may look at a king.")
    )
    logits = backbone.model(ids[None, :-1]).logits[0].detach().double()
    best = minimize_scalar(
        lambda t: float(torch.nn.functional.cross_entropy(logits / t, ids[1:])), bounds=(0.25, 4)
    )
    extractor = Extractor(backbone)
    extractor.fit_temperature(windows_of(ids.tolist()))
    assert extractor.temperature == pytest.approx(best.x, rel=0.01)


def test_the_calibration_command_equals_a_plain_loop(tiny_model, tokenizer, tmp_path):
    lines = [f"Return the value of the array number {n}.\n" for n in range(60)]
    (tmp_path / "a.txt").write_text("\n\n".join(lines))
    options = "--window", 32, "--max-tokens", 340, "--precision", "float32"
    found = json.loads(
        run("curvimeter", "calibration", tiny_model, tmp_path / "a.txt", *options).stdout
    )
    blocks = torch.tensor(encode(tokenizer, "\n".join(lines))[:330]).view(10, 33)
    output = transformers.AutoModelForCausalLM.from_pretrained(tiny_model)(blocks, labels=blocks)
    confidence, predicted = output.logits[:, :-1].detach().softmax(-1).max(-1)
    correct = (predicted == blocks[:, 1:]).float()
    expected = {
        "predictions": 320,
        "perplexity": output.loss.exp().item(),
        "accuracy": correct.mean().item(),
        "brier": ((confidence - correct) ** 2).mean().item(),
        "ece": expected_calibration_error(confidence.numpy(), correct.numpy()),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_embeddings_need_only_their_own_shard(tmp_path):
    model, reference = saved(tmp_path, "llama", max_shard_size=6000), ModelRef(str(tmp_path))
    index = reference.weight_index()
    for shard in set(index.values()) - {index["model.embed_tokens.weight"]}:
        (tmp_path / shard).unlink()
    expected = model.get_input_embeddings().weight[[5, 2]].detach()
    np.testing.assert_array_equal(input_embeddings(reference, np.array([5, 2])), expected)


def test_models_that_are_unsafe_or_unfit_are_refused(tmp_path):
    reference = ModelRef(str(tmp_path))
    saved(tmp_path, "bert")
    with pytest.raises(InputError, match="not causal"):
        Backbone.pretrained(reference, "float32")
    save_file({"other": torch.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="lacks weights"):
        Backbone.pretrained(reference, "float32")
    (tmp_path / "own.py").write_text("raise SystemExit('remote code ran')")
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(InputError, match="without remote code"):
        Backbone.pretrained(reference, "float32")
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="pickled weights are never loaded"):
        Backbone.pretrained(reference, "float32")
