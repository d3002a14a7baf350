"""Sentences that follow from one model's layers."""

from curvimeter.analyses.layers.records import LayerRecord
from curvimeter.report.words import with_interval
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, Estimate, side_of

CONTROLS = {"untrained": "the untrained model", "shuffled": "shuffled text"}
Row = dict[str, float]


def estimate_of(row: Row, column: str) -> Estimate:
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    return {"value": row[column], "interval": None if low is None else [low, high]}


def headline(model: LayerRecord) -> str:
    rows = [row for row in model.rows if row["turning_low"] is not None]
    if not rows:
        return f"{model.model} had too little text for an answer."
    best = min(rows, key=lambda row: row["turning"])
    sides = {side_of(estimate_of(best, f"turning_minus_{control}")) for control in CONTROLS}
    finding = "straighter" if sides == {-1} else "not clearly straighter"
    return (
        f"In {model.model}, text takes its straightest path at layer {best['layer']}, "
        f"{finding} than both controls: it turns by {best['turning']:.0f}°, where noise has 120°."
    )


def sentences(model: LayerRecord) -> list[str]:
    rows = [row for row in model.rows if row["turning"] is not None]
    if not rows:
        return ["its states do not move along this text."]
    first, straightest = rows[0], min(rows, key=lambda row: row["turning"])
    least = with_interval(estimate_of(straightest, "turning"), ".1f")
    said = (
        f"Steps along the text turn by {first['turning']:.1f}° at layer {first['layer']}, and "
        f"least, {least}°, at layer {straightest['layer']}."
    )
    if straightest["turning_low"] is None:
        return [f"{said} An interval needs {MIN_DOCUMENTS} documents or passages, so add text."]
    relations = {-1: "straighter than", 0: "no different from", 1: "less straight than"}
    parts = []
    for control, name in CONTROLS.items():
        difference = estimate_of(straightest, f"turning_minus_{control}")
        degrees = with_interval(difference, "+.1f")
        parts.append(f"{relations[side_of(difference)]} {name} ({degrees}°)")
    return [f"{said} There it is {' and '.join(parts)}.", *_peak_of_dimension(rows[1:])]


def methods(model: LayerRecord) -> str:
    return (
        f"{model.model} read {model.tokens:,} tokens of {model.source} in {model.precision}. At "
        "each layer, TwoNN dimension, neighbour-graph curvature, δ and the turning angle were set "
        "against the untrained model and shuffled text, with 95% intervals over "
        f"{model.unit_count} {model.units}."
    )


def _peak_of_dimension(rows: list[Row]) -> list[str]:
    columns = "dimension", "dimension_untrained", "dimension_shuffled"
    rows = [row for row in rows if all(row[column] is not None for column in columns)]
    if not rows:
        return []
    peak = max(rows, key=lambda row: row["dimension"])
    return [
        f"Dimension peaks at layer {peak['layer']}, at "
        f"{with_interval(estimate_of(peak, 'dimension'), '.1f')}, where the untrained model has "
        f"{peak['dimension_untrained']:.1f} and shuffled text {peak['dimension_shuffled']:.1f}."
    ]
