"""Sentences that follow from the curvature of a model's own predictions."""

from curvimeter.analyses.uncertainty.records.states import SoftmaxRun
from curvimeter.analyses.uncertainty.records.verdict import Curvature, SoftmaxVerdict
from curvimeter.report.words import listed, with_interval
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, side_of

DIRECTIONS = {"sectional": "Over all planes", "along_text": "In the plane along the text"}
NULLS = {
    "dealt": "dealt probabilities",
    "gaussian": "Gaussian rows",
    "untrained": "the untrained model",
}
BASELINES = {"entropy": "entropy", "probabilities": "entropy, confidence and tail"}
_SHAPES = {"positive": "curved like a sphere", "negative": "curved like a saddle", "flat": "flat"}
_SET_AGAINST = {
    0: "no null",
    1: "one null of equal entropy",
    2: "two nulls of equal entropy",
    3: "three nulls of equal entropy",
}


def claim_name(key: str) -> str:
    if key.startswith("domain/"):
        return f"another domain ({key.removeprefix('domain/')})"
    return key.replace("_", " ")


def headline(verdict: SoftmaxVerdict) -> str:
    overall, along = (
        _SHAPES.get(verdict.curvature[direction]["verdict"], "of unresolved curvature")
        for direction in DIRECTIONS
    )
    shape = (
        f"{overall}, both overall and" if overall == along else f"{overall} overall, and {along}"
    )
    opening = f"Its predictions lie in a space that is {shape} along the text."
    return " ".join([opening, *_what_the_nulls_show(verdict.curvature["sectional"])])


def answers(verdict: SoftmaxVerdict) -> list[str]:
    by_direction = [_of_a_direction(verdict.curvature[key], key) for key in DIRECTIONS]
    return [*by_direction, *_of_the_claims(verdict)]


def methods(run: SoftmaxRun, verdict: SoftmaxVerdict) -> str:
    nulls = _SET_AGAINST[len(verdict.curvature["sectional"]["nulls"])]
    return (
        f"The sectional curvature of the Fisher metric of {run.model}'s softmax ({run.precision}, "
        f"{verdict.dimension:,} dimensions) was measured at {verdict.states:,} states of "
        f"{run.sources[0]}. Medians were set against {nulls}, with 95% intervals from a bootstrap "
        f"over {verdict.units:,} {run.units}."
    )


def _what_the_nulls_show(curvature: Curvature) -> list[str]:
    nulls = curvature["nulls"]
    if not nulls:
        return ["No null was measured, and every softmax is curved, so this alone says little."]
    is_curved = curvature["verdict"] in ("positive", "negative")
    if not (is_curved and "dealt" in nulls and nulls["dealt"]["share"]["interval"]):
        return []
    share = nulls["dealt"]["share"]["value"]
    opening = "But the" if share >= 0.5 else "The"
    said = f"{opening} same probabilities, dealt to tokens at random, show {share:.0%} of the first"
    if "untrained" in nulls and not side_of(nulls["untrained"]["difference"]):
        said += ", and an untrained model cannot be told apart"
    return [f"{said}."]


def _of_a_direction(curvature: Curvature, direction: str) -> str:
    median = with_interval(curvature["median"], "+.3f")
    said = f"{DIRECTIONS[direction]}, curvature is {curvature['verdict']}: the median is {median}."
    if curvature["median"]["interval"] is None:
        return (
            f"{said} An interval needs states from {MIN_DOCUMENTS} documents or passages, so "
            "measure more states, or add text."
        )
    if curvature["verdict"] == "unresolved":
        said += " More states would narrow it."
    elif curvature["verdict"] != "flat" and "dealt" in curvature["nulls"]:
        share = with_interval(curvature["nulls"]["dealt"]["share"], ".0%")
        said += f" The same probabilities, dealt to tokens at random, show {share} of that."
    by_side: dict[int, list[str]] = {-1: [], 1: [], 0: []}
    for null, test in curvature["nulls"].items():
        if test["difference"]["interval"]:
            by_side[side_of(test["difference"])].append(NULLS[null])
    relations = {-1: "lies below", 1: "lies above", 0: "cannot be told from"}
    parts = [f"{relations[side]} {listed(names)}" for side, names in by_side.items() if names]
    return f"{said} At equal entropy it {', and '.join(parts)}." if parts else said


def _of_the_claims(verdict: SoftmaxVerdict) -> list[str]:
    said = []
    for key, by_baseline in verdict.claims.items():
        over_entropy, over_all = by_baseline["entropy"], by_baseline["probabilities"]
        if not (over_entropy and over_all):
            said.append(f"Too few documents show whether it detects {claim_name(key)}.")
            continue
        adds = side_of(over_entropy["added"]) > 0
        sentence = (
            f"In detecting {claim_name(key)} it {'adds' if adds else 'adds nothing clear'} to "
            f"entropy: {with_interval(over_entropy['added'], '+.3f')} AUROC"
        )
        if adds and side_of(over_all["added"]) <= 0:
            sentence += ", but nothing clear once confidence and tail are known"
        said.append(f"{sentence}.")
    return said
