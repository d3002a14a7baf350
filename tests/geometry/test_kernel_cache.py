import subprocess
import sys

import pytest

KERNEL = """
from curvimeter.kernels import kernel
from toy.steps import (
    shifted,
)

@kernel()
def answer():
    return shifted(10)
"""
STEPS = """
from numba import njit
from . import constants

@njit
def shifted(value):
    return value + constants.SHIFT
"""
REPORT = "from toy.main import answer; print(answer(), answer.stats.cache_hits.total())"
# Without bytecode, whose own check can miss an edit within the same second.
COMMAND = [sys.executable, "-B", "-c", REPORT]


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "toy"
    package.mkdir()
    sources = {"__init__": "", "main": KERNEL, "steps": STEPS, "constants": "SHIFT = 1"}
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)
    return package


def test_of_processes_that_start_together_only_one_compiles(package):
    jobs = [subprocess.Popen(COMMAND, cwd=package.parent, stdout=subprocess.PIPE) for _ in range(3)]
    reports = sorted(tuple(map(int, job.communicate()[0].split())) for job in jobs)
    assert reports == [(11, 0), (11, 1), (11, 1)]


def test_a_kernel_is_compiled_again_only_when_a_module_that_it_imports_changes(package):
    def answer_and_cache_hits():
        return tuple(map(int, subprocess.check_output(COMMAND, cwd=package.parent).split()))

    assert answer_and_cache_hits() == (11, 0)
    (package / "constants.py").write_text("SHIFT = 2")
    assert answer_and_cache_hits() == (12, 0)
    (package / "unrelated.py").write_text("SHIFT = 3")
    assert answer_and_cache_hits() == (12, 1)
