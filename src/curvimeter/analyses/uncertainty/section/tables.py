"""The tables on a model's own predictions, each with its conclusion."""

import math

import pandas as pd

from curvimeter.analyses.uncertainty.records.passage import CurvedToken
from curvimeter.analyses.uncertainty.records.states import (
    AT_EQUAL_ENTROPY,
    TYPOS,
    UNRELATED,
    SoftmaxRun,
)
from curvimeter.analyses.uncertainty.records.verdict import AgainstNull, Curvature, SoftmaxVerdict
from curvimeter.analyses.uncertainty.section.words import (
    DRAW_MARGIN,
    DRAW_SHARE,
    LEADING_DIRECTIONS,
    NULLS,
    SHAPES,
    is_tested,
    null_shares_its_sign,
    side_against,
)
from curvimeter.report.tables import Estimated, Number, Row, Table, Token, Words
from curvimeter.report.words import capitalised, listed, number
from curvimeter.stats.bootstrap import side_of

_BASELINES = {"entropy": ["entropy"], "probabilities": ["entropy", "confidence", "tail"]}
_MODEL, _NULL = Estimated("The model", "+.3f"), Estimated("The null", "+.3f")
_DIFFERENCE = Estimated("Model minus null", "+.3f")
_OF_A_NULL = {
    "dealt": "Shuffled probabilities are the model's own, given to tokens at random.",
    "gaussian": "The random output layer is Gaussian, with the covariance of the real one.",
    "untrained": "The untrained model has random weights, and its predictions are sharpened.",
}


def over_all_planes(verdict: SoftmaxVerdict) -> Table:
    curvature = verdict.curvature["sectional"]
    nulls = curvature["nulls"]
    note = ["Medians. A null state has the entropy of the real one that it is paired with."]
    note += [_OF_A_NULL[null] for null in nulls]
    if nulls.keys() & {"gaussian", "untrained"}:
        note.append(
            "Random weights are drawn once, so a difference from them counts only if its whole "
            "interval passes "
            f"{DRAW_MARGIN} and {DRAW_SHARE:.0%} of the null."
        )
    note.append(
        "A null state too near certainty to resolve is lost with its pair. Those are the most "
        "curved, so a null that loses more than a tenth cannot be tested."
    )
    title = "Over all planes, is it more curved than its nulls?"
    return Table(title, _among_its_nulls(curvature), _null_rows(verdict, curvature), " ".join(note))


def along_the_text(verdict: SoftmaxVerdict) -> Table:
    curvature = verdict.curvature["along_text"]
    said = _among_its_nulls(curvature)
    if (test := curvature["nulls"].get(UNRELATED)) and is_tested(test):
        amount = abs(test["difference"]["value"])
        opening = "It is not shown to be."
        if side_of(test["difference"]):
            opening = f"Yes: it differs from {NULLS[UNRELATED]}, by {amount:.2g}."
        said = f"{opening} {said}"
    note = (
        "Medians. That plane holds the state's last two steps. A plane from unrelated text holds "
        "the two steps by which another document would have reached the same state. The other "
        "nulls are as before, and so is the margin that a difference from random weights must pass."
    )
    title = "Is the plane along the text special?"
    return Table(title, said, _null_rows(verdict, curvature), note)


def by_leading_directions(verdict: SoftmaxVerdict) -> Table:
    rows: list[Row] = [
        {Number("Leading directions", "d"): int(count), **_beside_the_null(test)}
        for count, test in verdict.leading.items()
    ]
    has_usual = LEADING_DIRECTIONS in verdict.leading
    count = LEADING_DIRECTIONS if has_usual else next(iter(verdict.leading))
    test = verdict.leading[count]
    side, where = side_of(test["model"]), f"In the {count} directions that change a prediction most"
    said = f"{where}, the sign of its curvature is not clear."
    if side and is_tested(test):
        shuffled = "It is so with shuffled probabilities too."
        if not null_shares_its_sign(test):
            shuffled = "With shuffled probabilities it is not shown to be."
        said = f"{where}, it is {SHAPES['positive' if side > 0 else 'negative']}. {shuffled}"
    note = "Medians over random planes among those directions. The null is shuffled probabilities."
    return Table("What of the directions that matter most?", said, rows, note)


def what_curvature_adds(verdict: SoftmaxVerdict) -> Table:
    rows: list[Row] = [
        {
            Words("Detecting"): _claim_name(claim),
            Words("From"): listed([*_BASELINES[baseline], *(["margin"] if claim == TYPOS else [])]),
            Number("Cases", ","): test["cases"],
            Number("Positive", ","): test["positives"],
            Estimated("AUROC"): test["known"],
            Estimated("Added by curvature", "+.3f"): test["added"],
        }
        for claim, by_baseline in verdict.claims.items()
        for baseline, test in by_baseline.items()
        if test
    ]
    by_finding: dict[str, list[str]] = {}
    for claim, by_baseline in verdict.claims.items():
        adds = [test and side_of(test["added"]) > 0 for test in by_baseline.values()]
        finding = "it adds nothing clear"
        if None in adds:
            finding = "it cannot be tested on so few documents"
        elif adds[0]:
            finding = (
                "it adds to the probabilities"
                if all(adds)
                else "it adds to entropy, but nothing clear once confidence and tail are known"
            )
        by_finding.setdefault(finding, []).append(_claim_name(claim))
    said = " ".join(
        f"In detecting {listed(claims)}, {finding}." for finding, claims in by_finding.items()
    )
    note = (
        "AUROC on held-out documents. In what is added, an AUROC below 0.5 counts as 0.5, so an "
        f"interval can end at 0. The tail is the probability beyond the {verdict.dimension + 1:,} "
        "likeliest tokens. Ambiguous words are set against plain ones in the same English "
        "sentences, which are model-written and model-labelled."
    )
    if TYPOS in verdict.claims:
        note += (
            " A typo swaps two letters in one of the last words, and flips a prediction if the "
            "likeliest token changes. The margin is that token's lead in logits."
        )
    return Table("Does curvature tell anything that the probabilities do not?", said, rows, note, 2)


def by_domain(run: SoftmaxRun, verdict: SoftmaxVerdict) -> Table:
    title, tempered = "Do the text's domains differ?", "sectional" + AT_EQUAL_ENTROPY
    domains = verdict.domains
    tested = [name for name, each in domains.items() if each["medians"]["sectional"]["interval"]]
    if len(tested) < 2:
        return Table(title, "It cannot be tested on so few states or documents.", [])
    rows: list[Row] = [
        {
            Words("Domain"): name,
            Estimated("Entropy", ".2f"): domain["medians"]["entropy"],
            Estimated("Curvature", "+.3f"): domain["medians"]["sectional"],
            Words("Differs from"): listed(domain["differs_from"]["sectional"]) or "none",
            Estimated("At equal entropy", "+.3f"): domain["medians"][tempered],
            Words("Differs there from"): listed(domain["differs_from"][tempered]) or "none",
        }
        for name, domain in domains.items()
    ]
    raw, at_equal_entropy = (
        sum(len(domain["differs_from"][column]) for domain in domains.values()) // 2
        for column in ("sectional", tempered)
    )
    which = f"its {run.domains} domains"
    if len(tested) < run.domains:
        which = f"{len(tested)} of {which}"
    said = (
        f"Among {which}, {raw} of {math.comb(len(tested), 2)} pairs are shown to differ in "
        f"curvature, and {at_equal_entropy} at equal entropy."
    )
    note = (
        f"Medians over all planes, at {domains[tested[0]]['states']} states each. Curvature "
        "follows confidence, so each prediction is also measured with its logits scaled to an "
        f"entropy of {run.equal_entropy:.2g} nats. Pairs get a rank test, with Holm's correction."
    )
    return Table(title, said, rows, note)


def most_curved(tokens: list[CurvedToken], states: pd.DataFrame) -> Table:
    rows: list[Row] = [
        {
            Token("Token"): each["token"],
            Number("Curvature", "+,.2f"): each["sectional"],
            Number("Entropy", ".2f"): each["entropy"],
            **({Token("Context"): each["context"]} if each["context"] else {}),
        }
        for each in tokens
    ]
    of_these, of_all = (
        pd.Series([each["entropy"] for each in tokens]).median(),
        states.entropy.median(),
    )
    said = (
        f"After these {len(tokens)} the model is {'surer' if of_these < of_all else 'no surer'} "
        f"than usual: their median entropy is {of_these:.2f}, and that of all states {of_all:.2f}."
    )
    return Table("After which tokens is the prediction most curved?", said, rows)


def _claim_name(key: str) -> str:
    if key.startswith("domain/"):
        return f"another domain ({key.removeprefix('domain/')})"
    return "predictions that a typo flips" if key == TYPOS else key.replace("_", " ")


def _beside_the_null(test: AgainstNull) -> dict[Words, object]:
    return {
        _MODEL: test.get("model"),
        _NULL: test["median"],
        _DIFFERENCE: test["difference"] if is_tested(test) else None,
    }


def _null_rows(verdict: SoftmaxVerdict, curvature: Curvature) -> list[Row]:
    name, states = Words("Set against"), Number("States", ",")
    rows: list[Row] = [
        {name: "No null", states: verdict.states - verdict.flagged, _MODEL: curvature["median"]}
    ]
    for null, test in curvature["nulls"].items():
        rows.append(
            {
                name: capitalised(NULLS[null]),
                states: test["states"],
                **_beside_the_null(test),
                Estimated("Null over model", ".0%"): test["share"] if is_tested(test) else None,
                Number("Lost", ","): test.get("lost", 0),
            }
        )
    return rows


def _among_its_nulls(curvature: Curvature) -> str:
    lower = "more negative" if curvature["verdict"] == "negative" else "lower"
    by_relation: dict[str, list[str]] = {}
    for null, test in curvature["nulls"].items():
        relation = "cannot be tested against"
        if is_tested(test):
            side = side_against(null, test)
            relation = {
                -1: f"is {lower} than with",
                1: "is higher than with",
                0: ("cannot be told from that with"),
            }[side]
        by_relation.setdefault(relation, []).append(NULLS[null])
    shape = SHAPES.get(curvature["verdict"], "not clearly flat or curved")
    said = [f"It is {shape}."]
    said += [f"Its median {relation} {listed(nulls)}." for relation, nulls in by_relation.items()]
    if not by_relation:
        said.append("No null was measured.")
    if None not in curvature["deciles"]:
        low, high = (number(end, "+.2f") for end in curvature["deciles"])
        said.append(f"The middle 80% of states lie from {low} to {high}.")
    return " ".join(said)
