"""Run the trials that the analyses declare, on several processes."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from multiprocessing import get_context

from threadpoolctl import threadpool_limits

from curvimeter.progress import progress
from curvimeter.stats.trials import Tally, Trial


def trials_of(analysis: str) -> Sequence[Trial]:
    trials: Sequence[Trial] = import_module(f"curvimeter.analyses.{analysis}.trials").TRIALS
    return trials


def tallies(analysis: str, most_runs: int | None, seed: int, processes: int) -> Iterator[Tally]:
    """Each run has a stream of its own, so the number of processes changes nothing."""
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
        for place, trial in enumerate(trials_of(analysis)):
            runs = min(trial.runs, most_runs or trial.runs)
            claimed = pool.map(partial(_run, analysis, place, seed), range(runs))
            yield from trial.tally(list(progress(claimed, analysis, total=runs, leave=False)))


def _run(analysis: str, place: int, seed: int, number: int) -> Collection[str]:
    trial = trials_of(analysis)[place]
    with threadpool_limits(1):
        return trial.run(seed, number)
