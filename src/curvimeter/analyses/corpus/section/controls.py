"""The tables behind question 1's answer: the nulls, other settings and smaller samples."""

from typing import Any

from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE, Size
from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.records.sensitivity import Trial
from curvimeter.analyses.corpus.section.answer import has_settled, weighed_of, why_it_fails
from curvimeter.analyses.corpus.section.weighing import (
    LEAST_EDGES,
    Reversals,
    difference_in,
    is_another_graph,
    shuffle_of_order,
)
from curvimeter.report.rows import against_the_null
from curvimeter.report.tables import Estimated, Number, Row, Table, Words
from curvimeter.report.words import (
    GRAPH_STATISTICS,
    among_its_nulls,
    counted,
    listed,
    number,
    yes_or_no,
)
from curvimeter.text.shuffling import STRETCH

NULLS = {
    "rewired": "rewired graphs",
    "shuffled": "fully shuffled text",
    "within_documents": "locally shuffled text",
}
NAMES = {
    "mean": "mean curvature",
    "share_positive": "the share of positive edges",
    "gap": "the community gap",
}
_STATISTICS = {
    **{statistic: GRAPH_STATISTICS[statistic] for statistic in ON_THE_CURVE},
    "dice": "Mean Dice score",
    "weighted": "Mean κ, weighted by counts",
}
_SETTINGS = {
    "min_count": "Least count of a bigram",
    "vocabulary_cap": "Most tokens in the graph",
    "pmi_floor": "Least PMI of a bigram",
}


def against_the_nulls(results: CorpusResults) -> Table:
    rows: list[Row] = []
    for statistic, name in _STATISTICS.items():
        for null, tests in results.controls.items():
            if test := tests.get(statistic):
                interval = results.document_intervals.get(statistic)
                rows.append(
                    {
                        Words("Statistic"): name,
                        Words("Null"): NULLS.get(null, null),
                        Estimated("The text", "+.3f"): {
                            "value": test["observed"],
                            "interval": interval,
                        },
                        **against_the_null(test),
                    }
                )
    means = {NULLS.get(null, null): tests.get("mean") for null, tests in results.controls.items()}
    note = (
        "Each null's graph has its own communities. Full shuffling keeps only how often each "
        "token occurs."
    )
    if "within_documents" in results.controls:
        note += (
            f" Local shuffling moves whole words within stretches of {STRETCH}, so it keeps "
            "spelling, and topics that last longer than that."
        )
    return Table(
        "Does the text differ from its nulls?",
        f"At the chosen settings, its mean curvature {among_its_nulls(means)}. The nulls vary so "
        "little that nearly any text differs from them in something, so that alone shows little.",
        rows,
        note,
        keys=2,
    )


def what_holds_up(results: CorpusResults) -> Table:
    weighed = weighed_of(results)
    rows: list[Row] = [
        {
            Words("Statistic"): GRAPH_STATISTICS[statistic],
            Number("Minus rewired graphs", "+.4f"): each.test["difference"],
            Words("Beyond them, once corrected"): yes_or_no(each.differs),
            Words("Beyond shuffled text"): yes_or_no(each.beyond_shuffles),
            Number("The same difference once shuffled", "+.4f"): each.when_shuffled,
            Words("Holds without repeats"): yes_or_no(each.outlasts_repeats, "not tried"),
            Number("Settings and samples counted", "d"): each.settings.of + each.sizes.of,
            Number("Of those, reversed", "d"): each.settings.opposite + each.sizes.opposite,
            Words("Robust"): yes_or_no(each.is_robust),
        }
        for statistic, each in weighed.items()
    ]
    robust = [NAMES[statistic] for statistic, each in weighed.items() if each.is_robust]
    said = [
        f"Yes, in {listed(robust)}." if robust else "No." if weighed else "It cannot be tested."
    ]
    for statistic, each in weighed.items():
        if not each.is_robust:
            said.append(f"In {NAMES[statistic]}, {why_it_fails(each)}.")
    shuffle = shuffle_of_order(results.controls)
    note = (
        f"Once shuffled, the difference is that of {NULLS[shuffle]} from its own rewired graphs. "
        "A difference is robust if it is beyond both nulls, after Holm's correction, and shuffling "
        "changes it by half or more. No other setting or smaller sample may reverse it, and two "
        "settings at least must count. Only its sign is checked in those."
    )
    if results.without_repeats:
        note += (
            " Half of it must also remain once repeated passages are dropped, which leaves "
            f"{results.without_repeats['tokens']:,} tokens."
        )
    return Table("Does any difference from rewired graphs hold up?", " ".join(said), rows, note)


def at_other_settings(results: CorpusResults) -> Table:
    rows: list[Row] = [
        {
            Words("Setting"): _SETTINGS.get(trial["setting"], trial["setting"]),
            Number("Value", "g"): trial["value"],
            **_of_another_graph(trial, trial.get("ollivier"), results),
            Number("Mean Dice score"): trial.get("dice"),
        }
        for trial in results.sensitivity
    ]
    said = _reversed(
        {name: each.settings for name, each in weighed_of(results).items()}, "other settings"
    )
    mean = results.measures["ollivier"]["mean"]
    if opposite := sum(trial.get("ollivier", 0) * mean < 0 for trial in results.sensitivity):
        said += f" Mean curvature itself changes sign in {opposite} of the rows."
    return Table("Do the settings matter?", said, rows, _NOTE_ON_OTHER_GRAPHS, keys=2)


def in_smaller_samples(results: CorpusResults) -> Table:
    rows: list[Row] = [
        {
            Number("Tokens", ","): size["tokens"],
            **_of_another_graph(size, size["values"]["observed"].get("mean"), results),
        }
        for size in results.growth
    ]
    said = "It cannot be told, which takes 20 documents and a graph from half of them."
    if (is_settled := has_settled(results, "mean")) is not None:
        half, whole = results.growth[-2:]
        means = (number(size["values"]["observed"]["mean"] or 0, "+.3f") for size in (half, whole))
        differences = (
            number(difference_in(size, "mean", "rewired") or 0, "+.3f") for size in (half, whole)
        )
        said = (
            f"{'As far as this text shows, yes' if is_settled else 'No'}. From half of the text to "
            f"all of it, mean curvature goes from {' to '.join(means)}, and its difference from a "
            f"rewired graph from {' to '.join(differences)}. Sampling alone "
            f"{'can' if is_settled else 'does not'} explain that."
        )
    sizes = {name: each.sizes for name, each in weighed_of(results).items()}
    if reversed_ := [NAMES[name] for name, row in sizes.items() if row.opposite]:
        said += (
            " In a smaller sample, the difference from a rewired graph changes sign for "
            f"{listed(reversed_)}."
        )
    note = f"{_NOTE_ON_OTHER_GRAPHS} The whole text is set against the mean of its rewired graphs."
    return Table("Has the answer settled?", said, rows, note)


def inside_and_between(results: CorpusResults) -> Table:
    tests, rows, said = results.controls["rewired"], [], []
    for groups, has_two_modes in results.two_modes.items():
        prefix = "domain_" if groups == "domains" else ""
        names = {
            "intra": "Mean κ inside",
            "inter": "Mean κ between",
            "valley": "Depth of the valley",
        }
        for statistic, name in names.items():
            if test := tests.get(prefix + statistic):
                rows.append(
                    {
                        Words("Groups"): groups,
                        Words("Statistic"): name,
                        Number("The text", "+.3f"): test["observed"],
                        **against_the_null(test),
                    }
                )
        said.append(f"By {groups}, {yes_or_no(has_two_modes, 'it cannot be tested')}.")
    return Table(
        "Do edges inside groups and between them form two separate peaks?",
        " ".join(said),
        rows,
        "That needs a positive mean inside, a negative one between, and a valley in the "
        "histogram of κ that is deeper than in rewired graphs.",
        keys=2,
    )


_NOTE_ON_OTHER_GRAPHS = (
    "A difference is that from one rewired graph, so its sign is unsure if it is small. A row is "
    f"counted if its graph is not the chosen one, and has {LEAST_EDGES} edges or more."
)


def _of_another_graph(
    row: Trial | Size, mean: float | None, results: CorpusResults
) -> dict[Words, Any]:
    headings = {"mean": "mean κ", "share_positive": "share positive", "gap": "community gap"}
    return {
        Number("Edges", ","): row["edges"],
        Number("Mean κ", "+.3f"): mean,
        **{
            Number(f"Difference in {heading}", "+.4f"): difference_in(row, statistic, "rewired")
            for statistic, heading in headings.items()
        },
        Words("Is counted"): yes_or_no(is_another_graph(row, results.edges)),
    }


def _reversed(by_statistic: dict[str, Reversals], others: str) -> str:
    tried = max((row.of for row in by_statistic.values()), default=0)
    if not tried:
        return f"It cannot be told, since no {others} give a graph that counts."
    turned = [
        f"in {row.opposite} for {NAMES[name]}" for name, row in by_statistic.items() if row.opposite
    ]
    if not turned:
        return (
            f"No: every difference from a rewired graph keeps its sign in {counted(tried, others)}."
        )
    return (
        f"Yes. Among {counted(tried, others)}, the difference from a rewired graph changes sign "
        f"{listed(turned)}."
    )
