"""Progress bars that also read well in a log file."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable[Any] | None, label: str, **options: Any) -> Any:
    """A tqdm bar that stays silent for quick work and updates rarely when not on a terminal."""
    interval = 0.5 if sys.stderr.isatty() else 15
    return tqdm(items, desc=label, delay=3, mininterval=interval, maxinterval=60, **options)
