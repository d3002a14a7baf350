"""What was computed once is restored, and what fails loses nothing."""

import re
import shutil

import pytest
from support import CASES, refusal

from curvimeter.pipeline import history

BOTH_TOOLS = pytest.mark.parametrize("tool", ["snakemake", "dvc"])
COMMANDS = {"snakemake": ("snakemake", "-j1"), "dvc": ("dvc", "repro")}


@pytest.mark.parametrize("tool", ["snakemake", pytest.param("dvc", marks=pytest.mark.long)])
@pytest.mark.long
def test_undoing_an_edit_trains_nothing(study, finished, tool):
    study.set(heads__steps=20)
    study.run(*COMMANDS[tool], "train_main" if tool == "snakemake" else "train@main")
    checkpoint = "branches/main/checkpoint.safetensors"
    assert study.digests()[checkpoint] != finished.digests()[checkpoint]
    study.set(heads__steps=60)
    shutil.rmtree(study.folder / ".dvc/cache/runs")  # so DVC cannot do it by itself
    assert study.rerun(tool) == set()
    assert study.digests() == finished.digests()
    assert "differs" not in study.run("curvimeter", "verify").stdout


def test_dvc_computes_nothing_that_a_killed_snakemake_finished_and_did_not_record(study):
    (study.folder / "dvc.lock").unlink()
    for folder in ".dvc/cache", "results/.history":
        shutil.rmtree(study.folder / folder)
    printed = study.run("dvc", "repro", "pmi@pydocs").stdout
    assert re.findall(r"(\w+)@pydocs is restored", printed) == ["tokens", "pmi"]


@BOTH_TOOLS
@pytest.mark.long
def test_a_job_that_reruns_to_the_same_bytes_stops_there(study, tmp_path, tool):
    stage = study.with_own_code(tmp_path / "code") / "analyses/corpus/stages/svd.py"
    stage.write_text(stage.read_text() + "    del work\n")
    following = study.folder / "results/corpora/pydocs/graph.npz"
    written = following.stat().st_mtime_ns
    assert study.rerun(tool) == {"svd@pydocs"}
    assert following.stat().st_mtime_ns == written


@pytest.mark.parametrize(
    "command", ["snakemake -j1 all --forcerun svd", "dvc repro --force --single-item svd@pydocs"]
)
def test_a_forced_job_is_computed(study, command):
    done = study.run(*command.split())
    said = done.stdout + done.stderr
    assert "restored" not in said
    assert re.findall(r"localrule (\w+):|Running stage '(\w+)", said)[0] in [
        ("svd", ""),
        ("", "svd"),
    ]
    assert "localrule graph" not in said


@BOTH_TOOLS
def test_a_bad_parameter_loses_no_result(study, tool):
    before = study.lasting_digests()
    (study.folder / "a.jsonl").write_bytes((CASES / "text/plain.jsonl").read_bytes())
    study.set(text__source={"path": "a.jsonl", "column": "txet"})
    line = refusal(*COMMANDS[tool], cwd=study.folder)
    assert re.match(r'error: text.source: .*no column "txet"', line)
    assert before.items() <= study.digests().items()

    # Only the job can tell that this leaves no edge.
    study.set(text__source={"builtin": "pydocs"}, graph__min_count=10**6)
    target = "published_chain" if tool == "snakemake" else "graph@pydocs"
    assert "has no edges" in refusal(*COMMANDS[tool], target, cwd=study.folder)
    assert before.items() <= study.digests().items()


def test_a_damaged_or_emptied_cache_restores_nothing(study):
    with study.jobs() as jobs:
        job = jobs["svd@pydocs"]
        entry = history.Entry.load(history.write_entry(job))
        assert history.restore(job)
        md5 = entry.files["svd.npy"]
        cached = study.folder / ".dvc/cache/files/md5" / md5[:2] / md5[2:]
        cached.unlink()
        assert not history.restore(job)
        cached.write_text("something else")
        assert not history.restore(job)
        history.mark_for_rollback(job)
    assert study.update() == set()
