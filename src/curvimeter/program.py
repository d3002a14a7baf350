"""What a command or a job sets for its whole process."""

import atexit
import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

from curvimeter.errors import Wording, exit_on_bad_input
from curvimeter.io.notes import say_on_standard_error

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _keep_freed_memory() -> None:
    """glibc hands large temporaries back at each step, and faulting them in again costs 10%."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)  # the most that it takes
        mallopt(_M_TRIM_THRESHOLD, 2**28)


@contextmanager
def as_a_program(wording: Wording | None = None) -> Iterator[None]:
    # Imports make millions of objects and no garbage; collecting often costs a fifth of them.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)  # spares the last collection
    _keep_freed_memory()
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    say_on_standard_error()
    with exit_on_bad_input(wording):
        yield
