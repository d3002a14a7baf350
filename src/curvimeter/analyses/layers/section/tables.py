"""The tables on one model's layers, each with its conclusion."""

from curvimeter.analyses.layers.records import ORDER_MARGIN, LayerRecord
from curvimeter.analyses.layers.section.words import estimate_of, of_the_dimension, of_the_turning
from curvimeter.report.tables import Estimated, Number, Row, Table, Words
from curvimeter.report.words import named

_LAYER = Number("Layer", "d")


def turning(model: LayerRecord) -> Table:
    def straightens(layer: float) -> str:
        if model.by_word_order is None:
            return "cannot be tested"
        if layer == 0:
            return "not tested"
        if layer in model.by_word_order:
            return "yes"
        return "no, it turns more" if layer in model.turning_more else "not clearly"

    rows: list[Row] = [
        {
            _LAYER: row["layer"],
            Estimated("Turning angle", ".1f"): estimate_of(row, "turning"),
            Number("On shuffled text", ".1f"): row["turning_shuffled"],
            Estimated("Real minus shuffled", "+.1f"): estimate_of(row, "turning_minus_shuffled"),
            Estimated("Trained minus untrained", "+.1f"): estimate_of(
                row, "turning_minus_untrained"
            ),
            Number("Smoothing that gives this angle", ".0%"): row.get("mixing"),
            Estimated("Order beyond smoothing", "+.1f"): estimate_of(row, "order_beyond_smoothing"),
            Words("Order straightens"): straightens(row["layer"]),
        }
        for row in model.rows
    ]
    note = (
        f"In degrees, with intervals over {model.unit_count} {model.units}. Adding a share of the "
        "previous embedding to layer 0 straightens any text, and the table has the share that "
        "gives the layer's angle. Order beyond smoothing is the layer's difference from shuffled "
        f"text, minus the same under that smoothing. It must lie below −{ORDER_MARGIN}°, and the "
        "layer must turn less than both controls, allowing for the number of layers."
    )
    return Table(
        f"Where is the path straightest in {named(model.model)}?", of_the_turning(model), rows, note
    )


def dimension(model: LayerRecord) -> Table:
    rows: list[Row] = [
        {
            _LAYER: row["layer"],
            Number("Merged", "d"): row["merged"],
            Estimated("Dimension, with repeats", ".1f"): estimate_of(row, "dimension"),
            Number("On half of the states", ".1f"): row.get("dimension_half"),
            Estimated("Without repeats", ".1f"): estimate_of(row, "dimension_distinct"),
            Estimated("Neighbour-graph curvature"): estimate_of(row, "ollivier"),
            Estimated("δ"): estimate_of(row, "delta"),
        }
        for row in model.rows
    ]
    note = (
        f"On {model.rows[0]['states']:,} states, with equal ones merged. A repeated token gives "
        "near points, which lower the dimension. A layer is the peak only if it exceeds every "
        "other, by paired intervals, both with repeats and without, and is highest at half size "
        "too. The last two columns follow dimension and clustering, so neither shows curvature."
    )
    title = f"Does intrinsic dimension peak in some layer of {named(model.model)}?"
    return Table(title, of_the_dimension(model), rows, note)
