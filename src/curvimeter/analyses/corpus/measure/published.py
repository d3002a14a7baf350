"""The published experiment's own steps: the edge sample, the walks and the centroid attempt."""

import numpy as np

from curvimeter.analyses.corpus.records.curvature import Walk
from curvimeter.analyses.corpus.records.token_graph import TokenGraph
from curvimeter.geometry.graph.summaries import describe

# What the article reports for about 2M tokens of TinyStories.
ARTICLE = {
    "mean_degree": 15.6,
    "communities": 211,
    "explained_variance": 0.025,
    "dice_intra": -0.899,
    "dice_inter": -0.907,
    "dice_overall": -0.903,
    "dice_share_positive": 0.0,
}


def sample_edges(intra: np.ndarray, size: int, generator: np.random.Generator) -> np.ndarray:
    """A mask of up to `size` edges inside communities and as many between them."""
    sampled = np.zeros(len(intra), bool)
    for kind in np.flatnonzero(intra), np.flatnonzero(~intra):
        sampled[generator.choice(kind, min(size, len(kind)), replace=False)] = True
    return sampled


def sampled_dice(dice: np.ndarray, intra: np.ndarray, sampled: np.ndarray) -> dict[str, float]:
    summary = describe(dice[sampled], intra[sampled])
    return {
        "dice_intra": summary["intra"],
        "dice_inter": summary["inter"],
        "dice_overall": summary["mean"],
        "dice_share_positive": summary["share_positive"],
        "sampled_intra": int((sampled & intra).sum()),
        "sampled_inter": int((sampled & ~intra).sum()),
    }


def centroid_curvature(edges: np.ndarray, position: np.ndarray) -> np.ndarray:
    """1 − |centroid of N(u) − centroid of N(v)| / |u − v|, with positions on the unit sphere.

    NaN where the two ends coincide.
    """
    unit = position / np.linalg.norm(position, axis=1, keepdims=True).clip(1e-300)
    centroid = np.zeros_like(unit)
    np.add.at(centroid, edges.ravel(), unit[edges[:, ::-1].ravel()])
    centroid /= np.bincount(edges.ravel())[:, None]
    first, second = edges.T
    moved = np.linalg.norm(centroid[first] - centroid[second], axis=1)
    apart = np.linalg.norm(unit[first] - unit[second], axis=1)
    return np.asarray(1 - moved / np.where(apart > 1e-9, apart, np.nan))


def centroid_attempt(centroid: np.ndarray, exact: np.ndarray) -> dict[str, float]:
    """How far the centroid shortcut lies from exact curvature, edge by edge."""
    defined = np.isfinite(centroid)
    if not defined.any():
        return {"edges": 0}
    excess = (centroid - exact)[defined]
    return {
        "edges": int(defined.sum()),
        "mean": centroid[defined].mean(),
        "median": np.median(centroid[defined]),
        "share_positive": (centroid[defined] > 0).mean(),
        "median_overstatement": np.median(excess),
        "share_overstated": (excess > 0).mean(),
    }


def walk(
    graph: TokenGraph,
    measures: dict[str, np.ndarray],
    word: str,
    steps: int,
    generator: np.random.Generator,
) -> Walk:
    """Step to neighbours in proportion to the count, from the word's most frequent token."""
    spellings = np.flatnonzero(np.char.lower(np.char.strip(graph.text)) == word.strip().lower())
    nodes, edges = [], []
    if len(spellings):
        nodes.append(spellings[graph.frequency[spellings].argmax()])
        for _ in range(steps):
            incident, end = np.nonzero(graph.edges == nodes[-1])
            pick = generator.choice(
                len(incident), p=graph.count[incident] / graph.count[incident].sum()
            )
            edges.append(incident[pick])
            nodes.append(graph.edges[incident[pick], 1 - end[pick]])
    dice, ollivier = (measures[name][edges].tolist() for name in ("dice", "ollivier"))
    tokens = graph.text[nodes].tolist()
    return Walk(start=word, in_graph=bool(nodes), tokens=tokens, dice=dice, ollivier=ollivier)
