import numpy as np
import pandas as pd
import pytest
from browsing import VIEWS, assert_readable
from support import run_here

from curvimeter import InputError, corpus_geometry, load_study, sweep_corpus
from curvimeter.analyses.corpus.measure import sweep
from curvimeter.study.parameters import Params

OPTIONS = {"tokenizer": "words", "min_count": 4}


def walked(stream, documents, families):
    """Each word is followed by one of a few, which with `families` are of its own."""
    steps = stream.integers(1, 60, size=(60, 4)) * (6 if families else 1)
    ids = [stream.integers(60, size=documents)]
    for _ in range(40):
        ids.append((ids[-1] + steps[ids[-1], stream.integers(4, size=documents)]) % 60)
    return [" ".join(f"w{word}" for word in row) for row in np.transpose(ids)]


@pytest.fixture(scope="module")
def texts():
    stream = np.random.default_rng(0)
    return walked(stream, 80, True) + walked(stream, 120, False) + ["w1 w2 w3"]


@pytest.fixture(scope="module")
def alone(texts):
    return corpus_geometry(texts, domains=["close"] * 80 + ["loose"] * 120 + ["tiny"], **OPTIONS)


def test_a_setting_gives_what_a_run_at_that_setting_does(texts, alone):
    result = sweep_corpus(texts, {"min_count": np.array([4, 9999])}, tokenizer="words")
    table = result.table.set_index(["graph.min_count", "statistic"])
    for statistic in "mean", "gap":
        row, expected = table.loc[4, statistic], alone.tests.loc["rewired", statistic]
        assert (row.value, row.null, row.null_low) == tuple(expected[["observed", "null", "low"]])
    assert table.loc[9999, "mean"].verdict == "cannot be tested"
    assert result.answer.startswith("It cannot be tested")


def test_domains_are_measured_at_equal_size(texts, alone, tmp_path, browser):
    means = alone.domains.query("statistic == 'mean'").set_index("domain")
    assert means.tokens.to_dict() == {"close": 80 * 41, "loose": 80 * 41}
    on_its_own = sweep_corpus(texts[:80], {"seed": [0]}, **OPTIONS).table.value[0]
    assert means.value["close"] == pytest.approx(on_its_own)
    assert means.low["close"] > means.high["loose"]
    assert "Among the 2 largest of its 3 domains" in alone.summary()
    assert_readable(browser, alone.save(tmp_path / "out"), VIEWS[2:3])


def test_five_settings_tokenize_once_and_a_sixth_runs_alone(fresh, texts, monkeypatch):
    (fresh.folder / "a.txt").write_text("\n".join(texts))
    corpus = {"path": "a.txt", "documents": "line", "tokenizer": "words"}
    fresh.set(corpora={"a": corpus}, sweep={"graph": {"min_count": [4, 6, 8, 10, 12]}})
    fresh.set(tokens__tokenizer="no/such-tokenizer")
    measured, measure = [], sweep.at_a_setting

    def counted(corpus, params, threads):
        measured.append(params.graph.min_count)
        return measure(corpus, params, threads)

    monkeypatch.setattr(sweep, "at_a_setting", counted)
    monkeypatch.setattr("curvimeter.analyses.corpus.measure.tokens.TokensInMemory", None)
    fresh.run_jobs("tokens@a", "sweep@a")
    fresh.set(sweep={"graph.min_count": [4, 6, 7, 8, 10, 12]})
    assert fresh.update("tokens@a") | fresh.update("sweep@a") == {"sweep@a"}
    assert measured == [4, 6, 8, 10, 12, 7]
    result = load_study(fresh.folder).sweep
    assert result.table["graph.min_count"].unique().tolist() == [4, 6, 7, 8, 10, 12]
    stored = result._section.metrics()["a"]["min_count=7"]["mean"]
    assert stored["low"] < stored["value"] < stored["high"] and stored["verdict"]


def test_the_command_sweeps_tokenizers(texts, tmp_path, browser):
    (tmp_path / "a.txt").write_text("\n".join(texts[:80]))
    swept = "--set", "tokenizer=words,characters", "--documents", "line"
    run_here("sweep", "a.txt", *swept, "--out", "out", cwd=tmp_path)
    tokens = pd.read_csv(tmp_path / "out/sweep.csv").groupby("tokens.tokenizer").tokens.max()
    assert tokens.to_dict() == {"words": 80 * 41, "characters": sum(map(len, texts[:80]))}
    assert_readable(browser, tmp_path / "out/report.html", VIEWS[1:3])


@pytest.mark.parametrize(
    ("swept", "cause"),
    [
        ({"seed": list(range(11)), "min_count": list(range(1, 11))}, "has 110 settings"),
        ({"graph.min_count": []}, "has 0 settings"),
        ({"svd.dimensions": [2, 3]}, "svd.dimensions cannot be swept"),
        ({"alpha": [0.5, 1]}, "gives curvature.alpha the value 1"),
        ({"pmi.window": [2, 3]}, "only with graph.pmi_floor"),
    ],
)
def test_a_bad_sweep_is_refused_before_the_text_is_read(swept, cause):
    with pytest.raises(InputError, match=cause):
        sweep_corpus("no such file", swept)
    with pytest.raises(ValueError, match=cause):
        Params.model_validate({"corpora": {"a": "a.txt"}, "sweep": swept})
