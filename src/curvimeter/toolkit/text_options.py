"""Which of the options for reading text apply to which of several inputs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from curvimeter.io.paths import expanded


def options_for_each(paths: Sequence[Path], options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """An option for one kind of input, such as `column` for tables, goes to those of that kind.

    Where no input is of that kind, it goes to all, which then obey it or refuse.
    """
    by_path = [dict(options) for _ in paths]
    if len(paths) < 2:
        return by_path
    from curvimeter.text.folders import EVERY_SPLIT, source_files
    from curvimeter.text.kinds import is_table

    first_files = [source_files(expanded(path), EVERY_SPLIT)[0] for path in paths]
    column, encoding = options.get("column"), options.get("encoding", "utf-8")
    are_tables = [is_table(file, column, encoding) for file in first_files]
    is_suited = {"column": are_tables, "split": [expanded(path).is_dir() for path in paths]}
    if options.get("documents") != "article":
        is_suited["documents"] = [not is_a_table for is_a_table in are_tables]
    for option, suits_each in is_suited.items():
        for chosen, suits in zip(by_path, suits_each, strict=True):
            if any(suits_each) and not suits:
                chosen[option] = None
    return by_path
