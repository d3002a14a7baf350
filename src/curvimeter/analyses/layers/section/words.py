"""Sentences that follow from one model's layers."""

from operator import itemgetter

from curvimeter.analyses.layers.records import ORDER_MARGIN, LayerRecord
from curvimeter.report.words import TOY, listed, with_interval
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, Estimate

CONTROLS = {"untrained": "the untrained model", "shuffled": "shuffled text"}
TOY_WEIGHTS = 1_000_000
Row = dict[str, float]


def estimate_of(row: Row, column: str) -> Estimate:
    """A column that the record lacks is undefined."""
    low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
    interval = None if low is None or high is None else [low, high]
    return {"value": row.get(column, float("nan")), "interval": interval}


def headline(model: LayerRecord) -> str:
    said = []
    if model.weights and model.weights < TOY_WEIGHTS:
        said.append(TOY)
    elif model.is_barely_trained:
        said.append(
            "This model is barely trained: its weights are spread as they are at the start."
        )
    return " ".join([*said, _word_order(model), *_peak(model)])


def sentences(model: LayerRecord) -> list[str]:
    rows = [row for row in model.rows if row["turning"] is not None]
    if not rows:
        return ["its states do not move along this text."]
    first, least = rows[0], min(rows, key=lambda row: row["turning"])
    where = f"at layer {least['layer']}"
    if ties := [str(layer) for layer in model.straightest if layer != least["layer"]]:
        where += f", which cannot be told from {'layers' if ties[1:] else 'layer'} {listed(ties)}"
    said = (
        f"Steps along the text turn by {first['turning']:.1f}° at layer {first['layer']}, and by "
        f"{with_interval(estimate_of(least, 'turning'), '.1f')}° {where}."
    )
    if least["turning_low"] is None:
        return [f"{said} An interval needs {MIN_DOCUMENTS} documents or passages, so add text."]
    if mixing := least.get("mixing"):
        extent = "As small an angle comes" if mixing < 1 else "Most of that fall comes"
        said += (
            f" {extent} from adding {mixing:.0%} of the previous embedding to layer 0, so the "
            "angle alone shows nothing learned."
        )
    return [said, *_dimensions(model.rows)]


def methods(model: LayerRecord) -> str:
    intervals = "There was too little text for intervals."
    if model.unit_count >= MIN_DOCUMENTS:
        intervals = f"The 95% intervals are over {model.unit_count} {model.units}."
    said = (
        f"{model.model} read {model.tokens:,} tokens of {model.source} in {model.precision}. At "
        f"each layer, the dimension, neighbour-graph curvature and δ of "
        f"{model.rows[0]['states']:,} states, and the turning angle, were set against the "
        "untrained model and shuffled text. "
        f"{intervals}"
    )
    if model.by_word_order is None:
        return said
    return (
        f"{said} The effect of the tokens' order was set against that of a smoothing of layer 0 "
        f"with the same angle, with a margin of {ORDER_MARGIN}° and Bonferroni's correction over "
        "layers."
    )


def _word_order(model: LayerRecord) -> str:
    opening = f"In {model.model},"
    if model.by_word_order is None:
        return f"{opening} straightening cannot be tested on so little text."
    if not model.by_word_order:
        return (
            f"{opening} token order is not shown to straighten the path of the text beyond what "
            "plain smoothing or an untrained model gives."
        )
    rows = [model.rows[layer] for layer in model.by_word_order]
    most = min(rows, key=lambda row: row["turning_minus_shuffled"])
    degrees = -most["turning_minus_shuffled"]
    of_smoothing = most["order_beyond_smoothing"] - most["turning_minus_shuffled"]
    smoothing = "Smoothed embeddings show no such gain."
    if of_smoothing >= 0.05:
        smoothing = f"Smoothed embeddings alone show {of_smoothing:.1f}° of that."
    return (
        f"{opening} token order straightens the path of the text in {len(rows)} of "
        f"{len(model.rows) - 1} layers: it turns by up to {degrees:.1f}° less than shuffled text, "
        f"whose angle is then {most['turning_shuffled']:.0f}°. {smoothing}"
    )


def _peak(model: LayerRecord) -> list[str]:
    if not model.peak_was_tested:
        return ["A peak of dimension cannot be tested."]
    if model.peak is None:
        return ["No layer stands out as the peak of dimension."]
    return [f"Dimension peaks at layer {model.peak}, with or without repeated tokens."]


def _dimensions(rows: list[Row]) -> list[str]:
    tokens = rows[0].get("distinct_tokens")
    kinds = {
        "dimension": f"Among {rows[0]['states']:,} states, with repeated tokens,",
        "dimension_distinct": f"With one state for each of {tokens} tokens,",
    }
    said = []
    for column, opening in kinds.items():
        if defined := [row for row in rows if row.get(column) is not None]:
            low, high = min(defined, key=itemgetter(column)), max(defined, key=itemgetter(column))
            said.append(
                f"{opening} dimension runs from {low[column]:.1f} at layer {low['layer']} to "
                f"{high[column]:.1f} at layer {high['layer']}."
            )
    return [" ".join(said)] if said else []
