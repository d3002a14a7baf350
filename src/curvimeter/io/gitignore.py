"""Our own block of lines in a `.gitignore`. The user's lines stay as they are."""

import re
from collections.abc import Sequence
from pathlib import Path

from curvimeter.io.results import write_if_changed


def ignore(
    gitignore: Path, title: str, paths: Sequence[Path], patterns: Sequence[str] = ()
) -> None:
    """Rewrite the block called `title`. `paths` are relative to the file's folder."""
    escaped = [re.sub(r"([\\\[*? ])", r"\\\1", path.as_posix()) for path in paths]
    anchored = [f"/{name}" for name in escaped]
    lines = "".join(f"{line}\n" for line in (*patterns, *anchored))
    begin = f"# {title}. curvimeter rewrites these lines.\n"
    end = "# End of curvimeter's lines.\n"
    present = gitignore.read_text("utf-8", "surrogateescape") if gitignore.exists() else ""
    before, _, rest = present.partition(begin)
    if lines or rest:
        before = before.removesuffix("\n") + "\n" if before else ""
        _, _, after = rest.partition(end)
        write_if_changed(gitignore, before + begin + lines + end + after)
