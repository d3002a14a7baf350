"""Copy one file from a folder or a web host, up to a stated size."""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any

import requests
from dvc.fs import HTTPFileSystem, generic, localfs
from fsspec.callbacks import Callback

from curvimeter import limits
from curvimeter.errors import InputError, first_line
from curvimeter.progress import progress

_TIMEOUT = 60  # seconds of silence


class UnreachableError(InputError):
    """The transfer broke off. Unlike a damaged file, it is worth going on from."""

    def __init__(self, name: str, error: BaseException) -> None:
        super().__init__(
            f"{name} could not be fetched ({first_line(error)}). Run the same command to go on."
        )


class TooLongError(Exception):
    """A file goes on past the size that it should have."""


class _Counting(Callback):
    """Passes on the count of bytes, and stops a file at `most` of them."""

    def __init__(self, most: int, advance: Callable[[int], object]) -> None:
        super().__init__()
        self._left, self._advance = most, advance

    def relative_update(self, inc: int = 1) -> None:
        self._left -= inc
        if self._left < 0:
            raise TooLongError
        self._advance(inc)


class _OneFile(Callback):
    """DVC counts files here, and a file's bytes on a branch."""

    def __init__(self, counting: _Counting) -> None:
        super().__init__()
        self._counting = counting

    def branched(self, *paths: Any, **options: Any) -> Callback:
        return self._counting


def web_files() -> Any:
    """DVC's reader for a web host, which retries and obeys the proxy settings."""
    return HTTPFileSystem()


def copy_by_dvc(
    files: Any, origin: str, destination: Path, most: int, advance: Callable[[int], object]
) -> None:
    """`files` is `web_files()`, or None for this machine's. The copy appears only when whole."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    if files is None:
        if not Path(origin).is_file():
            raise FileNotFoundError(origin)
        if Path(origin).stat().st_size > most:
            raise TooLongError
        generic.copy(localfs, origin, localfs, str(destination))
        advance(destination.stat().st_size)
        return
    callback = _OneFile(_Counting(most, advance))
    generic.copy(files, origin, localfs, str(destination), callback=callback)


def download_archive(url: str, name: str, destination: Path) -> None:
    """DVC starts a file afresh, so an archive goes on from its last byte, if the host allows."""
    if destination.exists():
        return
    partial = destination.with_suffix(".partial")
    partial.parent.mkdir(parents=True, exist_ok=True)
    start = partial.stat().st_size if partial.exists() else 0
    headers = {"Range": f"bytes={start}-"} if start else {}
    try:
        with requests.get(
            url, headers=headers | {"Accept-Encoding": "identity"}, stream=True, timeout=_TIMEOUT
        ) as reply:
            if reply.status_code == HTTPStatus.NOT_FOUND:
                raise InputError(f"{name} is not there. Correct the address.")
            if reply.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # or it is whole
                reply.raise_for_status()
                goes_on = reply.status_code == HTTPStatus.PARTIAL_CONTENT
                _write(reply, name, partial, start if goes_on else 0)
    except requests.RequestException as error:
        raise UnreachableError(name, error) from error
    partial.replace(destination)


def _write(reply: requests.Response, name: str, path: Path, start: int) -> None:
    length = reply.headers.get("Content-Length", "")
    total = start + int(length) if length.isdigit() else None
    with bytes_bar(total, start) as bar, path.open("ab" if start else "wb") as stream:
        for chunk in reply.iter_content(2**16):
            if max(total or 0, stream.tell()) > limits.PUBLICATION_BYTES:
                raise InputError(f"{name} passes the limit of 64 GiB.")
            bar.update(stream.write(chunk))


def bytes_bar(total: int | None, done: int = 0) -> Any:
    units = {"unit": "B", "unit_scale": True}
    is_trifling = total is not None and total < 200_000  # such as the parameters, which come first
    return progress(
        None, "fetching", total=total, initial=done, delay=0, disable=is_trifling, **units
    )
