"""Paired differences between branches, the variants of the experiment that each learn a metric."""

from typing import TYPE_CHECKING

from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.stats.bootstrap import Estimate


class Comparison(Record):
    file = File("comparison", "results/comparison.json")
    first_minus_second: list[dict[str, "str | Estimate"]]  # `first`, `second`, then each score
