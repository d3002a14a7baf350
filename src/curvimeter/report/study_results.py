"""Everything that a study's report reads, and the metrics made from it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from curvimeter.errors import InputError
from curvimeter.pipeline.receipts import adopted_before
from curvimeter.report.branch_results import Branch, Heads
from curvimeter.report.corpus_results import Corpus
from curvimeter.report.difference_results import DifferenceResults
from curvimeter.report.graph_results import GraphResults
from curvimeter.report.layer_results import LayerResults
from curvimeter.report.page import write_report
from curvimeter.report.reliability_results import ReliabilityResults
from curvimeter.report.sections import Sections, provenance_of
from curvimeter.report.softmax_results import SoftmaxResults
from curvimeter.report.stages.report import Metrics, Provenance
from curvimeter.report.vector_results import VectorResults
from curvimeter.studies.corpus.stages.conclusions import CorpusResults
from curvimeter.studies.parameters import Work
from curvimeter.studies.uncertainty.stages.baselines import Baselines
from curvimeter.text.pydocs import version_caveats

_READ: dict[str, Callable[[Work], Any]] = {
    "corpus": Corpus.read,
    "differences": DifferenceResults.read,
    "softmax": SoftmaxResults.read,
    "branches": Heads.read,
    "vectors": VectorResults.read,
    "layers": LayerResults.read,
    "graphs": GraphResults.read,
    "reliability": ReliabilityResults.read,
}


@dataclass(frozen=True)
class StudyResults:
    """A field for each kind of section."""

    corpus: dict[str, Corpus]
    differences: dict[str, DifferenceResults]
    softmax: dict[str, SoftmaxResults]
    branches: dict[str, Heads]
    vectors: dict[str, VectorResults]
    layers: dict[str, LayerResults]
    graphs: dict[str, GraphResults]
    reliability: dict[str, ReliabilityResults]

    @classmethod
    def read(cls, work: Work, *kinds: str) -> Self:
        """All kinds, or only those named."""
        study = cls(
            **{k: read(work) if k in kinds or not kinds else {} for k, read in _READ.items()}
        )
        if not study.sections:
            entries = "corpora" if "corpus" in kinds else "softmax or branches"
            raise InputError(f"params.yaml has nothing for this question. Add one under {entries}.")
        return study

    def write_page(self, work: Work, target: str) -> Provenance:
        """`target` is what makes it under Snakemake."""
        provenance = provenance_of(self.revisions(work))
        provenance.adopted = adopted_before(work.job)
        write_report(work, self.sections, provenance, f"snakemake -j8 {target}", self.caveats())
        with work.output("headlines").open("a", encoding="utf-8") as headlines:
            headlines.write(f"\nReport: {work.job.outputs['report']}\n")
        return provenance

    @property
    def sections(self) -> Sections:
        return {kind: own for kind, own in vars(self).items() if own}

    def revisions(self, work: Work) -> Iterator[Mapping[str, str]]:
        yield from (own.found.revisions for own in self.vectors.values())
        yield from (model.revisions for own in self.layers.values() for model in own.models)
        yield from (own.run.revisions for own in self.softmax.values())
        yield from (own.results.revisions for own in self.corpus.values())
        yield from (heads.first.evaluation.revisions for heads in self.branches.values())
        if Baselines in work.job.stage.reads:
            yield work.read(Baselines).revisions

    def caveats(self) -> list[str]:
        sources = {str(own.results.corpus["source"]) for own in self.corpus.values()}
        sources |= {source for own in self.softmax.values() for source in own.run.sources}
        sources |= {s for heads in self.branches.values() for s in heads.first.evaluation.sources}
        return version_caveats() if {"pydocs", "pycode"} & sources else []

    def metrics(self) -> Metrics:
        branches = {n: b for heads in self.branches.values() for n, b in heads.branches.items()}
        return Metrics(
            corpora={name: _of_corpus(corpus.results) for name, corpus in self.corpus.items()},
            branches={name: _of_branch(branch) for name, branch in branches.items()},
            softmax={
                name: {key: kind["median"]["value"] for key, kind in own.verdict.curvature.items()}
                for name, own in self.softmax.items()
            },
        )


def _of_corpus(results: CorpusResults) -> dict[str, float | None]:
    exact, tests = results.measures["ollivier"], results.controls["rewired"]
    return {
        "communities": results.published["ours"]["communities"],
        "dice": results.measures["dice"]["mean"],
        "ollivier": exact["mean"],
        "ollivier_minus_rewired": tests["mean"]["difference"] if tests["mean"] else None,
        "gap": tests["gap"]["observed"] if tests["gap"] else None,
        "gap_of_published_communities": exact["gap"],
    }


def _of_branch(branch: Branch) -> dict[str, float | str]:
    test = branch.evaluation.test
    return {
        "ece": test["confidence"]["manifold"]["ece"]["value"],
        "brier": test["confidence"]["manifold"]["brier"]["value"],
        "softmax_brier": test["confidence"]["softmax"]["brier"]["value"],
        "perplexity": test["perplexity"]["value"],
        "curvature_size": branch.probe.curvature["size"],
        "verdict": branch.probe.verdict,
    }
