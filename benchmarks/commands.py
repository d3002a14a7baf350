"""Whole commands at their defaults, side by side with earlier commits.

Arguments: the kinds of work, joined by commas, and then the commits. Each version first does the
work on a small input, so that its kernels are compiled and its models fetched.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import ROOT, Usage, data_file, run_measured
from graphs import heavy_tailed, save_with_lengths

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


def side_by_side(work: Callable[[Path, bool], Usage], commits: list[str]) -> None:
    usages = {}
    for name, source in {"now": ROOT / "src", **{at: source_at(at) for at in commits}}.items():
        os.environ["PYTHONPATH"] = str(source)
        for is_small in True, False:
            with TemporaryDirectory() as folder:
                usages[name] = work(Path(folder), is_small)
        wall, cpu = np.divide(usages[name], usages["now"])[:2]
        ratios = "" if name == "now" else f": {wall:.2f} times as long, and {cpu:.2f} in CPU time"
        print(f"{work.__name__}, {name}: {usages[name]}{ratios}", flush=True)


if __name__ == "__main__":
    works = {work.__name__: work for work in (vectors, corpus, uncertainty, study, hubs)}
    for kind in sys.argv[1].split(","):
        side_by_side(works[kind], sys.argv[2:])
