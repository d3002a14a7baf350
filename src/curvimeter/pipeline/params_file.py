"""Read `params.yaml`, naming what is wrong with it."""

import math
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError, events

from curvimeter import limits
from curvimeter.errors import AsParams, InputError, first_line, setting
from curvimeter.io.results import Json
from curvimeter.pipeline.settings import Settings

PARAMS_FILE = Path("params.yaml")
Schema = TypeVar("Schema", bound=Settings)


def read_params(schema: type[Schema], path: Path) -> Schema:
    return validate(schema, read_values(path), f"{path}: ")


def read_values(path: Path) -> Json:
    """Read YAML 1.2, as DVC does: to a 1.1 parser `1e-05` is a string."""
    if not path.is_file():
        raise InputError(f"there is no {path} here. Enter a study, or run `curvimeter init DIR`.")
    if path.stat().st_size > limits.PARAMS_BYTES:
        raise InputError(f"{path} passes the limit of 1 MiB. Keep data in files of its own.")
    try:
        # Settings pasted from a web page hold no-break spaces, which YAML takes for text.
        text = path.read_text(encoding="utf-8-sig").replace("\xa0", " ")
        _check_expansion(path, text)
        values = YAML(typ="safe").load(text)
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path} line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or "a character that YAML forbids"
        raise InputError(f"{place}: {problem}. Correct the YAML (indent with spaces).") from error
    except (ValueError, TypeError, LookupError) as error:  # such as a date that does not exist
        raise InputError(f"{path} holds a bad value ({first_line(error)}). Quote it.") from error
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no `key: value` settings. See docs/parameters.md.")
    return values


@dataclass
class _Collection:
    """A YAML list or map that is being read, with how much it holds so far."""

    anchor: str | None
    values: float
    levels: int = 0


def _check_expansion(path: Path, text: str) -> None:
    """Count values and levels as aliases would expand them, before anything is built."""
    anchors: dict[str | None, tuple[float, int]] = {}  # the size and depth that each stands for
    nested = [_Collection(None, values=0)]
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.CollectionStartEvent):
            nested.append(_Collection(event.anchor, values=1))
            anchors[event.anchor] = math.inf, 0  # it may not hold itself
            size, depth = 0.0, 0
        elif isinstance(event, events.CollectionEndEvent):
            closed = nested.pop()
            size, depth = closed.values, closed.levels + 1
            anchors[closed.anchor] = size, depth
        elif isinstance(event, events.AliasEvent):
            size, depth = anchors.get(event.anchor, (1, 0))
        else:
            size, depth = 1, 0
        innermost = nested[-1]
        innermost.values += size
        innermost.levels = max(innermost.levels, depth)
        if len(nested) + depth > limits.PARAMS_DEPTH or innermost.values > limits.PARAMS_VALUES:
            raise InputError(
                f"{path} line {event.start_mark.line + 1} passes the limit of "
                f"{limits.PARAMS_DEPTH} levels or {limits.PARAMS_VALUES:,} values, aliases "
                "included. Simplify it."
            )


def validate(schema: type[Schema], values: Json, prefix: str = "") -> Schema:
    # A section with every line commented out reads as null.
    sections = {name for name, field in schema.model_fields.items() if field.default is not None}
    present = {
        key: value for key, value in values.items() if value is not None or key not in sections
    }
    try:
        return schema.model_validate(present)
    except ValidationError as error:
        raise _refusal(schema, error.errors(), prefix) from error


def _refusal(schema: type[Settings], problems: list[Any], prefix: str) -> InputError:
    """One error for all of pydantic's problems. `prefix` names the file, and a command has none."""
    first, *others = problems
    if first["type"] == "value_error" and not others and not prefix:
        # A command builds its parameters from flags, so their dotted key would puzzle its user.
        refusal = InputError(f"{str(first['ctx']['error']).rstrip('.')}.")
        refusal.places = [".".join(map(str, first["loc"]))]
    else:
        refusal = InputError(prefix + " ".join(_explain(schema, problem) for problem in problems))
    refusal.wording = AsParams()
    return refusal


def _explain(schema: type[Settings], problem: Any) -> str:
    """One of pydantic's problems, as a sentence with its cure."""
    place = [str(part) for part in problem["loc"] if part != "[key]"]
    key = ".".join(place)
    if problem["type"] == "extra_forbidden":
        described = schema.model_json_schema()
        sections = [described, *described["$defs"].values()]
        known: set[str] = set()
        for section in sections:
            known.update(section["properties"])
        known.discard(place[-1])
        close = get_close_matches(place[-1].lower(), known, 1)
        cure = f"Did you mean {close[0]}?" if close else "Remove it, or see docs/parameters.md."
        return f"{key} is not a known key. {cure}"
    if "[key]" in problem["loc"]:
        return f"{key} is not a usable name. Use letters, digits, _ and -, and quote a number."
    if problem["type"] == "missing":
        return f"{key} is missing. Set it."
    if problem["type"] == "value_error":
        return f"{key}: {str(problem['ctx']['error']).rstrip('.')}.".removeprefix(": ")
    expected = "It should hold keys" if problem["type"] == "model_type" else problem["msg"]
    return f"{setting(key)} is {problem['input']!r:.60}. {expected.replace('Input', 'It')}."
