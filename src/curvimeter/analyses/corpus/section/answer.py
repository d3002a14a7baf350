"""The answer to question 1, in words and in a small figure."""

from matplotlib.figure import Figure

from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.section.weighing import (
    Weighed,
    difference_in,
    differences_from_rewiring,
    shuffle_of_order,
    weigh,
)
from curvimeter.analyses.corpus.section.words import NAMES, SCALES, fragment_warning
from curvimeter.report.glance import Mark, strip
from curvimeter.report.section import Answer
from curvimeter.report.words import apart, capitalised, counted, listed, number

_RANDOM = "a random graph in which each token keeps its number of neighbours"


def weighed_of(results: CorpusResults) -> dict[str, Weighed]:
    return weigh(
        results.controls,
        results.edges,
        results.sensitivity,
        results.growth,
        results.without_repeats,
        results.without_order,
    )


def answer(results: CorpusResults) -> Answer:
    weighed, caveats = weighed_of(results), []
    if results.repeats:
        documents = results.corpus["documents"]
        caveats.append(f"Of its {documents:,} documents, {results.repeats:,} repeat others.")
    if warning := fragment_warning(results.fragments):
        caveats.append(f"Beware: {warning}")
    if "mean" not in weighed:
        reason = "The graph of neighbouring tokens allows too few random ones to set it against."
        return Answer("It cannot be tested.", reason, caveats)
    robust = [statistic for statistic, each in weighed.items() if each.is_robust]
    if not robust:
        return Answer(
            "Not beyond chance, in any robust way.", _as_by_chance(weighed["mean"]), caveats
        )
    first = weighed[robust[0]]
    value, expected = apart(first.test["observed"], first.test["null_mean"])
    difference, when_shuffled = apart(first.test["difference"], first.when_shuffled or 0)
    of_order = "It rests on word order"
    if (first.when_shuffled or 0) / first.test["difference"] > 1:
        of_order = "Word order matters, but makes the difference smaller"
    locally = "locally " if shuffle_of_order(results.controls) == "within_documents" else ""
    reason = (
        f"{capitalised(NAMES[robust[0]])} is {value}, against {expected} in {_RANDOM}. That "
        f"difference, {difference}, keeps its sign in the {_tried(first)} with graphs large enough "
        f"to count. {of_order}: {locally}shuffled text differs from its own random graphs by "
        f"{when_shuffled}."
    )
    verdict = "This text is, beyond chance."
    caveats.insert(0, "This is no test of the graph's overall shape.")
    if "mean" not in robust:
        verdict = "Not beyond chance on average, but it differs in detail."
        caveats.insert(
            0, f"In mean curvature at the chosen settings, {why_it_fails(weighed['mean'])}."
        )
    if unsettled := [
        NAMES[statistic] for statistic in robust if has_settled(results, statistic) is False
    ]:
        caveats.insert(0, f"But {listed(unsettled)} still moves with the amount of text.")
    return Answer(verdict, reason, caveats)


def why_it_fails(weighed: Weighed) -> str:
    """Why a difference from rewired graphs is not robust, as a clause."""
    if not weighed.differs:
        allowing = ", after correcting for three tests" if weighed.test["different"] else ""
        return f"the two graphs cannot be told apart{allowing}"
    turned = [
        f"{row.opposite} of {counted(row.of, name)}"
        for name, row in {
            "other settings": weighed.settings,
            "smaller samples": weighed.sizes,
        }.items()
        if row.opposite
    ]
    if turned:
        return f"the difference changes sign in {listed(turned)}"
    if weighed.depends_on_order is None:
        return "the difference could not be tested against shuffled text"
    if not weighed.depends_on_order:
        return "the difference is not shown to rest on which words stand side by side"
    if weighed.rests_on_repeats:
        return "the difference rests on passages that are repeated"
    return "too few other settings give a graph large enough to check the difference"


def has_settled(results: CorpusResults, statistic: str) -> bool | None:
    """Whether half of the text gives the same value, and the same difference from rewired graphs.

    None if that cannot be told.
    """
    interval = results.document_intervals.get(statistic)
    test = results.controls["rewired"].get(statistic)
    if len(results.growth) < 2 or not (interval and test):
        return None
    half = results.growth[-2]
    value = half["values"]["observed"].get(statistic)
    difference = difference_in(half, statistic, "rewired")
    if value is None or difference is None:
        return None
    # A half varies more than the whole, so allow it twice the reach.
    reach, of_the_null = (high - low for low, high in (interval, test["null_interval"]))
    return (
        abs(value - test["observed"]) <= reach
        and abs(difference - test["difference"]) <= reach + of_the_null
    )


def at_a_glance(results: CorpusResults) -> Figure | None:
    weighed = weighed_of(results)
    if "mean" not in weighed:
        return None
    statistic = next((name for name, each in weighed.items() if each.is_robust), "mean")
    shown = weighed[statistic]
    if shown.is_robust or (shown.differs and (shown.settings.opposite or shown.sizes.opposite)):
        marks = [Mark("At the chosen settings", [shown.test["difference"]])]
        others = ("At other settings", results.sensitivity), ("In smaller samples", results.growth)
        for label, rows in others:
            if values := differences_from_rewiring(rows, results.edges, statistic):
                marks.append(Mark(label, values))
        return strip(marks, f"{SCALES[statistic]}\nminus a random graph's", from_zero=True)
    marks = [
        Mark("This text", [shown.test["observed"]], results.document_intervals.get(statistic)),
        Mark.of_the_null("Random graphs", shown.test),
    ]
    return strip(marks, SCALES[statistic])


def _as_by_chance(mean: Weighed) -> str:
    observed, expected = mean.test["observed"], mean.test["null_mean"]
    value, of_the_null = (
        apart(observed, expected)
        if mean.differs
        else (number(observed, "+.3f"), number(expected, "+.3f"))
    )
    if observed * expected > 0:
        side = "positively" if observed > 0 else "negatively"
        said = f"is {side} curved on average ({value}), but so is {_RANDOM} ({of_the_null})"
    else:
        said = f"has a mean curvature of {value}, and {_RANDOM} has {of_the_null}"
    fails = f"they differ, but {why_it_fails(mean)}" if mean.differs else why_it_fails(mean)
    return f"The graph of neighbouring tokens {said}. {capitalised(fails)}."


def _tried(weighed: Weighed) -> str:
    others = {"other settings": weighed.settings, "smaller samples": weighed.sizes}
    return listed([counted(row.of, name) for name, row in others.items() if row.of])
