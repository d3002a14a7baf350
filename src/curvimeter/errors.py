"""Errors that the user can cure, and how commands show them."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral


class InputError(ValueError):
    """Bad input. The message is one line that names the place, the cause and the cure."""


def whole_number(name: str, value: object, least: int) -> int:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} is {value!r:.40}. Choose a whole number, {least} or more.")
    return int(value)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where a bad input was configured. `<setting>` in a cure becomes its key prefix."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}".replace("<setting>", f"{place}.")) from error


def first_line(error: BaseException) -> str:
    """A library's error, cut to fit inside a one-line message."""
    lines = str(error).strip().splitlines()
    return lines[0][:200].rstrip(". ") if lines else type(error).__name__


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    """End the process with a one-line message in place of a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"error: {error}".replace("<setting>", "--"))
    except BrokenPipeError:  # the reader of our output, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        sys.exit(f"error: {_explained(error)}")


def _explained(error: OSError) -> str:
    file = error.filename or "a file"
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return (
            f"the disk is full, so {file} cannot be written. Make room, in the temporary folder "
            "(TMPDIR) too, and run again: finished steps are kept."
        )
    if error.errno in (errno.EACCES, errno.EROFS):
        return f"cannot use {file}: {error.strerror}. Get access to it, or choose another place."
    return str(error)
