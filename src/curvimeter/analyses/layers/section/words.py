"""Sentences that follow from one model's layers."""

from curvimeter.analyses.layers.records import ORDER_MARGIN, LayerRecord
from curvimeter.report.section import Answer
from curvimeter.report.words import TOY, listed, named
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, Estimate

CONTROLS = {"untrained": "the untrained model", "shuffled": "shuffled text"}
TOY_WEIGHTS = 1_000_000
Row = dict[str, float]


def estimate_of(row: Row, column: str) -> Estimate:
    """A column that the record lacks is undefined."""
    low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
    interval = None if low is None or high is None else [low, high]
    return {"value": row.get(column, float("nan")), "interval": interval}


def answer(models: list[LayerRecord]) -> Answer:
    straightened = sum(bool(model.by_word_order) for model in models)
    verdict = "It is not shown to."
    if all(model.by_word_order is None for model in models):
        verdict = "It cannot be tested on so little text."
    elif straightened:
        which = f", in {straightened} of {len(models)} models" if straightened < len(models) else ""
        verdict = f"Yes{which}."
    warnings = []
    for model in models:
        if model.weights and model.weights < TOY_WEIGHTS:
            warnings.append(TOY if len(models) == 1 else f"{named(model.model)} is a toy model.")
        elif model.is_barely_trained:
            warnings.append(
                f"{named(model.model)} is barely trained: its weights are spread as at the start."
            )
    return Answer(verdict, " ".join(map(_word_order, models)), warning=" ".join(warnings))


def of_the_turning(model: LayerRecord) -> str:
    rows = [row for row in model.rows if row["turning"] is not None]
    if not rows:
        return "Its states do not move along this text."
    first, least = rows[0], min(rows, key=lambda row: row["turning"])
    where = f"at layer {least['layer']}"
    if ties := [str(layer) for layer in model.straightest if layer != least["layer"]]:
        where += f", which cannot be told from {'layers' if ties[1:] else 'layer'} {listed(ties)}"
    said = (
        f"The path turns by {first['turning']:.1f}° at layer {first['layer']}, and least, by "
        f"{least['turning']:.1f}°, {where}."
    )
    if least["turning_low"] is None:
        return f"{said} An interval needs {MIN_DOCUMENTS} documents or passages, so add text."
    if mixing := least.get("mixing"):
        extent = "As small an angle comes" if mixing < 1 else "Most of that fall comes"
        said += (
            f" {extent} from adding {mixing:.0%} of the previous embedding to layer 0, so the "
            "angle alone shows nothing learned. The test is its difference from shuffled text."
        )
    return said


def of_the_dimension(model: LayerRecord) -> str:
    if not model.peak_was_tested:
        return "A peak of dimension cannot be tested."
    if model.peak is None:
        return "No layer stands out as the peak."
    return f"Yes, at layer {model.peak}, with or without repeated tokens."


def methods(model: LayerRecord) -> str:
    intervals = "There was too little text for intervals."
    if model.unit_count >= MIN_DOCUMENTS:
        intervals = f"The 95% intervals are over {model.unit_count} {model.units}."
    said = (
        f"{model.model} read {model.tokens:,} tokens of {named(model.source)} in "
        f"{model.precision}. At each layer, the dimension, neighbour-graph curvature and δ of "
        f"{model.rows[0]['states']:,} states, and the turning angle, were set against the "
        f"untrained model and shuffled text. {intervals}"
    )
    if model.by_word_order is None:
        return said
    return (
        f"{said} The effect of the tokens' order was set against that of a smoothing of layer 0 "
        f"with the same angle, with a margin of {ORDER_MARGIN}° and Bonferroni's correction over "
        "layers."
    )


def _word_order(model: LayerRecord) -> str:
    opening = f"In {named(model.model)},"
    if model.by_word_order is None:
        return f"{opening} too few passages were measured."
    if not model.by_word_order:
        return (
            f"{opening} no layer does so beyond what plain smoothing or an untrained model gives."
        )
    rows = [model.rows[layer] for layer in model.by_word_order]
    most = min(rows, key=lambda row: row["turning_minus_shuffled"])
    said = (
        f"{opening} {len(rows)} of the {len(model.rows) - 1} layers above the embeddings turn "
        "less on real text than on shuffled text, by up to "
        f"{-most['turning_minus_shuffled']:.1f}°, where shuffled text turns by "
        f"{most['turning_shuffled']:.1f}°."
    )
    if most["order_beyond_smoothing"] - most["turning_minus_shuffled"] >= 0.05:
        said += (
            " Plain smoothing gives part of that, and leaves "
            f"{-most['order_beyond_smoothing']:.1f}°."
        )
    if more := [str(layer) for layer in model.turning_more]:
        which = f"layers {listed(more)} turn" if more[1:] else f"layer {more[0]} turns"
        said += f" But {which} more."
    return said
