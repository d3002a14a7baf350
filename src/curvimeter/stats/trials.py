"""Trials of a headline: data on which it must say yes, and data on which it must say no.

A *planted* case has the effect that a claim asserts. An *impostor* lacks it, but has the ordinary
nuisances of real data, such as uneven degrees or repeated tokens.
"""

import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from curvimeter.stats.nulls import LEVEL, Stream

RUNS, PLANTED_RUNS, POWER = 200, 50, 0.9


@dataclass(frozen=True)
class Trial:
    case: str  # the data, in words
    claims_on: Callable[[Stream], Collection[str]]  # draws such data, and gives what is claimed
    planted: Sequence[str] = ()  # the claims that are true of it
    impostor_of: Sequence[str] = ()  # those that are false
    fewer_runs: int | None = None  # where a model must be fitted
    quick_runs: int = 3  # how many the tests can afford

    @property
    def runs(self) -> int:
        return self.fewer_runs or (RUNS if self.impostor_of else PLANTED_RUNS)

    def run(self, seed: int, number: int) -> Collection[str]:
        return self.claims_on(np.random.default_rng([seed, zlib.crc32(self.case.encode()), number]))

    def tally(self, claimed: Sequence[Collection[str]]) -> list["Tally"]:
        """`claimed` holds what each run gave."""
        return [
            Tally(
                claim,
                self.case,
                is_planted=claim in self.planted,
                yes=sum(claim in claims for claims in claimed),
                runs=len(claimed),
            )
            for claim in (*self.planted, *self.impostor_of)
        ]


class Tally(NamedTuple):
    claim: str
    case: str
    is_planted: bool
    yes: int
    runs: int

    @property
    def passes(self) -> bool:
        """A planted case is found 9 times in 10. An impostor's rate is not shown to exceed 5%.

        >>> [Tally("", "", False, yes, 200).passes for yes in (15, 16)]
        [True, False]
        >>> [Tally("", "", True, yes, 50).passes for yes in (44, 45)]
        [False, True]
        """
        if self.is_planted:
            return self.yes >= POWER * self.runs
        return bool(binom.sf(self.yes - 1, self.runs, LEVEL) > LEVEL)


def seed_from(stream: Stream) -> int:
    """For the analysis that a trial calls."""
    return int(stream.integers(2**31))
