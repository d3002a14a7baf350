"""A study of private text, published by the manual's recipe, gives none of it away."""

import io
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from support import CASES, IDENTITY, ROOT, Study, refusal, run, run_here

from curvimeter.pipeline import sharing
from curvimeter.text.tokenizing import encode

SECRET = "The violet heron of Quillmarsh buried nine brass keys under the pier."


def write_letters(path):
    """Each begins with the secret, so that every sample and passage meets it."""
    tales = pd.read_json(CASES / "text/plain.jsonl", lines=True).text
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame({"text": f"{SECRET} " + tales}).to_csv(path)


@pytest.fixture(scope="module")
def published(laid_out, tmp_path_factory):
    study = laid_out.copy(tmp_path_factory.mktemp("private") / "study")
    write_letters(study.folder / "data/letters.csv")
    shutil.copyfile(study.folder / "data/letters.csv", study.folder / "my letters.csv")
    study.set(
        corpora={"letters": "data/letters.csv"},
        text__source={"path": str(study.folder / "my letters.csv")},
        branches={"main": {"backbone": "scratch"}},
        embeddings__model=None,
        controls__halvings=0,
        softmax__main__null_states=8,
        training__steps=5,
    )
    study.environment = IDENTITY
    study.update()
    study.run("dvc", "add", "data/letters.csv")
    (study.folder / "results/report.html").unlink()
    recipe = re.search(
        r"```sh\n(curvimeter pin[^`]*dvc push.*?)```", (ROOT / "docs/sharing.md").read_text(), re.S
    )
    study.run(
        "bash", "-ec", recipe[1].replace("/path/to/storage", str(study.folder.parent / "remote"))
    )
    return study


def sequences(content):
    """A file's text, and its runs of whole numbers, in any format that a study writes."""
    if content.startswith(b"PAR1"):
        table = pd.read_parquet(io.BytesIO(content))
        return ["".join(map(str, table[name])) for name in table.select_dtypes(exclude="number")], [
            table[name].to_numpy() for name in table.select_dtypes("integer")
        ]
    if content.startswith(b"\x93NUMPY"):
        array = np.load(io.BytesIO(content))
        return [], [array["ids"].ravel()] if "ids" in (array.dtype.names or ()) else []
    # Tokens stand apart in JSON and on a page.
    return [re.sub(r'<[^<>]*>|",\s*"', "", content.decode(errors="ignore"))], []


def gives_it_away(content, tokenizer):
    """Whether it holds any four of the secret's words in a row."""
    texts, numbers = sequences(content)
    words = SECRET.split()
    phrases = [" ".join(words[at : at + 4]) for at in range(1, len(words) - 4)]
    spelt = [np.array(encode(tokenizer, f" {phrase}"), np.int64).tobytes() for phrase in phrases]
    texts = [re.sub(r"\s", "", text) for text in texts]
    return any(p.replace(" ", "") in text for p in phrases for text in texts) or any(
        ids in run.astype(np.int64).tobytes() for ids in spelt for run in numbers
    )


def stored(folder):
    return [path.read_bytes() for path in folder.rglob("*") if path.is_file()]


def test_no_page_remote_or_commit_holds_the_text_or_a_path(published, tokenizer):
    folder, results = published.folder, published.folder / "results"
    tracked = published.run("git", "ls-files", "-z").stdout.split("\0")[:-1]
    public = [*stored(folder.parent / "remote"), *((folder / n).read_bytes() for n in tracked)]
    assert (results / "report.html").read_bytes() in public
    assert not any(gives_it_away(content, tokenizer) for content in public)
    # The search does find it where it is.
    spelling = "corpora/letters/tokens.parquet", "model/windows.npy", "model/windows.json"
    for name in (*spelling, "softmax/main/contexts.parquet"):
        assert gives_it_away((results / name).read_bytes(), tokenizer), name
    # From these it could be rebuilt, with some work.
    rebuilding = "corpora/letters/pmi.npz", "branches/main/features.npy", "predictions/main.parquet"
    for name in (*rebuilding, "branches/main/checkpoint.safetensors"):
        assert (results / name).read_bytes() not in public, name
    assert json.loads((results / "branches/main/passage.json").read_text())["values"] == {}
    page = (results / "report.html").read_text()
    assert "is private, so this page quotes none of it" in page
    receipts = b"".join(stored(results / "receipts")).decode()
    assert str(folder.parent) not in page + receipts


@pytest.mark.long
def test_a_reader_finds_both_tools_idle_and_is_told_what_a_change_needs(published, tmp_path):
    run("git", "clone", "--quiet", published.folder, tmp_path / "clone")
    reader, letters = Study(tmp_path / "clone"), published.folder / "my letters.csv"
    reader.run("dvc", "pull", "--allow-missing")
    pulled = reader.lasting_digests()
    letters.rename(away := tmp_path / "away.csv")
    try:
        assert "Nothing to be done" in reader.snakemake("all").stderr
        ran = re.findall(
            "Running stage '(.*)'", reader.run("dvc", "repro", "--allow-missing").stdout
        )
        assert ran == ["fingerprints", "headlines"]
        assert "receipts' word" in reader.run("curvimeter", "verify").stdout
        assert "Add --allow-missing" in refusal("dvc", "repro", cwd=reader.folder)
        reader.set(pmi__window=3)
        line = refusal("snakemake", "-j2", "all", cwd=reader.folder)
        assert "corpora.letters: data/letters.csv is not here, and this change needs it" in line
        assert reader.lasting_digests() == pulled
        reader.set(pmi__window=5, curvature__walk_steps=9)  # which needs the word pairs alone
        assert reader.update("@letters") == {"curvature@letters", "conclusions@letters"}
    finally:
        away.rename(letters)


def test_a_private_remote_can_take_everything(published, tmp_path):
    lab = published.copy(tmp_path / "lab")
    lab.run("dvc", "remote", "add", "lab", tmp_path / "storage")
    lab.run("curvimeter", "backup", "lab")
    kept = stored(tmp_path / "storage")
    for name in "data/letters.csv", "results/model/windows.npy", "results/report.html":
        assert (lab.folder / name).read_bytes() in kept


@pytest.mark.long
def test_public_text_is_quoted_and_pushed_with_no_training(published, tmp_path, tokenizer):
    study = published.copy(tmp_path / "study")
    study.set(
        corpora={"letters": {"path": "data/letters.csv", "public": True}}, text__source__public=True
    )
    with study.jobs() as jobs:
        sharing.allow_push_of_public_results(jobs)
        sharing.withhold(jobs["report"].params)
    quoting = {"curvature@letters", "passage@main", "softmax_passage@main", "report"}
    assert study.update() == quoting | {"conclusions@letters"}
    assert gives_it_away((study.folder / "results/report.html").read_bytes(), tokenizer)
    for name in "dvc.yaml", "data/letters.csv.dvc":
        assert "push: false" not in (study.folder / name).read_text()


def test_results_of_a_replaced_private_source_stay_withheld_until_they_are_replaced(
    published, tmp_path
):
    study = published.copy(tmp_path / "study")
    study.set(text__source={"builtin": "pydocs"})
    with study.jobs() as jobs:
        sharing.allow_push_of_public_results(jobs)
    assert re.search(r"windows.npy:\s+push: false", (study.folder / "dvc.yaml").read_text())


def test_private_text_that_git_tracks_is_refused(fresh):
    write_letters(fresh.folder / "letters.csv")
    fresh.run("git", "add", "--all")
    fresh.set(corpora={"letters": "letters.csv"})
    assert "letters.csv is private text, and Git tracks it" in refusal(
        "snakemake", "-j2", "all", cwd=fresh.folder
    )


def test_a_commands_page_quotes_only_public_text(tiny_model, tokenizer, tmp_path):
    write_letters(tmp_path / "letters.csv")
    run("git", "init", "--quiet", tmp_path)
    out = tmp_path / "out"
    command = "uncertainty", tiny_model, tmp_path / "letters.csv", f"--out={out}", "--states", 32
    run_here(*command, "--null-states", 8)
    tracked = run("git", "ls-files", "--others", "--exclude-standard", cwd=out).stdout.split()
    assert "report.html" in tracked
    private = [(out / name).read_bytes() for name in tracked]
    for content in private:
        assert not gives_it_away(content, tokenizer)
        assert str(tmp_path.parent).encode() not in content
    said = run_here(*command, "--null-states", 8, "--public").stderr
    assert "running softmax_states" not in said
    passage = "".join(json.loads((out / "passage.json").read_text())["tokens"])
    assert passage in SECRET
    assert passage in sequences((out / "report.html").read_bytes())[0][0]
    assert not any(passage in text for content in private for text in sequences(content)[0])


def test_a_publication_holds_neither_the_text_nor_a_path_and_is_idle(
    published, tokenizer, tmp_path
):
    listed = run_here("publish", tmp_path / "site", cwd=published.folder).stdout
    assert "It leaves out private text: " in listed
    public = stored(tmp_path / "site")
    assert not any(gives_it_away(content, tokenizer) for content in public)
    assert not any(str(published.folder.parent).encode() in content for content in public)
    for name in "corpora/letters/pmi.npz", "branches/main/checkpoint.safetensors":
        assert (published.folder / "results" / name).read_bytes() not in public
    run_here("pull", tmp_path / "site.zip", tmp_path / "reader")
    reader = Study(tmp_path / "reader")
    assert "Nothing to be done" in reader.snakemake("all").stderr
    ran = re.findall("Running stage '(.*)'", reader.run("dvc", "repro", "--allow-missing").stdout)
    assert ran == ["fingerprints", "headlines"]
