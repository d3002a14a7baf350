"""Sentences that follow from a corpus's numbers. Each question has one primary statistic."""

from curvimeter.report.vector_sentences import on_the_ladder
from curvimeter.report.words import against, listed
from curvimeter.stats.nulls import RankTests
from curvimeter.studies.corpus.stages.conclusions import CorpusResults
from curvimeter.studies.corpus.stages.embeddings import Space

SAME = "no different from the null"
UNTESTABLE = "undefined on this graph or its null, so it cannot be tested"
FRAGMENT_SHARE = 0.1


def corpus_sentences(results: CorpusResults) -> dict[str, str]:
    tests, spaces, modes = results.controls["rewired"], results.embeddings, results.two_modes
    mean, rewired = "Mean Ollivier curvature", "rewired graphs"
    gap = "The gap between curvature inside and between"
    said = {
        "beyond_degrees": against(mean, tests["mean"], rewired),
        "word_order": against(mean, results.controls["shuffled"].get("mean"), "shuffled texts"),
        "community_gap": against(f"{gap} communities", tests["gap"], rewired),
        "two_modes_by_communities": _two_modes(modes["communities"], tests, "", "communities"),
    }
    if within := results.controls.get("within_documents"):
        said["within_documents"] = against(mean, within["mean"], "texts shuffled within documents")
    if "weighted" in tests:
        dealt = "rewired graphs with the counts dealt at random"
        said["weighted"] = against(f"{mean} with counts as masses", tests["weighted"], dealt)
    if "domains" in modes:
        said["domain_gap"] = against(f"{gap} domains", tests["domain_gap"], rewired)
        said["two_modes_by_domains"] = _two_modes(
            modes["domains"], tests, "domain_", "domain labels"
        )
    if not spaces["trained"]:
        return said
    graph = f"Mean curvature of the {spaces['k']}-NN graph of"
    trained, counted = rungs_of(spaces["trained"]), rungs_of(spaces["pmi_svd"])
    return said | {
        "trained": on_the_ladder(f"{graph} trained embeddings", "mean", trained),
        "untrained": on_the_ladder(f"{graph} PMI-SVD vectors", "mean", counted),
        "language_or_training": (
            f"In nearest-neighbour graphs, trained embeddings {_against_flat(trained)}, and "
            f"vectors from counts alone {_against_flat(counted)}. Such a graph follows dimension "
            "and clustering, so neither shows that the space is curved."
        ),
    }


def headline(results: CorpusResults) -> str:
    if not (test := results.controls["rewired"]["mean"]):
        return "Its graph of word pairs is too small to test."
    said = f"Its graph of word pairs has a mean curvature of {test['observed']:+.3f}, "
    if test["different"]:
        side = "above" if test["difference"] > 0 else "below"
        said += f"{abs(test['difference']):.2g} {side} that of random graphs with the same degrees."
    else:
        said += "but so have random graphs with the same degrees."
    rows = [row for row in results.sensitivity if row["edges"]]
    flips = sum((row["ollivier"] - row["one_rewiring"]) * test["difference"] < 0 for row in rows)
    if flips and test["different"]:
        said += f" That difference changes sign in {flips} of {len(rows)} sensitivity settings."
    if flips := sum(row["ollivier"] * test["observed"] < 0 for row in rows):
        said += (
            f" The curvature itself changes sign in {flips} of {len(rows)} sensitivity settings."
        )
    # Shuffling across documents removes topic too, so it alone cannot show that order matters.
    within = results.controls.get("within_documents")
    if order := (within or results.controls["shuffled"]).get("mean"):
        cause = "Word order" if within else "Word order or topic"
        if order["different"]:
            said += f" {cause} matters: shuffled text has {order['null_mean']:+.3f}."
        else:
            said += " Shuffled text cannot be told apart."
    if results.repeats:
        documents = results.corpus["documents"]
        said += f" Of its {documents:,} documents, {results.repeats:,} are repeats of others."
    return " ".join([said, *(f"Beware: {own}" for own in fragment_warning(results.fragments))])


def fragment_warning(share: float) -> list[str]:
    warning = (
        f"{share:.0%} of the tokens are fragments of characters, so this measures the encoding "
        "too. Choose a tokenizer that knows the script."
    )
    return [warning] * (share >= FRAGMENT_SHARE)


def methods(results: CorpusResults) -> str:
    corpus, graph, found_by = results.corpus, *map(results.settings.get, ("graph", "communities"))
    assert graph and found_by
    limits = {"vocabulary_cap": "a vocabulary cap of", "pmi_floor": "a PMI floor of"}
    limited = "".join(f", with {words} {graph[key]}" for key, words in limits.items() if graph[key])
    test, sample = (
        results.controls["rewired"]["mean"],
        results.settings["controls"]["sampled_edges"],
    )
    nulls = ["degree-preserving rewiring", "a shuffle of all tokens", "a shuffle within documents"]
    sampled = isinstance(sample, int) and sample < results.edges
    return (
        f"{corpus['tokens']:,} tokens of {corpus['source']} (tokenizer {corpus['tokenizer']}) were "
        f"joined where a bigram occurred {graph['min_count']} times or more{limited}, giving "
        f"{results.nodes:,} nodes and {results.edges:,} edges. Exact Ollivier-Ricci curvature "
        f"(idleness {results.alpha:g}) was set by two-sided rank tests against "
        f"{test['replicates'] if test else 'the'} replicates each of "
        f"{listed(nulls[: len(results.controls)])}"
        + (f", each measured on {sample:,} edges" if sampled else "")
        + f". Communities were found by the {str(found_by['method']).title()} method at resolution "
        f"{found_by['resolution']:g}."
    )


def rungs_of(space: Space) -> dict[str, RankTests]:
    return {
        "isotropic": space["isotropic_noise"],
        "covariance": space["matched_noise"],
        "flat": space.get("flat", {}),
        "clusters": space.get("clusters", {}),
    }


def _two_modes(found: bool | None, tests: RankTests, prefix: str, groups: str) -> str:
    valley, inside, between = (tests[prefix + key] for key in ("valley", "intra", "inter"))
    if not (valley and inside and between):
        return f"The split by {groups} is {UNTESTABLE}."
    side = "deeper" if valley["difference"] > 0 else "shallower"
    shape = f"{side} than the null's" if valley["different"] else SAME
    return (
        f"By {groups}, curvature {'has' if found else 'does not have'} two modes (positive inside, "
        f"negative between): the means are {inside['observed']:+.3f} and "
        f"{between['observed']:+.3f}, and the valley in the density is {valley['observed']:.3f} "
        f"deep, {shape} (rewired: up to {valley['null_interval'][1]:.3f})."
    )


def _against_flat(rungs: dict[str, RankTests]) -> str:
    tests = [test for own in rungs.values() if (test := own.get("mean"))]
    observed = tests[0]["observed"]
    low, high = (end(t["null_interval"][at] for t in tests) for at, end in enumerate((min, max)))
    side = "below" if observed < low else "above" if observed > high else "within"
    return (
        f"have a mean curvature of {observed:+.3f}, {side} the span of flat nulls ({low:+.3f} to "
        f"{high:+.3f})"
    )
