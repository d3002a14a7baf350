"""`vector_geometry`. Name one of `speed` and `scale`.

speed: dimension and neighbour-graph curvature beside DADApy and GraphRicciCurvature, on two cores.
scale: time and memory of the command on GPT-2's embeddings and on a million vectors.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import best_time, peer_python, run_measured

from curvimeter.analyses.vectors.trials import clouds
from curvimeter.geometry.cloud import dimension, measures
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.points import Vectors
from curvimeter.io.hub import ModelRef
from curvimeter.models.backbones.embeddings import input_embeddings
from curvimeter.threads import serial_blas

GPT2 = "openai-community/gpt2"


def speed(folder: Path) -> None:
    def ours(values: np.ndarray) -> tuple[float, list[float], float]:
        with serial_blas():
            found = nearest(Vectors.of(values), measures.NEIGHBOURS, 2)
        scales = [scale["dimension"] for scale in dimension.across_scales(found.distance)]
        return dimension.two_nn(found.distance), scales, measures.mean_curvature(found, threads=2)

    vectors = input_embeddings(ModelRef(GPT2), np.arange(20_000))
    ours(vectors[:100])
    seconds, found = best_time(lambda: ours(vectors), 2)
    print(f"ours: {seconds:.1f} s, TwoNN, GRIDE and κ: {found}")
    files = [folder / name for name in ("vectors.npy", "nearest.npy", "edges.parquet", "kappa.npy")]
    np.save(files[0], vectors)
    script = Path(__file__).with_name("peer_dimensions.py")
    peer = json.loads(subprocess.check_output([peer_python("dimensions"), script, *files[:2]]))
    pairs = np.sort(np.c_[np.arange(20_000).repeat(10), np.load(files[1]).ravel()])
    edges = pd.DataFrame(np.unique(pairs, axis=0), columns=["source", "target"])
    edges.assign(weight=1.0).to_parquet(files[2])
    command = [peer_python("graphs"), script.with_name("peer_ollivier.py"), *files[2:]]
    curvature = float(subprocess.check_output(command))
    print(f"peers: {peer}; κ {np.load(files[3]).mean()} in {curvature:.1f} s")
    print(f"{(peer['seconds'] + curvature) / seconds:.1f} times as fast")


def scale(folder: Path) -> None:
    million = np.lib.format.open_memmap(folder / "million.npy", "w+", np.float32, (10**6, 256))
    stream = np.random.default_rng(0)
    turn = np.linalg.qr(stream.normal(size=(256, 4))).Q.T
    for at in range(0, 10**6, 10**4):
        million[at : at + 10**4] = clouds.sphere(stream, 3, 10**4) @ turn
    del million
    for name, source in ("gpt2", GPT2), ("million", folder / "million.npy"):
        usage = run_measured(["curvimeter", "vectors", source, "--out", folder / name])
        print(usage, (folder / name / "headlines.txt").read_text(), flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        {"speed": speed, "scale": scale}[sys.argv[1]](Path(temporary))
