"""Both examples run from top to bottom, and show what they say they show."""

import runpy

import pytest
from matplotlib import pyplot
from support import ROOT


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield lambda name: runpy.run_path(str(ROOT / "examples" / name))
    pyplot.close("all")


def test_curvature_is_logged_on_the_same_states_as_a_model_learns(example, tmp_path):
    first, *_, last = (result.table for result in example("training.py")["results"].values())
    assert first[["document", "position"]].equals(last[["document", "position"]])
    assert last.entropy.mean() < first.entropy.mean() - 1
    assert (tmp_path / "training.png").exists()


def test_the_novel_is_curved_beyond_its_degrees_and_a_rewiring_is_not(example, tmp_path):
    names = example("graphs.py")
    assert (names["result"].answer[:3], names["control"].answer[:2]) == ("Yes", "No")
    assert (tmp_path / "les-miserables/report.html").exists()
