"""The corpus chain. Name one of:

speed: the published chain beside a plain script, at 2M tokens.
scale: each stage with its controls, at 10M and 100M tokens of `large_corpus.py`.
"""

import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import data_file, new_study, run_measured

from curvimeter.analyses.corpus.parameters import CORPUS
from curvimeter.analyses.corpus.records.curvature import Measured
from curvimeter.toolkit.one_shot import stages_for_each


def speed(folder: Path) -> None:
    stories = data_file("tinystories.parquet")
    source = {"path": str(stories), "take": "first"}  # as the plain script reads it
    ours, plain = [], []
    for round_ in range(4):  # the first warms the caches of both
        study = new_study(folder / str(round_), corpora={"tinystories": source})
        ours.append(run_measured(["snakemake", "-j2", "published_chain"], study).seconds)
        script = Path(__file__).with_name("plain_script.py").resolve()
        plain.append(run_measured([sys.executable, script, stories], folder).seconds)
    first, second = statistics.median(ours[1:]), statistics.median(plain[1:])
    print(f"Snakemake {first:.1f} s, plain script {second:.1f} s, ratio {first / second:.2f}")


def large_corpus(folder: Path, copies: int) -> Path:
    script = Path(__file__).with_name("large_corpus.py")
    subprocess.run([sys.executable, script, folder / "large.parquet", str(copies)], check=True)
    return folder / "large.parquet"


def scale(folder: Path) -> None:
    path, sizes = large_corpus(folder, 12), {"small": 10**7, "large": 10**8}
    source = {"path": str(path), "take": "first"}
    corpora = {name: {**source, "max_tokens": size} for name, size in sizes.items()}
    place, totals = new_study(folder / "study", corpora=corpora), np.zeros(2)
    for stage in (stage.name for stage in stages_for_each(CORPUS)):
        command = [sys.executable, "-m", "curvimeter.stages", stage]
        small, large = (run_measured([*command, name], place) for name in sizes)
        totals += small.seconds, large.seconds
        print(f"{stage}: 10M {small}, 100M {large}", flush=True)
    print(f"{totals.round()} s in all: {totals[1] / totals[0]:.1f} times")
    for name in sizes:
        print(
            name, Measured.load(place / "results/corpora" / name / "measured.json").edges, "edges"
        )


with TemporaryDirectory() as temporary:
    {run.__name__: run for run in (speed, scale)}[sys.argv[1]](Path(temporary))
