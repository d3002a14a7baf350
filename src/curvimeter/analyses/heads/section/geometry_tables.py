"""The tables on the heads' spaces: their curvature, and the article's probes."""

import math
from collections.abc import Mapping

from curvimeter.analyses.heads.records.probe import Probed, Separation, Trend
from curvimeter.analyses.heads.section.words import (
    FLAT_BY_CONSTRUCTION,
    for_each,
    is_curved_on_random_too,
)
from curvimeter.report.tables import Estimated, Number, Range, Row, Table, Words
from curvimeter.report.words import listed, yes_or_no
from curvimeter.stats.bootstrap import agreed_side, side_of
from curvimeter.stats.verdicts import Decision

Probes = Mapping[str, Probed]
HEAD = Words("Head")
_METRICS = {
    "diagonal": "a scale for each axis",
    "constant": "the same everywhere",
    "position_dependent": "bend freely",
    "fisher_rao": "follow probabilities",
}
_FAILURES = {
    "above_margin": "it may lie below the flat margin",
    "above_null": "not every seed exceeds the null",
    "seeds_agree": "the seeds disagree",
}
_WAYS_FORWARD = {
    "above_null": "the model's own metric, under softmax in params.yaml, needs no fit",
    "seeds_agree": "more heads.steps or text.train_tokens may bring the seeds together",
    "above_margin": "more heads.seeds would narrow the interval",
}


def curvature(probes: Probes) -> Table:
    rows: list[Row] = []
    for name, probe in probes.items():
        evidence = probe.curvature
        rows.append(
            {
                HEAD: name,
                Words("Its distances"): _METRICS.get(probe.metric, probe.metric),
                Words("Verdict"): probe.verdict,
                Estimated("Size of curvature", ".2f"): {
                    "value": evidence["size"],
                    "interval": evidence["size_interval"],
                },
                Number("Ceiling on flat data", ".2f"): evidence["null"]["ceiling"],
                Estimated("Scalar curvature", "+.2f"): {
                    "value": evidence["scalar"],
                    "interval": evidence["scalar_interval"],
                },
            }
        )
        if random := evidence.get("random_logits"):
            rows.append(
                {
                    HEAD: f"{name}, on random probabilities",
                    Estimated("Size of curvature", ".2f"): {
                        "value": random["size"],
                        "interval": random["size_interval"],
                    },
                    Estimated("Scalar curvature", "+.2f"): {
                        "value": random["scalar"],
                        "interval": random["scalar_interval"],
                    },
                }
            )
            rows.append(
                {
                    HEAD: (f"{name}, minus that"),
                    Estimated("Scalar curvature", "+.2f"): random["difference"],
                }
            )
    findings = {
        name: "no amount of data could decide"
        if probe.flat_twin
        else verdict_clause(probe.curvature)
        for name, probe in probes.items()
    }
    for name, probe in probes.items():
        if random := probe.curvature.get("random_logits"):
            relation = "differs from" if random["different"] else "cannot be told from"
            findings[name] += f", and its scalar curvature {relation} that on random probabilities"
        if is_curved_on_random_too(probe):
            findings[name] += (
                ". Those curve it past the flat margin too, with no language behind them, so its "
                "being curved is no evidence about the model"
            )
    first = next(iter(probes.values())).curvature
    note = (
        f"Means over {len(first['sizes'])} seeds. A head is flat if its size lies below the margin "
        f"of {first['flat_margin']}. It is curved if its seeds agree, and all pass both the margin "
        "and the ceiling of heads that were fitted to flat data."
    )
    if any("random_logits" in probe.curvature for probe in probes.values()):
        note += (
            " Random probabilities are the softmax of Gaussian logits, scaled to the entropy of "
            "each real prediction. Heads are trained afresh on them, and are compared in scalar "
            "curvature, which has a sign, and not in size."
        )
    return Table("Which heads are curved?", for_each(findings), rows, note)


def verdict_clause(decision: Decision) -> str:
    if decision["verdict"] == "flat":
        if not any(decision["sizes"]):
            return "the metric is the same everywhere, so it cannot be curved"
        if decision["null"]["ceiling"] > decision["flat_margin"]:
            return (
                "the space is flat, but the test could not have shown a curvature below the ceiling"
            )
        return "the space is flat"
    if decision["verdict"] == "curved":
        return f"the space is curved, with {decision['sign']} sign"
    failed = {name for name, is_met in decision["criteria"].items() if not is_met}
    reasons = " and ".join(text for name, text in _FAILURES.items() if name in failed)
    way_forward = next(text for name, text in _WAYS_FORWARD.items() if name in failed)
    return f"it is undetermined, because {reasons} ({way_forward})"


def by_the_articles_rule(probes: Probes) -> Table:
    variation, rule = Number("Largest variation"), Words("The rule says")
    riemann = Number("Largest entry of the Riemann tensor", ".2g")
    rows: list[Row] = []
    said = "No. It measures how a metric varies, which it can do in flat space too."
    for name, probe in probes.items():
        twin = probe.flat_twin
        rows.append(
            {
                HEAD: name,
                variation: probe.metric_variation["max"],
                rule: probe.metric_variation["published_verdict"],
                Range("Rank correlation of seeds", ".2f"): probe.curvature["seed_spearman"],
                riemann: twin and twin["riemann_of_the_head"],
            }
        )
        if twin:
            rows.append(
                {
                    HEAD: f"the flat twin of {name}",
                    variation: twin["variation"],
                    rule: twin["published_verdict"],
                    riemann: twin["riemann"],
                    Number("Largest change in confidence", ".0e"): twin["confidence_difference"],
                }
            )
            said += f" It calls the flat twin of {name} {twin['published_verdict'].lower()}."
    title = "Does the second article's rule detect curvature?"
    return Table(title, said, rows, "The article gives that rule, and no result of it.")


def where_data_is_dense(probes: Probes) -> Table:
    rows: list[Row] = []
    findings = dict.fromkeys(probes, "it cannot be tested, since the metric is the same everywhere")
    for name, probe in probes.items():
        if probe.metric not in FLAT_BY_CONSTRUCTION:
            flatter, cheaper = probe.density["flatter"], probe.density["cheaper"]
            findings[name] = (
                f"the space is {_trend(flatter, 'flatter', 'more curved')} there, and "
                f"{_trend(cheaper, 'cheaper', 'dearer')} to cross"
            )
            rows.append(
                {
                    HEAD: name,
                    Estimated("Density and curvature", "+.2f"): flatter["spearman"],
                    Estimated("Density and cost", "+.2f"): cheaper["spearman"],
                }
            )
    note = (
        "Rank correlations for the first seed. A trend counts only if every seed has its sign. "
        "The cost is how long a small step is there."
    )
    return Table("Is the space flat where training data is dense?", for_each(findings), rows, note)


def word_senses(probes: Probes) -> Table:
    rows: list[Row] = [
        {
            HEAD: name,
            Words("Sentences"): f"{file}, at the {place.replace('_', ' ')}",
            Estimated("Ratio"): separation["metric"]["ratio"],
            Number("p", ".3f"): separation["metric"]["p_value"],
            Estimated("Ratio by the diagonal"): separation["diagonal"]["ratio"],
            Estimated("Gain over it", "+.3f"): separation["metric_minus_diagonal"],
        }
        for name, probe in probes.items()
        for file, by_place in probe.word_senses.items()
        for place, separation in by_place.items()
        if separation
    ]
    findings = {
        name: listed(
            [
                f"{senses_clause(separation)} in the {file} sentences"
                for file, by_place in probe.word_senses.items()
                if (separation := by_place["sentence_end"])
            ]
        )
        or "it cannot be tested"
        for name, probe in probes.items()
    }
    note = (
        "The ratio is the mean distance between two senses over that within one. The conclusion "
        "is for the sentences' ends, and needs both p of at most 0.05 and an interval above 1. "
        "The diagonal is the distance with one fixed scale for each axis. The builtin ones are "
        "model-written and model-labelled."
    )
    return Table("Do a word's senses lie apart?", for_each(findings), rows, note, keys=2)


def senses_clause(separation: Separation) -> str:
    learned = separation["metric"]
    if learned["ratio"]["interval"] is None:
        return "it cannot be tested"
    are_apart = learned["p_value"] <= 0.05 and side_of(learned["ratio"], 1) > 0
    return "they do" if are_apart else "they do not clearly"


def prompts(probes: Probes) -> Table:
    rows: list[Row] = [
        {
            HEAD: name,
            Words("Prompt"): f"{case['prompt']} → {case['continuation']}",
            Words("Meant as"): case["kind"].replace("_", " "),
            Number("Head's confidence"): case["confidence"],
            Number("Softmax's confidence"): case["softmax_confidence"],
            Number("Chance of that ending", ".2g"): case["continuation_probability"],
        }
        for name, probe in probes.items()
        for case in probe.prompts
    ]

    def are_in_order(probe: Probed) -> bool:
        high, low = (
            [case["confidence"] for case in probe.prompts if case["kind"] == kind]
            for kind in ("high_confidence", "low_confidence")
        )
        return min(high, default=0) > max(low, default=1)

    said = for_each({name: yes_or_no(are_in_order(probe)) for name, probe in probes.items()})
    title = "Are the article's easy prompts more confident than its hard one?"
    return Table(title, f"{said} So few prompts are examples, and no test.", rows, keys=2)


def geodesics(probes: Probes) -> Table:
    rows: list[Row] = [
        {
            HEAD: name,
            Words("Between"): pair.replace("_", " "),
            Number("By the diagonal"): lengths["diagonal"],
            Number("Straight"): lengths["straight"],
            Number("Geodesic"): lengths["geodesic"],
            Words("Converged"): yes_or_no(lengths["converged"]),
            Number("Error of the article's 5 nodes", ".1e"): probe.quadrature["relative_change"],
        }
        for name, probe in probes.items()
        for pair, lengths in probe.distances.items()
    ]
    every = [lengths for probe in probes.values() for lengths in probe.distances.values()]
    saving = max(
        [0, *(1 - each["geodesic"] / each["straight"] for each in every if each["straight"])]
    )
    said = (
        f"By {saving:.1%} at most, between the article's prompts. That shows no curvature, "
        "since in bent coordinates flat space does the same."
    )
    note = (
        "The diagonal is the distance with one fixed scale for each axis. The last column is the "
        "relative change in one length, from 5 nodes of integration to 16."
    )
    return Table("Is a geodesic shorter than the straight segment?", said, rows, note, keys=2)


def _trend(trend: Trend, less: str, more: str) -> str:
    """Whether a quantity falls with density, which is called `less`, or rises, called `more`."""
    if all(rho is None or math.isnan(rho) for rho in trend["by_seed"]):
        return f"no {less}"
    return {-1: less, 0: f"not reliably {less}", 1: more}[
        agreed_side(trend["spearman"], trend["by_seed"])
    ]
