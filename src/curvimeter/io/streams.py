"""The bytes, text or lines of a file, compressed or not, in bounded memory."""

import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from curvimeter import limits
from curvimeter.errors import InputError, first_line, setting

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 2**18
COMPRESSIONS = ".gz", ".bz2", ".xz", ".zst"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in COMPRESSIONS


def suffix_of(path: Path) -> str:
    """The lower-case suffix that names the format, looking through compression."""
    return (Path(path.stem) if is_compressed(path) else path).suffix.lower()


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    from fsspec.core import OpenFile
    from fsspec.implementations.local import LocalFileSystem

    check_source(path)
    with path.open("rb") as raw:
        if _LFS_POINTER in raw.peek()[:50]:
            raise InputError(f"{path} is a Git LFS pointer, not the data. Run `git lfs pull`.")
        if not is_compressed(path):
            yield raw
            return
    try:
        # Not `fsspec.open`, to which `::` and `*` in a file's name mean something.
        with OpenFile(LocalFileSystem(), str(path.absolute()), compression="infer") as stream:
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise InputError(
            f"{path} is not a whole {path.suffix} file ({first_line(error)}). "
            "Copy or compress it again."
        ) from error


def check_source(path: Path, folder_allowed: bool = False) -> None:
    if path.is_file() or (folder_allowed and path.is_dir()):
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() or str(path) == "-":
        raise InputError(
            f"{path} is a pipe or a device, and an input is read more than once. "
            "Save it to a file, and name that."
        )
    raise InputError(f"{path} does not exist. Correct the path.")


@contextmanager
def opened_as_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(
            f'"{encoding}" is no text encoding. Correct {setting("encoding")}.'
        ) from None
    try:
        with opened(path) as stream, io.TextIOWrapper(stream, encoding) as text:
            yield text
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding} text. Set {setting('encoding')} (such as cp1252 or utf-16)."
        ) from error


def read_blocks(path: Path, encoding: str) -> Iterator[str]:
    """The text in parts, with `\\n` ending its lines and no byte-order mark."""
    line = 1
    unfinished = 0  # characters of that line so far
    with opened_as_text(path, encoding) as stream:
        block = stream.read(BLOCK).removeprefix("\ufeff")
        while block:
            if "\0" in block:
                raise InputError(
                    f"{path} holds NUL bytes, so it is not {encoding} text. "
                    f"Name a text file, or set {setting('encoding')}."
                )
            newlines = block.count("\n")
            unfinished += block.index("\n") if newlines else len(block)
            limits.check_length(unfinished, f"{path} line {line}")
            if newlines:
                line += newlines
                unfinished = len(block) - block.rindex("\n") - 1
                limits.check_length(unfinished, f"{path} line {line}")
            yield block
            block = stream.read(BLOCK)


def line_batches(path: Path, encoding: str) -> Iterator[list[str]]:
    """Lists of whole lines, each with its newline."""
    begun: list[str] = []
    for block in read_blocks(path, encoding):
        lines = io.StringIO(block).readlines()
        rest = [] if block.endswith("\n") else [lines.pop()]
        if lines:
            lines[0] = "".join([*begun, lines[0]])
            begun = []
            yield lines
        begun += rest
    if begun:
        yield ["".join(begun)]


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    for batch in line_batches(path, encoding):
        yield from batch


def opening_of(path: Path, encoding: str) -> str:
    """The first characters that are not space, by which a format can be told."""
    return next(filter(None, map(str.lstrip, read_blocks(path, encoding))), "")


def check_markup_size(path: Path) -> None:
    """Refuse too large a file before parsing it: a small compressed one can hold gigabytes."""
    size = 0
    with opened(path) as stream:
        while block := stream.read(2**22):
            size += len(block)
            limits.check_markup(size, path)
