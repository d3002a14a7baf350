"""The draws of each null, and the half samples that give intervals.

A *null* is a random version of the data: the graph rewired with the same degrees, or the graph of
the text once its tokens are shuffled throughout, or its words within short stretches of a document.
"""

from typing import TYPE_CHECKING, Self

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.io.records import File, Floats, Record

if TYPE_CHECKING:
    from curvimeter.stats.nulls import Draws, Statistics


class Rewired(Record):
    file = File("rewired", IN_CORPUS + "null_rewired.json")
    observed: "Statistics"  # the real graph, measured in the same way
    null: "Draws"


class Shuffled(Record):
    file = File("shuffled", IN_CORPUS + "null_shuffled.json")
    null: "Draws"


class WithinDocuments(Shuffled):
    file = File("within_documents", IN_CORPUS + "null_within_documents.json")

    @classmethod
    def empty(cls) -> Self:
        return cls(null={})


class Halves(Record):
    """`[splits, 2]`: each statistic on both halves of each split of the documents."""

    file = File("halves", IN_CORPUS + "halves.json")
    mean: Floats
    share_positive: Floats
    gap: Floats  # mean curvature inside communities less that between them
    dice: Floats
