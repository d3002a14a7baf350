import copy
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from browsing import VIEWS, assert_readable
from support import run_here
from tokenizers import Tokenizer, normalizers

from curvimeter import InputError, compare_uncertainty, softmax_curvature, uncertainty_geometry
from curvimeter.analyses.uncertainty.measure import curvature
from curvimeter.analyses.uncertainty.measure.places import Places
from curvimeter.analyses.uncertainty.measure.typos import with_a_typo
from curvimeter.geometry.riemann.softmax.family import Family
from curvimeter.stats.medians import median_with_test
from curvimeter.study.parameters import Params
from curvimeter.text.passages import Cutter, Passage

WORDS = [
    "Graph",
    "array",
    "value",
    "return",
    "the",
    "of",
    "number",
    "Nodes",
    "is",
    "a",
    "function",
    "with",
]
TEXTS = [" ".join(row) for row in np.random.default_rng(0).choice(WORDS, (40, 14))]


@pytest.fixture(scope="module")
def model(tiny_model):
    return transformers.AutoModelForCausalLM.from_pretrained(tiny_model)


def scaled(model, factor):
    copied = copy.deepcopy(model)
    copied.lm_head.weight = torch.nn.Parameter(factor * model.lm_head.weight.detach())
    return copied


def test_a_scaled_output_layer_differs_raw_and_not_at_equal_entropy(model, tokenizer):
    models = {"sure": scaled(model, 1.7), "plain": model}
    result = compare_uncertainty(models, TEXTS, tokenizer=tokenizer, states=48)
    table = result.table.set_index("statistic")
    assert table.differs[["sectional", "entropy"]].all() and table.difference["entropy"] < 0
    tempered = table.filter(like="at_equal_entropy", axis=0)
    assert (tempered[["difference", "low", "high"]] == 0).all(axis=None) and len(tempered) == 4
    assert set(table.paired_by) == {"state"} and "may be confidence alone" in result.answer


def test_other_tokens_are_compared_by_document(model, tokenizer):
    lowering = Tokenizer.from_str(tokenizer.to_str())
    lowering.normalizer = normalizers.Lowercase()
    tokenizers = {"a": tokenizer, "b": lowering}
    result = compare_uncertainty({"a": model, "b": model}, TEXTS, tokenizer=tokenizers, states=48)
    first, second = (own.groupby("document").sectional.median() for own in result.states.values())
    assert result.table.difference[0] == pytest.approx((first - second).median(), abs=1e-4)
    assert "compared by document" in result.answer


def test_the_command_finds_no_difference_from_a_copy(tiny_model, tmp_path, browser):
    shutil.copytree(tiny_model, tmp_path / "copy")
    pd.DataFrame({"text": TEXTS}).to_csv(tmp_path / "a.csv")
    sizes = "--states", 32, "--null-states", 8, "--other", "a.csv", "--precision", "float32"
    done = run_here(
        "uncertainty", tiny_model, "copy", "a.csv", *sizes, "--out", "out", cwd=tmp_path
    )
    table = pd.read_csv(tmp_path / "out/differences.csv")
    assert (table[["difference", "low", "high"]] == 0).all(axis=None)
    assert set(table.second) == {"copy"} and "No difference is seen" in done.stdout
    assert json.loads((tmp_path / "out/softmax/2/run.json").read_text())["model"] == "copy"
    assert_readable(browser, tmp_path / "out/report.html", VIEWS[1:3])


def test_a_study_refuses_to_pair_different_texts():
    softmax = {name: {"text": f"{name}.txt", "compare": True} for name in "ab"}
    with pytest.raises(ValueError, match="the same text, window and states"):
        Params.model_validate({"softmax": softmax})
    with pytest.raises(InputError, match="13 models pass the limit"):
        compare_uncertainty(dict.fromkeys("abcdefghijklm", "gpt2"), TEXTS)


def test_equal_entropy_is_a_temperature_and_a_step_has_its_fisher_length():
    stream = np.random.default_rng(0)
    weight, hidden = stream.normal(size=(50, 4)), stream.normal(size=(1, 3, 4))
    row = curvature.at_equal_entropy(Family.of(weight, None, 1), hidden, 0, "").iloc[0]
    sharpness = np.linspace(0.1, 9, 200_001)
    p = torch.tensor(np.outer(sharpness, weight @ hidden[0, 2])).softmax(1).numpy()
    best = np.abs(-(p * np.log(p)).sum(axis=1) - np.log(50) / 2).argmin()
    before, state = sharpness[best] * hidden[0, 1:]
    metric = weight.T @ (np.diag(p[best]) - np.outer(p[best], p[best])) @ weight
    expected = softmax_curvature(weight, state).sectional[0]
    assert row.sectional_at_equal_entropy == pytest.approx(expected, rel=1e-3)
    length = np.sqrt((state - before) @ metric @ (state - before))
    assert row.step_length_at_equal_entropy == pytest.approx(length, rel=1e-3)


def test_a_medians_interval_covers_with_dependent_skewed_values():
    stream, groups, covered = np.random.default_rng(0), np.arange(80) // 4, 0
    for _ in range(300):
        values = np.exp(stream.normal(size=80) + stream.normal(size=20)[groups]) - 1
        estimate, p_value = median_with_test(values, groups)
        low, high = estimate["interval"]
        covered += low <= 0 <= high
        assert p_value > 0.03 or not low <= 0 <= high
    assert 276 <= covered <= 297


def test_each_domain_gets_as_many_states_of_its_own_text(model, tokenizer):
    digits = [
        " ".join(map(str, row)) for row in np.random.default_rng(1).integers(99, size=(20, 12))
    ]
    domains = ["words"] * 40 + ["digits"] * 20 + ["rare"]
    options = {"tokenizer": tokenizer, "states": 32, "nulls": [], "other": TEXTS}
    result = uncertainty_geometry(
        model, [*TEXTS, *digits, TEXTS[0] * 2], domains=domains, **options
    )
    table = result.domains.query("statistic == 'entropy'").set_index("domain")
    assert table.states.to_dict() == {"digits": 32, "words": 32}
    on_its_own = uncertainty_geometry(model, digits, claims=False, **options | {"other": None})
    assert table.low["digits"] < on_its_own.table.entropy.median() < table.high["digits"]
    assert "Among 2 of its 3 domains" in result.summary()
    assert set(result.table.flips.dropna()) == {0, 1}


def test_a_typo_swaps_two_letters_before_the_states_own_token(tokenizer):
    texts = [*TEXTS, "a b c d e f g h"]
    passages = [Passage(number, tokenizer.encode(text).ids) for number, text in enumerate(texts)]
    places = Places.at_the_ends([passage.ids for passage in passages], np.arange(len(texts)))
    chosen, mistyped = with_a_typo(places, Cutter(tokenizer, 64), 0)
    assert chosen.tolist() == list(range(len(TEXTS)))
    for before, after in zip(passages, mistyped.passages, strict=False):
        old, new = (np.array(list(tokenizer.decode(own.ids))) for own in (before, after))
        first, second = np.flatnonzero(old != new)
        assert second == first + 1 and (old[first], old[second]) == (new[second], new[first])
        assert before.ids[-1] == after.ids[-1]
