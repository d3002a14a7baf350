"""Sentences that follow from the curvature of a model's own predictions."""

import math

from curvimeter.analyses.uncertainty.records.states import (
    AT_EQUAL_ENTROPY,
    TYPOS,
    UNRELATED,
    SoftmaxRun,
)
from curvimeter.analyses.uncertainty.records.verdict import AgainstNull, Curvature, SoftmaxVerdict
from curvimeter.report.words import BARELY_TRAINED, listed, predicts_poorly, with_interval
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, side_of

DIRECTIONS = {"sectional": "Over all planes", "along_text": "In the plane along the text"}
NULLS = {
    "dealt": "dealt probabilities",
    "gaussian": "Gaussian rows",
    "untrained": "the untrained model",
    UNRELATED: "planes from unrelated text",
}
_BASELINES = {"entropy": ["entropy"], "probabilities": ["entropy", "confidence", "tail"]}
_SHAPES = {"positive": "curved like a sphere", "negative": "curved like a saddle", "flat": "flat"}
DRAW_MARGIN, DRAW_SHARE = 0.02, 0.05  # the greater of the first, and that share of the null
_LEADING = 10  # the number of directions that the headline speaks of


def claim_name(key: str) -> str:
    if key.startswith("domain/"):
        return f"another domain ({key.removeprefix('domain/')})"
    return "predictions that a typo flips" if key == TYPOS else key.replace("_", " ")


def baseline_name(claim: str, baseline: str) -> str:
    return listed([*_BASELINES[baseline], *(["margin"] if claim == TYPOS else [])])


def headline(run: SoftmaxRun, verdict: SoftmaxVerdict) -> str:
    overall = verdict.curvature["sectional"]
    said = [BARELY_TRAINED] if predicts_poorly(run.perplexity, run.vocabulary) else []
    if overall["median"]["interval"] is None:
        return " ".join([*said, "It cannot be tested: too few documents gave a usable state."])
    shape = _SHAPES.get(overall["verdict"], "of unresolved curvature")
    said.append(f"Over all directions, its predictions lie in a space that is {shape}.")
    said += _what_the_nulls_show(overall)
    if leading := verdict.leading.get(str(_LEADING)):
        said += _among_the_leading(leading)
    return " ".join([*said, *_along_the_text(verdict.curvature["along_text"])])


def answers(run: SoftmaxRun, verdict: SoftmaxVerdict) -> list[str]:
    by_direction = [_of_a_direction(verdict.curvature[key], key) for key in DIRECTIONS]
    return [*by_direction, *_of_the_claims(verdict), *_of_the_domains(run, verdict)]


def methods(run: SoftmaxRun, verdict: SoftmaxVerdict) -> str:
    said = (
        f"The sectional curvature of the Fisher metric of {run.model}'s softmax ({run.precision}, "
        f"{verdict.dimension:,} dimensions) was measured at {verdict.states:,} states of "
        f"{run.sources[0]}."
    )
    if nulls := verdict.curvature["along_text"]["nulls"]:
        names = listed(
            [f"{NULLS[null]} ({test['states']:,} states)" for null, test in nulls.items()]
        )
        said += f" Medians were set against {names}, at equal entropy."
    if verdict.curvature["sectional"]["median"]["interval"]:
        said += f" The 95% intervals are from a bootstrap over {verdict.units:,} {run.units}."
    return said


def adds(verdict: SoftmaxVerdict, claim: str, baseline: str) -> bool:
    test = verdict.claims[claim][baseline]
    return bool(test and side_of(test["added"]) > 0)


def side_against(null: str, test: AgainstNull) -> int:
    """+1 if the model lies above the null, −1 if below, and 0 if they cannot be told apart.

    Random weights are drawn once, and two draws differ by more than an interval over documents
    allows. So a difference from them must also pass a margin.
    """
    margin = 0.0
    if null in ("untrained", "gaussian") and _is_tested(test):
        margin = max(DRAW_MARGIN, DRAW_SHARE * abs(test["median"]["value"]))
    if side_of(test["difference"], margin) > 0:
        return 1
    return -1 if side_of(test["difference"], -margin) < 0 else 0


def _is_tested(test: AgainstNull) -> bool:
    return test["difference"]["interval"] is not None


def _what_the_nulls_show(curvature: Curvature) -> list[str]:
    nulls, said = curvature["nulls"], []
    if not nulls:
        return ["No null was measured, and nearly every softmax is curved, so that says little."]
    if curvature["verdict"] not in ("positive", "negative"):
        return []
    if "dealt" in nulls and _is_tested(dealt := nulls["dealt"]):
        share = dealt["share"]["value"]
        remains = f"{share:.0%} of that remains"
        if not side_of(dealt["difference"]):
            remains = "it cannot be told from what remains"
        elif share > 1:
            remains = "it is stronger still"
        elif share <= 0:
            remains = "it changes sign"
        sentence = f"{remains} when the probabilities are shuffled among the words"
        least, _ = dealt["share"]["interval"] or (0, 0)
        reflects = ", so it mostly reflects how confident the model is" if least >= 0.5 else ""
        said.append(f"{sentence[0].upper()}{sentence[1:]}{reflects}.")
    if untrained := nulls.get("untrained"):
        if not _is_tested(untrained):
            said.append("Against an untrained model it cannot be tested.")
        elif side_against("untrained", untrained):
            said.append("Its median differs from an untrained model's, at equal confidence.")
        else:
            said.append("Its median cannot be told from an untrained model's, at equal confidence.")
    return said


def _among_the_leading(test: AgainstNull) -> list[str]:
    side = side_of(test["model"])
    if not (side and _is_tested(test)):
        return []
    model, null = test["model"]["value"], test["median"]["value"]
    shuffled = f"as it also is with shuffled probabilities ({null:+.2f})"
    if side_of(test["median"]) != side:
        shuffled = f"where shuffled probabilities give {null:+.2f}"
    return [
        f"In the {_LEADING} directions that change a prediction most, it is "
        f"{_SHAPES['positive' if side > 0 else 'negative']} ({model:+.2f}), {shuffled}."
    ]


def _along_the_text(curvature: Curvature) -> list[str]:
    test = curvature["nulls"].get(UNRELATED)
    if not test:
        return []
    opening = "The plane along the text"
    if not _is_tested(test):
        return [f"{opening} cannot be tested against those of unrelated text."]
    if not (side := side_of(test["difference"])):
        return [f"{opening} cannot be told from those of unrelated text."]
    return [
        f"{opening} has {abs(test['difference']['value']):.2g} {'more' if side > 0 else 'less'} "
        f"curvature than those of unrelated text, which have {test['median']['value']:+.2f}."
    ]


def _of_a_direction(curvature: Curvature, direction: str) -> str:
    median = with_interval(curvature["median"], "+.3f")
    said = f"{DIRECTIONS[direction]}, curvature is {curvature['verdict']}: the median is {median}."
    if curvature["median"]["interval"] is None:
        return (
            f"{said} An interval needs states from {MIN_DOCUMENTS} documents or passages, so "
            "measure more states, or add text."
        )
    dealt = curvature["nulls"].get("dealt")
    if curvature["verdict"] == "unresolved":
        said += " More states would narrow it."
    elif curvature["verdict"] != "flat" and dealt and "model" in dealt and _is_tested(dealt):
        said += (
            f" On the {dealt['states']} states that have the null it is "
            f"{dealt['model']['value']:+.3f}, and with their probabilities dealt to tokens at "
            f"random {dealt['median']['value']:+.3f}, or {with_interval(dealt['share'], '.0%')}."
        )
    by_relation: dict[str, list[str]] = {}
    for null, test in curvature["nulls"].items():
        relation = "cannot be tested against"
        if _is_tested(test):
            side = side_against(null, test)
            relation = {-1: "lies below", 1: "lies above", 0: "cannot be told from"}[side]
            if not side and side_of(test["difference"]):
                relation = "is too near, for one draw of random weights, to be told from"
        by_relation.setdefault(relation, []).append(NULLS[null])
    parts = [f"{relation} {listed(names)}" for relation, names in by_relation.items()]
    return f"{said} At equal entropy it {'; and '.join(parts)}." if parts else said


def _of_the_claims(verdict: SoftmaxVerdict) -> list[str]:
    said = []
    for key, by_baseline in verdict.claims.items():
        over_entropy = by_baseline["entropy"]
        if not (over_entropy and by_baseline["probabilities"]):
            said.append(
                f"Whether it detects {claim_name(key)} cannot be tested on so few documents."
            )
            continue
        finding = "adds" if adds(verdict, key, "entropy") else "adds nothing clear"
        sentence = (
            f"In detecting {claim_name(key)} it {finding} to {baseline_name(key, 'entropy')}: "
            f"{with_interval(over_entropy['added'], '+.3f')} AUROC"
        )
        if adds(verdict, key, "entropy") and not adds(verdict, key, "probabilities"):
            sentence += ", but nothing clear once confidence and tail are known"
        if over_entropy.get("floored"):
            sentence += " (an AUROC below chance counts as 0.5)"
        said.append(f"{sentence}.")
    return said


def _of_the_domains(run: SoftmaxRun, verdict: SoftmaxVerdict) -> list[str]:
    domains = verdict.domains
    medians = {name: domain["medians"]["sectional"] for name, domain in domains.items()}
    values = {name: median["value"] for name, median in medians.items() if median["interval"]}
    if len(values) < 2:
        untested = "Whether its domains differ cannot be tested on so few states or documents."
        return [untested] if run.domains else []
    lowest, highest = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    raw, tempered = (
        sum(len(domain["differs_from"][column]) for domain in domains.values()) // 2
        for column in ("sectional", "sectional" + AT_EQUAL_ENTROPY)
    )
    which = f"its {run.domains} domains"
    if len(values) < run.domains:
        which = f"{len(values)} of {which}"
    return [
        f"Among {which}, at {domains[lowest]['states']} states each, the median runs from "
        f"{values[lowest]:+.3f} ({lowest}) to {values[highest]:+.3f} ({highest}). Of "
        f"{math.comb(len(values), 2)} pairs, {raw} are shown to differ, and {tempered} at equal "
        "entropy."
    ]
