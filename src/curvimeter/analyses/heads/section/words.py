"""The answer on the heads, in words and in a small figure."""

from collections import Counter
from collections.abc import Mapping

from matplotlib.figure import Figure

from curvimeter.analyses.heads.records.probe import Probed
from curvimeter.report.glance import Mark, strip
from curvimeter.report.section import Answer
from curvimeter.report.words import capitalised, listed

FLAT_BY_CONSTRUCTION = "diagonal", "constant"
_VERDICTS = {
    "curved": "A space that is learned for it comes out curved.",
    "flat": "A space that is learned for it comes out flat.",
    "undetermined": "Learning that space from data does not settle it.",
}


def answer(probes: Mapping[str, Probed], warning: str = "") -> Answer:
    varying = {
        name: probe for name, probe in probes.items() if probe.metric not in FLAT_BY_CONSTRUCTION
    }
    if not varying:
        reason = "Their distances are the same everywhere, so they could not have been curved."
        return Answer("These networks are built to be flat.", reason, warning=warning)
    learn = (
        "A small network learns"
        if len(probes) == 1
        else f"Each of {len(probes)} small networks learns"
    )
    said = [f"{learn} which predictions to trust, by placing them as points on a map."]
    if constant := len(probes) - len(varying):
        said.append(f"Of the maps, {constant} {'is' if constant == 1 else 'are'} built to be flat.")
    of_each_metric = Counter(probe.metric for probe in varying.values())
    for name, probe in varying.items():
        which = f" ({name})" if of_each_metric[probe.metric] > 1 else ""
        subject = "It" if len(probes) == 1 else "One" if len(said) == 1 else "Another"
        said.append(f"{subject}{which} {_kind(probe)[0]}. {_finding(probe)}.")
    verdicts = {probe.verdict for probe in varying.values()}
    verdict = _VERDICTS[verdicts.pop() if len(verdicts) == 1 else "undetermined"]
    return Answer(verdict, " ".join(said), warning=warning)


def at_a_glance(probes: Mapping[str, Probed]) -> Figure | None:
    """A dot for each seed of the first head of each kind, above what it is set against."""
    marks = []
    shown = set(FLAT_BY_CONSTRUCTION)
    for probe in probes.values():
        if probe.metric in shown:
            continue
        shown.add(probe.metric)
        evidence, (_, label) = probe.curvature, _kind(probe)
        marks.append(Mark(f"{label}, {len(evidence['sizes'])} trainings", evidence["sizes"]))
        if probe.flat_twin:
            marks.append(Mark("A flat map, same confidences", [0], is_null=True))
        elif probe.verdict == "curved" and (random := evidence.get("random_logits")):
            marks.append(Mark("The same on random probabilities", random["sizes"], is_null=True))
        else:
            marks.append(Mark("The same on flat data", evidence["null"]["sizes"], is_null=True))
    return strip(marks, "amount of curvature (0 is flat)", from_zero=True) if marks else None


def for_each(findings: Mapping[str, str]) -> str:
    """From a clause for each head. Those that have the same share a sentence.

    >>> for_each({"a": "no", "b": "yes", "c": "no"}), for_each({"a": "no", "b": "no"})
    ('For a and c, no. For b, yes.', 'No.')
    """
    by_finding: dict[str, list[str]] = {}
    for name, finding in findings.items():
        by_finding.setdefault(finding, []).append(name)
    if len(by_finding) == 1:
        return f"{capitalised(next(iter(by_finding)))}."
    return " ".join(f"For {listed(names)}, {finding}." for finding, names in by_finding.items())


def is_curved_on_random_too(probe: Probed) -> bool:
    random = probe.curvature.get("random_logits")
    if probe.verdict != "curved" or not random:
        return False
    return random["size"] > probe.curvature["flat_margin"]


def _kind(probe: Probed) -> tuple[str, str]:
    """What a head whose metric varies does, in a sentence and in a figure."""
    if probe.metric == "fisher_rao":
        return "follows the model's probabilities", "Follows probabilities"
    return "may take any shape", "Any shape"


def _finding(probe: Probed) -> str:
    evidence, random = probe.curvature, probe.curvature.get("random_logits")
    if probe.flat_twin:
        return "Its bending shows nothing, since a flat map would give the very same confidences"
    if probe.verdict == "curved" and random and not random["different"]:
        return "It is curved, but it looks the same on random probabilities"
    if is_curved_on_random_too(probe):
        return "It is curved, but random probabilities curve it too, so being curved proves nothing"
    if probe.verdict == "undetermined" and not evidence["criteria"]["above_null"]:
        return "Its shape is undetermined, since it can bend as much on flat data"
    if probe.verdict == "flat" and evidence["null"]["ceiling"] > evidence["flat_margin"]:
        return "It is flat, though slight curvature would go unseen"
    return f"It is {probe.verdict}"
