"""The tables behind a sweep's answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from curvimeter.analyses.corpus.records.sweep import AtASetting, Sweep
from curvimeter.analyses.corpus.section import controls
from curvimeter.analyses.corpus.section.sweep_verdicts import weighed_at
from curvimeter.analyses.corpus.section.weighing import (
    NEEDS_NO_ORDER,
    RESTS_ON_REPEATS,
    difference_in,
)
from curvimeter.report.tables import Estimated, Number, Range, Row, Table, Words
from curvimeter.report.words import GRAPH_STATISTICS, counted, estimate_in, listed, yes_or_no

Judged = Sequence[Mapping[str, Any]]  # a row for each text, setting and statistic


def label_of(setting: AtASetting) -> str:
    return ", ".join(
        f"{key.rpartition('.')[2]}={'null' if value is None else value}"
        for key, value in setting["values"].items()
    )


def by_verdict(sweeps: Mapping[str, Sweep], judged: Judged) -> Table:
    rows: list[Row] = [
        {
            **_keys(sweeps, row["corpus"], row["setting"], row["statistic"]),
            Number("Tokens", ","): row["tokens"],
            Number("Edges", ","): row["edges"],
            Estimated("The text", "+.3f"): estimate_in(row, "value"),
            Range("Rewired graphs", "+.3f"): [row["null_low"], row["null_high"]],
            Range("Shuffled text", "+.3f"): [row["shuffled_low"], row["shuffled_high"]],
            Words("Verdict"): row["verdict"],
        }
        for row in judged
    ]
    said = []
    for statistic, name in controls.NAMES.items():
        counts = Counter(row["verdict"] for row in judged if row["statistic"] == statistic)
        of_each = listed(
            [f"“{verdict}” in {counted(count, 'settings')}" for verdict, count in counts.items()]
        )
        said.append(f"For {name}, the verdict is {of_each}.")
    note = (
        "Each null shows its 95% range. A verdict names a side of the rewired graphs only if "
        "the difference also depends on the order of words, and outlasts dropping repeated "
        "passages. It allows for its setting's three statistics, and the answer at the top "
        "also for the number of settings. “Needs no word order” means that shuffled text "
        "cannot be told from it, or differs from its own rewired graphs by about as much. "
        "“Rests on repeats” means that over half of the difference goes with the repeated "
        "passages."
    )
    keys = 2 + (len(sweeps) > 1)
    return Table("What does each setting show?", " ".join(said), rows, note, keys)


def differences(sweeps: Mapping[str, Sweep], judged: Judged) -> Table:
    rows: list[Row] = [
        {
            **_keys(sweeps, name, label_of(setting), statistic),
            Number("Minus rewired graphs", "+.4f"): weighed.test["difference"],
            Words("Beyond them, once corrected"): yes_or_no(weighed.differs),
            Number("The same difference once shuffled", "+.4f"): weighed.when_shuffled,
            Number("The same without repeats", "+.4f"): difference_in(
                setting["without_repeats"], statistic, "rewired"
            ),
        }
        for name, sweep in sweeps.items()
        for setting in sweep.settings
        for statistic, weighed in weighed_at(setting).items()
    ]
    counts = Counter(row["verdict"] for row in judged)
    said = (
        f"Of {len(rows)} differences from rewired graphs, {counts[NEEDS_NO_ORDER]} fail for "
        f"needing no word order, and {counts[RESTS_ON_REPEATS]} for resting on repeats."
    )
    note = (
        "Shuffling must change a difference by half or more. Half of it, and of the difference "
        "from shuffled text, must remain once repeated passages are dropped."
    )
    title = "Do the differences come from word order, or from repeats?"
    if not rows:
        return Table(title, "It cannot be tested at any setting.", rows)
    return Table(title, said, rows, note, keys=2 + (len(sweeps) > 1))


def _keys(sweeps: Mapping[str, Sweep], text: str, setting: str, statistic: str) -> Row:
    """The columns that say which row this is. A lone text needs none."""
    return {
        **({Words("Text"): text} if len(sweeps) > 1 else {}),
        Words("Setting"): setting.replace("=", " = "),
        Words("Statistic"): GRAPH_STATISTICS[statistic],
    }
