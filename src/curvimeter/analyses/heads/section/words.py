"""Sentences that follow from a branch's numbers."""

import math
from collections.abc import Mapping

from curvimeter.analyses.heads.records.evaluation import Evaluated
from curvimeter.analyses.heads.records.probe import Probed, Separation, Trend, Twin
from curvimeter.report.words import listed, with_interval
from curvimeter.stats.bootstrap import Estimate, agreed_side, side_of
from curvimeter.stats.verdicts import Decision

_FLAT_BY_CONSTRUCTION = "diagonal", "constant"
_FAILURES = {
    "above_margin": "it may lie below the flat margin",
    "above_null": "not every seed exceeds the null",
    "seeds_agree": "the seeds disagree",
}
_WAYS_FORWARD = {
    "above_null": "The model's own metric (softmax in params.yaml) needs no fit.",
    "seeds_agree": "More heads.steps or text.train_tokens may bring the seeds together.",
    "above_margin": "More heads.seeds would narrow the interval.",
}


def headline(probes: Mapping[str, Probed]) -> str:
    said, constant = [], []
    for name, probe in probes.items():
        if probe.metric in _FLAT_BY_CONSTRUCTION:
            constant.append(name)
        elif probe.flat_twin:
            said.append(
                f"{name} cannot be tested: its loss cannot tell curved from flat, since an exactly "
                "flat metric gives the same confidences."
            )
        else:
            said.append(f"{name} is {probe.verdict}{_caveat(probe)}.")
    if constant:
        verb = "are" if len(constant) > 1 else "is"
        said.append(f"{listed(constant)} {verb} flat by construction.")
    return " ".join(said)


def evaluation_sentences(evaluation: Evaluated) -> dict[str, str]:
    shifts = evaluation.detection.values()

    def brier_against(rival: str, name: str) -> str:
        difference = evaluation.test["manifold_minus"][rival]["brier"]
        relation = {-1: "better than", 0: "no different from", 1: "worse than"}[side_of(difference)]
        return f"{relation} {name} ({with_interval(difference, '+.4f')})"

    def span_of_aurocs(detector: str) -> str:
        values = [shift["scores"][detector]["auroc"]["value"] for shift in shifts]
        defined = [value for value in values if value is not None] or [math.nan]
        return f"{min(defined):.2f} to {max(defined):.2f}"

    brier = with_interval(evaluation.test["confidence"]["manifold"]["brier"], ".4f")
    softmax = brier_against("softmax", "the softmax's")
    mlp = brier_against("mlp", "that of a plain MLP on the same inputs")
    detected = sum(side_of(shift["scores"]["curvature"]["auroc"], 0.5) > 0 for shift in shifts)
    best = sum(side_of(shift["curvature_minus_best_rival"]) > 0 for shift in shifts)
    change = evaluation.thresholds["local_minus_global"]
    outcome = {-1: "beat", 0: "cannot be told from", 1: "do worse than"}[side_of(change)]
    said = {
        "calibration": f"Its Brier score, {brier}, is {softmax} and {mlp}.",
        "detection": (
            f"Curvature detects shifted text above chance in {detected} of {len(shifts)} sets "
            f"(AUROC {span_of_aurocs('curvature')}; "
            f"{span_of_aurocs('curvature_without_distance')} without the distance axis) and beats "
            f"the best simple score in {best} of {len(shifts)} "
            f"(Mahalanobis distance: {span_of_aurocs('mahalanobis')})."
        ),
        "thresholds": (
            f"Thresholds local to curvature regions {outcome} one global threshold: at "
            f"{evaluation.thresholds['coverage']:.0%} coverage the error rate changes by "
            f"{with_interval(change, '+.4f')}."
        ),
    }
    if evaluation.metric in _FLAT_BY_CONSTRUCTION:
        cause = "cannot be tested, since its curvature is zero everywhere."
        said["detection"] = f"Whether curvature detects shifted text {cause}"
        said["thresholds"] = f"Whether local thresholds are better {cause}"
    if change["interval"] is None:
        cause = "cannot be tested, since the test text is one document."
        said["calibration"] = f"Its Brier score is {brier}. How that compares with others' {cause}"
        said["detection"] = f"Whether curvature detects shifted text {cause}"
        said["thresholds"] = f"Whether local thresholds are better {cause}"
    return said


def probe_sentences(probe: Probed) -> dict[str, str]:
    twin = probe.flat_twin
    said = {"verdict": _of_the_twin(twin) if twin else verdict_sentence(probe.curvature)}
    if random := probe.curvature.get("random_logits"):
        said["random_logits"] = (
            f"Its scalar curvature {'differs' if random['different'] else 'is no different'} from "
            f"that of Gaussian logits of the same entropy ({random['scalar']:+.2f}; the difference "
            f"is {with_interval(random['difference'], '+.2f')})."
        )
    shape = _trend(probe.density["flatter"], "flatter", "more curved")
    cost = _trend(probe.density["cheaper"], "cheaper", "dearer")
    said["density"] = f"Where training data is dense, the space is {shape}, and it is {cost}."
    if probe.metric in _FLAT_BY_CONSTRUCTION:
        said["density"] = (
            "Whether dense regions are flat or cheap cannot be tested, since its metric is the "
            "same everywhere."
        )
    for file, by_place in probe.word_senses.items():
        if separation := by_place["sentence_end"]:
            said[f"senses_{file}"] = _senses(file, separation, probe.metric)
    return said


def verdict_sentence(decision: Decision) -> str:
    size = Estimate(value=decision["size"], interval=decision["size_interval"])
    measured = f"the size of its curvature is {with_interval(size, '.2f')}"
    null = f"the flat null's ceiling is {decision['null']['ceiling']:.2f}"
    if decision["verdict"] == "flat":
        if not any(decision["sizes"]):
            return "Flat: its metric is the same everywhere, so it cannot be curved."
        said = f"Flat: {measured}, below the margin of {decision['flat_margin']}."
        if decision["null"]["ceiling"] > decision["flat_margin"]:
            said += f" But {null}, so the test could not have shown a curvature below that."
        return said
    if decision["verdict"] == "curved":
        scalar = Estimate(value=decision["scalar"], interval=decision["scalar_interval"])
        return (
            f"Curved, with {decision['sign']} sign: {measured} where {null}, "
            f"and its scalar curvature is {with_interval(scalar, '+.2f')}."
        )
    failed = {name for name, is_met in decision["criteria"].items() if not is_met}
    reasons = " and ".join(text for name, text in _FAILURES.items() if name in failed)
    way_forward = next(text for name, text in _WAYS_FORWARD.items() if name in failed)
    return f"Undetermined, because {reasons}: {measured}, and {null}. {way_forward}"


def _of_the_twin(twin: Twin) -> str:
    return (
        "Undetermined, and no amount of data could decide it. Its flat twin gives the same "
        f"confidence at {twin['tokens']} held-out tokens, to within "
        f"{twin['confidence_difference']:.0e}. The twin's Riemann tensor is at most "
        f"{twin['riemann']:.0e}, where the head's reaches {twin['riemann_of_the_head']:.2g}. The "
        f"article's rule calls the flat twin {twin['published_verdict']}."
    )


def _caveat(probe: Probed) -> str:
    """What the headline must add to a verdict, as a clause."""
    evidence, random = probe.curvature, probe.curvature.get("random_logits")
    if probe.verdict == "curved" and random and not random["different"]:
        return ", but random logits look the same"
    if probe.verdict == "curved" and random and abs(random["scalar"]) > evidence["flat_margin"]:
        degree = "less" if abs(random["scalar"]) < abs(evidence["scalar"]) else "more"
        return f", but so is the space of random logits, if {degree} so"
    if probe.verdict == "undetermined" and not evidence["criteria"]["above_null"]:
        return ", since heads fitted to flat data can bend as much"
    if probe.verdict == "flat" and evidence["null"]["ceiling"] > evidence["flat_margin"]:
        return ", though slight curvature would go unseen"
    return ""


def _trend(trend: Trend, less: str, more: str) -> str:
    """Whether a quantity falls with density, which is called `less`, or rises, called `more`."""
    if all(rho is None or math.isnan(rho) for rho in trend["by_seed"]):
        return f"no {less} (it is the same everywhere)"
    side = agreed_side(trend["spearman"], trend["by_seed"])
    finding = {-1: less, 0: f"not reliably {less}", 1: more}[side]
    return f"{finding} (ρ = {with_interval(trend['spearman'], '+.2f')})"


def _senses(file: str, separation: Separation, metric: str) -> str:
    learned, diagonal = separation["metric"], separation["diagonal"]
    gain = side_of(separation["metric_minus_diagonal"])
    relation = {1: "above", 0: "no different from", -1: "below"}[gain]
    are_apart = learned["p_value"] <= 0.05 and side_of(learned["ratio"], 1) > 0
    if learned["ratio"]["interval"] is None:
        return f"Whether senses lie apart cannot be tested on the {file} sentences, of one word."
    further = "further" if are_apart else "not clearly further"
    said = (
        f"At the ends of the {file} sentences, two senses lie {further} apart than two contexts of "
        f"one sense: the ratio is {with_interval(learned['ratio'])} (p = {learned['p_value']:.2g})"
    )
    if metric == "diagonal":
        return f"{said}."
    return f"{said}, {relation} the diagonal's {diagonal['ratio']['value']:.3f}."
