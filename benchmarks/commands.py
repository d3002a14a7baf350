"""Whole commands at their defaults, side by side with earlier commits.

Each version first does the work on a small input, so that its kernels are compiled and its models
fetched. Then they take turns, and each one's fastest round counts.
"""

import os
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import ROOT, Usage, data_file, run_measured
from graphs import heavy_tailed, save_with_lengths

Work = Callable[[Path, bool], Usage]  # in a folder, and on the small input or not
COMMAND = sys.executable, "-c", "from curvimeter.commands.app import main; main()"
MODEL = "distilbert/distilgpt2"
SAVE_EMBEDDINGS = """
import sys, numpy
from huggingface_hub import hf_hub_download
from safetensors import safe_open
rows = safe_open(hf_hub_download("openai-community/gpt2", "model.safetensors"), "np")
numpy.save(sys.argv[1], rows.get_slice("wte.weight")[1000 : 1000 + int(sys.argv[2]), :128])
"""


def vectors(folder: Path, is_small: bool) -> Usage:
    """128 columns of 2,000 of GPT-2's embeddings."""
    count = 300 if is_small else 2000
    run_measured([sys.executable, "-c", SAVE_EMBEDDINGS, "vectors.npy", count], folder)
    return run_measured([*COMMAND, "vectors", "vectors.npy", "--out", "out"], folder)


def corpus(folder: Path, is_small: bool) -> Usage:
    text = data_file("tinystories.parquet"), "--max-tokens", 20_000 if is_small else 200_000
    return run_measured([*COMMAND, "corpus", *text, "--out", "out"], folder)


def uncertainty(folder: Path, is_small: bool) -> Usage:
    states = ("--states", 8, "--null-states", 8) if is_small else ()
    text = data_file("wikitext_test.parquet")
    return run_measured([*COMMAND, "uncertainty", MODEL, text, *states, "--out", "out"], folder)


def study(folder: Path, is_small: bool) -> Usage:
    if is_small:
        return corpus(folder, is_small)
    run_measured([*COMMAND, "init", folder / "study"])
    return run_measured(["snakemake", "-j2", "all"], folder / "study")


def hubs(folder: Path, is_small: bool) -> Usage:
    """200,000 edges with lengths, and a largest degree of about 10,000."""
    edges = 5000 if is_small else 200_000
    save_with_lengths(folder / "edges.txt", heavy_tailed(edges // 5, edges))
    options = "--length", 3, "--out", "out.parquet"
    return run_measured([*COMMAND, "graph", "edges.txt", *options], folder)


def source_at(commit: str) -> Path:
    """Kept under build/, so that its compiled kernels serve the next run."""
    folder = ROOT / "build" / "commits" / commit
    if not folder.exists():
        folder.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder / "src"


def side_by_side(work: Work, commits: list[str], rounds: int) -> None:
    sources = {"now": ROOT / "src", **{commit: source_at(commit) for commit in commits}}

    def run(name: str, is_small: bool) -> Usage:
        os.environ["PYTHONPATH"] = str(sources[name])
        with TemporaryDirectory() as folder:
            return work(Path(folder), is_small)

    for name in sources:
        run(name, is_small=True)
    by_round = [{name: run(name, is_small=False) for name in sources} for _ in range(rounds)]
    best = {name: min(usages[name] for usages in by_round) for name in sources}
    for name, usage in best.items():
        wall, cpu, _ = np.divide(usage, best["now"])
        slowest = max(usages[name].seconds for usages in by_round)
        print(
            f"{work.__name__}, {name}: {usage} (slowest {slowest:.1f} s): "
            f"{wall:.2f} times as long, and {cpu:.2f} in CPU time",
            flush=True,
        )


if __name__ == "__main__":
    works = {work.__name__: work for work in (vectors, corpus, uncertainty, study, hubs)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="+", choices=works)
    parser.add_argument("--against", nargs="*", default=[], metavar="COMMIT")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for kind in arguments.work:
        side_by_side(works[kind], arguments.against, arguments.rounds)
