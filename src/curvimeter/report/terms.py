"""The glossary's terms that several sections use. A section may define more."""

from typing import NamedTuple


class Term(NamedTuple):
    words: str
    meaning: str


ON_EVERY_PAGE = (
    Term(
        "Null",
        "Data made at random that keeps something of yours and lacks the thing being tested. A "
        "result means something only where it differs from its null. With 39 draws, lying beyond "
        "all of them happens by chance 1 time in 20.",
    ),
    Term("[low, high]", "A 95% interval. A difference is unclear if its interval holds zero."),
)
TOKEN = Term(
    "Token, bigram", "A word or a piece of one, as a tokenizer cuts text; and two tokens in a row."
)
OLLIVIER = Term(
    "Ollivier curvature κ",
    "Of an edge: positive if the two ends' neighbours lie closer together than the ends do, as in "
    "a tight group, and negative if they lie further apart, as at a bridge.",
)
DEGREE = Term(
    "Degree, rewired",
    "A node's number of edges. A rewired graph has every node's degree, and edges that are "
    "otherwise random.",
)
COMMUNITY = Term(
    "Community, the gap",
    "A group of nodes with many edges among them, found by Louvain's or Leiden's method. The gap "
    "is mean κ inside communities less that between them.",
)
FORMAN = Term(
    "Forman curvature", "A simpler score of an edge, from its ends' degrees and its triangles."
)
EMBEDDING = Term(
    "Embedding, k-NN graph",
    "The vector that a model stores for a token; and the graph that joins each vector to its k "
    "nearest.",
)
DIMENSION = Term(
    "Intrinsic dimension",
    "How many directions the points vary in locally, whatever the length of their vectors.",
)
HYPERBOLICITY = Term(
    "δ-hyperbolicity",
    "How far distances are from those of a tree. Noise in many dimensions has a small δ too.",
)
LOGITS = Term(
    "Logits, softmax, entropy",
    "A model's scores for the next token; the probabilities made from them; and how spread out "
    "those are.",
)
METRIC = Term(
    "Metric, geodesic",
    "A rule for distances near each point, and a shortest path under it. The Fisher metric "
    "measures how much a prediction changes. A space is flat if some coordinates make its metric "
    "the same everywhere.",
)
ECE = Term(
    "ECE, floor",
    "The mean gap between confidence and accuracy; and the ECE that a perfectly calibrated "
    "predictor would show by chance. MCE is the largest gap.",
)
BRIER = Term(
    "Brier score",
    "The mean squared error of confidence, so lower is better. Skill is its gain over a constant "
    "guess.",
)
AUROC = Term(
    "AUROC",
    "The chance that a score ranks a case above a non-case: 0.5 is a coin, and 1 is perfect.",
)
