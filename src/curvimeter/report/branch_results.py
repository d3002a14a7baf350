"""The published heads, as the report reads them."""

from dataclasses import dataclass
from typing import Self

from matplotlib.figure import Figure

from curvimeter.report import branch_sentences as words
from curvimeter.studies.parameters import Work
from curvimeter.studies.uncertainty.stages.baselines import Baselines
from curvimeter.studies.uncertainty.stages.compare import Comparison
from curvimeter.studies.uncertainty.stages.eval import Evaluated
from curvimeter.studies.uncertainty.stages.passage import BranchPassage
from curvimeter.studies.uncertainty.stages.probe import Probed

# What the second article reports on the WikiText-103 test split: ECE, Brier, accuracy, perplexity.
PUBLISHED_CALIBRATION = {
    "GPT-2 Medium": (0.0236, 0.1618, 0.4224, 21.63),
    "OPT-350M": (0.0241, 0.1595, 0.4008, 24.77),
    "AletheionLLM-v2": (0.0176, 0.1528, 0.3545, 49.42),
}


@dataclass(frozen=True)
class Branch:
    evaluation: Evaluated
    probe: Probed
    passage: BranchPassage


@dataclass(frozen=True)
class Heads:
    branches: dict[str, Branch]
    baselines: Baselines
    comparison: Comparison

    @classmethod
    def read(cls, work: Work) -> dict[str, Self]:
        branches = {
            name: Branch(
                Evaluated.load(path),
                Probed.load(work.each(Probed)[name]),
                BranchPassage.load(work.each(BranchPassage)[name]),
            )
            for name, path in work.each(Evaluated).items()
        }
        for branch in branches.values():  # a stored result may have an earlier release's words
            branch.probe.conclusions = words.probe_sentences(branch.probe)
            branch.evaluation.conclusions = words.evaluation_sentences(branch.evaluation)
        return (
            {"all": cls(branches, work.read(Baselines), work.read(Comparison))} if branches else {}
        )

    @property
    def first(self) -> Branch:
        return next(iter(self.branches.values()))

    @property
    def title(self) -> str:
        return f"The published heads on {self.first.evaluation.model['name']}"

    @property
    def headline(self) -> str:
        return words.headline({name: branch.probe for name, branch in self.branches.items()})

    @property
    def answers(self) -> list[str]:
        said = []
        for name, branch in self.branches.items():
            own = branch.probe.conclusions | branch.evaluation.conclusions
            parts = (own[key] for key in ("verdict", "random_logits", "calibration") if key in own)
            said.append(f"{name}: {' '.join(parts)}")
        return said

    @property
    def methods(self) -> str:
        model, test = self.first.evaluation.model, self.first.evaluation.test
        found = self.first.probe.curvature
        return (
            f"Heads with a learned metric ({', '.join(self.branches)}) were fitted on "
            f"{model['name']} in {model['precision']}, with windows of {model['window']} tokens. "
            f"Each one's Riemann tensor was measured at {found['tokens']:,} held-out tokens, over "
            f"{len(found['sizes'])} seeds and {len(found['null']['sizes'])} fits to flat data. "
            f"Calibration was scored on {test['predictions']:,} predictions, with 95% intervals "
            f"from a bootstrap over {test['documents']:,} documents; that of ECE allows for its "
            "bias."
        )

    def figures(self) -> dict[str, Figure]:
        from curvimeter.report.branch_figures import FIGURES

        return {kind: draw(self.branches) for kind, draw in FIGURES.items()}
