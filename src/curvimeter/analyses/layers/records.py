"""One model's measures, layer by layer."""

from dataclasses import field

from curvimeter.analyses.layers.parameters import IN_LAYERS
from curvimeter.io.records import File, Record

# Of a layer's hidden states: intrinsic dimension, Ollivier–Ricci curvature and Gromov's δ.
CLOUD_MEASURES = "dimension", "ollivier", "delta"
CONTROLS = "untrained", "shuffled"  # the model with random weights, and the text shuffled
ORDER_MARGIN = 0.5  # degrees by which word order must do more than it does under smoothing
LAYERS_TABLE = File("layers", "results/layers.csv")


class LayerRecord(Record):
    file = File("layer_geometry", IN_LAYERS + "layers.json")
    model: str
    source: str
    revisions: dict[str, str]  # hub commits, by name
    precision: str
    tokens: int
    units: str  # what the intervals resample: documents, or passages if those are too few
    unit_count: int
    rows: list[dict[str, float]]  # those of `layers.csv`
    reading: list[str] = field(default_factory=list)  # notes on how the source was read
    # The layers in which word order straightens the path; None if that cannot be tested.
    by_word_order: list[int] | None = None
    turning_more: list[int] = field(default_factory=list)  # than they do on shuffled text
    straightest: list[int] = field(default_factory=list)  # the one that turns least, and its ties
    peak: int | None = None  # of dimension, if one layer stands out
    peak_was_tested: bool = False
    weights: int = 0  # how many the model has
    is_barely_trained: bool = False
