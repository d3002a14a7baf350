"""The communities of the bigram graph."""

from typing import TypedDict

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.io.records import File, Record


class Community(TypedDict):
    id: int
    size: int
    top_tokens: list[str]


class Partition(Record):
    file = File("communities", IN_CORPUS + "communities.json")
    method: str
    resolution: float
    count: int
    communities: list[Community]
    membership: dict[str, int]  # by token id, in the order of the graph's nodes
