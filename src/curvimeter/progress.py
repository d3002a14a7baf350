"""Progress bars that also read well in a log file."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

LONG = 45  # seconds, from which a command says early how long it will take
_sole_bars: list[str] = []  # the labels of the open bars that silence all others


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> Any:
    """A tqdm bar that stays silent for quick work and updates rarely when not on a terminal."""
    interval = 0.5 if sys.stderr.isatty() else 15
    delay = float("inf") if _sole_bars else 3
    options = {"delay": delay, "mininterval": interval, "maxinterval": 60, **options}
    return tqdm(items, desc=label, **options)


def roughly(seconds: float) -> str:
    """
    >>> roughly(20), roughly(200), roughly(20_000)
    ('under a minute', 'roughly 3 minutes', 'roughly 6 hours')
    """
    if seconds < 90:
        return "under a minute" if seconds < LONG else "roughly a minute"
    if seconds < 5400:
        return f"roughly {seconds / 60:,.0f} minutes"
    return f"roughly {seconds / 3600:,.0f} hours"


@contextmanager
def sole_progress(label: str, total: int) -> Iterator[Any]:
    """A bar over several steps. If there are more than two, their own bars stay silent."""
    silences_others = total > 2
    with progress(None, label, total=total) as bar:
        if silences_others:
            _sole_bars.append(label)
        try:
            yield bar
        finally:
            if silences_others:
                _sole_bars.remove(label)
