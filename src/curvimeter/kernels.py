"""Compile a function with numba, and keep the result on disk where that is possible.

numba discards a kept kernel only when the file that defines it changes, though the functions and
constants that it imports are compiled in too. So here their files count as well. And numba does not
lock its cache, so here processes that start together wait for the one that compiles.
"""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.compiler_lock import global_compiler_lock

# Far quicker than parsing. A false match, as in a docstring, can only add a file.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)
_PATIENCE = 300  # seconds, after which a process that waits compiles for itself


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator like `njit(**options)`, which releases the GIL and caches the machine code."""

    def compiled(function: Callable[..., Any]) -> Any:
        try:
            dispatcher = njit(nogil=True, cache=True, **options)(function)
            # numba has no public hook for this. It drops an index whose stamp differs.
            index = dispatcher._cache._cache_file
            index._source_stamp = index._source_stamp, _source_digests(function.__module__)
        except (RuntimeError, AttributeError):
            # No cache folder can be written, or there is no stamp or no package to keep it fresh.
            return njit(nogil=True, **options)(function)
        lock = Path(dispatcher.stats.cache_path, f"{function.__module__}.{function.__name__}.lock")
        dispatcher.compile = _in_turn(dispatcher.compile, lock)
        return dispatcher

    return compiled


def _in_turn(load_or_compile: Callable[[Any], Any], lock: Path) -> Callable[[Any], Any]:
    def locked(signature: Any) -> Any:
        from filelock import FileLock

        # numba's own lock comes first, as it does when one kernel calls another.
        with global_compiler_lock, ExitStack() as held:
            with suppress(OSError, NotImplementedError):  # some shared file systems have no locks
                held.enter_context(FileLock(lock, timeout=_PATIENCE))
            return load_or_compile(signature)

    return locked


def _source_digests(module: str) -> dict[str, bytes]:
    """Hash `module` and every module of its package that it imports, directly or not."""
    package = module.partition(".")[0]
    root = Path(sys.modules[package].__path__[0])
    digests: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        top, *inner = name.split(".")
        if top != package or name in digests:
            continue
        path = root.joinpath(*inner)
        is_package = path.is_dir()
        file = path / "__init__.py" if is_package else path.with_suffix(".py")
        if file.is_file():  # otherwise the name is that of a function or a constant
            source = file.read_bytes()
            digests[name] = hashlib.sha256(source).digest()
            parent = name if is_package else name.rpartition(".")[0]
            waiting += _imported_names(source.decode(), parent)
    return digests


def _imported_names(source: str, parent: str) -> Iterator[str]:
    """Yield the full name of all that `source` imports. Relative imports start from `parent`."""
    for origin, listed in _IMPORT.findall(source):
        names = re.findall(r"[\w.]+", listed)
        if origin:
            origin = resolve_name(origin, parent)
            yield origin
            yield from (f"{origin}.{name}" for name in names)
        else:
            yield from names
