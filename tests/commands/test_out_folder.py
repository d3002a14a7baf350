"""An `--out` folder holds one whole run, and nothing that the user made is lost."""

import errno
import json
import subprocess

import pytest
from filelock import FileLock
from support import CASES, refusal, run, run_here

from curvimeter import InputError, compare_corpora
from curvimeter.errors import exit_on_bad_input

FIRST, SECOND = CASES / "predictions/pred_label.csv", CASES / "predictions/trainer.npz"


def files(folder):
    names = (path for path in folder.rglob("*") if ".curvimeter" not in path.parts)
    return {str(p.relative_to(folder)): p.read_bytes() for p in names if p.is_file()}


def test_an_edited_result_is_kept_beside_the_new_one(tmp_path):
    run_here("reliability", FIRST, "--out", tmp_path)
    (tmp_path / "report.html").write_text("my notes")
    assert "kept as" in run_here("reliability", SECOND, "--out", tmp_path).stderr
    assert (tmp_path / "report.edited.html").read_text() == "my notes"
    page = (tmp_path / "report.html").read_text()
    assert ">400 predictions, read as logits of 3 classes" in page


def test_a_failed_run_another_command_and_a_second_run_at_once_change_nothing(tmp_path):
    run_here("reliability", FIRST, "--out", tmp_path)
    before = files(tmp_path)
    with pytest.raises(InputError, match="may be a class"):
        run_here("reliability", CASES / "predictions/class_absent_logits.csv", "--out", tmp_path)
    with pytest.raises(InputError, match="results of another command"):
        run_here("graph", CASES / "graphs/clean.csv", "--report", tmp_path)
    with FileLock(tmp_path / ".curvimeter/lock"):
        assert "another run is writing" in refusal(
            "curvimeter", "reliability", SECOND, "--out", tmp_path
        )
    assert files(tmp_path) == before


def test_a_run_with_fewer_inputs_leaves_nothing_of_the_others(tmp_path, tiny_model):
    texts = [CASES / "text" / name for name in ("plain.jsonl", "repeated.jsonl", "endoftext.txt")]
    options = "--tokenizer", tiny_model, "--out", tmp_path, "--column", "text"
    assert "80.0% of the documents repeat" in run_here("compare", *texts, *options).stdout
    before = files(tmp_path)
    with pytest.raises(InputError, match="gives no edges"):  # after new tokens were written
        run_here("compare", *texts[:2], *options, "--max-tokens", 20)
    assert files(tmp_path) == before
    run_here("compare", *texts[:2], *options)
    assert {*before} - {*files(tmp_path)} == {
        "corpora/3/tokens.parquet",
        "corpora/3/vocabulary.json",
        "receipts/tokens/3.json",
    }
    assert len(json.loads((tmp_path / "differences.json").read_text())["corpora"]) == 2


@pytest.mark.parametrize(
    "command", ["graph", "reliability", "vectors --out out", "corpus --out out"]
)
def test_piped_input_is_named(tmp_path, command):
    words = ["curvimeter", *command.split(), "/dev/stdin"]
    done = subprocess.run(words, input="a,b\n", capture_output=True, text=True, cwd=tmp_path)
    assert done.stderr.startswith("error: /dev/stdin is a pipe")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_named():
    with pytest.raises(SystemExit, match="the disk is full"), exit_on_bad_input():
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("text", ["my notes.txt", "notes.docx", "data/my letters", "reviws"])
def test_a_mistyped_file_is_not_scored_as_text(tmp_path, text):
    for folder in "data", "reviews":
        (tmp_path / folder).mkdir()
    with pytest.raises(InputError, match=r"does not exist.* --literal"):
        run_here("score", "checkpoint", text, cwd=tmp_path)
    with pytest.raises(InputError, match="not a curvimeter checkpoint"):
        run_here("score", "checkpoint", text, "--literal", cwd=tmp_path)


@pytest.mark.parametrize("by_the_command", [True, False])
def test_git_sees_no_kept_copy_of_a_private_file(by_the_command, tmp_path):
    texts = {name: CASES / f"text/{name}.jsonl" for name in ("plain", "repeated")}

    def compare(seed, public):
        if by_the_command:
            options = "--tokenizer", "words", "--column", "text", "--seed", seed
            flags = ["--public"] if public else []
            run_here("compare", *texts.values(), *options, *flags, "--out", tmp_path)
        else:
            options = {"tokenizer": "words", "column": "text", "seed": seed, "public": public}
            compare_corpora(texts, **options).save(tmp_path)

    run("git", "init", cwd=tmp_path)
    compare(seed=0, public=False)
    for name in "corpora/1/vocabulary.json", "report.html":
        (tmp_path / name).write_text((tmp_path / name).read_text() + "\n")
    for seed, public in (1, False), (2, True):
        compare(seed, public)
        seen = run("git", "status", "-uall", "--short", cwd=tmp_path).stdout
        assert (tmp_path / "corpora/1/vocabulary.edited.json").exists()
        assert "report.edited.html" in seen and "vocabulary.edited.json" not in seen
        assert ("corpora/1/vocabulary.json" in seen) == public
