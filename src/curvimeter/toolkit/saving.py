"""Put a result's files into a folder: all together, and never in place of the user's own."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from curvimeter.errors import AsKeywords, InputError, worded
from curvimeter.io.gitignore import ignore, ignore_like_its_original
from curvimeter.io.records import File, Record
from curvimeter.io.results import write_if_changed
from curvimeter.pipeline.hashing import hash_path
from curvimeter.pipeline.ownership import keep_aside, listing
from curvimeter.toolkit import out_folder


class Saved(Record):
    """The hash of each file that the last `save` wrote, by its path within the folder."""

    file = File("saved", ".curvimeter-saved.json")
    files: dict[str, str | None]


@contextmanager
def saving_into(folder: Path, private_files: Sequence[str]) -> Iterator[Path]:
    """Gives an empty folder to write in. If that succeeds, its files move into `folder`."""
    with worded(AsKeywords({"out": "folder"})), out_folder.locked(folder):
        staged = folder / out_folder.WORKING / "saving"
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        try:
            yield staged
            _place(staged, folder, private_files)
        finally:
            shutil.rmtree(staged, ignore_errors=True)


def _place(staged: Path, folder: Path, private_files: Sequence[str]) -> None:
    manifest = folder / Saved.file.path
    recorded = Saved.load(manifest).files if manifest.exists() else {}
    # The manifest may have come with someone else's folder, so only what lies within counts.
    earlier = {name: recorded[name] for name in listing(folder) if name in recorded}
    new = {name: hash_path(staged / name, cached=False) for name in listing(staged)}
    for name in new:
        if name not in earlier and ((folder / name).exists() or (folder / name).is_symlink()):
            raise InputError(
                f"{folder / name} was not written by an earlier save, and this one would replace "
                "it. Move it away, or choose another folder."
            )
    for name, as_written in earlier.items():
        if hash_path(folder / name, cached=False) != as_written:
            copy = keep_aside(folder / name).relative_to(folder)
            ignore_like_its_original(folder / ".gitignore", Path(name), copy)
    # Both lists, or after a save that is cut short, the next would take our files for the user's.
    write_if_changed(manifest, Saved(files=earlier | new).as_text())
    ignore(folder / ".gitignore", out_folder.IGNORED, list(map(Path, private_files)))
    for name in earlier:
        (folder / name).unlink()
        with suppress(OSError):  # unless it holds something else
            (folder / name).parent.rmdir()
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).replace(folder / name)
    write_if_changed(manifest, Saved(files=new).as_text())
