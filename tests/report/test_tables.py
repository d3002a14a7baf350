"""Tables as data and as LaTeX, whatever they hold, and the references through BibTeX."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pages import compile_latex
from ruamel.yaml import YAML
from support import ROOT, run

from curvimeter import __version__
from curvimeter.report import references
from curvimeter.report.explorer import MOST_EDGES, explorer_data
from curvimeter.report.latex import as_latex, latex_table
from curvimeter.report.tables import Estimated, Number, Range, Table, Token, Words


def test_a_csv_keeps_every_digit_and_guards_only_text():
    row = {
        Token("Token"): "=1+1",
        Estimated("Mean κ", "+.1f"): {"value": -1 / 3, "interval": [-0.5, 1e-9]},
        Range("Null's range", ".0%"): [-0.25, 0.5],
        Number("Edges", ","): 12_345,
    }
    table = Table("A", "B", [row, {Token("Token"): "b"}])
    assert table.shown()[0][2:] == ["−25% to 50%", "12,345"]
    loaded = pd.read_csv(io.StringIO(table.as_csv()))
    assert loaded.iloc[0].to_dict() == {
        "token": "'=1+1",
        **{"mean_kappa": -1 / 3, "mean_kappa_low": -0.5, "mean_kappa_high": 1e-9},
        **{"nulls_range_low": -0.25, "nulls_range_high": 0.5, "edges": 12_345},
    }
    assert loaded.iloc[1, 1:].isna().all()
    with pytest.raises(ValueError, match="one name"):
        Table("A", "B", [{Number("A low"): 1, Range("A"): [0, 1]}]).as_csv()


@given(st.text() | st.text("\\{}$&#^_%~[]input"))
def test_no_text_becomes_a_latex_command(text):
    commands = r"\\(text[a-z]+|dots)\{\}|\\texttt\{\\char34\}|\$(\\[A-Za-z]+|-|\^\\circ)\$"
    ours = commands + r"|\\[#$%&_{}]|\{[][*]\}"
    assert not set(re.sub(ours, "", as_latex(text))) & set("\\{}$&#^_%~[]\n")


@pytest.mark.parametrize("size", ["10pt", "11pt", "12pt"])
def test_tables_of_any_shape_and_text_fit_the_page(size, tmp_path):
    stream = np.random.default_rng(0)
    alphabets = ["W", "m", "il ", "abc defg", "言語", '\\{}$&#^_%~[]<>|"`*', " \n\t", "éÆ…→κ−"]

    def text(longest):
        return "".join(stream.choice(list(stream.choice(alphabets)), stream.integers(1, longest)))

    def row():
        value = stream.normal() * 10.0 ** stream.integers(-3, 5)
        estimate = {"value": value, "interval": [value - 1, value + 1]}
        texts = {Words(f"Name {column}"): text(40) for column in range(keys)}
        numbers = {
            Estimated((f"A long heading, {column}"), "+,.3f"): estimate for column in range(width)
        }
        return {**texts, **numbers, Token("Context"): text(60)}

    pieces = []
    for number in range(12):
        keys, width, length = stream.integers(1, [4, 8, 50])
        table = Table(text(60), text(150), [row() for _ in range(length)], "The note.", keys)
        pieces.append(latex_table(table, str(number)))
        assert pieces[-1].count("The note.") == 1
        printed = pieces[-1].replace(r"\addtocounter{table}{-1}", "")
        assert not re.search(r"(?<!\$)-\d", printed)
    assert "$-$" in "".join(pieces)
    compile_latex(pieces, tmp_path, size)


def test_a_value_stays_beside_its_null_and_a_long_table_keeps_its_number(tmp_path):
    row = {
        Words("Statistic"): "Share of edges with κ > 0",
        Words("Null"): "locally shuffled text",
        Estimated("The text", "+.3f"): {"value": -0.119, "interval": [-0.122, -0.117]},
        Number("Null's mean", "+.3f"): -0.131,
        Range("Null's 95% range", "+.3f"): [-0.132, -0.129],
        Words("The value lies"): "above it",
    }
    short, long = (Table("A", "B", [row] * length, keys=2) for length in (12, 60))
    pieces = [latex_table(long, "long"), latex_table(short, "short")]
    assert pieces[0].count(r"\begin{table}") > 1 == pieces[1].count(r"\begin{tabular}")
    compile_latex(pieces, tmp_path)
    assert r"\newlabel{tab:short}{{2}" in (tmp_path / "paper.aux").read_text()


def test_bibtex_prints_every_reference_with_its_year_and_ours_with_its_version(tmp_path):
    every = [each for each in vars(references).values() if isinstance(each, references.Reference)]
    (tmp_path / "all.bib").write_text("".join(each.as_bibtex() for each in every))
    compile_latex([r"Text.\nocite{*}\bibliographystyle{plain}\bibliography{all}"], tmp_path)
    assert "Warning" not in run("bibtex", "paper", cwd=tmp_path).stdout
    entries = " ".join((tmp_path / "paper.bbl").read_text().split()).split(r"\bibitem")[1:]
    assert len(entries) == len(every) and all(re.search(r"\d{4}\.", entry) for entry in entries)
    cff = YAML(typ="safe").load(ROOT / "CITATION.cff")
    assert cff["version"] == __version__
    assert f"version {__version__}, {cff['date-released'].year}." in " ".join(entries)


def test_the_explorer_of_a_large_graph_keeps_each_nodes_most_curved_edge():
    stream = np.random.default_rng(0)
    edges, kappa = stream.integers(3000, size=(90_000, 2)), stream.uniform(-1, 1, 90_000).round(3)
    data = explorer_data(list(map(str, range(3000))), edges, kappa, stream.random((3000, 2)))
    assert len(data["first"]) <= MOST_EDGES
    for place in range(0, 3000, 150):
        touches = (edges == int(data["name"][place])).any(axis=1)
        kept = (np.array([data["first"], data["second"]]) == place).any(axis=0)
        assert np.abs(data["kappa"])[kept].max() == round(1000 * np.abs(kappa[touches]).max())
