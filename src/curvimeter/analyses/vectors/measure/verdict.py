"""The verdict on some points. A curved one must also be rare among flat nulls like them."""

from functools import cached_property, partial

import numpy as np

from curvimeter.geometry.cloud import measures
from curvimeter.geometry.cloud.dimension import intrinsic_dimension
from curvimeter.geometry.cloud.ladder import Sampler, ladder
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.points import Distances, Vectors
from curvimeter.geometry.cloud.verdict import SIGNS, Judgement, judge
from curvimeter.stats.nulls import MIN_REPLICATES, Stream
from curvimeter.threads import run_threaded


class AgainstTheLadder:
    """Points with their flat nulls, which are fitted only if they are asked for."""

    def __init__(self, points: Vectors | Distances, seed: int) -> None:
        self.points, self.seed = points, seed
        self.dimension = intrinsic_dimension(nearest(points, measures.NEIGHBOURS).distance)

    @cached_property
    def ladder(self) -> tuple[dict[str, Sampler], dict[str, int]]:
        """The rungs, and the dimensions or clusters that they have."""
        return ladder(self.points, self.dimension, self.seed)

    def streams(self, rung: str) -> list[Stream]:
        number = list(self.ladder[0]).index(rung)
        return np.random.default_rng([self.seed, 3, number]).spawn(MIN_REPLICATES)

    def draw(self, rung: str, stream: Stream) -> Vectors | Distances:
        return Vectors.of(self.ladder[0][rung](stream), self.points.on_sphere)

    def verdict(self, threads: int) -> Judgement:
        judged = judge(self.points, self.dimension, self.seed)

        def gets_the_same(rung: str, stream: Stream) -> bool:
            return judged.repeats_on(self.draw(rung, stream), stream)

        for rung in "flat", "clusters":
            if SIGNS.get(judged.verdict):  # it is curved, and no rung has yet overturned that
                repeated = run_threaded(partial(gets_the_same, rung), self.streams(rung), threads)
                judged.hold_against(rung, repeated)
        return judged
