"""Limits hold after decompression, and before the input is kept. They are lowered to be quick."""

import gzip
import json
import tracemalloc

import networkx as nx
import pandas as pd
import pytest
from support import refusal

from curvimeter import InputError, limits, ollivier_ricci
from curvimeter.study.parameters import load_params
from curvimeter.text.documents import Document
from curvimeter.text.probe_sentences import read_senses
from curvimeter.text.sources import Source, read_documents
from curvimeter.text.spans import tokenize

ROWS = 500_000


def refused_in_little_memory(call, cause):
    tracemalloc.start()
    with pytest.raises(InputError, match=cause):
        call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize(
    ("name", "head", "row"),
    [
        ("g.csv", "source,target\n", "a{0},b{0}\n"),
        ("g.adjlist", "", "a{0} b{0} c\n"),
        ("g.sif", "", "a{0} pp b{0}\n"),
        ("g.net", f"*Vertices {ROWS}\n*Edges\n", "1 {0}\n"),
    ],
)
def test_too_many_edges(tmp_path, monkeypatch, name, head, row):
    monkeypatch.setattr(limits, "EDGES", 300_000)
    text = head + "".join(map(row.format, range(1, ROWS)))
    (path := tmp_path / f"{name}.gz").write_bytes(gzip.compress(text.encode(), 1))
    refused_in_little_memory(lambda: ollivier_ricci(path), "limit of 300,000 edges")


def test_too_many_edges_in_parquet_or_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EDGES", 5)
    graph = nx.cycle_graph(6)
    nx.to_pandas_edgelist(graph).to_parquet(tmp_path / "g.parquet")
    for given in tmp_path / "g.parquet", graph, nx.to_scipy_sparse_array(graph):
        with pytest.raises(InputError, match="limit of 5 edges"):
            ollivier_ricci(given)


@pytest.mark.parametrize("name", ["g.graphml.gz", "g.gexf.gz", "g.gml.gz"])
def test_markup_is_measured_after_decompression(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MARKUP_BYTES", 2**25)
    (tmp_path / name).write_bytes(gzip.compress(b"<graphml>" + b" " * 2**26, 1))
    refused_in_little_memory(lambda: ollivier_ricci(tmp_path / name), "passes the 1 GiB limit")


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.csv", "text\n{}\n"), ("a.jsonl", '{{"text": "{}"}}'), ("a.json", '["{}"]')],
)
def test_too_long_a_cell(tmp_path, monkeypatch, name, form):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 2**20)
    (path := tmp_path / f"{name}.gz").write_bytes(
        gzip.compress(form.format("x" * 2**25).encode(), 1)
    )
    refused_in_little_memory(lambda: list(read_documents(Source(str(path)))), "passes the limit")


def test_too_many_domains_stop_an_endless_stream(tokenizer):
    endless = (Document("some text", str(n)) for n in range(10**12))
    with pytest.raises(InputError, match="limit of 1,000 domains"):
        list(tokenize(endless, tokenizer, 100, balance=True))


def test_too_many_sentences_are_refused_before_the_rest_is_read(tmp_path):
    row = json.dumps({"word": "bat", "sense": "a", "text": "a bat"}) + "\n"
    (tmp_path / "p.jsonl").write_text(row * 1001 + "not JSON")
    with pytest.raises(InputError, match="limit of 1,000 sentences"):
        read_senses(tmp_path / "p.jsonl")


def test_too_large_a_degree_product():
    hubs = pd.DataFrame({"source": ["a", "b"] * 10_001 + ["a"], "target": [*range(20_002), "b"]})
    with pytest.raises(InputError, match="may multiply to 100,000,000"):
        ollivier_ricci(hubs.assign(length=1.0), length="length")


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed: " + "[" * 5000 + "]" * 5000, "20 levels"),
        (ALIASES, "100,000 values"),
        ("seed: &a [*a]", "aliases included"),
        ("#" * 2**21, "1 MiB"),
        ("seed: 2024-13-45", "bad value"),
        ("seed: !!int x", "bad value"),
    ],
    ids=range(6),
)
def test_params_past_a_limit(tmp_path, text, cause):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_params(tmp_path / "params.yaml")


def test_a_few_aliases_are_fine(tmp_path):
    (tmp_path / "params.yaml").write_text("corpora: {a: &a {path: a.txt}, b: *a}")
    assert load_params(tmp_path / "params.yaml").corpora["b"].path == "a.txt"


def test_a_text_argument_that_is_not_utf8(tmp_path):
    assert "not UTF-8" in refusal("curvimeter", "score", tmp_path, "caf\udce9 au lait")
