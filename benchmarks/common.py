"""What the benchmarks share: data paths, timing and child processes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("CURVIMETER_DATA", ROOT.parent / "shared" / "data")).resolve()
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
PEERS = {
    "graphs": ["GraphRicciCurvature==0.6.1", "scipy==1.13.1", "pandas", "pyarrow"],
    "dimensions": ["dadapy", "scikit-dimension"],
}


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.peak_mb:,.0f} MB"


def data_file(name: str) -> Path:
    if not (DATA / name).exists():
        sys.exit(f"{DATA / name} is missing. Set CURVIMETER_DATA to the folder that holds it.")
    return DATA / name


def peer_python(name: str) -> Path:
    """The peers pin old libraries, so they get environments of their own under build/."""
    folder = ROOT / "build" / name
    if not folder.exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, folder], check=True)
        subprocess.run(
            ["uv", "pip", "install", "--quiet", "--python", folder, *PEERS[name]], check=True
        )
    return folder / "bin/python"


def best_time(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def run_measured(command: Sequence[object], folder: Path | None = None) -> Usage:
    """Wall time and peak resident memory of a command, which must succeed.

    Linux counts the parent's memory at the fork towards the child's peak, so keep it small.
    """
    start = time.perf_counter()
    child = subprocess.Popen(
        list(map(str, command)), cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert child.stdout
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(output.decode())
    seconds = time.perf_counter() - start
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def new_study(folder: Path, preset: str = "default", **changes: Any) -> Path:
    """A study with top-level keys of `params.yaml` replaced."""
    from curvimeter.commands.layout import editable_yaml, lay_out

    lay_out(folder, preset)
    params = editable_yaml().load(folder / "params.yaml")
    params.update(changes)
    editable_yaml().dump(params, folder / "params.yaml")
    return folder
