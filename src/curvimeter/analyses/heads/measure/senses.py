"""Do two senses of a word lie further apart than two contexts of one sense?"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from curvimeter.analyses.heads.records.probe import Ratio, Separation
from curvimeter.stats.bootstrap import Estimate
from curvimeter.stats.verdicts import mean_interval

Distance = Callable[[Tensor, Tensor], Tensor]
PAIRS_AT_ONCE = 4096


def sense_separation(
    points: Tensor,
    words: np.ndarray,
    senses: np.ndarray,
    distances: dict[str, Distance],
    permutations: int,
    generator: np.random.Generator,
) -> Separation | None:
    """Mean between-sense over mean within-sense distance, averaged over words, for each distance.

    `distances` holds `diagonal` and then `metric`. The one-sided test permutes sense labels
    among the sentences of one word. None if no word has both kinds of pair.
    """
    # By word: [distance, between or within, the real labels and then each permutation].
    means = []
    for word in np.unique(words):
        of_the_word = points[words == word]
        labels = np.unique(senses[words == word], return_inverse=True)[1]
        sizes = np.bincount(labels)
        within_pairs = (sizes * (sizes - 1)).sum()
        between_pairs = len(of_the_word) * (len(of_the_word) - 1) - within_pairs
        if not (within_pairs and between_pairs):
            continue
        shuffles = np.r_[[labels], generator.permuted(np.tile(labels, (permutations, 1)), axis=1)]
        by_distance = []
        for distance in distances.values():
            matrix = _pairwise(of_the_word, distance)
            members = ((shuffles == sense).astype(float) for sense in range(len(sizes)))
            within = sum((member @ matrix * member).sum(axis=1) for member in members)
            by_distance.append([(matrix.sum() - within) / between_pairs, within / within_pairs])
        means.append(by_distance)
    if not means:
        return None
    between, within = np.moveaxis(np.array(means), 2, 0)
    ratios = between / within.clip(1e-30)

    def over_words(values: np.ndarray) -> Estimate:
        interval = mean_interval(values) if len(values) > 1 else None
        return Estimate(value=values.mean(), interval=interval)

    def under(distance: int) -> Ratio:
        overall = ratios[:, distance].mean(axis=0)
        return {
            "between": between[:, distance, 0].mean(),
            "within": within[:, distance, 0].mean(),
            "ratio": over_words(ratios[:, distance, 0]),
            "p_value": (overall >= overall[0] - 1e-12).mean(),
        }

    return {
        "words": len(means),
        "sentences": len(points),
        "diagonal": under(0),
        "metric": under(1),
        "metric_minus_diagonal": over_words((ratios[:, 1, 0] - ratios[:, 0, 0]).round(12)),
    }


def _pairwise(points: Tensor, distance: Distance) -> np.ndarray:
    pairs = torch.triu_indices(len(points), len(points), 1)
    matrix = np.zeros((len(points), len(points)))
    for first, second in pairs.split(PAIRS_AT_ONCE, dim=1):
        matrix[first.numpy(), second.numpy()] = distance(points[first], points[second]).numpy()
    return matrix + matrix.T
