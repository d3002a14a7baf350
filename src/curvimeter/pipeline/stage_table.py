"""Every stage's files and parameters. Jobs, receipts and `dvc.yaml` are derived from this table."""

from dataclasses import dataclass
from typing import Literal

CORPUS = "results/corpora/{key}/"
BRANCH = "results/branches/{key}/"
MODEL = "results/model/"

# A file has one name, which is how stages and rules refer to it.
FILES = {
    "tokens": CORPUS + "tokens.parquet",
    "vocabulary": CORPUS + "vocabulary.json",
    "pmi": CORPUS + "pmi.npz",
    "svd": CORPUS + "svd.npy",
    "svd_summary": CORPUS + "svd.json",
    "graphml": CORPUS + "graph.graphml",
    "graph": CORPUS + "graph.npz",
    "communities": CORPUS + "communities.json",
    "edges": CORPUS + "edges.parquet",
    "measured": CORPUS + "measured.json",
    "histogram": CORPUS + "curvature_kappa_dist.png",
    "rewired": CORPUS + "null_rewired.json",
    "shuffled": CORPUS + "null_shuffled.json",
    "halves": CORPUS + "halves.json",
    "sensitivity": CORPUS + "sensitivity.json",
    "embeddings": CORPUS + "embeddings.json",
    "conclusions": CORPUS + "curvature_results.json",
    "windows": MODEL + "windows.npy",
    "splits": MODEL + "windows.json",
    "features": MODEL + "features.npy",
    "baselines": MODEL + "baselines.json",
    "checkpoint": BRANCH + "checkpoint.safetensors",
    "loss": BRANCH + "loss.csv",
    "own_features": BRANCH + "features.npy",
    "evaluation": BRANCH + "eval.json",
    "reliability": BRANCH + "reliability.csv",
    "probe": BRANCH + "probe.json",
    # DVC gathers by folder, and in the branch's own a new probe would rerun `compare`.
    "predictions": "results/predictions/{key}.parquet",
    "comparison": "results/comparison.json",
    "report": "results/report.html",
    "figures": "results/figures",
    "metrics": "results/metrics.json",
    "provenance": "results/provenance.json",
    "headlines": "results/headlines.txt",
}


@dataclass(frozen=True)
class Stage:
    """`inputs`, `outputs`, `params` and `assets` are names separated by spaces.

    A stage with `each` runs once for every corpus or branch. A stage without it that reads such
    a file reads all of them. A parameter followed by `?` counts only for a trained backbone.
    `assets` are package files other than the modules that the stage imports.
    """

    name: str
    each: Literal["corpora", "branches"] | None
    inputs: str
    outputs: str
    params: str
    threads: Literal["corpus", "model"] | None = None
    assets: str = ""


_NULL = "seed controls.replicates curvature.alpha communities"
_FITTED = "checkpoint features own_features splits"

# fmt: off
STAGES = {stage.name: stage for stage in [
    Stage("tokens", "corpora", "", "tokens vocabulary", "corpora.{key} tokens", "corpus"),
    Stage("pmi", "corpora", "tokens vocabulary", "pmi", "pmi"),
    Stage("svd", "corpora", "pmi", "svd svd_summary", "seed svd"),
    Stage("graph", "corpora", "tokens vocabulary pmi svd", "graphml graph", "graph"),
    Stage("communities", "corpora", "graph", "communities", "seed communities"),
    Stage("curvature", "corpora", "graph communities svd_summary", "edges measured histogram",
          "seed curvature", "corpus"),
    Stage("rewired", "corpora", "graph", "rewired", _NULL),
    Stage("shuffled", "corpora", "tokens vocabulary pmi graph", "shuffled halves",
          f"{_NULL} controls.half_splits graph"),
    Stage("sensitivity", "corpora", "tokens vocabulary pmi", "sensitivity",
          "seed graph sensitivity curvature.alpha"),
    Stage("embeddings", "corpora", "vocabulary pmi", "embeddings", f"{_NULL} embeddings"),
    Stage("conclusions", "corpora",
          "vocabulary measured rewired shuffled halves sensitivity embeddings", "conclusions", ""),
    Stage("windows", None, "", "windows splits", "seed model.name model.window text word_senses",
          assets="text/word_senses.csv"),
    Stage("features", None, "windows splits", "features",
          "model.name model.precision heads.max_tokens threads.model", "model"),
    Stage("train", "branches", "windows splits features", "checkpoint loss own_features",
          "seed branches.{key} heads model.name model.precision model.window "
          "model.config? training? threads.model?", "model"),
    Stage("eval", "branches", _FITTED, "evaluation reliability predictions", "seed evaluation"),
    Stage("probe", "branches", _FITTED, "probe", "seed evaluation probes"),
    Stage("baselines", None, "", "baselines",
          "baselines text.test text.test_tokens model.window model.precision threads.model",
          "model"),
    Stage("compare", None, "predictions", "comparison", "seed evaluation"),
    Stage("report", None,
          "conclusions graph edges communities evaluation probe splits baselines comparison",
          "report figures metrics provenance headlines", "",
          assets="report/page.html.j2 report/parts.html.j2 report/corpus.html.j2 "
                 "report/branches.html.j2 report/page.css"),
]}
# fmt: on
PRODUCER = {name: stage for stage in STAGES.values() for name in stage.outputs.split()}
