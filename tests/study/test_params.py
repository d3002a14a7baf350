from typing import get_args

import pytest
from support import ROOT

from curvimeter import InputError
from curvimeter.commands.layout import PRESETS, params_text
from curvimeter.study.parameters import Params, load_params

CORPUS = "corpora: {a: a.txt}\n"


def loaded(tmp_path, text):
    (tmp_path / "params.yaml").write_bytes(text.encode())
    return load_params(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CORPUS + "communities: {resolutoin: 2}",
            "communities.resolutoin is not a known key. Did you mean resolution?",
        ),
        (
            CORPUS + "communities: {resolution: -1}",
            "communities.resolution is -1. It should be greater than 0",
        ),
        (CORPUS + "communities: {resolution: '2,5'}", "communities.resolution is '2,5'"),
        (CORPUS + "graph: {min_count: true}", "graph.min_count is True"),
        (CORPUS + "controls: {replicates: 10}", "controls.replicates is 10"),
        (CORPUS + "training: {processes: 3}", "training: make batch a multiple"),
        (CORPUS + "seed: 1\nseed: 2", "line 3: found duplicate key"),
        ("corpora: {a: {path: x, builtin: pydocs}}", "corpora.a: set exactly one"),
        ("corpora: {a b; rm: x}", "not a usable name"),
        ("branches: {mine: {}}", "branches.mine.metric is missing"),
        ("corpora:\n\ta: x", "line 2"),
        ("", "holds no"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError) as error:
        loaded(tmp_path, text)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_forms_that_people_and_dvc_write(tmp_path):
    text = "\ufeffbranches:\r\n  main:\r\ncorpora:\r\n"
    text += "training: {learning_rate: 1e-05}\r\ncommunities: {resolution: 2}"
    params = loaded(tmp_path, text)
    assert params.branches["main"].metric == "diagonal"
    assert (params.training.learning_rate, params.communities.resolution) == (1e-5, 2)


def test_the_default_preset_states_the_defaults():
    shipped = load_params(ROOT / "params.yaml").model_dump()
    own = {key: shipped[key] for key in ("revisions", "corpora", "softmax", "branches")}
    assert shipped == Params.model_validate(own).model_dump()


@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.iterdir()))
def test_presets_are_valid_and_whole(tmp_path, preset):
    assert loaded(tmp_path, params_text(preset)).model_fields_set == set(Params.model_fields)


def test_every_key_is_documented():
    manual = (ROOT / "docs/parameters.md").read_text()
    for section, value in load_params(ROOT / "params.yaml"):
        keys = type(value).model_fields if hasattr(value, "model_dump") else [None]
        if section in ("softmax", "layers", "vectors", "spaces", "graphs", "reliability"):
            (entry,) = get_args(Params.model_fields[section].annotation)[1:]
            keys, section = entry.model_fields, f"{section}.<name>"
        for key in keys:
            assert f"`{section}.{key}`" in manual if key else f"`{section}`" in manual
