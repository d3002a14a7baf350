import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from browsing import VIEWS, assert_readable
from support import run_here
from tokenizers import Tokenizer, processors

import curvimeter
from curvimeter.analyses.layers.measure.states import turning_sums

WORDS = ["graph", "array", "value", "return", "the", "of", "number", "nodes", "is", "a"]


@pytest.fixture
def encoder(tiny_model, tmp_path):
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=1200, num_hidden_layers=2, initializer_range=0.5, **shape
    )
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path / "bert")
    tokenizer = Tokenizer.from_file(str(tiny_model / "tokenizer.json"))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(tmp_path / "bert/tokenizer.json"))
    return tmp_path / "bert"


def plain_angles(folder, texts, ending):
    model = transformers.AutoModel.from_pretrained(folder).requires_grad_(False)
    tokenizer, angles = Tokenizer.from_file(str(folder / "tokenizer.json")), []
    for text in texts:
        ids = torch.tensor([tokenizer.encode(text).ids])
        states = torch.cat(model(ids, output_hidden_states=True).hidden_states)
        steps = states[:, 1 : states.shape[1] - ending].diff(dim=1)
        angles.append(torch.cosine_similarity(steps[:, 1:], steps[:, :-1], dim=2).acos().rad2deg())
    return torch.cat(angles, dim=1).mean(dim=1)


def test_a_decoder_and_an_encoder_share_a_table_that_a_plain_loop_repeats(tiny_model, encoder):
    stream, folder = np.random.default_rng(0), encoder.parent
    texts = [" ".join(stream.choice(WORDS, 15)) for _ in range(12)]
    pd.DataFrame({"text": texts}).to_csv(folder / "a.csv")
    command = "layers", tiny_model, encoder, "a.csv", "--out", "out"
    run_here(*command, "--precision", "float32", cwd=folder)
    table = pd.read_csv(folder / "out/layers.csv")
    assert table.layer.tolist() == [0, 1, 0, 1, 2]
    expected = [*plain_angles(tiny_model, texts, 0), *plain_angles(encoder, texts, 1)]
    np.testing.assert_allclose(table.turning, expected, atol=0.01)
    for measure in "dimension", "ollivier", "delta", "turning":
        assert table[measure].between(table[f"{measure}_low"], table[f"{measure}_high"]).all()
        for control in "untrained", "shuffled":
            difference = table[measure] - table[f"{measure}_{control}"]
            np.testing.assert_allclose(table[f"{measure}_minus_{control}"], difference, atol=1e-9)
    assert (table.merged > 0).tolist() == [True, True, True, False, False]  # a word at one position
    # The words were drawn at random, so shuffling them again changes little.
    assert table.turning_minus_shuffled.abs().max() < 5


def test_lines_go_straight_noise_turns_by_120_degrees_and_repeats_have_no_angle():
    noise = np.random.default_rng(0).normal(size=(500, 200))
    sums, counts = turning_sums(
        np.array([np.outer(range(500), noise[0]), noise, noise[:250].repeat(2, 0)])
    )
    assert counts.tolist() == [498, 498, 0]
    np.testing.assert_allclose(sums[:2] / 498, [0, 120], atol=0.5)


@pytest.mark.long
def test_layers_vectors_and_graphs_are_cached_stages_of_a_study(study, request):
    study.set(layers={"own": {"passages": 12, "states": 60}})
    study.set(vectors={"table": {"model": "models/tiny", "metric": "cosine", "sample": 100}})
    (study.folder / "ring.csv").write_text("from,to,n\na,b,1\nb,c,2\nc,d,3\nd,a,4\n")
    study.set(graphs={"ring": {"path": "ring.csv", "weight": 3}})
    jobs = {"layer_geometry@own", "vector_geometry@table", "own_graph@ring", "report"}
    jobs.add("vector_explanation@table")
    assert study.rerun("snakemake", dry=True) == study.update() == jobs
    assert study.read("vectors/table/geometry.json")["counts"]["rows"] == 1200
    loaded = curvimeter.load_study(study.folder)
    assert (
        loaded.vectors["table"].answer == study.read("vectors/table/geometry.json")["explanation"]
    )
    assert (len(loaded.layers["own"].table), len(loaded.graphs["ring"].table)) == (2, 4)
    assert len(pd.read_csv(study.folder / "results/figures/layers.csv")) == 2
    page = (study.folder / "results/report.html").read_text()
    assert all(
        f'id="{anchor}"' in page for anchor in ("vectors-table", "layers-all", "graphs-ring")
    )
    assert_readable(
        request.getfixturevalue("browser"), study.folder / "results/report.html", VIEWS[2:]
    )
