"""Installed use, lower bounds, conda and Slurm, with the real tools. Run by `make checks`."""

import os
import shutil
import sys
import tomllib

import pytest
from support import ROOT, Study, run

pytestmark = pytest.mark.long


@pytest.fixture(params=["wheel", "git"])
def distribution(request, tmp_path):
    if request.param == "git":
        return f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    return wheel


def test_an_install_into_an_empty_environment_runs_a_study_in_a_folder_with_spaces(
    distribution, tmp_path
):
    environment = tmp_path / "an environment"
    run(sys.executable, "-m", "venv", environment)
    # The ranges are loose, and the newest torch for a GPU takes gigabytes.
    pinned = "--constraint", ROOT / "envs/requirements.txt"
    run(environment / "bin/pip", "install", "--quiet", "--no-compile", *pinned, distribution)
    study = Study(tmp_path / "my study")
    study.environment = {"PATH": f"{environment / 'bin'}{os.pathsep}{os.defpath}"}
    run("curvimeter", "init", study.folder, "--preset", "tiny", cwd=tmp_path, **study.environment)
    assert "Report: results/report.html" in study.snakemake("all").stdout
    assert study.rerun("dvc") == set()

    (installed,) = environment.glob("lib/*/site-packages/curvimeter")
    with (installed / "report/page.css").open("a") as style:
        style.write("/* as after an upgrade */\n")
    assert study.rerun("snakemake", dry=True) == study.rerun("dvc") == {"report"}
    shutil.rmtree(environment)


def test_the_workflow_passes_its_tests_with_every_dependency_at_its_lower_bound(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert all(">=" in requirement for requirement in project["dependencies"])
    lowest = [requirement.replace(">=", "==", 1) for requirement in project["dependencies"]]
    python = (environment := tmp_path / "lowest") / "bin/python"
    run("uv", "venv", "--python", sys.executable, environment)
    tools = "pytest", "pytest-xdist", "hypothesis"
    run("uv", "pip", "install", "--python", python, *lowest, *tools, "--editable", ROOT)
    tests = "pipeline/test_habits.py", "pipeline/test_never_twice.py", "io/test_hub.py"
    run(python, "-m", "pytest", *(f"tests/{name}" for name in tests), cwd=ROOT)
    shutil.rmtree(environment)


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not installed")
def test_conda_environments_serve_every_rule(fresh):
    done = fresh.snakemake("all", "--sdm", "conda")
    assert "Activating conda environment" in done.stderr
    fresh.run("curvimeter", "verify")


@pytest.mark.skipif(
    "CURVIMETER_SLURM" not in os.environ, reason="set CURVIMETER_SLURM to submit jobs"
)
def test_the_default_study_runs_through_slurm(tmp_path):
    study = Study(tmp_path / "study")
    run("curvimeter", "init", study.folder)
    study.environment = {"HF_HOME": str(tmp_path / "empty hub cache")}
    study.run("curvimeter", "fetch")
    study.environment["HF_HUB_OFFLINE"] = "1"
    done = study.run(
        "snakemake", "--profile", "workflow/slurm", *os.environ["CURVIMETER_SLURM"].split(), "all"
    )
    with study.jobs() as jobs:
        assert done.stderr.count("has been submitted with SLURM jobid") == len(jobs)
    study.run("curvimeter", "verify")


@pytest.mark.skipif(
    "CURVIMETER_SLURM" not in os.environ, reason="set CURVIMETER_SLURM to submit jobs"
)
def test_shards_and_replicates_are_slurm_jobs_that_give_the_local_bytes(laid_out, tmp_path):
    local, spread = (laid_out.copy(tmp_path / name) for name in ("local", "spread"))
    targets = [f"results/corpora/pydocs/null_{null}.json" for null in ("rewired", "shuffled")]
    local.snakemake(*targets)
    spread.set(shards=2)
    flags = "--profile", "workflow/slurm", *os.environ["CURVIMETER_SLURM"].split()
    done = spread.run("snakemake", *targets, *flags)
    assert done.stderr.count("has been submitted with SLURM jobid") == 6 + 5 * 2
    assert spread.digests() == local.digests()
