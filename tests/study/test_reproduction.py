"""`verify --against` finds a reproduction, and rejects what only looks like one."""

import json
import shutil
from contextlib import chdir

import pytest
from support import Study, run_here

from curvimeter.commands.publishing.checking import check_against
from curvimeter.pipeline.hashing import hash_path


@pytest.fixture(scope="module")
def records(finished, tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    run_here("publish", folder / "site", "--records", cwd=finished.copy(folder / "author").folder)
    return folder / "site"


def checked(study, records):
    with chdir(study.folder):
        lines, agrees = check_against(str(records))
    return " ".join(" ".join(lines).split()), agrees


def as_if_computed(study, name, change):
    """Change a result, and have the receipts vouch for it, as on a machine that gave it."""
    path = study.folder / "results" / name
    before, content = hash_path(path), json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))
    for receipt in (study.folder / "results/receipts").rglob("*.json"):
        receipt.write_text(receipt.read_text().replace(before, hash_path(path)))


def shift_brier(by):
    def change(content):
        brier = content["test"]["confidence"]["manifold"]["brier"]
        brier["value"] += by
        brier["interval"] = [end + by for end in brier["interval"]]

    return change


def test_the_same_study_is_identical(finished, records):
    said, agrees = checked(finished, records)
    assert agrees
    assert said.startswith("Reproduced: every result agrees")
    assert said.count("identical") == 6


@pytest.mark.parametrize(
    ("by", "outcome", "is_reproduced"),
    [
        (1e-7, "agrees within rounding", True),
        (1e-3, "agrees within its intervals", True),
        (0.2, "differs the Brier score of main: 0.", False),
    ],
)
def test_a_figure_is_judged_by_the_stated_tolerances(study, records, by, outcome, is_reproduced):
    as_if_computed(study, "branches/main/eval.json", shift_brier(by))
    said, agrees = checked(study, records)
    assert agrees == is_reproduced
    assert f"branches.main {outcome}" in said
    assert said.count("identical") == 5


def test_another_verdict_is_no_reproduction_however_near_the_numbers(study, records):
    as_if_computed(study, "branches/main/probe.json", lambda probe: probe.update(verdict="curved"))
    said, agrees = checked(study, records)
    assert not agrees
    assert "Verdicts that differ: 1" in said
    assert "the verdict on main: curved here, flat there" in said


def test_another_setting_is_named_before_and_after_its_run(study, records):
    study.set(communities__resolution=1.5)
    said, agrees = checked(study, records)
    assert not agrees
    assert "communities.resolution: 1.5 here, 3.0 there" in said
    assert "Run the study here" in said
    study.update("@pydocs")
    said, agrees = checked(study, records)
    assert not agrees
    assert "corpora.pydocs differs communities.resolution: 1.5 here, 3.0 there" in said
    assert "communities.json" in said


@pytest.mark.long
def test_after_a_pull_of_the_records_a_change_leaves_no_job_stale(records, tiny_model, tmp_path):
    """Nothing reads the histogram, and the records leave it out."""
    run_here("pull", records, tmp_path / "reader")
    reader = Study(tmp_path / "reader")
    assert "Nothing to be done" in reader.snakemake("all").stderr
    reader.set(communities__resolution=1.5)
    shutil.copytree(tiny_model, reader.folder / "models/tiny")
    assert "rule histogram:" in reader.snakemake("all", "--dry-run").stdout


def test_another_corpus_is_named(study, records):
    study.set(corpora={"pydocs": {"builtin": "pycode"}}, softmax={})
    said, agrees = checked(study, records)
    assert not agrees
    assert "corpora.pydocs.builtin: pycode here, pydocs there" in said
    assert "softmax.main not compared only the published study has it" in said


def test_an_edited_result_is_not_compared(study, records):
    (study.folder / "results/branches/main/eval.json").write_text("{}")
    said, agrees = checked(study, records)
    assert not agrees
    assert "eval.json differs from its receipt" in said


@pytest.mark.long
def test_a_pulled_result_counts_only_as_far_as_it_is_computed_here(finished, tmp_path):
    run_here("publish", tmp_path / "site", cwd=finished.copy(tmp_path / "author").folder)
    run_here("pull", tmp_path / "site", tmp_path / "reader")
    reader = type(finished)(tmp_path / "reader")
    reader.run_jobs("softmax_verdict@main")
    said, agrees = checked(reader, tmp_path / "site")
    assert agrees
    assert "as far as it was computed here: 1 of 6" in said
    assert "softmax.main identical, and computed here in part" in said
    assert said.count("pulled, and not computed here") == 5
