"""What a user of the package sees before calling anything."""

import inspect
import sys

import numpy as np
import pytest
from support import ROOT, run

import curvimeter
from curvimeter.errors import AsFlags, AsParams, InputError, Wording, located, setting, worded

FUNCTIONS = [name for name in curvimeter.__all__ if name != "InputError"]


def test_editors_find_every_name_with_its_types():
    assert (ROOT / "src/curvimeter/py.typed").exists()
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for name in FUNCTIONS:
        signature = inspect.signature(getattr(curvimeter, name))
        assert signature.return_annotation is not signature.empty, name
        assert all(p.annotation is not p.empty for p in signature.parameters.values()), name
        assert name in manual


def test_a_seed_is_always_a_keyword_that_is_zero_by_default():
    seeds = (inspect.signature(getattr(curvimeter, n)).parameters.get("seed") for n in FUNCTIONS)
    seeds = list(filter(None, seeds))
    assert len(seeds) == 15
    assert {(seed.kind, seed.default) for seed in seeds} == {(inspect.Parameter.KEYWORD_ONLY, 0)}


@pytest.mark.parametrize("seed", [None, -1, 1.5, "1", np.random.default_rng(0)])
def test_every_function_refuses_the_same_seeds(seed):
    edges, texts = [(0, 1), (1, 2)], ["some text"]
    for name, arguments in {
        "calibration_report": ([0.9, 0.8], [1, 0]),
        "compare_calibration": ({"a": ([0.9], [1]), "b": ([0.9], [1])},),
        "compare_uncertainty": ({"a": "model", "b": "model"}, texts),
        "sweep_corpus": (texts, {"min_count": [1]}),
        "compare_spaces": (edges,),
        "fit_space": (edges, "euclidean", 2),
        "compare_corpora": ({"a": texts, "b": texts},),
        "corpus_geometry": (texts,),
        "graph_controls": (edges,),
        "graph_geometry": (edges,),
        "layer_geometry": ("model", texts),
        "ricci_communities": (edges,),
        "softmax_curvature": (np.eye(3), np.ones((1, 3))),
        "uncertainty_geometry": ("model", texts),
        "vector_geometry": (np.eye(60),),
    }.items():
        with pytest.raises(InputError, match=r"^seed is"):
            getattr(curvimeter, name)(*arguments, seed=seed)


def test_work_without_a_model_loads_no_torch_and_changes_no_plot_settings():
    program = """
import sys, matplotlib
before = matplotlib.rcParams.copy()
import curvimeter
curvimeter.graph_geometry, curvimeter.corpus_geometry, curvimeter.vector_geometry
curvimeter.load_study, curvimeter.uncertainty_geometry
curvimeter.calibration_report([0.9, 0.8], [1, 0])._repr_html_()
changed = [key for key in before if key != "backend" and before[key] != matplotlib.rcParams[key]]
print("torch" in sys.modules, changed)
"""
    assert run(sys.executable, "-c", program).stdout == "False []\n"


@pytest.mark.parametrize(
    ("wording", "said"),
    [
        (AsParams(), "corpora.news: set corpora.news.header: false, graph.min_count"),
        (AsFlags(), "set --no-header, --min-count"),
        (Wording(), "set header=False, min_count"),
    ],
)
def test_each_caller_spells_a_setting_its_way_and_leaves_users_names_alone(wording, said):
    name = "corpora.news.graph.min_count.<setting>.csv"
    with pytest.raises(InputError) as raised, worded(wording), located("corpora.news"):
        raise InputError(f"set {setting('header', False)}, {setting('graph.min_count')} for {name}")
    assert str(raised.value) == f"{said} for {name}"
    assert raised.value.settings == ["header", "graph.min_count"]
