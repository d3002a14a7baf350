"""Carry a study's `params.yaml` from version 1 to 2, so that it means what it meant.

Version 1 read a source from its start, a graph without its directions and weights, and ran only the
controls that it named.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from curvimeter.commands.layout import editable_yaml
from curvimeter.commands.upgrading.workflow_files import keep_copy
from curvimeter.errors import InputError
from curvimeter.io.paths import expanded
from curvimeter.io.results import replacing
from curvimeter.pipeline.params_file import PARAMS_FILE, read_values, validate
from curvimeter.pipeline.releases import is_laid_out_earlier
from curvimeter.pipeline.settings import PARAMS_VERSION
from curvimeter.study.parameters import Params
from curvimeter.text.folders import EVERY_SPLIT, source_files

# Where text sources stand; `*` is any name.
_SOURCES = (
    "corpora.*", "text.source", "text.test", "text.other_domains.*", "softmax.*.text",
    "layers.*.text",
)  # fmt: skip
_CONTROLS_IN_VERSION_1 = {"within_documents": False, "halvings": 0, "compare": False}
_MEANINGLESS = {  # keys that version 1 ignored, and version 2 refuses
    "builtin": ("config", "split", "column", "domain_column", "documents", "encoding"),
    "dataset": ("encoding",),
}


def migrate_params() -> Iterator[str]:
    """Yields a line for each thing that the user should know."""
    version = read_values(PARAMS_FILE).get("format_version", 1 if is_laid_out_earlier() else None)
    if version != 1:
        return
    yaml, changes = editable_yaml(), []
    params = yaml.load(PARAMS_FILE.read_text("utf-8-sig").replace("\xa0", " "))
    for place, source in (entry for pattern in _SOURCES for entry in _entries(params, pattern)):
        changes += [f"{place}.{key}: {source[key]}" for key in _preserve_source_meaning(source)]
    for place, graph in _entries(params, "graphs.*"):
        changes += [f"{place}.{key}: true" for key in _preserve_graph_meaning(graph)]
    controls = params["controls"] = params.get("controls") or {}
    for key in (key for key in _CONTROLS_IN_VERSION_1 if key not in controls):
        controls[key] = _CONTROLS_IN_VERSION_1[key]
        changes.append(f"controls.{key}: {str(controls[key]).lower()}")
    if "format_version" in params:
        params["format_version"] = PARAMS_VERSION
    else:
        params.insert(0, "format_version", PARAMS_VERSION)
    with replacing(PARAMS_FILE) as temporary:
        yaml.dump(params, temporary)
        validate(Params, read_values(temporary), f"{PARAMS_FILE}: ")
        kept = keep_copy(PARAMS_FILE)
        # Keep the old times: a half-done training resumes only if it is newer than this file.
        os.utime(temporary, ns=(kept.stat().st_atime_ns, kept.stat().st_mtime_ns))
    yield f"{PARAMS_FILE} is at version {PARAMS_VERSION}, and the old one is kept as {kept}."
    if changes:
        yield f"So that it means what it meant, it now says {'; '.join(changes)}."


def _entries(parent: Any, pattern: str, place: str = "") -> Iterator[tuple[str, Any]]:
    """The dotted key and the map of each entry that matches `pattern`, such as `corpora.*`.

    An entry that is a path alone is rewritten in place as `{path: ...}`.
    """
    name, _, rest = pattern.partition(".")
    for key in list(parent) if isinstance(parent, dict) else ():
        if name not in ("*", key):
            continue
        if rest:
            yield from _entries(parent[key], rest, f"{place}{key}.")
            continue
        if isinstance(parent[key], str):
            parent[key] = {"path": parent[key]}
        if isinstance(parent[key], dict):
            yield f"{place}{key}", parent[key]


def _preserve_source_meaning(source: dict[str, Any]) -> list[str]:
    """Edit a text source so that it is read as in version 1. Returns the keys that it adds."""
    for origin, keys in _MEANINGLESS.items():
        for key in keys if source.get(origin) else ():
            source.pop(key, None)
    added = {}
    if source.get("path") or (source.get("dataset") and Path(source["dataset"]).is_dir()):
        added["take"] = "first"
    if source.get("path") and not source.get("split") and _holds_splits(source["path"]):
        added["split"] = EVERY_SPLIT
    added = {key: value for key, value in added.items() if not source.get(key)}
    source.update(added)
    return list(added)


def _holds_splits(path: object) -> bool:
    """Whether it has splits such as train and test, so that reading all needs `split: all`."""
    with suppress(InputError):
        source_files(expanded(str(path)), EVERY_SPLIT)
        try:
            source_files(expanded(str(path)))
        except InputError:
            return True
    return False


def _preserve_graph_meaning(graph: dict[str, Any]) -> list[str]:
    """Edit a graph's entry so that it is read as in version 1. Returns the keys that it adds."""
    unless = {"unweighted": ("length", "weight"), "undirected": ("directed",)}
    added = [key for key, others in unless.items() if not any(map(graph.get, (key, *others)))]
    graph.update(dict.fromkeys(added, True))
    return added
