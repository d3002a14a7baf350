"""The baseline of `corpus_chain.py`: only the published steps, in one process.

It uses the usual library for each step, and batches and vectorises wherever NumPy makes that
easy. It computes no exact curvature, and writes only the summary and the histogram.
"""

import json
import sys
from pathlib import Path

import community
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from transformers import AutoTokenizer

CAP = 2_000_000
generator = np.random.default_rng(0)
tokenizer = AutoTokenizer.from_pretrained(
    "openai-community/gpt2", revision="607a30d783dfa663caf39e06633721c8d4cfcd7e"
)
texts = pd.read_parquet(sys.argv[1], columns=["text"]).text.tolist()
stories: list[list[int]] = []
while sum(map(len, stories)) < CAP and len(stories) < len(texts):
    stories += tokenizer(
        texts[len(stories) : len(stories) + 500], return_attention_mask=False
    ).input_ids
tokens = np.concatenate(stories)[:CAP]
story = np.repeat(np.arange(len(stories)), list(map(len, stories)))[:CAP]


def counts_at(gap: int) -> sparse.csr_matrix:
    inside = story[:-gap] == story[gap:]
    pairs = tokens[:-gap][inside], tokens[gap:][inside]
    return sparse.csr_matrix((np.ones(inside.sum()), pairs), shape=(len(tokenizer),) * 2)


bigrams = counts_at(1)
window = sum(map(counts_at, range(2, 6)), bigrams)
pmi = (window + window.T).tocoo()
marginal = np.asarray(pmi.sum(axis=1)).ravel()
pmi.data = np.log(pmi.data * marginal.sum() / (marginal[pmi.row] * marginal[pmi.col])).clip(0)
svd = TruncatedSVD(3, random_state=0)
positions = svd.fit_transform(pmi.tocsr())

graph = nx.Graph()
frequent = bigrams.multiply(bigrams >= 10).tocoo()
for u, v, count in zip(frequent.row.tolist(), frequent.col.tolist(), frequent.data, strict=True):
    if u != v:
        graph.add_edge(u, v, weight=float(count))
membership = community.best_partition(graph, resolution=3.0, random_state=0)
neighbours = {node: set(graph[node]) for node in graph}


def dice(u: int, v: int) -> float:
    return 2 * len(neighbours[u] & neighbours[v]) / (len(neighbours[u]) + len(neighbours[v])) - 1


summary = {"communities": len(set(membership.values()))}
for name, inside in ("intra", True), ("inter", False):
    edges = [(u, v) for u, v in graph.edges if (membership[u] == membership[v]) == inside]
    values = [dice(*edges[at]) for at in generator.permutation(len(edges))[:2000]]
    summary[name] = np.mean(values)
    plt.hist(values, 50, alpha=0.5, label=name)
for word in " the", " once", " a", " he":
    node, along = tokenizer.encode(word)[0], []
    for _ in range(30):
        weights = np.array([data["weight"] for data in graph[node].values()])
        previous, node = (
            node,
            list(graph[node])[generator.choice(len(weights), p=weights / weights.sum())],
        )
        along.append(dice(previous, node))
    summary[word] = along
plt.legend()
plt.savefig("histogram.png", dpi=150)
Path("summary.json").write_text(json.dumps(summary))
