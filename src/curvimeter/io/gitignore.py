"""Our own block of lines in a `.gitignore`. The user's lines stay as they are."""

import re
from collections.abc import Sequence
from pathlib import Path

from curvimeter.io.results import write_if_changed


def ignore(
    gitignore: Path, title: str, paths: Sequence[Path], patterns: Sequence[str] = ()
) -> None:
    """Rewrite the block called `title`. `paths` are relative to the file's folder."""
    lines = "".join(f"{line}\n" for line in (*patterns, *map(_line_for, paths)))
    begin = f"# {title}. curvimeter rewrites these lines.\n"
    end = "# End of curvimeter's lines.\n"
    before, _, rest = _text_of(gitignore).partition(begin)
    if lines or rest:
        before = before.removesuffix("\n") + "\n" if before else ""
        _, _, after = rest.partition(end)
        write_if_changed(gitignore, before + begin + lines + end + after)


def ignore_like_its_original(gitignore: Path, original: Path, copy: Path) -> None:
    """The copy gets a block of its own, since it may outlast the original's."""
    if _line_for(original) in _text_of(gitignore).splitlines():
        ignore(gitignore, f"The kept copy {copy.as_posix()}", [copy])


def _line_for(path: Path) -> str:
    return "/" + re.sub(r"([\\\[*? ])", r"\\\1", path.as_posix())


def _text_of(gitignore: Path) -> str:
    return gitignore.read_text("utf-8", "surrogateescape") if gitignore.exists() else ""
