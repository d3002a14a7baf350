"""Compare the branches' confidences by a paired bootstrap over test documents."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from curvimeter.analyses.heads.records.comparison import Comparison
from curvimeter.stats.bootstrap import DocumentBootstrap, Estimate, differences
from curvimeter.stats.calibration import Forecast


def compare_branches(
    predictions: Mapping[str, Mapping[str, np.ndarray]], resamples: int, seed: int
) -> Comparison:
    """`predictions` has, by branch, each test token's `document`, `confidence` and `correct`."""
    draws = {}
    for branch, tokens in predictions.items():
        bootstrap = DocumentBootstrap(tokens["document"], resamples, seed)
        draws[branch] = bootstrap.draws(Forecast(tokens["confidence"], tokens["correct"]).scores)
    pairs: list[dict[str, str | Estimate]] = [
        {"first": first, "second": second, **differences(draws[first], draws[second])}
        for first, second in combinations(draws, 2)
    ]
    return Comparison(first_minus_second=pairs)
