"""Errors that the user can cure, and how commands show them.

One option has three spellings: `corpora.news.column` in a study, `--column` in a command, and
`column` in Python. So a message mentions it through `setting`, and the caller picks a `Wording`.
"""

import errno
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral

# Unicode reserves these two for a program's inner use, so no name or text of a user has them.
_OPENS, _CLOSES = "\ufdd0", "\ufdd1"
_MENTION = re.compile(rf"{_OPENS}([^{_OPENS}{_CLOSES}]+?)=(null|true|false|\"[ -~]*?\"){_CLOSES}")
Value = str | bool | None


def setting(name: str, value: Value = None) -> str:
    """Stands for an option in a message, with the `value` to give it if there is one.

    `name` is a key of the entry that is being read, such as `column`, or a whole key of
    `params.yaml`, such as `graph.min_count`.
    """
    return f"{_OPENS}{name}={json.dumps(value)}{_CLOSES}"


class Wording:
    """How a caller spells settings. This one suits a Python function."""

    def of_setting(self, name: str, value: Value, place: str | None) -> str:
        keyword = name.rpartition(".")[2]
        return keyword if value is None else f"{keyword}={value!r}"

    def of_place(self, place: str) -> str | None:
        """What goes before the message, if anything."""
        return None


class AsKeywords(Wording):
    """For a function whose keywords are not all the last word of their setting."""

    def __init__(self, keywords: Mapping[str, str]) -> None:
        self._keywords = keywords

    def of_setting(self, name: str, value: Value, place: str | None) -> str:
        return super().of_setting(self._keywords.get(name, name), value, place)


class AsParams(Wording):
    def of_setting(self, name: str, value: Value, place: str | None) -> str:
        key = f"{place}.{name}" if place and "." not in name else name
        if value is None:
            return key
        return f"{key}: {json.dumps(value) if isinstance(value, bool) else value}"

    def of_place(self, place: str) -> str | None:
        return place


class AsFlags(Wording):
    """`flags` are for the places, and for the settings whose flag is not their last word."""

    def __init__(self, flags: Mapping[str, str] | None = None) -> None:
        self._flags = flags or {}

    def of_setting(self, name: str, value: Value, place: str | None) -> str:
        flag = self._flags.get(name) or "--" + name.rpartition(".")[2].replace("_", "-")
        if value is False:
            return "--no-" + flag.removeprefix("--")
        return f"{flag} {value}" if isinstance(value, str) else flag

    def of_place(self, place: str) -> str | None:
        return self._flags.get(place)


class InputError(ValueError):
    """Bad input. The message is one line that names the place, the cause and the cure."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message  # before its settings are spelt
        self.places: list[str] = []  # keys of `params.yaml` that led to it, the outermost first
        self.subject: str | None = None
        self.wording: Wording | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    @property
    def settings(self) -> list[str]:
        """Those that the message mentions."""
        return [name for name, _ in _MENTION.findall(self.message)]

    def __str__(self) -> str:
        wording = self.wording or (AsParams() if self.places else Wording())
        innermost = self.places[-1] if self.places else None

        def spelt(mention: re.Match[str]) -> str:
            return wording.of_setting(mention[1], json.loads(mention[2]), innermost)

        prefixes = filter(None, [*map(wording.of_place, self.places), self.subject])
        return ": ".join([*prefixes, _MENTION.sub(spelt, self.message)])


def whole_number(name: str, value: object, least: int) -> int:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise InputError(f"{name} is {value!r:.40}. Choose a whole number, {least} or more.")
    return int(value)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say under which key of `params.yaml` a bad input was configured."""
    try:
        yield
    except InputError as error:
        error.places.insert(0, place)
        raise


@contextmanager
def concerning(subject: str) -> Iterator[None]:
    """Name the file that a bad input came from, where the code within sees only its contents."""
    try:
        yield
    except InputError as error:
        error.subject = subject
        raise


@contextmanager
def worded(wording: Wording) -> Iterator[None]:
    """Choose how errors from within spell their settings. The outermost caller decides."""
    try:
        yield
    except InputError as error:
        error.wording = wording
        raise


def first_line(error: BaseException) -> str:
    """A library's error, cut to fit inside a one-line message."""
    lines = str(error).strip().splitlines()
    return lines[0][:200].rstrip(". ") if lines else type(error).__name__


@contextmanager
def exit_on_bad_input(wording: Wording | None = None) -> Iterator[None]:
    """End the process with a one-line message in place of a traceback.

    `wording` is for an error that has none yet. Without it, settings are a study's.
    """
    try:
        yield
    except InputError as error:
        error.wording = error.wording or wording or AsParams()
        sys.exit(f"error: {error}")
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
