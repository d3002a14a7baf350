"""One corpus, as it is shown."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self, cast

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from curvimeter.analyses.corpus.records.communities import Partition
from curvimeter.analyses.corpus.records.curvature import EDGES
from curvimeter.analyses.corpus.records.domains import ByDomain
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE
from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.records.token_graph import TokenGraph
from curvimeter.analyses.corpus.section import answer, controls, figures, further, token_map, words
from curvimeter.analyses.corpus.section.differences import DifferencesSection
from curvimeter.analyses.corpus.section.weighing import UNTESTED, Weighed
from curvimeter.geometry.graph.controls import controls_table
from curvimeter.io.results import Json, read_parquet
from curvimeter.pipeline.settings import UNICODE_TOKENIZERS
from curvimeter.pipeline.stored import Stored
from curvimeter.report.explorer import explorer_data
from curvimeter.report.references import HOLM, LEIDEN, LOUVAIN, OLLIVIER, REWIRING, Reference
from curvimeter.report.section import Answer, KeyResults, Plot, Section
from curvimeter.report.style import figure_of, legend_below, names_on_the_left
from curvimeter.report.tables import Table
from curvimeter.report.terms import Term
from curvimeter.report.words import GRAPH_STATISTICS, OF_A_LINK, named, side_of_the_null
from curvimeter.stats.bootstrap import Estimate
from curvimeter.text.pydocs import caveats_for

PLOTTED_WALKS = 8
_TERMS = (
    Term("PMI", "How much more often two tokens occur near each other than by chance, in logs."),
    Term("SVD", "It reduces the table of PMI to a few axes, which give each token a position."),
    Term("Resolution", "A setting of the search for communities. A higher one gives more."),
    Term("Domain", "A part of the text that has a label of its own, such as one package or topic."),
)


@dataclass(frozen=True)
class CorpusSection(Section):
    results: CorpusResults
    graph: TokenGraph
    edges: dict[str, np.ndarray]
    communities: Partition
    by_domain: ByDomain

    kind = "corpus"
    question = "Is language curved before any training?"
    template = Path(__file__).with_name("corpus.html.j2")
    terms = _TERMS
    drawn_tokens = figures.DRAWN_TOKENS

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        by_domain = stored.records(ByDomain, or_else=ByDomain.empty())
        return [
            cls(
                name,
                results,
                TokenGraph.load(stored.paths(GRAPH)[name]),
                read_parquet(stored.paths(EDGES)[name]),
                Partition.load(stored.paths(Partition)[name]),
                by_domain[name],
            )
            for name, results in stored.records(CorpusResults).items()
        ]

    @property
    def title(self) -> str:
        source, tokenizer = (str(self.results.corpus[key]) for key in ("source", "tokenizer"))
        return named(source) + (
            f", cut into {tokenizer}" if tokenizer in UNICODE_TOKENIZERS else ""
        )

    @property
    def measured(self) -> str:
        return (
            f"Measured on {self.results.corpus['tokens']:,} tokens of {self.title}. With no model, "
            f"two tokens are linked if they often stand side by side, and the settings say how "
            f"often. {OF_A_LINK}"
        )

    @property
    def answer(self) -> Answer:
        return answer.answer(self.results)

    def at_a_glance(self) -> Figure | None:
        return answer.at_a_glance(self.results)

    def tables(self) -> dict[str, Table]:
        results = self.results
        tables = {
            "nulls": controls.against_the_nulls(results),
            "robust": controls.what_holds_up(results),
            "settings": controls.at_other_settings(results),
        }
        if results.growth:
            tables["growth"] = controls.in_smaller_samples(results)
        tables["peaks"] = controls.inside_and_between(results)
        if self.by_domain.domains:
            tables["domains"] = further.by_domain(self.by_domain)
        tables["published"] = further.beside_the_article(results)
        if results.embeddings["trained"]:
            tables["embeddings"] = further.trained_and_untrained(results.embeddings)
        tables["pairs"] = further.most_curved_pairs(results, self._knows_the_order)
        return tables

    @property
    def _knows_the_order(self) -> bool:
        return self.graph.reads_backwards is not None

    @cached_property
    def weighed(self) -> dict[str, Weighed]:
        return answer.weighed_of(self.results)

    @cached_property
    def domains(self) -> DifferencesSection | None:
        return DifferencesSection(self.name, self.by_domain) if self.by_domain.corpora else None

    def domain_table(self) -> pd.DataFrame:
        rows = [
            (
                domain["name"],
                self.by_domain.tokens,
                statistic,
                domain["observed"][statistic],
                *(domain["intervals"][statistic] or [np.nan, np.nan]),
                domain["rewired"][statistic],
            )
            for domain in self.by_domain.corpora
            for statistic in ON_THE_CURVE
        ]
        columns = ["domain", "tokens", "statistic", "value", "low", "high", "rewired"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def methods(self) -> str:
        return words.methods(self.results)

    def table(self) -> pd.DataFrame:
        """The columns of `edges.parquet`, with the token, community and domain of either end."""
        # The graph numbers the domains in this order, and gives −1 to a token that has none.
        names = cast(dict[str, int], self.results.corpus["domains"])
        domains = np.array([*names, None], dtype="object")
        by_node = {
            "token": self.graph.text,
            "community": np.array(list(self.communities.membership.values())),
            "domain": domains[self.graph.domain],
        }
        at_the_ends = {
            f"{end}_{name}": values[nodes]
            for name, values in by_node.items()
            for end, nodes in zip(("source", "target"), self.graph.edges.T, strict=True)
        }
        tokens = {name: at_the_ends.pop(name) for name in ("source_token", "target_token")}
        return pd.DataFrame(tokens | self.edges | at_the_ends)

    def tests(self) -> pd.DataFrame:
        tables = {null: controls_table(tests) for null, tests in self.results.controls.items()}
        return pd.concat(tables, names=["against"])

    def plots(self) -> dict[str, Plot]:
        results, kappa = self.results, self.edges["ollivier"]
        plots: dict[str, Plot] = {
            "mean": partial(figures.mean_against_nulls, results),
            "inside": partial(figures.against_nulls, results, kappa, "intra"),
            "between": partial(figures.against_nulls, results, kappa, "inter"),
            "dice": partial(figures.shortcut, self.edges, "dice"),
            "centroid": partial(figures.shortcut, self.edges, "centroid"),
            "tokens": partial(figures.tokens, self.graph, kappa, self.communities),
        }
        if results.embeddings["trained"]:
            plots["embeddings"] = partial(figures.embeddings, results.embeddings, "mean")
        if results.growth:
            plots["growth"] = partial(figures.growth, results.growth, "mean")
        if self.domains:
            plots["domains"] = self.domains.plots()["mean"]
        return plots

    def figures(self) -> dict[str, Figure]:
        results, plots = self.results, self.plots()
        walks = [partial(figures.along_a_walk, walk) for walk in results.walks[:PLOTTED_WALKS]]
        tokens = figure_of([plots["tokens"]], width=8.4, height=4.6)
        drawn = {
            "nulls": legend_below(figure_of([plots["inside"], plots["between"]])),
            "shortcuts": legend_below(figure_of([plots["dice"], plots["centroid"]])),
            "token_map": legend_below(tokens, handlelength=0, title="Largest communities"),
            "walks": legend_below(figure_of(walks, height=2.2)),
        }
        if "embeddings" in plots:
            gap = partial(figures.embeddings, results.embeddings, "gap")
            drawn["embeddings"] = names_on_the_left(
                figure_of([plots["embeddings"], gap], height=3.6)
            )
        if "growth" in plots:
            followed = results.growth[0]["values"]["observed"]
            curves = [partial(figures.growth, results.growth, statistic) for statistic in followed]
            drawn["growth"] = legend_below(figure_of(curves))
        if "domains" in plots:
            height = 1 + 0.3 * len(self.by_domain.corpora)
            drawn["domains"] = legend_below(figure_of([plots["domains"]], 8.4, height))
        return drawn

    def explorer(self) -> Json:
        graph = self.graph
        return explorer_data(
            graph.text.tolist(),
            graph.in_reading_order,
            self.edges["ollivier"],
            token_map.places(graph),
            counts=graph.count,
            is_ordered=self._knows_the_order,
        )

    def references(self) -> list[Reference]:
        is_leiden = self.results.settings["communities"]["method"] == "leiden"
        return [OLLIVIER, REWIRING, LEIDEN if is_leiden else LOUVAIN, HOLM]

    def caveats(self) -> list[str]:
        return caveats_for([str(self.results.corpus["source"])])

    def key_results(self) -> KeyResults:
        results = self.results
        key_results: KeyResults = {
            f"mean curvature against the {null} null": side_of_the_null(tests.get("mean"))
            for null, tests in results.controls.items()
        }
        rewired = results.controls["rewired"]
        for statistic, weighed in self.weighed.items():
            key_results[controls.NAMES[statistic]] = "robust" if weighed.is_robust else "not robust"
        for statistic, interval in results.document_intervals.items():
            if statistic in GRAPH_STATISTICS and (test := rewired[statistic]):
                estimate = Estimate(value=test["observed"], interval=interval)
                key_results[GRAPH_STATISTICS[statistic]] = estimate
        return key_results

    def metrics(self) -> dict[str, dict[str, object]]:
        results = self.results
        exact, rewired = results.measures["ollivier"], results.controls["rewired"]
        low, high = results.document_intervals["mean"] or (None, None)
        mean = self.weighed.get("mean")
        numbers: dict[str, object] = {
            "communities": results.published["ours"]["communities"],
            "dice": results.measures["dice"]["mean"],
            "ollivier": exact["mean"],
            "ollivier_low": low,
            "ollivier_high": high,
            "ollivier_rewired": rewired["mean"]["null_mean"] if rewired["mean"] else None,
            "ollivier_verdict": mean.verdict if mean else UNTESTED,
            "ollivier_minus_rewired": rewired["mean"]["difference"] if rewired["mean"] else None,
            "gap": rewired["gap"]["observed"] if rewired["gap"] else None,
            "gap_of_published_communities": exact["gap"],
            "robust_differences": sum(each.is_robust for each in self.weighed.values()),
        }
        return {self.name: numbers}
