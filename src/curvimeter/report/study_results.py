"""Everything that the report reads, and the small summaries made from it."""

from dataclasses import dataclass

import numpy as np

from curvimeter.files.results import Json
from curvimeter.graphs.token_graph import TokenGraph

# What the second article reports on the WikiText-103 test split: ECE, Brier, accuracy, perplexity.
PUBLISHED_CALIBRATION = {
    "GPT-2 Medium": (0.0236, 0.1618, 0.4224, 21.63),
    "OPT-350M": (0.0241, 0.1595, 0.4008, 24.77),
    "AletheionLLM-v2": (0.0176, 0.1528, 0.3545, 49.42),
}


@dataclass(frozen=True)
class CorpusResults:
    results: Json
    graph: TokenGraph
    edges: dict[str, np.ndarray]
    communities: Json


@dataclass(frozen=True)
class BranchResults:
    evaluation: Json
    probe: Json


@dataclass(frozen=True)
class StudyResults:
    corpora: dict[str, CorpusResults]
    branches: dict[str, BranchResults]
    baselines: Json
    comparison: list[Json]
    provenance: Json


def headlines(study: StudyResults) -> str:
    lines = []
    if study.corpora:
        lines += ["", "Is language curved before any training?"]
    for name, corpus in study.corpora.items():
        conclusions = corpus.results["conclusions"]
        lines += [f"  {name}"] + [
            f"    {conclusions[key]}"
            for key in ("beyond_degrees", "word_order", "community_gap", "language_or_training")
        ]
    if study.branches:
        lines += ["", "Is the model's uncertainty space flat or curved?"]
    for name, branch in study.branches.items():
        sentences = (
            branch.probe["conclusions"]["verdict"],
            branch.evaluation["conclusions"]["calibration"],
        )
        lines += [f"  {name}", *(f"    {sentence}" for sentence in sentences)]
    return "\n".join(lines) + "\n"


def metrics(study: StudyResults) -> Json:
    """The few numbers worth a column in `dvc metrics diff` and `dvc exp show`."""

    def of_corpus(results: Json) -> Json:
        exact, rewired = results["measures"]["ollivier"], results["controls"]["rewired"]
        return {
            "communities": results["published"]["ours"]["communities"],
            "dice": results["measures"]["dice"]["mean"],
            "ollivier": exact["mean"],
            "ollivier_minus_rewired": (rewired["mean"] or {}).get("difference"),
            "gap": exact["gap"],
        }

    def of_branch(branch: BranchResults) -> Json:
        scores = branch.evaluation["test"]["confidence"]
        return {
            **{name: scores["manifold"][name]["value"] for name in ("ece", "brier")},
            "softmax_brier": scores["softmax"]["brier"]["value"],
            "perplexity": branch.evaluation["test"]["perplexity"]["value"],
            "curvature_size": branch.probe["curvature"]["size"],
            "verdict": branch.probe["verdict"],
        }

    return {
        "corpora": {name: of_corpus(corpus.results) for name, corpus in study.corpora.items()},
        "branches": {name: of_branch(branch) for name, branch in study.branches.items()},
    }
