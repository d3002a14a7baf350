"""Median curvature in each of a text's domains, and which domains differ."""

from itertools import combinations

import numpy as np
import pandas as pd

from curvimeter.analyses.uncertainty.records.states import AT_EQUAL_ENTROPY, IN_DOMAIN
from curvimeter.analyses.uncertainty.records.verdict import Domain
from curvimeter.stats.medians import median_with_test, p_of_no_shift
from curvimeter.stats.nulls import holm

TESTED = "sectional", "sectional" + AT_EQUAL_ENTROPY


def by_domain(others: pd.DataFrame) -> dict[str, Domain]:
    """All pairs are tested together, raw and at equal entropy."""
    sets = {
        str(name).removeprefix(IN_DOMAIN): states.round(9)
        for name, states in others.groupby("set", sort=False)
        if str(name).startswith(IN_DOMAIN)
    }
    units = {name: states.unit.to_numpy() for name, states in sets.items()}
    domains = {
        name: Domain(
            states=len(states),
            medians={
                column: median_with_test(states[column].to_numpy(), units[name]).estimate
                for column in ("entropy", *TESTED)
            },
            differs_from={column: [] for column in TESTED},
        )
        for name, states in sets.items()
    }
    tests = [(*pair, column) for pair in combinations(sets, 2) for column in TESTED]
    p_values = [
        p_of_no_shift(
            [sets[name][column].to_numpy() for name in pair], [units[name] for name in pair]
        )
        for *pair, column in tests
    ]
    for test in np.flatnonzero(holm(p_values)):
        first, second, column = tests[test]
        domains[first]["differs_from"][column].append(second)
        domains[second]["differs_from"][column].append(first)
    return domains
