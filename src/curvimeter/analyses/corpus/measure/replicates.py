"""How the controls draw their replicates, and how each drawn graph is measured."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from curvimeter.analyses.corpus.parameters import CorpusParams
from curvimeter.geometry.graph.controls import Procedure
from curvimeter.geometry.graph.structure import Graph
from curvimeter.io.results import to_plain
from curvimeter.stats.nulls import Draws, Statistics, Stream, gathered
from curvimeter.tasks import run_counted

Tasks = Mapping[str, Callable[[], object]]
DrawGraph = Callable[[Stream], Graph | None]  # None where it has no edges


class Repeated(NamedTuple):
    draw: Callable[[Stream], object]
    times: int = 1


def in_memory(tasks: Tasks, threads: int) -> dict[str, Any]:
    """What each task returns, as JSON would hold it, so that a job's kept results are the same."""
    results = run_counted(lambda task: to_plain(task()), list(tasks.values()), threads, "controls")
    return dict(zip(tasks, results, strict=True))


@dataclass(frozen=True)
class Replicator:
    params: CorpusParams
    threads: int
    # A job passes its own, which keeps each result on disk and can share them out.
    perform: Callable[[Tasks, int], dict[str, Any]] = in_memory

    @property
    def procedure(self) -> Procedure:
        """For real and drawn graphs alike."""
        params = self.params
        return Procedure(
            alpha=params.curvature.alpha,
            method=params.communities.method,
            resolution=params.communities.resolution,
            sample=params.controls.sampled_edges,
        )

    def stream(self, purpose: str, number: int = 0) -> Stream:
        """One for each replicate, so that adding replicates keeps the earlier ones."""
        entropy = [self.params.seed, zlib.crc32(purpose.encode())]
        return np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[number]))

    def run(self, by_purpose: Mapping[str, Repeated]) -> dict[str, list[Any]]:
        """By purpose, what its function gives each time, with a stream of its own."""

        def once(purpose: str, number: int) -> object:
            return by_purpose[purpose].draw(self.stream(purpose, number))

        tasks = {
            f"{purpose}-{number}": partial(once, purpose, number)
            for purpose, repeated in by_purpose.items()
            for number in range(repeated.times)
        }
        results = self.perform(tasks, self.threads)
        return {
            purpose: [results[f"{purpose}-{number}"] for number in range(repeated.times)]
            for purpose, repeated in by_purpose.items()
        }

    def measuring(self, draw_graph: DrawGraph) -> Repeated:
        """A null's entry for `run`: each replicate draws a graph and measures it."""

        def draw(stream: Stream) -> Statistics | None:
            graph = draw_graph(stream)
            return self.procedure.measure(graph, stream) if graph else None

        return Repeated(draw, self.params.controls.replicates)

    def null_draws(self, name: str, draw_graph: DrawGraph) -> Draws:
        """Each statistic over the replicates of one null."""
        return gathered(self.run({name: self.measuring(draw_graph)})[name])
