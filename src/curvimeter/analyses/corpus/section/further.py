"""A corpus's further tables: its domains, word pairs and embeddings, and the published figures."""

from collections import Counter
from collections.abc import Sequence

from curvimeter.analyses.corpus.records.curvature import ListedEdge
from curvimeter.analyses.corpus.records.differences import Difference
from curvimeter.analyses.corpus.records.domains import ByDomain
from curvimeter.analyses.corpus.records.embeddings import Compared
from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.section import family
from curvimeter.analyses.corpus.section.words import NAMES, by_rung
from curvimeter.report.rows import against_the_null, edge_rows
from curvimeter.report.tables import Estimated, Number, Row, Table, Words
from curvimeter.report.words import RUNGS, listed, number, spelt_token

_PUBLISHED = {
    "mean_degree": Number("Mean degree", ".1f"),
    "communities": Number("Communities", "d"),
    "explained_variance": Number("Variance in the SVD positions", ".1%"),
    "dice_intra": Number("Dice inside communities"),
    "dice_inter": Number("Dice between them"),
    "dice_overall": Number("Dice overall"),
    "dice_share_positive": Number("Share positive", ".0%"),
}


def beside_the_article(results: CorpusResults) -> Table:
    ours, article = results.published["ours"], results.published["article"]
    rows: list[Row] = [
        {Words("Text"): name, **{column: figures[key] for key, column in _PUBLISHED.items()}}
        for name, figures in {"The article's (TinyStories)": article, "This one": ours}.items()
    ]
    said = (
        "The experiment that oldnordic published reports a curvature of "
        f"{number(article['dice_overall'])}. That is a Dice score, which cannot be positive, and "
        f"sampled in its way this text has {number(ours['dice_overall'])}. Exact curvature is "
        f"positive on {results.measures['ollivier']['share_positive']:.0%} of its edges."
    )
    note = f"Dice is measured on {ours['sampled_intra'] + ours['sampled_inter']:,} sampled edges."
    if (centroid := results.centroid_attempt)["edges"]:
        note += (
            " The article's other shortcut, from the centroids of neighbours, exceeds exact "
            f"curvature on {centroid['share_overstated']:.0%} of the edges."
        )
    return Table("Is the published figure a curvature?", f"No. {said}", rows, note)


def most_curved_pairs(results: CorpusResults, is_ordered: bool) -> Table:
    def with_kappa(edges: Sequence[ListedEdge]) -> list[tuple[list[str], float]]:
        return [(edge["tokens"], edge["ollivier"]) for edge in edges]

    def pair(edge: ListedEdge) -> str:
        return " and ".join(f"“{spelt_token(token)}”" for token in edge["tokens"])

    negative, positive = results.most_negative, results.most_positive
    headings = ("First token", "Second token") if is_ordered else ("One token", "The other")
    return Table(
        "Which pairs of tokens are most curved?",
        f"Curvature is lowest between {pair(negative[0])}, whose other neighbours lie far apart, "
        f"and highest between {pair(positive[0])}. No single pair is tested against chance.",
        edge_rows(with_kappa(negative), with_kappa(positive), headings),
        "Each pair is in the order in which it mostly occurs." if is_ordered else "",
    )


def by_domain(domains: ByDomain) -> Table:
    title, size = "Do its domains differ?", f"{domains.tokens:,} tokens each"
    if not domains.corpora or not (tests := family.count_of_tests(domains)):
        return Table(title, f"It cannot be tested: at {size}, their graphs are too small.", [])
    differing = family.differing(domains)
    in_the_mean = [row for row in differing if row["statistic"] == "mean"]
    in_others = [row for row in differing if row["statistic"] != "mean"]
    names = [domain["name"] for domain in domains.corpora]

    def partners(name: str, differences: Sequence[Difference]) -> str:
        pairs = [{row["first"], row["second"]} for row in differences]
        return listed([other for other in names if {name, other} in pairs]) or "none"

    rows: list[Row] = [
        {
            Words("Domain"): domain["name"],
            Number("Edges", ","): domain["edges"],
            Estimated("Mean κ", "+.3f"): {
                "value": domain["observed"]["mean"],
                "interval": domain["intervals"]["mean"],
            },
            Number("One rewired graph", "+.3f"): domain["rewired"]["mean"],
            Words("Differs in the mean from"): partners(domain["name"], in_the_mean),
            Words("In another statistic, from"): partners(domain["name"], in_others),
        }
        for domain in domains.corpora
    ]
    which = f"its {len(names)} domains"
    if len(names) < domains.domains:
        which = f"the {len(names)} largest of its {domains.domains} domains"
    said = (
        f"No difference is seen. Among {which}, at {size}, none of {tests} comparisons shows one."
    )
    if differing:
        counts = Counter(NAMES[row["statistic"]] for row in differing)
        where = listed([f"{count} in {statistic}" for statistic, count in counts.items()])
        said = (
            f"Yes. Among {which}, at {size}, {len(differing)} of {tests} comparisons show a "
            f"difference: {where}."
        )
    note = (
        "Size alone moves every statistic, so the domains are cut to one size. Seven statistics "
        "of every pair are tested together, with Holm's correction."
    )
    return Table(title, said, rows, note)


def trained_and_untrained(spaces: Compared) -> Table:
    named = {"Trained embeddings": spaces["trained"], "Vectors from counts": spaces["pmi_svd"]}
    rows: list[Row] = []
    said = ["It is not shown to."]
    for name, space in named.items():
        tests = {rung: test for rung, each in by_rung(space).items() if (test := each.get("mean"))}
        for rung, test in tests.items():
            rows.append(
                {
                    Words("Vectors"): name,
                    Words("Flat null"): RUNGS[rung],
                    Number("Mean κ", "+.3f"): test["observed"],
                    **against_the_null(test),
                }
            )
        ends = [end for test in tests.values() for end in test["null_interval"]]
        observed = next(iter(tests.values()))["observed"]
        side = "between the lowest and the highest flat null"
        if not min(ends) <= observed <= max(ends):
            side = f"{'below' if observed < min(ends) else 'above'} every flat null"
        said.append(f"{name} lie {side}.")
    said.append(
        "A neighbour graph follows dimension and clustering, so neither shows a curved space."
    )
    note = (
        f"Each of the {spaces['vocabulary']:,} commonest tokens is joined to its {spaces['k']} "
        f"nearest, by cosine. The embeddings are those of {spaces['model']}, and the vectors from "
        "counts are the SVD of the text's PMI."
    )
    return Table("Does training curve the tokens' vectors?", " ".join(said), rows, note, keys=2)
