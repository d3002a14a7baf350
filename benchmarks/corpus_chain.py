"""The published chain: `speed` against a plain script at 2M tokens, or `scale` to 20M."""

import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import data_file, new_study, run_measured

STAGES = ("tokens", "pmi", "svd", "graph", "communities", "curvature")
REPEAT_CORPORA = """
import sys, pandas as pd
texts = [pd.read_parquet(path, columns=["text"]) for path in sys.argv[2:]]
pd.concat([pd.concat(texts).sample(frac=1, random_state=0)] * 3).to_parquet(sys.argv[1])
"""


def speed(folder: Path) -> None:
    stories = data_file("tinystories.parquet")
    ours, plain = [], []
    for round_ in range(4):  # the first warms the caches of both
        study = new_study(folder / str(round_), corpora={"tinystories": {"path": str(stories)}})
        ours.append(run_measured(["snakemake", "-j2", "published_chain"], study).seconds)
        script = Path(__file__).with_name("plain_script.py").resolve()
        plain.append(run_measured([sys.executable, script, stories], folder).seconds)
    first, second = statistics.median(ours[1:]), statistics.median(plain[1:])
    print(f"Snakemake {first:.1f} s, plain script {second:.1f} s, ratio {first / second:.2f}")


def scale(folder: Path) -> None:
    sources = [data_file(f"{name}.parquet") for name in ("tinystories", "wikipedia", "mixture")]
    path = folder / "repeated.parquet"
    subprocess.run([sys.executable, "-c", REPEAT_CORPORA, path, *sources], check=True)
    sizes = {"small": 2_000_000, "large": 20_000_000}
    corpora = {name: {"path": str(path), "max_tokens": size} for name, size in sizes.items()}
    study = new_study(folder / "study", corpora=corpora)
    for stage in STAGES:
        command = [sys.executable, "-m", "curvimeter.stages", stage]
        small, large = (run_measured([*command, name], study) for name in sizes)
        print(
            f"{stage}: 2M {small.seconds:.1f} s, {small.peak_mb:.0f} MB; "
            f"20M {large.seconds:.1f} s, "
            f"{large.peak_mb:.0f} MB; {large.seconds / small.seconds:.1f} times",
            flush=True,
        )


with TemporaryDirectory() as temporary:
    {"speed": speed, "scale": scale}[sys.argv[1]](Path(temporary))
