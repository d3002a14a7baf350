"""The states at which a model was measured. A *state* is its hidden vector at one prediction."""

from dataclasses import field

from curvimeter.analyses.uncertainty.parameters import IN_SOFTMAX, texts_in_softmax_outputs
from curvimeter.io.records import File, Record

STATES = File("states", IN_SOFTMAX + "states.parquet")
OTHER_STATES = File("other_states", IN_SOFTMAX + "other_states.parquet")
CONTEXTS = File("contexts", IN_SOFTMAX + "contexts.parquet", text=texts_in_softmax_outputs)
TABLES = STATES, OTHER_STATES, CONTEXTS
# `states.parquet` has a column for each direction, and one for each null in each direction.
DIRECTIONS = "sectional", "along_text"  # over all planes, and in that of the last two steps
# The same probabilities dealt to tokens at random, Gaussian output weights, and an untrained model.
NULLS = "dealt", "gaussian", "untrained"
UNRELATED = "unrelated"  # a null for the plane along the text alone: the steps of another document
LEADING = "leading_"  # begins the column for planes among so many leading directions
TYPOS = "typo_flips"  # the claim on the column `flips`: whether a typo changes the likeliest token
IN_DOMAIN = "in/"  # begins the name of the set of states in one of the text's own domains
# The columns that are also measured with all predictions at one entropy, and their suffix.
TEMPERED, AT_EQUAL_ENTROPY = ("sectional", "along_text", "step_length", "tail"), "_at_equal_entropy"


class SoftmaxRun(Record):
    file = File("softmax_run", IN_SOFTMAX + "run.json")
    model: str
    precision: str
    revisions: dict[str, str]  # hub commits, by name
    sources: list[str]  # the text, and then each other domain
    units: str = "documents"  # what intervals resample, as numbered in the column `unit`
    reading: list[str] = field(default_factory=list)  # notes on how each source was read
    perplexity: float | None = None  # at the text's states
    vocabulary: int | None = None
    states_digest: str = ""  # of the tokens before each of the text's states
    equal_entropy: float | None = None  # to which predictions are tempered, in nats
    domains: int = 0  # that the text has, with those too small to be measured
