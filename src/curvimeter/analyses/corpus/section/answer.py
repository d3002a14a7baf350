"""The answer to question 1, in words."""

from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.section.weighing import LEAST_SETTINGS, Weighed, weigh
from curvimeter.report.words import apart, listed

NAMES = {
    "mean": "its mean curvature",
    "share_positive": "its share of positively curved edges",
    "gap": "the gap between its curvature inside and between communities",
}
_RANDOM = "random graphs in which each token keeps its number of neighbours"


def weighed_of(results: CorpusResults) -> dict[str, Weighed]:
    return weigh(
        results.controls,
        results.edges,
        results.sensitivity,
        results.growth,
        results.without_repeats,
        results.without_order,
    )


def answer(results: CorpusResults) -> str:
    weighed = weighed_of(results)
    if "mean" not in weighed:
        return "It cannot be tested: its graph of neighbouring tokens allows too few others."
    robust = [statistic for statistic, each in weighed.items() if each.is_robust]
    mean = weighed["mean"]
    if not robust:
        said = ["Its graph of neighbouring tokens is not curved beyond chance in any robust way."]
        others = [name for name, each in weighed.items() if each.differs and name != "mean"]
        said.append(_against_rewiring("mean", mean, results, _RANDOM))
        if others:
            names = listed([NAMES[name] for name in others])
            said.append(f"Differences in {names} do not hold up either.")
    else:
        respects = f"{len(robust)} of {len(weighed)} respects"
        said = [f"Its graph of neighbouring tokens differs robustly from chance in {respects}."]
        said.append(_against_rewiring(robust[0], weighed[robust[0]], results, _RANDOM))
        if robust[1:]:
            said.append(f"The same goes for {listed([NAMES[name] for name in robust[1:]])}.")
        if not mean.is_robust:
            said.append(_against_rewiring("mean", mean, results, "those graphs"))
        said.append("This shows structure among pairs of tokens, and no particular shape.")
    return " ".join([*said, *_unsettled(results, robust)])


def _against_rewiring(statistic: str, weighed: Weighed, results: CorpusResults, null: str) -> str:
    test = weighed.test
    value, expected = apart(test["observed"], test["null_mean"])
    if statistic == "share_positive":
        value, expected = value.lstrip("+"), expected.lstrip("+")
    subject = f"{NAMES[statistic].capitalize()}, {value},"
    if not weighed.differs:
        allowing = ", once three statistics are allowed for" if test["different"] else ""
        return f"{subject} cannot be told from that of {null}, {expected}{allowing}."
    relation = "more" if test["difference"] > 0 else "less"
    return (
        f"{subject} is {relation} than that of {null}, {expected}{_how_it_holds(weighed, results)}."
    )


def _how_it_holds(weighed: Weighed, results: CorpusResults) -> str:
    others = {"other settings": weighed.settings, "smaller sizes": weighed.sizes}
    turned = [
        f"{row.opposite} of {_counted(row.of, name)}"
        for name, row in others.items()
        if row.opposite
    ]
    if turned:
        return f", but that turns round in {listed(turned)}"
    if weighed.depends_on_order is None:
        return ", but it could not be tested against shuffled text"
    if not weighed.depends_on_order:
        return ", but that difference is not shown to rest on which words stand side by side"
    if weighed.rests_on_repeats:
        return ", but it rests on passages that are repeated"
    if weighed.settings.of < LEAST_SETTINGS:
        return ", but too few other settings give a graph large enough to check that"
    tried = [_counted(row.of, name) for name, row in others.items() if row.of]
    untried = [name for name, row in others.items() if not row.of]
    shuffled = "nearby words" if "within_documents" in results.controls else "all tokens"
    said = (
        f". That difference rests on which words stand side by side, by grammar or by short "
        f"topics: with {shuffled} shuffled, it goes from "
        f"{weighed.test['difference']:+.3f} to {weighed.when_shuffled:+.3f}. "
        f"It keeps its sign in {listed(tried)}"
    )
    if untried:
        said += f". It was not tried at {listed(untried, 'or')}"
    return said


def _counted(count: int, plural: str) -> str:
    return f"{count} {plural.removesuffix('s') if count == 1 else plural}"


def _unsettled(results: CorpusResults, robust: list[str]) -> list[str]:
    """What still moves with the amount of text, and whether the mean changes sign with settings."""
    said = []
    for statistic in dict.fromkeys(["mean", *robust]) if len(results.growth) > 1 else ():
        half, whole = (size["values"]["observed"].get(statistic) for size in results.growth[-2:])
        interval = results.document_intervals[statistic]
        if not interval or half is None or whole is None:
            continue
        # A half varies more than the whole, so allow it twice the reach.
        if abs(half - whole) > interval[1] - interval[0]:
            said.append(
                f"{NAMES[statistic].capitalize()} has not settled: it was {half:+.3f} at "
                f"{results.growth[-2]['tokens']:,} tokens."
            )
    mean = results.measures["ollivier"]["mean"]
    trials = [trial for trial in results.sensitivity if trial["edges"]]
    if opposite := sum(trial["ollivier"] * mean < 0 for trial in trials):
        said.append(
            f"The mean's own sign changes in {opposite} of the {len(trials)} settings tried."
        )
    return said
