"""Drive the real commands, as a user would."""

import hashlib
import io
import json
import logging
import os
import re
import shutil
import subprocess
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest
from ruamel.yaml import YAML

from curvimeter.commands.app import app
from curvimeter.io.notes import log
from curvimeter.pipeline import receipts
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.parts import Part
from curvimeter.pipeline.runner import run_job, run_part
from curvimeter.study.parameters import load_params

ROOT = Path(__file__).parents[1]
ALWAYS_RUN = {"fingerprints", "headlines"}
IDENTITY = {
    f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}
CASES = ROOT / "tests" / "cases"
DATA = Path(os.environ.get("CURVIMETER_DATA", ROOT.parent / "shared" / "data"))


def data_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in the reference data folder (CURVIMETER_DATA)")
    return DATA / name


def run(*command, cwd=None, succeeds=True, **environment):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-3000:] + done.stderr[-6000:]
    return done


def run_here(*words, cwd="."):
    """`curvimeter` in this process, which has its imports done. It must succeed."""
    out, err = io.StringIO(), io.StringIO()
    with (
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
        patch.dict(os.environ, ACCELERATE_USE_CPU="true"),
        patch("sys.argv", ["curvimeter", *map(str, words)]),
        patch.multiple(log, handlers=[logging.StreamHandler(err)], propagate=False),
    ):
        level = log.level
        log.setLevel(logging.INFO)
        try:
            app(standalone_mode=False)
        finally:
            log.setLevel(level)
    return subprocess.CompletedProcess(words, 0, out.getvalue(), err.getvalue())


def refusal(*command, **options):
    """The one line with which a command turns bad input down."""
    done = run(*command, succeeds=False, **options)
    assert "Traceback" not in done.stdout + done.stderr, done.stderr
    (line,) = re.findall(r"^error: .*", done.stdout + done.stderr, re.MULTILINE)
    return line


class Study:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {}

    def copy(self, destination):
        shutil.copytree(self.folder, destination, symlinks=True)
        return Study(destination)

    def run(self, *command, **options):
        return run(*command, cwd=self.folder, **self.environment, **options)

    def stage(self, *words, **options):
        return self.run("python", "-m", "curvimeter.stages", *words, **options)

    @contextmanager
    def jobs(self):
        with chdir(self.folder), patch.dict(os.environ, ACCELERATE_USE_CPU="true"):
            yield all_jobs(load_params())

    def run_jobs(self, *names):
        """In this process, as Snakemake would: each job after its parts."""
        with self.jobs() as jobs:
            for job in map(jobs.get, names):
                parts = job.needs.parts if job.stage.in_parts and job.needs.parts > 1 else 0
                for number in range(parts, 0, -1):
                    run_part(job, 1, Part(number, parts))
                run_job(job, 1)

    def update(self, ending=""):
        """Run here the stale jobs whose names end so, and return the names."""
        with self.jobs() as jobs:
            stale = (n for n, job in jobs.items() if n.endswith(ending) and not receipts.holds(job))
            return {self.run_jobs(name) or name for name in stale}

    def snakemake(self, *arguments, cores=8, **options):
        return self.run("snakemake", f"-j{cores}", *arguments, **options)

    def set(self, **values):
        """Edit params.yaml; `a__b=1` sets a.b."""
        yaml = YAML()
        params = yaml.load(self.folder / "params.yaml")
        for dotted, value in values.items():
            *sections, key = dotted.split("__")
            place = params
            for section in sections:
                place = place[section]
            place[key] = value
        yaml.dump(params, self.folder / "params.yaml")

    def with_own_code(self, folder):
        """Run from a copy of the checkout, whose package is returned for editing."""
        for name in "src", "envs", "profiles", "workflow":
            shutil.copytree(ROOT / name, folder / name)
        for name in "Snakefile", "dvc.yaml":
            shutil.copyfile(ROOT / name, folder / name)
        self.environment = self.environment | {"PYTHONPATH": str(folder / "src")}
        return folder / "src/curvimeter"

    def commit(self):
        self.run("git", "add", "--all")
        run("git", "commit", "--quiet", "--message", "study", cwd=self.folder, **IDENTITY)

    def read(self, name):
        return json.loads((self.folder / "results" / name).read_text())

    def rerun(self, tool, dry=False):
        """The jobs that the tool computes, by DVC's names."""
        if tool == "dvc":
            printed = self.run("dvc", "repro").stdout
            restored = re.findall(r"^(\S+) is restored", printed, re.MULTILINE)
            return set(re.findall(r"Running stage '(.*)':", printed)) - ALWAYS_RUN - set(restored)
        done = self.snakemake("all", "--printshellcmds", *["--dry-run"] * dry)
        commands = re.findall(r"curvimeter\.stages (.*) 2>&1", done.stdout + done.stderr)
        return {command.replace(" ", "@") for command in commands}

    def lasting_digests(self):
        """Without the files that DVC deletes and has written anew at each start."""
        passing = re.compile("^fingerprints/|/README$")
        return {name: own for name, own in self.digests().items() if not passing.search(name)}

    def digests(self):
        """Of every artifact, checkpoint, figure and receipt."""
        results = self.folder / "results"
        names = [path.relative_to(results) for path in results.rglob("*") if path.is_file()]
        return {
            str(name): hashlib.sha256((results / name).read_bytes()).hexdigest()
            for name in names
            if not any(part.startswith(".") or ".edited" in part for part in name.parts)
        }
