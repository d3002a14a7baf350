"""Each command's page, as someone meets it who was sent nothing else."""

import json
import os
import shutil
import subprocess

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from browsing import VIEWS, assert_readable
from pages import Page, assert_ready_for_a_paper, rerun, text_of
from support import run, run_here

import curvimeter
from curvimeter.text import pydocs

WORDS = "--tokenizer", "words", "--min-count", 3, "--max-tokens", 6000
FEW_STATES = "--states", 40, "--null-states", 32, "--window", 32
# `{}` is the folder of the inputs, which lies outside the one that the command runs in.
COMMANDS = {
    "corpus": ("corpus", "{}/a/text.csv", *WORDS, "--out"),
    "compare": ("compare", "{}/a/text.csv", "{}/b/text.csv", *WORDS, "--out"),
    "sweep": ("sweep", "{}/a/text.csv", *WORDS[4:], "--set", "tokenizer={}/tiny,words", "--out"),
    "uncertainty": (
        "uncertainty",
        "{}/tiny",
        "{}/a/text.csv",
        "--other={}/b/text.csv",
        *FEW_STATES,
        "--out",
    ),
    "models": ("uncertainty", "{}/tiny", "{}/copy", "{}/a/text.csv", *FEW_STATES, "--out"),
    "layers": ("layers", "{}/tiny", "{}/a/text.csv", "--passages", 16, "--states", 100, "--out"),
    "vectors": ("vectors", "{}/points.csv", "--out"),
    "spaces": ("spaces", "{}/tree.csv", "--dimensions", 2, "--out"),
    "graph": ("graph", "{}/a graph's links.csv", "--replicates", 39, "--report"),
    "reliability": ("reliability", "{}/sure.csv", "--out"),
    "predictors": ("reliability", "{}/sure.csv", "{}/fair.csv", "--out"),
}


@pytest.fixture(scope="module")
def inputs(tiny_model, tmp_path_factory):
    folder, stream = tmp_path_factory.mktemp("inputs"), np.random.default_rng(0)
    prose = pydocs.prose()
    for name in "ab":
        (folder / name).mkdir()
        texts = [next(prose)[0][:1200] for _ in range(40)]
        pd.DataFrame({"text": texts}).to_csv(folder / name / "text.csv", index=False)
    for name in "tiny", "copy":
        shutil.copytree(tiny_model, folder / name)
    points = stream.normal(size=(300, 3))
    sphere = pd.DataFrame(
        points / np.linalg.norm(points, axis=1, keepdims=True), columns=list("xyz")
    )
    sphere.assign(side=np.where(points[:, 0] > 0, "east", "west")).to_csv(
        folder / "points.csv", index=False
    )
    for name, graph in {
        "tree": nx.balanced_tree(2, 4),
        ("a graph's links"): nx.les_miserables_graph(),
    }.items():
        nx.to_pandas_edgelist(graph)[["source", "target"]].to_csv(
            folder / f"{name}.csv", index=False
        )
    chance = stream.uniform(0.3, 0.9, 3000)
    correct = (stream.random(3000) < chance).astype(int)
    for name, confidence in {"sure": chance**0.3, "fair": chance}.items():
        pd.DataFrame({"confidence": confidence, "correct": correct}).to_csv(
            folder / f"{name}.csv", index=False
        )
    return folder


def numbers_of(page):
    tables = (page.table(name.removesuffix(".csv")) for name in page.files(".csv"))
    return [table.select_dtypes("number").to_csv() for table in tables]


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_page_is_ready_for_a_paper_and_can_be_rerun_from_itself(kind, inputs, tmp_path, browser):
    words = (str(word).format(inputs) for word in COMMANDS[kind])
    done = run_here(*words, tmp_path / "out", cwd=tmp_path)
    path = tmp_path / "out/report.html"
    page = Page(path)
    assert str(inputs) not in page.html
    assert_ready_for_a_paper(path, tmp_path / "paper")
    assert_readable(browser, path, VIEWS[1:])
    printed = done.stderr if kind == "reliability" else done.stdout  # which has its JSON there
    assert text_of(page.between("<b>", "</b>")) in printed and len(printed.splitlines()) < 14
    assert numbers_of(rerun(path, inputs.rglob("*"), tmp_path / "new")) == numbers_of(page)


def test_a_studys_page_is_ready_for_a_paper(finished, tmp_path):
    for size in "10pt", "12pt":
        assert_ready_for_a_paper(finished.folder / "results/report.html", tmp_path, size)


def test_a_studys_page_can_be_rerun_from_itself(fresh, inputs, tmp_path):
    fresh.set(corpora={}, softmax={}, branches={}, seed=3)
    fresh.set(reliability={"one": {"path": str(inputs / "sure.csv"), "bins": 7}})
    fresh.snakemake("all")
    path = fresh.folder / "results/report.html"
    again = rerun(path, inputs.rglob("*"), tmp_path / "new")
    assert numbers_of(again) == numbers_of(Page(path))
    assert again.files(".yaml") == Page(path).files(".yaml")


@pytest.mark.long
def test_the_whole_tiny_study_can_be_rerun_from_its_page(finished, tmp_path):
    path = finished.folder / "results/report.html"
    assert rerun(path, [finished.folder / "models/tiny"], tmp_path / "new").html == Page(path).html


def test_a_page_from_python_can_be_rerun_and_says_what_it_lacks(inputs, tmp_path):
    file = inputs / "a graph's links.csv"
    path = curvimeter.graph_geometry(file, alpha=0.25, replicates=39).save(tmp_path / "out")
    assert numbers_of(rerun(path, [file], tmp_path / "new")) == numbers_of(Page(path))
    page = Page(curvimeter.calibration_report([0.9, 0.6], [1, 0], bins=4).save(tmp_path / "other"))
    assert "from confidence and correct in memory" in page.html
    assert (
        "calibration_report(confidence=confidence, correct=correct, logits=None, bins=4"
    ) in page.command


def test_a_page_has_its_own_title_terms_and_references(tmp_path):
    chance = np.linspace(0.3, 0.9, 2000)
    right = np.random.default_rng(0).random(2000) < np.where(chance > 0.8, 0.6, chance)
    result = curvimeter.calibration_report(chance, right)
    assert "It is greatest near 88%" in result.answer
    calibration = Page(result.save(tmp_path / "a"))
    graph = Page(curvimeter.graph_geometry(nx.karate_club_graph()).save(tmp_path / "b"))
    assert calibration.terms == ["Brier score", "Calibration", "ECE", "Interval"]
    assert {"Null", "Rewired graph", "Idleness", "Forman curvature"} <= set(graph.terms)
    assert not {"Token", "ECE", "Softmax", "Dice score"} & set(graph.terms)
    assert (
        "<title>Does this graph&#39;s curvature differ from chance? (a graph of 34 nodes)</title>"
    ) in graph.html
    cited = graph.files(".bib")["curvimeter.bib"]
    assert "Ollivier" in cited and "Blondel" in cited and "Brier" not in cited


def test_a_terminal_gets_the_verdict_on_predictions_and_a_pipe_the_record(inputs, tmp_path):
    command = ["curvimeter", "reliability", inputs / "sure.csv", "--out", tmp_path / "out"]
    assert "ece" in json.loads(run(*command).stdout)
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb") as written:
        subprocess.run(command, stdout=written, stderr=written, check=True, timeout=120)
        printed = shown.read(10_000).decode()
    assert "over-confident" in printed and "{" not in printed


def test_a_lost_page_is_drawn_again_without_fitting_again(inputs, tmp_path):
    command = "spaces", inputs / "tree.csv", "--dimensions", 2, "--out", tmp_path
    assert "running space_fits" in run_here(*command).stderr
    coordinates = {path: path.read_bytes() for path in tmp_path.glob("coordinates/*")}
    (tmp_path / "report.html").unlink()
    printed = run_here(*command).stderr
    assert "running spaces_page" in printed and "running space_fits" not in printed
    assert coordinates and all(path.read_bytes() == kept for path, kept in coordinates.items())


def test_a_new_fit_keeps_no_coordinates_of_the_last(inputs, tmp_path):
    for dimensions, folder in [(3, "reused"), (2, "reused"), (2, "new")]:
        out = tmp_path / folder
        run_here("spaces", inputs / "tree.csv", "--dimensions", dimensions, "--out", out)
    reused, new = (
        {path.name: path.read_bytes() for path in (tmp_path / folder).glob("coordinates/*")}
        for folder in ("reused", "new")
    )
    assert new and reused == new
