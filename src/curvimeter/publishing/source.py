"""Where a publication lies: a folder or an archive, on this machine or a web host."""

import re
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import ClientError

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.io.hashes import hash_file
from curvimeter.io.paths import expanded
from curvimeter.publishing.archive import Archive
from curvimeter.publishing.downloading import (
    TooLongError,
    UnreachableError,
    bytes_bar,
    copy_by_dvc,
    download_archive,
    web_files,
)
from curvimeter.publishing.publication import INDEX, Publication, in_units, published_path
from curvimeter.threads import run_threaded

_AT_ONCE = 8  # files from a web host
# Zenodo's addresses go on after the file's name, as in `study.zip/content`.
_ARCHIVE_NAME = re.compile(r"\.(zip|tar|tar\.\w+|tgz)(/content)?$", re.IGNORECASE)


class Source:
    """Fetches a publication's files into `scratch`, where each stays under its hash."""

    def __init__(self, given: str, scratch: Path, files: ExitStack) -> None:
        self._scratch = scratch
        self._archive = None
        self._web = None
        url = urlsplit(given) if "://" in given else None
        if url is None:
            path = expanded(given).absolute()
            path = path.parent if path.name in (INDEX, "index.html") else path
            self.address, self.name = str(path), given
            if path.is_file():
                self._archive = Archive(path, given, files)
            elif not path.is_dir():
                raise InputError(f"{given} does not exist. Give a path, or an https:// address.")
        elif url.scheme not in ("http", "https"):
            raise InputError(f"{url.scheme}:// is not read. Give a path, or an https:// address.")
        else:
            # Without a password or a token, which a message should not repeat.
            self.name = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
            if _ARCHIVE_NAME.search(url.path):
                self.address = given
                download_archive(given, self.name, scratch / "archive")
                self._archive = Archive(scratch / "archive", self.name, files)
            else:
                folder = re.sub(rf"/({INDEX}|index\.html)?$", "", url.path)
                self.address = f"{url.scheme}://{url.netloc}{folder}"
                self._web = web_files()
        self.publication = self._read_index()

    def fetch(self, paths: Collection[str]) -> dict[str, Path]:
        """By its path in the study, a copy of each file that has passed its hashes."""
        files = self.publication.files
        copies = {path: self._scratch / files[path].sha256 for path in paths}
        # One path for each content that an interrupted pull has not brought already.
        lacking = {copy: path for path, copy in copies.items() if not self._is_right(path, copy)}
        size = sum(files[path].size for path in lacking.values())
        if size > shutil.disk_usage(self._scratch).free:
            raise InputError(
                f"{self.name} needs {in_units(size)}, which the disk lacks. Make room."
            )
        if lacking:
            with bytes_bar(size) as bar:
                threads = _AT_ONCE if self._web else 1
                run_threaded(
                    lambda copy: self._fetch_one(lacking[copy], copy, bar.update), lacking, threads
                )
        return copies

    def _fetch_one(self, path: str, copy: Path, advance: Callable[[int], object]) -> None:
        file = self.publication.files[path]
        origin = published_path(path, file)
        name = f"{path} of {self.name}" + ("" if origin == path else f" ({origin})")
        cure = "Ask its publisher for a whole copy."
        try:
            self._copy(origin, copy, file.size, advance)
        except FileNotFoundError as error:
            raise InputError(f"{name} is missing. {cure}") from error
        except TooLongError as error:
            raise InputError(f"{name} is longer than it was when published. {cure}") from error
        if not self._is_right(path, copy):
            cause = "is truncated" if copy.stat().st_size < file.size else "has been altered"
            copy.unlink()
            raise InputError(f"{name} {cause}: it does not match its hash. {cure}")

    def _is_right(self, path: str, copy: Path) -> bool:
        file = self.publication.files[path]
        hashes = {"sha256": file.sha256, "md5": file.md5}
        return copy.is_file() and all(hash_file(copy, kind) == hashes[kind] for kind in hashes)

    def _read_index(self) -> Publication:
        copy = self._scratch / INDEX
        try:
            self._copy(INDEX, copy, limits.INDEX_BYTES, advance=lambda _: None)
        except FileNotFoundError as error:
            raise InputError(
                f"{self.name} has no {INDEX}. Name the folder or the archive that "
                "`curvimeter publish` wrote."
            ) from error
        except TooLongError as error:
            raise InputError(f"{INDEX} of {self.name} passes the limit of 32 MiB.") from error
        return Publication.load(copy, self.name)

    def _copy(self, origin: str, copy: Path, most: int, advance: Callable[[int], object]) -> None:
        if self._archive:
            if self._archive.size(origin) > most:
                raise TooLongError
            self._archive.extract(origin, copy)
            advance(copy.stat().st_size)
            return
        try:
            copy_by_dvc(self._web, f"{self.address}/{origin}", copy, most, advance)
        except (ClientError, TimeoutError, ConnectionError) as error:
            raise UnreachableError(f"{origin} of {self.name}", error) from error


@contextmanager
def opened(given: str, scratch: Path) -> Iterator[Source]:
    """The folder `scratch` is kept only after an interruption, so that the next try goes on."""
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        with ExitStack() as files:
            yield Source(given, scratch, files)
    except InputError as error:
        if not (isinstance(error, UnreachableError) and any(scratch.iterdir())):
            shutil.rmtree(scratch)
        raise
    shutil.rmtree(scratch)
