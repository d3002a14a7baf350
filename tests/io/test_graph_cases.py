"""Small files that stand for faults met in public repositories, and the same files saved again."""

import bz2
import gzip
import lzma

import networkx as nx
import pandas as pd
import pytest
from support import CASES, refusal, run, run_here

from curvimeter import InputError, edge_curvature, ollivier_ricci
from curvimeter.errors import AsFlags, worded
from curvimeter.geometry.graph.named import named_graph
from curvimeter.io.edges import GraphFile
from curvimeter.io.streams import zstd

GRAPHS = CASES / "graphs"
TREES = ["ash", "birch", "cedar", "elm", "fir"]
BOWTIES = {
    **dict.fromkeys(["clean.csv", "labelled_matrix.csv", "directed_type.csv"], TREES),
    **dict.fromkeys(["bowtie.net", "bowtie.gexf", "bowtie.sif", "nested.graphml"], TREES),
    "bowtie.csv.xz": TREES,
    "hash_names.csv": ["#ash", "birch", "#cedar", "elm", "#fir"],
    "words_from_to.csv": ["from", "to", "cedar", "elm", "fir"],
    "matrix.txt": range(5),
    "bowtie.adjlist": "01234",
    "igraph_names.graphml": ["n0", "n1", "n2", "n3", "n4"],
}
REFUSED = {
    "link_number_first.csv": "may number the rows .* --source",
    "edge_index.csv": "edge-index",
    "two_mode_matrix.csv": "two-mode-matrix",
    "predictions.csv": "no column of nodes",
    "lfs_pointer.csv": "Git LFS pointer",
    "metis.graph": "METIS",
    "user_item.csv": "--format two-mode, or --format edges",
    "sizes_first.txt": "--no-header if it is an edge, and otherwise --header",
    "triples.csv": "relations or nodes. Use --source . --target .",
}


def bowtie(names):
    a, b, centre, c, d = names
    inner = {frozenset((centre, other)): 0.25 for other in (a, b, c, d)}
    return inner | {frozenset((a, b)): 0.75, frozenset((c, d)): 0.75}


def kappas(graph, weight=False, directed=False, **options):
    """In hops and without directions, unless asked."""
    options |= {} if isinstance(graph, GraphFile) else {"weight": weight, "directed": directed}
    table = ollivier_ricci(graph, **options)
    return {frozenset((row.source, row.target)): round(row.kappa, 9) for row in table.itertuples()}


@pytest.mark.parametrize("name", BOWTIES)
def test_the_bowtie_is_read(name):
    assert kappas(GRAPHS / name) == bowtie(BOWTIES[name])


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_is_no_plain_edge_list_is_refused(name):
    with pytest.raises(InputError, match=REFUSED[name]), worded(AsFlags()):
        ollivier_ricci(GRAPHS / name)


def test_the_option_that_a_refusal_names_reads_the_file():
    numbered = GraphFile(GRAPHS / "link_number_first.csv", source="2", target="3")
    index = GraphFile(GRAPHS / "edge_index.csv", format="edge-index")
    for file in numbered, index:
        assert sorted(kappas(file).values()) == [0.25] * 4 + [0.75] * 2
    two_mode = kappas(GraphFile(GRAPHS / "two_mode_matrix.csv", format="two-mode-matrix"))
    assert (len(frozenset.union(*two_mode)), len(two_mode)) == (7, 7)


def test_the_two_sides_of_a_konect_file_stay_apart():
    assert sorted(kappas(GRAPHS / "two_mode.tsv").values()) == [0, 0, 0.5, 0.5]  # a path of 5


def test_igraphs_names_are_in_the_output():
    path = GRAPHS / "igraph_names.graphml"
    table = ollivier_ricci(path)
    assert {*table.source_name, *table.target_name} == set(TREES)
    assert list(edge_curvature(path, by_node=True).name) == TREES


def test_a_gml_exponent_needs_no_point():
    by_edge = kappas(GRAPHS / "exponent_lengths.gml", length="length")
    assert by_edge[frozenset(("ash", "cedar"))] == pytest.approx(-0.125)
    assert by_edge[frozenset(("cedar", "elm"))] == pytest.approx(0.3125)


@pytest.mark.parametrize(
    ("suffix", "library"), {"gz": gzip, "bz2": bz2, "xz": lzma, "ZST": zstd}.items()
)
@pytest.mark.parametrize("name", ["clean.csv", "bowtie.gexf", "bowtie.net", "bowtie.sif"])
def test_every_compression(tmp_path, name, suffix, library):
    packed, path = library.compress((GRAPHS / name).read_bytes()), tmp_path / f"{name}.{suffix}"
    path.write_bytes(packed)
    assert kappas(path) == bowtie(TREES)
    path.write_bytes(packed[:-9])
    with pytest.raises(InputError, match="not a whole"):
        kappas(path)


def each_row(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVED_AGAIN = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaced": lambda text: text.replace(",", ", "),
    "quoted": each_row(lambda line: '"' + line.replace(",", '","') + '"'),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n\n"),
    "title": lambda text: "Trees of the park,,\n\n" + text,
    "empty first column": each_row(lambda line: "," + line),
    "empty middle column": each_row(lambda line: line.replace(",", ",,", 1)),
    "empty last columns": each_row(lambda line: line + ",,"),
    "total": lambda text: text + "Total,6\n",
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
@pytest.mark.parametrize(
    "name", [n for n in (*BOWTIES, *REFUSED) if n.endswith(".csv") and "lfs" not in n]
)
def test_a_table_saved_again_reads_the_same_or_is_still_refused(tmp_path, name, form):
    path = tmp_path / name
    path.write_bytes(SAVED_AGAIN[form]((GRAPHS / name).read_text()).encode())
    if name in BOWTIES:
        assert kappas(path) == bowtie(BOWTIES[name])
    else:
        with pytest.raises(InputError, match=REFUSED[name]), worded(AsFlags()):
            kappas(path)


def test_a_row_of_units_is_passed_over_aloud(tmp_path, caplog):
    rows = (GRAPHS / "clean.csv").read_text().replace("\n", ",2\n").splitlines()[1:]
    (tmp_path / "g.csv").write_text("\n".join(["source,target,length", ",,km", *rows, "Total,,12"]))
    assert kappas(tmp_path / "g.csv", length="length") == bowtie(TREES)
    assert "rows of units passed over: 1 (line 2)" in caplog.text
    assert "rows of totals passed over: 1 (line 9)" in caplog.text


def test_names_that_differ_only_in_a_stored_accent_are_one_node():
    assert len(kappas([("caf\u00e9", "x"), ("cafe\u0301", "x")])) == 1
    assert len(frozenset.union(*kappas(GRAPHS / "accents.csv"))) == 3


def test_the_command_says_what_it_read(tmp_path):
    (tmp_path / "g.csv").write_text("My graph\nid,A,B\n1,a,b\n2,b,a\n3,c,c\n4,b,c\n# end\n")
    assert "--source" in refusal("curvimeter", "graph", "g.csv", cwd=tmp_path)
    done = run("curvimeter", "graph", "g.csv", "--source", "a", "--target", "B", cwd=tmp_path)
    assert done.stderr.splitlines() == [
        'g.csv: 3 nodes and 2 edges, read as an edge list of "A" and "B" (not used: "id")',
        "g.csv: title lines passed over: 1 (line 1)",
        "g.csv: comments passed over: 1 (line 7)",
        "g.csv: self-loops dropped: 1 ('c')",
        "g.csv: repeated edges merged: 1",
    ]
    assert len(done.stdout.splitlines()) == 3


def test_a_matrixs_totals_are_no_node(tmp_path):
    matrix = pd.read_csv(GRAPHS / "labelled_matrix.csv", index_col=0)
    matrix["Total"] = matrix.sum(axis=1)
    matrix.loc["Total"] = matrix.sum()
    matrix.to_csv(tmp_path / "g.csv")
    assert kappas(tmp_path / "g.csv") == bowtie(TREES)


def test_a_column_may_be_named_with_a_hash(tmp_path):
    table = pd.read_csv(GRAPHS / "clean.csv").assign(**{"# of links": 2})
    table.to_csv(tmp_path / "g.csv", index=False)
    assert kappas(tmp_path / "g.csv", length="# of links") == bowtie(TREES)


def test_a_matrixs_labels_may_differ_in_case_or_come_last(tmp_path):
    matrix = pd.read_csv(GRAPHS / "labelled_matrix.csv", index_col=0)
    matrix.rename(index=str.upper).to_csv(tmp_path / "g.csv")
    assert kappas(tmp_path / "g.csv") == bowtie(TREES)
    matrix.assign(tree=matrix.index).to_csv(tmp_path / "g.csv", index=False)
    assert kappas(tmp_path / "g.csv") == bowtie(TREES)


@pytest.mark.parametrize(
    ("name", "options", "nodes", "edges"),
    [
        ("correlations.csv", {}, 30, 435),
        ("r_table.txt", {}, 4, 4),
        ("network_with_partition.paj", {}, 3, 3),
        ("partition_first.paj", {}, 3, 3),
        ("hashtags.csv", {}, 4, 4),
        ("header_as_edge.csv", {}, 3, 3),
        ("sizes_first.txt", {"header": True}, 5, 6),
        ("user_item.csv", {"format": "two-mode"}, 6, 6),
        ("triples.csv", {"source": "1", "target": "3"}, 4, 4),
    ],
)
def test_sizes(name, options, nodes, edges):
    graph = named_graph(GraphFile(GRAPHS / name, **options)).graph
    assert (graph.nodes, len(graph.edges)) == (nodes, edges)


@pytest.mark.parametrize("name", ["gephi_directed.csv", "snap_directed.txt", "general.mtx"])
def test_a_file_that_states_directions_is_read_with_them(name):
    table = ollivier_ricci(GRAPHS / name)
    arcs = nx.DiGraph(table[["source", "target"]].to_numpy().tolist())
    assert kappas(GRAPHS / name, directed=None) == kappas(arcs, directed=True)
    assert kappas(GRAPHS / name) == kappas(arcs.to_undirected()) != kappas(arcs, directed=True)


def test_the_stated_values_are_used_and_can_be_set_aside():
    first = ollivier_ricci(GRAPHS / "gephi_directed.csv").kappa[0]
    assert (first, kappas(GRAPHS / "gephi_directed.csv")[frozenset("ab")]) == (-0.25, 0.5)
    path, edge = GRAPHS / "weighted.csv", frozenset("bc")
    assert kappas(path, weight=None)[edge] == pytest.approx(-0.48, abs=0.005)
    assert kappas(path)[edge] == pytest.approx(0.42, abs=0.005)
    assert 'with weights from "weight"' in run_here("graph", path).stderr
    assert "b,c,0.41" in run_here("graph", path, "--unweighted").stdout


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("g.graphml", nx.write_graphml),
        ("g.gexf", nx.write_gexf),
        ("g.gml", nx.write_gml),
        ("g.net", nx.write_pajek),
        ("g.csv", lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path)),
        ("g.xlsx", lambda graph, path: nx.to_pandas_adjacency(graph).to_excel(path)),
    ],
)
def test_weights_and_directions_survive_every_format(tmp_path, name, write):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(zip("abcacd", "bcadde", [9, 1, 2, 3, 1, 5], strict=True))
    write(graph, tmp_path / name)
    expected = kappas(graph, weight="weight", directed=True)
    assert kappas(tmp_path / name, weight=None, directed=None) == expected


def test_networkxs_own_edge_list_keeps_its_weights(tmp_path):
    graph = nx.relabel_nodes(nx.karate_club_graph(), str)
    nx.write_edgelist(graph, tmp_path / "g.edgelist")
    assert kappas(tmp_path / "g.edgelist", weight=None) == kappas(graph, weight="weight")


def test_a_square_dataframe_is_a_matrix_with_or_without_its_index():
    for options in {"index_col": 0}, {}:
        assert len(ollivier_ricci(pd.read_csv(GRAPHS / "correlations.csv", **options))) == 435


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("source,target,weight\na,b,-1\nb,c,2", {}, "only for weights above zero.*--unweighted"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0", {}, "distances or strengths"),
        (",a,b,c\na,0,1,1\nb,0,0,1\nc,0,0,0", {}, "one triangle"),
        ("who,whom\nann,bob\nbob,cy\ncy,ann", {}, "otherwise --header"),
        ("1,2\n#2,3\n2,4", {}, "--comments"),
        ("source,target\n the, cat\n cat, the\nthe, cat", {}, "double quotes"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n", {}, "cut short"),
        ("a\tpp\tb", {"format": "sif", "header": True}, "Leave --header out"),
        ("a,b,1", {"weight": "3", "unweighted": True}, "exclude each other"),
    ],
    ids=range(9),
)
def test_two_readings_or_an_unused_option_are_refused(tmp_path, content, options, cause):
    (tmp_path / "g.txt").write_text(content)
    with pytest.raises(InputError, match=cause), worded(AsFlags()):
        named_graph(GraphFile(tmp_path / "g.txt", **options))


@pytest.mark.parametrize(
    "names", [["@ann", "-cy", "a;=1"], [" the", "the", "'=x"], ["a\nb", "#", "+"]]
)
def test_what_we_write_we_read_back(tmp_path, names):
    edges = pd.DataFrame({"source": names, "target": [*names[1:], names[0]]})
    edges.to_parquet(tmp_path / "g.parquet")
    run_here("graph", "g.parquet", "--out", "ours.csv", cwd=tmp_path)
    assert list(ollivier_ricci(tmp_path / "ours.csv").source) == names
    chosen = run_here("graph", "g.parquet", "--edges", "ours.csv", cwd=tmp_path).stdout
    assert chosen == run_here("graph", "g.parquet", cwd=tmp_path).stdout


def test_the_inputs_attributes_keep_their_names_beside_ours(tmp_path):
    run_here("graph", GRAPHS / "club.graphml", "--communities", "--out", tmp_path / "c.graphml")
    before, after = map(nx.read_graphml, (GRAPHS / "club.graphml", tmp_path / "c.graphml"))
    for node, attributes in before.nodes(data=True):
        assert attributes.items() <= after.nodes[node].items()
    for *ends, attributes in before.edges(data=True):
        assert attributes.items() <= after.edges[ends].items()
        assert after.edges[ends]["curvimeter_dice"] == -1
    assert all("curvimeter_community" in attributes for _, attributes in after.nodes(data=True))


def test_gexf_colours_and_reserved_names_can_be_read_by_networkx(tmp_path):
    graph = nx.MultiGraph([(0, 1, {"type": "friend", "start": "May"}), (0, 1), (1, 2)])
    graph.add_node(0, r=255.0, g=0.0, b=10.0)
    nx.write_graphml(graph, tmp_path / "g.graphml")
    run_here("graph", "g.graphml", "--out", "g.gexf", cwd=tmp_path)
    written = nx.read_gexf(tmp_path / "g.gexf")
    assert written.nodes["0"]["viz"]["color"]["r"] == 255
    assert sorted(kind for *_, kind in written.edges(data="type_", default="")) == [
        "",
        "",
        "friend",
    ]
