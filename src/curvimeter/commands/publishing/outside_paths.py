"""Paths that leave a study's folder: a publication neither reveals nor follows them."""

import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from curvimeter.commands.layout import editable_yaml
from curvimeter.io.paths import leaves_the_folder, shown
from curvimeter.pipeline.params_file import PARAMS_FILE
from curvimeter.pipeline.settings import Data, NamesModel, Settings, TextSource, settings_of


def outside_paths(params: Settings) -> Iterator[tuple[str, str]]:
    """Each with its key in `params.yaml`."""
    values = dict(params)
    names = [(place, str(name)) for place, name in settings_of(values, NamesModel)]
    names += [(place, data.path or "") for place, data in settings_of(values, Data)]
    names += [(place, text.dataset or "") for place, text in settings_of(values, TextSource)]
    return ((place, name) for place, name in names if leaves_the_folder(name))


def stand_ins(params: Settings) -> dict[str, str]:
    """For each outside path, a distinct name under which the receipts still hold."""
    names: dict[str, str] = {}
    for _, path in outside_paths(params):
        is_taken = shown(path) in names.values()
        numbered = f"…/{len(names) + 1}/{Path(path).name}"
        names.setdefault(path, numbered if is_taken else shown(path))
    return names


def params_without(names: Mapping[str, str]) -> bytes:
    """The study's `params.yaml` with stand-ins for those paths."""
    if not names:
        return PARAMS_FILE.read_bytes()
    yaml, text = editable_yaml(), io.StringIO()
    content = yaml.load(PARAMS_FILE.read_text("utf-8-sig").replace("\xa0", " "))
    yaml.dump(replaced(content, names), text)
    return text.getvalue().encode()


def replaced(value: Any, names: Mapping[str, str]) -> Any:
    """Maps and lists are changed in place, so that they keep their comments."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            value[key] = replaced(value[key], names)
    return names.get(value, value) if isinstance(value, str) else value
