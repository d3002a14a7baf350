"""What a command or a job sets for its whole process."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from curvimeter.errors import Wording, exit_on_bad_input
from curvimeter.io.notes import say_on_standard_error


@contextmanager
def as_a_program(wording: Wording | None = None) -> Iterator[None]:
    """Log to standard error, and end on a bad input with one line in the given `wording`."""
    # Imports make millions of objects and no garbage; collecting often costs a fifth of them.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)  # spares the last collection
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    say_on_standard_error()
    with exit_on_bad_input(wording):
        yield
