"""Curvature under other rules for the graph's edges."""

from typing import TypedDict

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.io.records import File, Record


class Trial(TypedDict, total=False):
    """The graph with one `setting` changed to `value`. With no edges, it has only three keys."""

    setting: str
    value: float
    edges: int
    nodes: int
    mean_degree: float
    dice: float
    ollivier: float
    one_rewiring: float  # `ollivier` on one random graph with the same degrees
    values: dict[str, dict[str, float | None]]  # `observed` and `rewired`, and then by statistic


class Trials(Record):
    file = File("sensitivity", IN_CORPUS + "sensitivity.json")
    rows: list[Trial]
