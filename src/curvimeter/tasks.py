"""The one loop behind all replicates, shards and layers: threads, and one progress bar."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from curvimeter.progress import sole_progress
from curvimeter.threads import run_threaded

Item = TypeVar("Item")
Result = TypeVar("Result")


def run_counted(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int, label: str
) -> list[Result]:
    """The result of `work` on each item, in order."""

    def counted(item: Item) -> Result:
        result = work(item)
        bar.update()
        return result

    with sole_progress(label, len(items)) as bar:
        return run_threaded(counted, items, threads)
