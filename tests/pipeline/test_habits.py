"""What a user of Snakemake or DVC does without reading our manual."""

import os
import re

import numpy as np
import pytest
from support import CASES, Study, refusal, run

from curvimeter import InputError
from curvimeter.pipeline import slurm

OWN_RULE = """
rule mine:
    input:
        "results/corpora/pydocs/svd.json",
    output:
        "mine/{corpus}-{part}.txt",
    params:
        word=config.get("word", "first"),
    shell:
        "echo {params.word} > {output}; test {params.word} != killed || sh kill.sh $PPID"


onsuccess:
    print("my own hook")
"""
# Snakemake marks a job as incomplete only after it has launched it.
KILL_ONCE_MARKED = """
for attempt in $(seq 600); do
    test -n "$(find .snakemake/incomplete -type f -size +0)" && break
    sleep 0.1
done
kill -9 $1
"""
# Only a file's owner may set its times or its mode. Others with write access may replace it.
NOT_THE_OWNER = """
import os

def only_its_owner(change):
    def guarded(path, *arguments, **options):
        if not isinstance(path, int) and os.lstat(path).st_ctime < float(os.environ["ARRIVED"]):
            if "/study/" in os.path.abspath(path) and any(arguments):
                raise PermissionError(1, "Operation not permitted", path)
        return change(path, *arguments, **options)
    return guarded

os.utime, os.chmod = only_its_owner(os.utime), only_its_owner(os.chmod)
"""


def rules_in(done):
    return re.findall(r"^(?:local)?rule (\w+):", done.stdout + done.stderr, re.MULTILINE)


@pytest.mark.long
def test_a_users_own_rule_keeps_snakemakes_triggers_checks_and_hooks(study):
    with (study.folder / "Snakefile").open("a") as file:
        file.write(OWN_RULE)
    (study.folder / "kill.sh").write_text(KILL_ONCE_MARKED)
    mine = study.folder / (target := "mine/any-name.txt")
    first = study.snakemake(target)
    assert (rules_in(first), mine.read_text()) == (["mine"], "first\n")
    assert "my own hook" in first.stdout
    study.snakemake(target, "--config", "word=second")
    assert mine.read_text() == "second\n"
    study.snakemake(target, "--config", "word=killed", "--nolock", succeeds=False)
    assert "incomplete" in study.snakemake(target, succeeds=False).stderr


def test_a_key_of_params_is_refused_in_config(fresh):
    assert "Edit params.yaml" in refusal("snakemake", "-j1", "-C", "seed=1", cwd=fresh.folder)


def test_each_question_needs_only_its_own_jobs(fresh):
    language, uncertainty = (
        set(rules_in(fresh.snakemake(target, "--dry-run")))
        for target in ("language", "uncertainty")
    )
    assert {"tokens", "conclusions", "language"} <= language
    assert {"softmax_states", "train", "probe", "uncertainty"} <= uncertainty
    assert not language & uncertainty


@pytest.mark.parametrize(
    ("target", "asked", "other"),
    [
        ("language", "Is language curved", "uncertainty space"),
        ("uncertainty", "uncertainty space", "Is language"),
    ],
)
@pytest.mark.long
def test_each_question_has_an_answer_and_a_report(study, target, asked, other):
    study.set(branches={"main": {}})
    done = study.snakemake(target)
    assert done.stdout.endswith(f"Report: results/{target}/report.html\n")
    heading = (study.folder / f"results/{target}/report.html").read_text().split("</header>")[0]
    for text in done.stdout, heading:
        assert asked in text
        assert other not in text


def test_a_dry_run_writes_nothing_and_says_why_each_job_would_run(study):
    def states():
        paths = (
            p for p in study.folder.rglob("*") if ".snakemake" not in p.parts or "curv" in p.name
        )
        return {path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns) for path in paths}

    study.set(probes__permutations=199)
    (study.folder / "results/corpora/pydocs/svd.npy").unlink()
    before = states()
    done = study.snakemake("--dry-run")
    assert states() == before
    said = done.stdout + done.stderr
    reasons = dict(re.findall(r"^rule (\w+):(?:\n .*)*?\n +reason: (.*)", said, re.MULTILINE))
    assert reasons["probe"] == "parameter probes has changed"
    assert reasons["svd"] == "output results/corpora/pydocs/svd.npy is missing"
    assert reasons["communities"] == "Runs only if these change: results/corpora/pydocs/graph.npz"
    assert re.search(r"Plan: up to \d+ jobs to compute, in (under|roughly) ", said)
    assert "svd@pydocs: restored from DVC's cache" in said


@pytest.mark.parametrize(
    "command", ["snakemake -j1 results/corpora/pydocs/svd.npy", "dvc repro svd@pydocs"]
)
def test_a_colleague_can_run_the_study(study, tmp_path, command):
    (tmp_path / "sitecustomize.py").write_text(NOT_THE_OWNER)
    arrived = str((tmp_path / "sitecustomize.py").stat().st_ctime)
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    study.environment = {"PYTHONPATH": path, "ARRIVED": arrived}
    study.run("python", "-c", "import os; os.utime('params.yaml', (1, 1))", succeeds=False)
    study.set(svd__dimensions=4)
    assert "could not record" not in study.run(*command.split()).stderr
    assert np.load(study.folder / "results/corpora/pydocs/svd.npy").shape[1] == 4


def test_rules_show_their_parameters_and_are_timed(finished, study):
    study.set(graph__min_count=6)
    changes = study.snakemake("results/corpora/pydocs/graph.npz", "--list-changes", "params")
    assert "results/corpora/pydocs/graph.npz" in changes.stdout
    timed = (finished.folder / "logs/benchmarks/train/main.tsv").read_text()
    assert float(timed.splitlines()[1].split("\t")[0]) > 0


@pytest.mark.long
def test_both_tools_give_the_same_bytes_and_a_clone_is_up_to_date(laid_out, tmp_path):
    """Of the smallest study, whose report gathers nothing from most stages."""
    by_snakemake, by_dvc = (laid_out.copy(tmp_path / name) for name in ("snakemake", "dvc"))
    for study in by_snakemake, by_dvc:
        (study.folder / "own.csv").write_bytes((CASES / "predictions/grouped.csv").read_bytes())
        study.set(corpora={}, softmax={}, branches={}, reliability={"own": "own.csv"})
    assert "could not record" not in by_snakemake.snakemake().stderr
    printed = by_dvc.run("dvc", "repro").stdout
    assert len(list(by_dvc.folder.glob("results/receipts/**/*.json"))) == 9
    assert "Plan: up to 9 jobs" in printed
    assert "9 of up to 9 jobs done" in printed
    assert by_snakemake.digests() == by_dvc.digests()

    by_snakemake.run("dvc", "remote", "add", "--default", "public", tmp_path / "remote")
    by_snakemake.run("dvc", "push")
    by_snakemake.commit()
    run("git", "clone", "--quiet", by_snakemake.folder, tmp_path / "clone")
    (clone := Study(tmp_path / "clone")).run("dvc", "pull")
    changed = re.findall(r"^(\S+):$", clone.run("dvc", "status").stdout, re.MULTILINE)
    assert changed == ["fingerprints", "headlines"]


@pytest.mark.parametrize(
    ("storage", "age", "expected"),
    [("accounting_storage/slurmdbd", 2, "sacct"), ("(null)", 300, "squeue"), ("(null)", 60, None)],
)
def test_slurm_is_asked_in_a_way_that_gets_an_answer(tmp_path, monkeypatch, storage, age, expected):
    shown = f"AccountingStorageType   = {storage}\nMinJobAge               = {age} sec"
    (tmp_path / "scontrol").write_text(f"#!/bin/sh\necho '{shown}'\n")
    (tmp_path / "scontrol").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    if expected:
        assert slurm.status_command("sacct") == expected
    else:
        with pytest.raises(InputError, match="MinJobAge is 60"):
            slurm.status_command("sacct")
