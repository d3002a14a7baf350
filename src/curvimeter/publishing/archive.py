"""A publication as one archive: writing it, and taking single files out of an untrusted one."""

import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from curvimeter import limits
from curvimeter.errors import InputError, first_line
from curvimeter.io.results import replacing
from curvimeter.publishing.publication import INDEX

_DAMAGE = zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError


class Member(NamedTuple):
    name: str
    size: int
    is_plain: bool  # a file or a folder, and no link or device
    open: Callable[[], IO[bytes] | None]


def write_archive(folder: Path, archive: Path) -> None:
    """A zip of the folder's contents, with no times, so that one study gives the same bytes."""
    with replacing(archive) as temporary, zipfile.ZipFile(temporary, "w") as packed:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            member = zipfile.ZipInfo(path.relative_to(folder).as_posix())
            member.file_size = path.stat().st_size
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            member.compress_type = zipfile.ZIP_DEFLATED
            with path.open("rb") as content, packed.open(member, "w") as stream:
                shutil.copyfileobj(content, stream)


class Archive:
    """A zip or tar file. Nothing is ever written under a member's own name."""

    def __init__(self, path: Path, name: str, files: ExitStack) -> None:
        """`name` is for messages, and `files` closes it."""
        self.name = name
        self._members: dict[str, Member] = {}
        most = min(limits.PUBLICATION_BYTES, limits.ARCHIVE_RATIO * path.stat().st_size)
        unpacked = 0
        with _naming_damage(name):
            for count, member in enumerate(_members(path, files), start=1):
                self._check(member)
                unpacked += member.size
                # Folders are members too.
                if unpacked > most or count > 2 * limits.PUBLICATION_FILES:
                    raise InputError(
                        f"{name} unpacks past the limit, at {member.name!r:.200}. That is "
                        f"{limits.ARCHIVE_RATIO} times its own size, 64 GiB or 100,000 files."
                    )
                self._members[str(PurePosixPath(member.name))] = member
        # One that was packed by hand may have a folder around everything.
        indexes = [place for place in map(PurePosixPath, self._members) if place.name == INDEX]
        if not indexes:
            raise InputError(f"{name} holds no {INDEX}, so `curvimeter publish` did not write it.")
        self._top = min(indexes, key=lambda place: len(place.parts)).parent

    def size(self, path: str) -> int:
        return self._member(path).size

    def extract(self, path: str, destination: Path) -> None:
        """Neither library reads more of a member than the size that it declares."""
        with _naming_damage(f"{path} in {self.name}"), replacing(destination) as temporary:
            content = self._member(path).open()
            if content is None:
                raise InputError(f"{path} in {self.name} is a folder, where a file belongs.")
            with content, temporary.open("wb") as stream:
                shutil.copyfileobj(content, stream)

    def _member(self, path: str) -> Member:
        member = self._members.get(str(self._top / path))
        if not member:
            raise FileNotFoundError(path)
        return member

    def _check(self, member: Member) -> None:
        place = PurePosixPath(member.name.replace("\\", "/"))
        if place.is_absolute() or ".." in place.parts or member.name[1:2] == ":":
            raise InputError(f"{self.name} holds {member.name!r:.200}, which leaves its folder.")
        if not member.is_plain:
            raise InputError(f"{self.name} holds {member.name!r:.200}, which is a link or device.")


def _members(path: Path, files: ExitStack) -> Iterator[Member]:
    if zipfile.is_zipfile(path):
        packed = files.enter_context(zipfile.ZipFile(path))
        for zipped in packed.infolist():
            is_link = stat.S_ISLNK(zipped.external_attr >> 16)
            yield Member(
                zipped.filename, zipped.file_size, not is_link, partial(packed.open, zipped)
            )
        return
    tar = files.enter_context(tarfile.open(path))  # noqa: SIM115
    for entry in tar:
        is_plain = entry.isfile() or entry.isdir()
        yield Member(entry.name, entry.size, is_plain, partial(tar.extractfile, entry))


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{name} is truncated or damaged, or is no zip or tar archive ({first_line(error)})."
        ) from error
