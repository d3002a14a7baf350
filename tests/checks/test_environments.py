"""Installed use, conda and Slurm, with the real tools. Run by `make checks`."""

import os
import shutil
import sys

import pytest
from support import ROOT, Study, run

pytestmark = pytest.mark.long


def test_a_wheel_and_a_git_url_both_run_a_study_in_a_folder_with_spaces(tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    environment = tmp_path / "an environment"
    run(sys.executable, "-m", "venv", environment)
    path = {"PATH": f"{environment / 'bin'}{os.pathsep}{os.defpath}"}
    for name, source in ("from a wheel", wheel), ("from git", f"git+{ROOT.as_uri()}"):
        run(environment / "bin/pip", "install", "--quiet", source)
        study = Study(tmp_path / name)
        study.environment = path
        run("curvimeter", "init", study.folder, "--preset", "tiny", cwd=tmp_path, **path)
        assert "Report: results/report.html" in study.snakemake("all").stdout
        assert study.rerun("dvc") == set()
        run(environment / "bin/pip", "uninstall", "--yes", "curvimeter")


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
    study.run("curvimeter", "fetch")
    study.environment = {"HF_HUB_OFFLINE": "1"}
    done = study.run(
        "snakemake", "--profile", "workflow/slurm", *os.environ["CURVIMETER_SLURM"].split(), "all"
    )
    assert done.stderr.count("has been submitted with SLURM jobid") == 28
    study.run("curvimeter", "verify")
