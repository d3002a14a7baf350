import csv
import gzip

import networkx as nx
import pandas as pd
import pytest
from support import refusal, run

from curvimeter import InputError, edge_curvature

EDGES = [("NA", "null", 1.5), ("null", "007", 2.0), ("007", "NA", 1.0), ("007", "7", 3.0)]
GRAPH = nx.Graph((u, v, {"length": d}) for u, v, d in EDGES)


def listed(separator, header="source target length", before="", ending="\n"):
    rows = [header.split()] * bool(header) + [map(str, edge) for edge in EDGES]
    return before + "".join(separator.join(row) + ending for row in rows)


def by_edge(table):
    return {frozenset(row[:2]): row[2:] for row in table.round(9).itertuples(index=False)}


@pytest.mark.parametrize("separator", [",", "\t", ";", " ", ", ", "   "])
@pytest.mark.parametrize(
    "form",
    [
        {},
        {"header": ""},
        {"header": "Source Target Length"},
        {"header": "left right length"},
        {"before": "\ufeff", "ending": "\r\n"},
        {"before": "# made by a script\n\n", "ending": "\n\n"},
        {"before": "My graph, as of May\n\n"},
        {"before": "Edges of the word graph\n", "header": ""},
    ],
)
def test_an_edge_list_reads_the_same_however_it_is_saved(tmp_path, separator, form):
    path = tmp_path / "edges.txt"
    path.write_bytes(listed(separator, **form).encode())
    length = "3" if form.get("header") == "" else "length"
    assert by_edge(edge_curvature(path, length=length)) == by_edge(
        edge_curvature(GRAPH, length="length")
    )


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("g.graphml", lambda path: nx.write_graphml(GRAPH, path)),
        ("g.GML", lambda path: nx.write_gml(GRAPH, path)),
        ("g.parquet", lambda path: nx.to_pandas_edgelist(GRAPH).to_parquet(path)),
        ("g.csv", lambda path: nx.to_pandas_edgelist(GRAPH).to_csv(path)),
        ("g.txt", lambda path: path.write_text(listed(";").replace(".", ","))),
        ("g.xlsx", lambda path: nx.to_pandas_edgelist(GRAPH).to_excel(path)),
        ("g.csv.gz", lambda path: path.write_bytes(gzip.compress(listed(",").encode()))),
    ],
)
def test_every_format(tmp_path, name, write):
    write(tmp_path / name)
    table = edge_curvature(tmp_path / name, length="length")
    assert by_edge(table) == by_edge(edge_curvature(GRAPH, length="length"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.csv", b"", "no edges"),
        ("g.csv", b"source,target\na,b\nc\n", "line 3"),
        ("g.csv", b"source,target\na,b\nc,d,e\n", "line 3 has 3 cells"),
        ("g.csv", "é,b\n".encode("cp1252"), "encoding"),
        ("g.txt", b"a b\nNew York b\nb c\n", "line 2 has 3 cells"),
        ("g.graphml", b"<graphml", "not valid graphml"),
        ("g.parquet", b"PAR1", "not a whole Parquet"),
        ("g.csv.gz", b"a,b\n", "not a whole .gz"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        edge_curvature(tmp_path / name)


def test_an_edge_list_as_networkx_writes_it(tmp_path):
    graph = nx.Graph([("a", "b", {"weight": 1, "kind": "x"}), ("b", "c", {})])
    nx.write_edgelist(graph, tmp_path / "g.edgelist")
    assert by_edge(edge_curvature(tmp_path / "g.edgelist")) == by_edge(edge_curvature(graph))


def test_the_command_keeps_names_as_text(tmp_path):
    (tmp_path / "g.csv").write_text('source,target\n=1+1,007\n007,-3\n-3,"a,b"\n')
    run("curvimeter", "graph", "g.csv", "--out", "e.csv", "--nodes", "n.parquet", cwd=tmp_path)
    table = pd.read_csv(tmp_path / "e.csv", dtype=str)
    assert list(table) == [
        "source",
        "target",
        "ollivier",
        "lin_lu_yau",
        "forman",
        "dice",
        "balanced_forman",
    ]
    assert list(table.source) == ["'=1+1", "007", "-3"]
    assert list(pd.read_parquet(tmp_path / "n.parquet").node) == ["=1+1", "007", "-3", "a,b"]


def test_the_command_never_replaces_its_input(tmp_path):
    (tmp_path / "g.csv").write_text("1,2\n")
    assert "would replace" in refusal(
        "curvimeter", "graph", "g.csv", "--out", "g.csv", cwd=tmp_path
    )
    assert (tmp_path / "g.csv").read_text() == "1,2\n"


def test_quotes_keep_a_tokens_space(tmp_path):
    tokens = pd.DataFrame({"source": [" the", "the", ' "'], "target": ["the", ' "', " "]})
    tokens.to_csv(tmp_path / "quoted.csv", index=False, quoting=csv.QUOTE_ALL)
    assert edge_curvature(tmp_path / "quoted.csv")[["source", "target"]].equals(tokens)
