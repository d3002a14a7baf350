"""Random graphs with awkward names, written by other libraries and read back."""

import csv
import random

import networkx as nx
import pandas as pd
import pytest

from curvimeter import InputError
from curvimeter.geometry.graph.named import named_graph

WORDS = [
    "#ash", "#", "%", "%x", "NA", "null", "nan", "007", "7", "1.0", "1e5", "-3", "0", "1",
    "from", "to", "source", "target", "Total", "sum",
    "é", "言語", "=1+1", "it's", "<b>", "&amp;", "*Edges", "{}", "[x]", "pp", "n0", "a\\b",
]  # fmt: skip
# Where nothing is quoted, a lone # or % is a comment, and ; may separate.
UNQUOTED = [word for word in WORDS if word not in ("#", "%", "&amp;")]
PHRASES = [*WORDS, "a,b", "a;b", "a|b", 'say "hi"', '"', "New York", "a # b", ",", "(km)"]
ANYTHING = [*PHRASES, " the", "the ", " ", "a\tb"]


def edge_table(graph):
    return nx.to_pandas_edgelist(graph)


def table(separator, **options):
    return lambda graph, path: edge_table(graph).to_csv(path, sep=separator, **options)


def sif(graph, path):
    path.write_text("".join(f"{u}\tpp\t{v}\n" for u, v in graph.edges), "utf-8")


def bare_matrix(graph, path):
    pd.DataFrame(nx.to_numpy_array(graph)).to_csv(path, sep=" ", header=False, index=False)
    return dict(enumerate(graph))


FORMATS = {
    "plain.csv": (PHRASES, table(",", index=False)),
    "numbered.csv": (PHRASES, table(",")),
    "semicolons.csv.gz": (PHRASES, table(";", index=False)),
    "quoted.csv": (ANYTHING, table(",", index=False, quoting=csv.QUOTE_ALL)),
    "tabs.tsv.bz2": (PHRASES, table("\t", index=False)),
    "headless.csv": (PHRASES, table(",", index=False, header=False)),
    "g.edgelist": (UNQUOTED, nx.write_edgelist),
    "g.parquet": ([*ANYTHING, "a\nb"], lambda graph, path: edge_table(graph).to_parquet(path)),
    "labelled.csv": (PHRASES, lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path)),
    "bare.txt": (WORDS, bare_matrix),
    "g.adjlist": (UNQUOTED, nx.write_adjlist),
    "g.sif": (PHRASES, sif),
    "g.net": ([name for name in PHRASES if '"' not in name], nx.write_pajek),
    "g.gml": (ANYTHING, nx.write_gml),
    "g.graphml": (ANYTHING, nx.write_graphml),
    "g.gexf": (ANYTHING, nx.write_gexf),
}
# With no header, a name may be a comment or a header. `docs/inputs.md` says which, and the
# reader must refuse where the data does not tell.
UNMARKED = {"headless.csv", "g.edgelist", "g.adjlist"}


@pytest.mark.parametrize("name", FORMATS)
def test_a_random_graph_reads_back_the_same_or_is_refused(tmp_path, name):
    (names, write), same = FORMATS[name], 0
    for seed in range(150):
        draw = random.Random(seed)
        size = draw.randint(3, 12)
        graph = nx.gnm_random_graph(size, draw.randint(size - 1, 2 * size), seed=seed)
        graph = nx.relabel_nodes(graph, dict(enumerate(draw.sample(names, size))))
        renamed = write(graph, tmp_path / name) or {}
        try:
            read_back = named_graph(tmp_path / name, None)
        except InputError:
            continue
        ends = [renamed.get(node, node) for node in read_back.names]
        edges = {frozenset((ends[u], ends[v])) for u, v in read_back.graph.edges}
        assert edges == set(map(frozenset, graph.edges)), (seed, (tmp_path / name).read_bytes())
        same += 1
    assert same >= (100 if name in UNMARKED else 140)
