"""A study from an earlier release keeps its results."""

import json
import random
import re
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, Study, data_file, refusal, run_here

from curvimeter import InputError, load_scorer, load_study
from curvimeter.io.records import File
from curvimeter.io.results import to_plain
from curvimeter.pipeline.hashing import hash_path
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.runner import resume_file
from curvimeter.study.parameters import load_params

CORRECTED = {"embeddings@pydocs", "conclusions@pydocs", "histogram@pydocs", "report"}
CORRECTED |= {"eval@real_geodesic", "passage@real_geodesic", "compare"}
CORRECTED |= {"within_documents@pydocs", "growth@pydocs", "differences"}  # off, so empty files
CORRECTED |= {"sensitivity@pydocs", "probe@real_geodesic"}
NEW = {"domains@pydocs", "sweep@pydocs", "softmax_differences", "reliability_differences"}
CORRECTED |= NEW


def unpacked(folder, *archives):
    for archive in archives:
        with tarfile.open(archive) as packed:
            packed.extractall(folder, filter="data")


@pytest.fixture
def old(tmp_path):
    unpacked(tmp_path / "study", *(ROOT / "tests/releases").glob("92d0d5f-*.tar.xz"))
    study = Study(tmp_path / "study")
    study.run("git", "init", "--quiet")
    return study


def results(study):
    kept = study.digests().items()
    return {
        name: found for name, found in kept if not name.startswith(("receipts", "fingerprints"))
    }


def test_its_checkpoint_scores_as_it_did(old):
    expected = pd.read_csv(old.folder / "scores.csv").iloc[:, 3:]
    scorer = load_scorer(old.folder / "results/branches/real_geodesic")
    found = scorer.score("The bank was steep and muddy")[list(expected)]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-3, atol=1e-3)


def test_its_records_open_whole(old):
    jobs = all_jobs(load_params(old.folder / "params.yaml"), old.folder.joinpath).values()
    records = {
        j.path(kind): kind for j in jobs for kind in j.stage.writes if not isinstance(kind, File)
    }
    stored = [path for path in records if path.exists()]
    assert len(stored) == 15
    for path in stored:
        loaded = to_plain({"format_version": 1, **vars(records[path].load(path))})
        written = json.loads(path.read_text())
        if path.name == "eval.json":
            del written["passage"]  # the next test finds it in passage.json
        if path.name in ("eval.json", "probe.json"):
            del written["conclusions"]  # sentences, which are made from the rest when it is shown
        assert written.items() <= loaded.items()


def test_the_upgrade_keeps_results_and_edits(old):
    before, params = results(old), (old.folder / "params.yaml").read_bytes()
    trained_by = old.read("receipts/train/real_geodesic.json")["code"]
    passage = old.read("branches/real_geodesic/eval.json")["passage"]
    edited = ["workflow/rules/corpus.smk", "workflow/slurm/config.yaml"]
    for name in edited:
        with (old.folder / name).open("a") as file:
            file.write("# mine\n")

    said = old.run("curvimeter", "upgrade").stdout
    assert "misread" not in said
    assert "embeddings@pydocs is not adopted: release 0.1.0 made it, and it lacks the flat" in said
    assert "workflow/rules/corpus.smk.before-upgrade" in said
    assert [path.name for path in (old.folder / "workflow/rules").iterdir()] == [
        "corpus.smk.before-upgrade"
    ]
    assert (old.folder / f"{edited[1]}.before-upgrade").read_text().endswith("# mine\n")
    assert (results(old), (old.folder / "params.yaml.before-upgrade").read_bytes()) == (
        before,
        params,
    )
    assert (
        "half_splits: 10\n  within_documents: false\n  halvings: 0\n"
        in (old.folder / "params.yaml").read_text()
    )
    assert old.rerun("snakemake", dry=True) == old.rerun("dvc") == CORRECTED
    assert "Release 0.1.0 made these results" in (old.folder / "results/report.html").read_text()
    verified = run_here("verify", cwd=old.folder).stdout
    assert re.search("Made by release 0.1.0, and adopted by 0.3.0: .*train@real_geodesic", verified)
    assert old.read("receipts/train/real_geodesic.json")["code"] == trained_by
    moved = old.read("branches/real_geodesic/passage.json")
    assert moved["tokens"] == passage.pop("tokens")
    for name, values in passage.items():
        assert moved["values"][name] == pytest.approx(values, rel=1e-3, abs=1e-3)


def test_what_was_stale_stays_stale_and_a_changed_reading_is_named(old):
    old.set(probes__permutations=199, text__other_domains__more={"builtin": "pycode"})
    # As if the first release had spelt a token wrongly.
    vocabulary = old.folder / "results/corpora/pydocs/vocabulary.json"
    was = hash_path(vocabulary)
    vocabulary.write_text(vocabulary.read_text().replace('" the"', '"the"'))
    for receipt in (old.folder / "results/receipts").rglob("*.json"):
        receipt.write_text(receipt.read_text().replace(was, hash_path(vocabulary)))
    said = old.run("curvimeter", "upgrade").stdout
    assert "misread the text (vocabulary.json differs in text)" in said
    stale = said.split("The next run does ")[1].split(", ")
    assert {"tokens@pydocs", "windows", "probe@real_geodesic"} <= set(stale)
    assert "train@real_geodesic" not in stale
    assert {*run_here("upgrade", cwd=old.folder).stdout.splitlines()} <= {*said.splitlines()}
    verified = old.run("curvimeter", "verify", succeeds=False).stdout
    assert "pmi@pydocs: it rests on tokens@pydocs, which must be made again" in verified


def test_a_checkpoint_that_the_second_releases_upgrade_passed_off_is_known_by_its_content(old):
    receipt = old.folder / "results/receipts/train/real_geodesic.json"
    receipt.write_text(receipt.read_text().replace("stages/__main__.py", "stages.py"))
    run_here("upgrade", cwd=old.folder)
    assert old.read("receipts/train/real_geodesic.json")["release"] == "0.1.0"


class Killed(BaseException):
    pass


@pytest.fixture
def second(old, tmp_path):
    unpacked(folder := tmp_path / "second", ROOT / "tests/releases/5f125a8-study.tar.xz")
    shutil.copytree(old.folder / "models", folder / "models")
    (study := Study(folder)).run("git", "init", "--quiet")
    return study


@pytest.mark.parametrize("release", [pytest.param("old", marks=pytest.mark.long), "second"])
@pytest.mark.long
def test_an_upgrade_ends_the_same_if_it_is_killed_or_repeated(
    request, release, tmp_path, monkeypatch
):
    def files(study):
        paths = (path for path in study.folder.rglob("*") if path.is_file())
        named = {path.relative_to(study.folder): path for path in paths}
        return {n: p.read_bytes() for n, p in named.items() if n.parts[0] not in (".git", ".dvc")}

    def replace_or_die(path, target):
        if draw.random() < 0.1:
            raise Killed
        return replace(path, target)

    once, draw, replace = request.getfixturevalue(release), random.Random(0), Path.replace
    with (once.folder / "Snakefile").open("a") as file:
        file.write("# mine\n")
    killed, kills = once.copy(tmp_path / "killed"), 0
    run_here("upgrade", cwd=once.folder)
    expected = files(once)
    run_here("upgrade", cwd=once.folder)
    assert files(once) == expected
    monkeypatch.setattr(Path, "replace", replace_or_die)
    while True:
        try:
            run_here("upgrade", cwd=killed.folder)
            break
        except Killed:
            kills += 1
    assert kills > 2
    assert files(killed) == expected


@pytest.mark.parametrize("release", ["old", "second"])
def test_its_results_load_before_the_upgrade_but_make_no_report(request, release, tmp_path):
    study = load_study(request.getfixturevalue(release).folder)
    kinds = study.corpora, study.softmax, study.branches, study.graphs
    results = [result for kind in kinds for result in kind.values()]
    assert len(results) == {"old": 2, "second": 4}[release]
    for result in results:
        assert len(result.table)
        assert result.answer[:20] in result._repr_html_()
        with pytest.raises(InputError, match="curvimeter upgrade"):
            result.save(tmp_path / "saved")


def test_a_users_own_rules_and_stages_stay(second):
    rule = '\n\nrule mine:\n    output:\n        touch("mine"),\n'
    with (second.folder / "Snakefile").open("a") as file:
        file.write(rule)
    second.run("dvc", "stage", "add", "--name", "mine", "--outs", "mine.txt", "echo > mine.txt")
    run_here("upgrade", cwd=second.folder)
    assert (second.folder / "Snakefile").read_text() == (ROOT / "Snakefile").read_text() + rule
    listed = second.run("dvc", "stage", "list", "--name-only").stdout.split()
    assert {"mine", "softmax_passage@main"} <= set(listed)


def test_a_half_done_training_goes_on(old, monkeypatch):
    old.set(corpora={}, branches={"real_geodesic": {"backbone": "scratch"}})
    state = old.folder / "results/.resume/train/real_geodesic/0123456789abcdef.safetensors"
    state.parent.mkdir(parents=True)
    state.write_text("step 10")
    old.run("curvimeter", "upgrade")
    monkeypatch.chdir(old.folder)
    job = all_jobs(load_params())["train@real_geodesic"]
    assert resume_file(job).with_suffix(".safetensors").read_text() == "step 10"


def test_the_released_tiny_study_needs_only_the_corrected_comparison_after_the_upgrade(tmp_path):
    unpacked(tmp_path, data_file("../releases/92d0d5f.tar.gz"))
    study = Study(tmp_path / "study")
    study.run("curvimeter", "upgrade")
    rerun = study.rerun("snakemake", dry=True)
    assert {
        name for name in rerun ^ CORRECTED if not name.startswith(("eval@", "passage@"))
    } == set()


def test_the_second_releases_tiny_study_trains_nothing(tmp_path):
    unpacked(tmp_path, data_file("../releases/5f125a8.tar.gz"))
    study = Study(tmp_path / "study")
    study.run("curvimeter", "upgrade")
    stages = {name.partition("@")[0] for name in study.rerun("snakemake", dry=True)}
    of_the_corpus = {"sensitivity", "growth", "within_documents", "conclusions"}
    of_the_model = {"eval", "probe", "compare", "passage", "softmax_passage", "softmax_verdict"}
    assert stages == of_the_corpus | of_the_model | {"report"} | {n.partition("@")[0] for n in NEW}


def test_a_study_of_private_text_means_what_it_meant_and_quotes_no_more(second):
    study, folder = second, second.folder
    before, states = results(study), pd.read_parquet(folder / "results/softmax/main/states.parquet")
    for command in ("snakemake", "-j2", "all"), ("dvc", "repro"):
        assert "`curvimeter upgrade`" in refusal(*command, cwd=folder)
    said = study.run("curvimeter", "upgrade").stdout
    assert "corpora.tales.take: first" in said
    assert "graphs.weighted.unweighted: true" in said
    assert "misread the text" not in said
    assert "curvature@tales" not in (folder / "dvc.lock").read_text()  # its walks quote the text
    assert not {"tokens@tales", "softmax_states@main"} & study.update()
    same = "corpora/tales/tokens.parquet", "corpora/tales/edges.parquet"
    for name in (*same, "graphs/weighted/edges.parquet", "graphs/arrows/edges.parquet"):
        assert results(study)[name] == before[name]
    kept = pd.read_parquet(folder / "results/softmax/main/states.parquet")
    contexts = pd.read_parquet(folder / "results/softmax/main/contexts.parquet")
    assert "context" not in kept
    pd.testing.assert_frame_equal(
        kept.join(contexts[list({*states} - {*kept})])[list(states)], states
    )
    assert "data/tales.jsonl" not in study.run("git", "status", "-uall", "--short").stdout


@pytest.mark.long
def test_the_corpus_command_knows_the_first_releases_folder_as_its_own(old):
    out = old.folder / "results/corpora/pydocs"
    for receipt in old.folder.glob("results/receipts/*/pydocs.json"):
        (folder := out / "receipts" / receipt.parent.name).mkdir(parents=True)
        receipt.rename(folder / "text.json")
    (old.folder / "a.txt").write_text("the cat sat on a mat, and then the dog ran to it. " * 50)
    models = "--tokenizer", "models/tiny", "--embeddings", "models/tiny"
    (old.folder / "dvc.lock").unlink()
    assert (
        "running histogram"
        in run_here("corpus", "a.txt", "--out", out, *models, cwd=old.folder).stderr
    )
