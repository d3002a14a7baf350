"""A corpus's methods, and the sentences that `curvature_results.json` holds."""

from curvimeter.analyses.corpus.records.embeddings import Compared, Space
from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.report.words import against, listed, named, on_the_ladder
from curvimeter.stats.nulls import RankTests

FRAGMENT_SHARE = 0.1
_MEAN = "Mean Ollivier curvature"
_SHARE = "The share of positively curved edges"
_GAP = "The gap between curvature inside and between"
_NULLS = "degree-preserving rewiring", "a shuffle of all tokens", "a local shuffle of words"

# Each statistic as a sentence calls it.
NAMES = {
    "mean": "mean curvature",
    "share_positive": "the share of positively curved links",
    "intra": "curvature within groups of tokens",
    "inter": "curvature across groups of tokens",
    "gap": "the gap in curvature between links within and across groups of tokens",
    "dice": "how many neighbours linked tokens share",
    "forman": "a simpler score of curvature",
}
# The same, on the axis of a small figure.
SCALES = NAMES | {
    "share_positive": "share of positively curved links",
    "gap": "curvature within minus across groups",
    "dice": "shared neighbours (−1 is none)",
}


def sentences(results: CorpusResults) -> dict[str, str]:
    """A sentence for each test that was made, by the names that `conclusions` has in the file."""
    rewired, two_modes = results.controls["rewired"], results.two_modes
    said = {
        "beyond_degrees": against(_MEAN, rewired["mean"], "rewired graphs"),
        "word_order": against(_MEAN, results.controls["shuffled"].get("mean"), "shuffled texts"),
        "share_positive": against(_SHARE, rewired.get("share_positive"), "rewired graphs"),
        "community_gap": against(f"{_GAP} communities", rewired["gap"], "rewired graphs"),
        "two_modes_by_communities": _modes(two_modes["communities"], rewired, "", "communities"),
    }
    if within := results.controls.get("within_documents"):
        said["within_documents"] = against(_MEAN, within["mean"], "texts shuffled within documents")
    if "weighted" in rewired:
        dealt = "rewired graphs with the counts dealt among like edges"
        said["weighted"] = against(f"{_MEAN} with counts as masses", rewired["weighted"], dealt)
    if "domains" in two_modes:
        said["domain_gap"] = against(f"{_GAP} domains", rewired["domain_gap"], "rewired graphs")
        said["two_modes_by_domains"] = _modes(
            two_modes["domains"], rewired, "domain_", "domain labels"
        )
    if results.embeddings["trained"]:
        said |= _of_embeddings(results.embeddings)
    return said


def fragment_warning(share: float) -> str | None:
    if share < FRAGMENT_SHARE:
        return None
    return (
        f"{share:.0%} of the tokens are fragments of characters, so this measures the encoding "
        "too. Choose a tokenizer that knows the script."
    )


def methods(results: CorpusResults) -> str:
    corpus, test = results.corpus, results.controls["rewired"]["mean"]
    rule, communities = results.settings["graph"], results.settings["communities"]
    limits = {"vocabulary_cap": "a vocabulary cap of", "pmi_floor": "a PMI floor of"}
    limited = "".join(f", with {words} {rule[key]}" for key, words in limits.items() if rule[key])
    sample = results.settings["controls"]["sampled_edges"]
    is_sampled = isinstance(sample, int) and sample < results.edges
    on_a_sample = f", each measured on {sample:,} edges" if is_sampled else ""
    return (
        f"{corpus['tokens']:,} tokens of {named(str(corpus['source']))} (tokenizer "
        f"{corpus['tokenizer']}) were joined where a bigram occurred {rule['min_count']} times or "
        f"more{limited}, giving {results.nodes:,} nodes and {results.edges:,} edges. Exact "
        f"Ollivier-Ricci curvature (idleness {results.alpha:g}) was set by two-sided rank tests "
        f"against {test['replicates'] if test else 'the'} replicates each of "
        f"{listed(_NULLS[: len(results.controls)])}{on_a_sample}. Its mean, share of positive "
        "edges and community gap were tested together, with Holm's correction, whose p-values take "
        "each null to be normal, since so few ranks give none small enough. Communities were found "
        f"by the {str(communities['method']).title()} method at resolution "
        f"{communities['resolution']:g}."
    )


def _modes(has_two: bool | None, tests: RankTests, prefix: str, groups: str) -> str:
    valley, inside, between = (tests[prefix + key] for key in ("valley", "intra", "inter"))
    if not (valley and inside and between):
        return (
            f"The split by {groups} is undefined on this graph or its null, so it cannot be tested."
        )
    depth = "no different from the null"
    if valley["different"]:
        depth = (
            "deeper than the null's" if valley["difference"] > 0 else "shallower than the null's"
        )
    return (
        f"By {groups}, curvature {'has' if has_two else 'does not have'} two modes (positive "
        f"inside, negative between): the means are {inside['observed']:+.3f} and "
        f"{between['observed']:+.3f}, and the valley in the density is {valley['observed']:.3f} "
        f"deep, {depth} (rewired: up to {valley['null_interval'][1]:.3f})."
    )


def _of_embeddings(spaces: Compared) -> dict[str, str]:
    subject = f"Mean curvature of the {spaces['k']}-NN graph of"
    trained, counted = by_rung(spaces["trained"]), by_rung(spaces["pmi_svd"])
    return {
        "trained": on_the_ladder(f"{subject} trained embeddings", "mean", trained),
        "untrained": on_the_ladder(f"{subject} PMI-SVD vectors", "mean", counted),
        "language_or_training": (
            f"In nearest-neighbour graphs, trained embeddings {_against_all_rungs(trained)}, and "
            f"vectors from counts alone {_against_all_rungs(counted)}. Such a graph follows "
            "dimension and clustering, so neither shows that the space is curved."
        ),
    }


def by_rung(space: Space) -> dict[str, RankTests]:
    return {
        "isotropic": space["isotropic_noise"],
        "covariance": space["matched_noise"],
        "flat": space.get("flat", {}),
        "clusters": space.get("clusters", {}),
    }


def _against_all_rungs(rungs: dict[str, RankTests]) -> str:
    tests = list(filter(None, (by_statistic.get("mean") for by_statistic in rungs.values())))
    observed = tests[0]["observed"]
    low = min(test["null_interval"][0] for test in tests)
    high = max(test["null_interval"][1] for test in tests)
    side = "within"
    if not low <= observed <= high:
        side = "below" if observed < low else "above"
    return (
        f"have a mean curvature of {observed:+.3f}, {side} the span of flat nulls ({low:+.3f} to "
        f"{high:+.3f})"
    )
