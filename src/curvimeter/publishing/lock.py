"""A published `dvc.lock`, and the lists by which DVC knows a folder."""

import hashlib
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from ruamel.yaml import YAML, YAMLError

from curvimeter.errors import InputError
from curvimeter.io.results import Json
from curvimeter.publishing.publication import LOCK, Held, why_refused

OUR_COMMAND = "python -m curvimeter.stages "


class _Strict(BaseModel):
    # DVC knows further keys, some of which name files to write.
    model_config = ConfigDict(extra="forbid")


class _Hashed(_Strict):
    path: str
    hash: Literal["md5"] = "md5"
    md5: Annotated[str, Field(pattern=r"^[0-9a-f]{32}(\.dir)?$")] | None = None
    size: int | None = None
    nfiles: int | None = None
    isexec: bool = False


class _Stage(_Strict):
    cmd: Annotated[str, Field(pattern=rf"^{OUR_COMMAND}[\w -]+$")]
    deps: list[_Hashed] = []
    params: dict[Literal["params.yaml"], dict[str, Any]] = {}
    outs: list[_Hashed] = []


class _Lock(_Strict):
    version: Literal["2.0"] = Field(alias="schema")
    stages: dict[str, _Stage]


def read_lock(path: Path) -> Json:
    content: Json = YAML(typ="rt").load(path)
    return content


def lock_text(content: Json) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.dump(content, text)
    return text.getvalue()


def checked_lock(path: Path) -> Json:
    """A lock from elsewhere, once it is seen to describe our stages and results alone."""
    try:
        content = read_lock(path)
        stages = _Lock.model_validate(content).stages
    except (YAMLError, ValidationError, ValueError, RecursionError) as error:
        raise InputError(f"{LOCK} is not as `curvimeter publish` writes it.") from error
    for stage in stages.values():
        for file in (*stage.deps, *stage.outs):
            if cause := why_refused(file.path):
                raise InputError(f"{LOCK} names {file.path!r:.200}, which {cause}.")
    return content


def folder_lists(lock: Json, files: Mapping[str, Held]) -> dict[str, bytes]:
    """By hash, the `.dir` file of each output that is a folder and whose `files` are all here.

    They are rebuilt and never fetched, since DVC writes to whatever paths such a list has.
    """
    lists = {}
    for stage in lock["stages"].values():
        for output in stage.get("outs", ()):
            prefix = output["path"] + "/"
            entries = [
                {"md5": files[path].md5, "relpath": path.removeprefix(prefix)}
                for path in sorted(files)
                if path.startswith(prefix)
            ]
            content = json.dumps(entries, sort_keys=True).encode()
            md5 = hashlib.md5(content, usedforsecurity=False).hexdigest() + ".dir"
            if md5 == output.get("md5"):
                lists[md5] = content
    return lists
