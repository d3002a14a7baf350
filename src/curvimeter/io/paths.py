"""A path that the user gave: where it is, and what may be written of it."""

import os
from collections.abc import Sequence
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """The path with `~` as the home folder. `Path.expanduser` would raise on an unknown `~name`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def shown(name: str) -> str:
    """A path as pages, results and receipts show it: only its last part, if it leaves this folder.

    >>> shown("data/letters.txt"), shown("/home/ann/letters.txt"), shown("distilbert/distilgpt2")
    ('data/letters.txt', '…/letters.txt', 'distilbert/distilgpt2')
    """
    path = Path(name)
    # A published study has `…/2/letters.txt` for a second file of one name.
    return f"…/{path.name}" if leaves_the_folder(name) or name.startswith("…/") else name


def leaves_the_folder(name: str) -> bool:
    path = Path(name)
    return path.is_absolute() or name.startswith("~") or ".." in path.parts


def short_names(files: Sequence[Path]) -> list[str]:
    """Their names alone if those differ, and otherwise what follows the folder that they share."""
    paths = [expanded(file).resolve() for file in files]
    if len({path.name for path in paths}) == len(paths):
        return [path.name for path in paths]
    shared = os.path.commonpath([path.parent for path in paths])
    return [path.relative_to(shared).as_posix() for path in paths]
