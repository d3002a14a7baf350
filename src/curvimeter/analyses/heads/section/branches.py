"""The published heads, as they are shown."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import pandas as pd
from matplotlib.figure import Figure

from curvimeter.analyses.heads.records.baselines import Baselines
from curvimeter.analyses.heads.records.comparison import Comparison
from curvimeter.analyses.heads.records.evaluation import Evaluated
from curvimeter.analyses.heads.records.passage import BranchPassage
from curvimeter.analyses.heads.records.probe import Probed
from curvimeter.analyses.heads.section import figures, words
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import figure_of, legend_below
from curvimeter.report.words import BARELY_TRAINED, listed, predicts_poorly
from curvimeter.stats.bootstrap import Estimate
from curvimeter.text.pydocs import caveats_for

# What the second article reports on the WikiText-103 test split: ECE, Brier, accuracy, perplexity.
PUBLISHED_CALIBRATION = {
    "GPT-2 Medium": (0.0236, 0.1618, 0.4224, 21.63),
    "OPT-350M": (0.0241, 0.1595, 0.4008, 24.77),
    "AletheionLLM-v2": (0.0176, 0.1528, 0.3545, 49.42),
}
_STATISTICS = "ece", "ece_equal_mass", "mce", "brier", "brier_skill", "log_loss", "auroc"
_BACKBONES = {
    "frozen": "on the frozen model",
    "finetune": "with the model fine-tuned",
    "scratch": "with the model trained from scratch",
}
_TERMS = (
    terms.TOKEN,
    terms.LOGITS,
    terms.METRIC,
    terms.Term(
        "Head, branch, seed",
        "A small network trained on top of the model; one choice of metric for it; and one of "
        "several trainings from random starts.",
    ),
    terms.Term(
        "Size, ceiling, margin",
        "How much a head's space bends, 0 being flat; the size that heads fitted to flat data stay "
        "below; and the size below which a space counts as flat.",
    ),
    terms.ECE,
    terms.BRIER,
    terms.AUROC,
    terms.Term(
        "MLP, Mahalanobis distance, perplexity",
        "A plain network with no geometry; a state's distance from the training states, allowing "
        "for their spread; and the model's usual number of choices for the next token.",
    ),
)


@dataclass(frozen=True)
class Branch:
    evaluation: Evaluated
    probe: Probed
    passage: BranchPassage

    @cached_property
    def of_the_probes(self) -> dict[str, str]:
        return words.probe_sentences(self.probe)

    @cached_property
    def of_the_evaluation(self) -> dict[str, str]:
        return words.evaluation_sentences(self.evaluation)

    @property
    def predicts_poorly(self) -> bool:
        perplexity = self.evaluation.test["perplexity"]["value"]
        return predicts_poorly(perplexity, self.evaluation.model.get("vocabulary"))

    def plots(self, name: str) -> dict[str, Plot]:
        return {
            "reliability": partial(figures.reliability, name, self.evaluation),
            "risk_coverage": partial(figures.risk_coverage, name, self.evaluation),
            "curvature_map": partial(figures.curvature_map, name, self.probe.map),
        }


@dataclass(frozen=True)
class HeadsSection(Section):
    branches: dict[str, Branch]
    baselines: Baselines
    comparison: Comparison

    kind = "branches"
    question = "Is the model's uncertainty space flat or curved?"
    template = Path(__file__).with_name("branches.html.j2")
    terms = _TERMS
    libraries = "torch", "transformers"
    published_calibration = PUBLISHED_CALIBRATION

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        """One section holds all the branches."""
        probes = stored.records(Probed)
        passages = stored.records(BranchPassage, or_else=BranchPassage())
        branches = {
            name: Branch(evaluation, probes[name], passages[name])
            for name, evaluation in stored.records(Evaluated).items()
        }
        if not branches:
            return []
        return [cls("all", branches, stored.record(Baselines), stored.record(Comparison))]

    @property
    def first(self) -> Branch:
        return next(iter(self.branches.values()))

    @property
    def anchor(self) -> str:
        return self.kind

    def figure_stem(self, figure: str) -> str:
        return figure

    @property
    def title(self) -> str:
        return f"Heads that learn a metric, on {self.first.evaluation.model['name']}"

    @property
    def headline(self) -> str:
        poor = [name for name, branch in self.branches.items() if branch.predicts_poorly]
        said = words.headline(self._probes)
        if poor and len(poor) < len(self.branches):
            return f"For {listed(poor)}: {BARELY_TRAINED} {said}"
        return f"{BARELY_TRAINED} {said}" if poor else said

    @property
    def answers(self) -> list[str]:
        said = []
        for name, branch in self.branches.items():
            sentences = branch.of_the_probes | branch.of_the_evaluation
            keys = [key for key in ("verdict", "random_logits", "calibration") if key in sentences]
            said.append(f"{name}: {' '.join(sentences[key] for key in keys)}")
        return said

    @property
    def methods(self) -> str:
        model, test = self.first.evaluation.model, self.first.evaluation.test
        evidence = self.first.probe.curvature
        backbones = {
            name: branch.evaluation.model["backbone"] for name, branch in self.branches.items()
        }
        heads = "; ".join(f"{name}, {_BACKBONES[str(kind)]}" for name, kind in backbones.items())
        twins = [name for name, branch in self.branches.items() if branch.probe.flat_twin]
        of_twins = f" A flat twin was built for {listed(twins)}." if twins else ""
        return (
            f"Heads with a learned metric ({heads}) were fitted on "
            f"{model['name']} in {model['precision']}, with windows of {model['window']} tokens. "
            f"Each one's Riemann tensor was measured at {evidence['tokens']:,} held-out tokens, "
            f"over {len(evidence['sizes'])} seeds and {len(evidence['null']['sizes'])} fits to "
            f"flat data.{of_twins} Calibration was scored on the first seed, over "
            f"{test['predictions']:,} predictions, with 95% "
            f"intervals from a bootstrap over {test['documents']:,} documents; that of ECE allows "
            "for its bias. Paired differences have intervals from leaving out each document."
        )

    def table(self) -> pd.DataFrame:
        rows = []
        for name, branch in self.branches.items():
            splits: dict[str, Any] = {"test": branch.evaluation.test, **branch.evaluation.shifted}
            for text, split in splits.items():
                for confidence, scores in split["confidence"].items():
                    for statistic in _STATISTICS:
                        estimate = scores[statistic]
                        low, high = estimate["interval"] or (None, None)
                        rows.append(
                            (name, text, confidence, statistic, estimate["value"], low, high)
                        )
        numbers = dict.fromkeys(("value", "low", "high"), float)
        columns = ["branch", "text", "confidence", "statistic", *numbers]
        return pd.DataFrame(rows, columns=columns).astype(numbers)

    def plots(self) -> dict[str, Plot]:
        """The verdicts, and the first branch's plots. `load_study` gives a section a branch."""
        first_name = next(iter(self.branches))
        return {"verdict": partial(figures.verdicts, self._probes), **self.first.plots(first_name)}

    def figures(self) -> dict[str, Figure]:
        by_branch = [branch.plots(name) for name, branch in self.branches.items()]

        def side_by_side(kind: str, height: float) -> Figure:
            return figure_of([plots[kind] for plots in by_branch], height=height)

        reliability = side_by_side("reliability", 2.7)
        lows, highs = zip(*(axes.get_ylim() for axes in reliability.axes), strict=True)
        for axes in reliability.axes:
            axes.set_ylim(min(lows), max(highs))
        drawn = {
            "verdicts": figure_of([self.plots()["verdict"]], 8.4, 1.4 + 0.5 * len(self.branches)),
            "reliability": reliability,
            "risk_coverage": side_by_side("risk_coverage", 2.5),
            "curvature_maps": side_by_side("curvature_map", 3.3),
        }
        return {name: legend_below(figure) for name, figure in drawn.items()}

    def caveats(self) -> list[str]:
        return caveats_for(self.first.evaluation.sources)

    def key_results(self) -> KeyResults:
        key_results: KeyResults = {}
        for name, branch in self.branches.items():
            test, evidence = branch.evaluation.test, branch.probe.curvature
            size = Estimate(value=evidence["size"], interval=evidence["size_interval"])
            key_results |= {
                f"the verdict on {name}": branch.probe.verdict,
                f"the size of {name}'s curvature": size,
                f"the ECE of {name}": test["confidence"]["manifold"]["ece"],
                f"the Brier score of {name}": test["confidence"]["manifold"]["brier"],
                f"the perplexity of {name}": test["perplexity"],
            }
        return key_results

    def metrics(self) -> dict[str, dict[str, object]]:
        return {name: _metrics_of(branch) for name, branch in self.branches.items()}

    @property
    def _probes(self) -> dict[str, Probed]:
        return {name: branch.probe for name, branch in self.branches.items()}


def _metrics_of(branch: Branch) -> dict[str, object]:
    test = branch.evaluation.test
    return {
        "ece": test["confidence"]["manifold"]["ece"]["value"],
        "brier": test["confidence"]["manifold"]["brier"]["value"],
        "softmax_brier": test["confidence"]["softmax"]["brier"]["value"],
        "perplexity": test["perplexity"]["value"],
        "curvature_size": branch.probe.curvature["size"],
        "verdict": branch.probe.verdict,
    }
