"""Set a corpus's measurements against their nulls, and gather everything in one record."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from curvimeter.analyses.corpus.parameters import CorpusParams
from curvimeter.analyses.corpus.records.curvature import Measured
from curvimeter.analyses.corpus.records.embeddings import Compared, Spaces
from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE, Growth, Size
from curvimeter.analyses.corpus.records.nulls import Halves, Rewired, Shuffled
from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.records.sensitivity import Trials
from curvimeter.analyses.corpus.records.tokens import Vocabulary
from curvimeter.geometry.graph.controls import has_two_modes, rank_tests
from curvimeter.stats.nulls import NullTest, RankTests, Statistics, half_sample_interval

_OF_THE_CORPUS = "source", "tokenizer", "tokens", "documents", "domains"


def gather_results(
    *,
    vocabulary: Vocabulary,
    measured: Measured,
    rewired: Rewired,
    other_nulls: Sequence[Shuffled],
    halves: Halves,
    trials: Trials,
    spaces: Spaces,
    growth: Growth,
    params: CorpusParams,
) -> CorpusResults:
    """The record has no `conclusions` yet, since words are no part of measuring."""
    observed = rewired.observed
    nulls = {"rewired": rewired.null} | {record.file.name: record.null for record in other_nulls}
    if not nulls["within_documents"]:  # it was turned off
        del nulls["within_documents"]
    tests = {name: rank_tests(NullTest(observed, null)) for name, null in nulls.items()}
    two_modes = {"communities": has_two_modes(tests["rewired"])}
    if "domain_gap" in observed:
        two_modes["domains"] = has_two_modes(tests["rewired"], "domain_")
    sizes = list(growth.sizes)
    if sizes:
        whole = _on_the_curve(observed, tests)
        sizes.append(Size(tokens=vocabulary.tokens, edges=measured.edges, values=whole))
    return CorpusResults(
        **vars(measured),
        corpus={key: getattr(vocabulary, key) for key in _OF_THE_CORPUS},
        controls=tests,
        document_intervals={
            name: half_sample_interval(observed[name], values)
            for name, values in vars(halves).items()
        },
        two_modes=two_modes,
        histograms={
            name: {side: statistics.get(f"histogram_{side}") for side in ("intra", "inter")}
            for name, statistics in {"observed": observed, **nulls}.items()
        },
        sensitivity=trials.rows,
        revisions=vocabulary.revisions | spaces.revisions,
        embeddings=cast(Compared, {key: getattr(spaces, key) for key in Compared.__annotations__}),
        conclusions={},
        fragments=vocabulary.fragments,
        repeats=vocabulary.repeats,
        reading=vocabulary.reading,
        settings={
            "communities": dict(params.communities),
            "controls": {"sampled_edges": params.controls.sampled_edges},
            "graph": dict(params.graph),
        },
        growth=sizes,
        without_repeats=growth.without_repeats,
        without_order=growth.without_order,
    )


def _on_the_curve(observed: Statistics, tests: Mapping[str, RankTests]) -> dict[str, Any]:
    """The growth curve's last point: the whole corpus, with the means of its nulls."""
    values: dict[str, Any] = {}
    for null, by_statistic in tests.items():
        on_the_curve = {key: by_statistic.get(key) for key in ON_THE_CURVE}
        values[null] = {key: test and test["null_mean"] for key, test in on_the_curve.items()}
    values["observed"] = {key: observed[key] for key in ON_THE_CURVE}
    return values
