"""Spread work that releases the GIL over threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from curvimeter.errors import whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The number of threads that the caller chose, or else one for every core."""
    if threads is not None:
        return whole_number("threads", threads, 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def run_threaded(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> list[Result]:
    if threads == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS to one thread, so that its sums do not depend on how many threads we run."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def blocks(count: int, size: int) -> list[slice]:
    """Slices that cover `range(count)`, each of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
