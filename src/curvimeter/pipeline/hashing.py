"""SHA-256 of files and folders, remembered for large files."""

import hashlib
from contextlib import suppress
from pathlib import Path

from curvimeter.io.hashes import hash_file
from curvimeter.io.results import write_if_changed

CACHE = Path("results/.cache/hashes")
CACHE_ABOVE_BYTES = 2**26
_of_large_files: dict[str, str] = {}  # hashes, by a digest of path, inode, size and times


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def visible_files(folder: Path) -> list[Path]:
    """The files below a folder that are not hidden, relative to it and in order."""
    names = sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return [name for name in names if not any(part[0] == "." for part in name.parts)]


def hash_path(path: Path, cached: bool = True) -> str | None:
    """The hash of a file or of a folder's visible files, or None if nothing is there.

    If `cached`, a large file is not read again while its size and times are unchanged.
    """
    if path.is_dir():
        lines = (
            f"{name.as_posix()}\0{hash_path(path / name, cached)}\n" for name in visible_files(path)
        )
        return digest("".join(lines))
    if not path.is_file():
        return None
    status = path.stat()
    if not cached or status.st_size <= CACHE_ABOVE_BYTES:
        return hash_file(path)
    # On Linux and macOS the change time moves with every write, and no tool can set it back.
    times = status.st_ctime_ns, status.st_mtime_ns
    state = digest(f"{path.resolve()} {status.st_ino} {status.st_size} {times}")
    if state not in _of_large_files:
        entry = CACHE / state
        _of_large_files[state] = entry.read_text() if entry.exists() else hash_file(path)
    return _of_large_files[state]


def save_hashes() -> None:
    """Keep the large files' hashes for later processes. A dry run leaves this step out."""
    with suppress(OSError):
        for state, file_hash in _of_large_files.items():
            write_if_changed(CACHE / state, file_hash)
