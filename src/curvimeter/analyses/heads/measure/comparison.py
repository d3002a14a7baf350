"""Compare the branches' confidences on the same test tokens."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from curvimeter.analyses.heads.records.comparison import Comparison
from curvimeter.stats.bootstrap import Estimate
from curvimeter.stats.paired import Predictor, paired_estimates


def compare_branches(predictions: Mapping[str, Mapping[str, np.ndarray]], seed: int) -> Comparison:
    """`predictions` has, by branch, each test token's `document`, `confidence` and `correct`."""
    predictors = {
        branch: Predictor(tokens["confidence"], tokens["correct"])
        for branch, tokens in predictions.items()
    }
    pairs: list[dict[str, str | Estimate]] = []
    for first, second in combinations(predictors, 2):
        documents = predictions[first]["document"]
        differences = paired_estimates(predictors[first], predictors[second], documents, seed)
        pairs.append({"first": first, "second": second, **differences})
    return Comparison(first_minus_second=pairs)
