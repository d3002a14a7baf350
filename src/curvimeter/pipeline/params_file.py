"""Read `params.yaml`, naming what is wrong with it."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from curvimeter.errors import InputError
from curvimeter.pipeline import schema
from curvimeter.pipeline.schema import Params

PARAMS_FILE = Path("params.yaml")


def load_params(path: Path = PARAMS_FILE) -> Params:
    """Read YAML 1.2, as DVC does: to a 1.1 parser `1e-05` is a string."""
    if not path.is_file():
        raise InputError(f"there is no {path} here. Enter a study, or run `curvimeter init DIR`.")
    try:
        # Settings pasted from a web page hold no-break spaces, which YAML takes for text.
        values = YAML(typ="safe").load(path.read_text(encoding="utf-8-sig").replace("\xa0", " "))
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path} line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or "a character that YAML forbids"
        raise InputError(f"{place}: {problem}. Correct the YAML (indent with spaces).") from error
    if not isinstance(values, dict):
        raise InputError(f"{path} holds no `key: value` settings. See docs/parameters.md.")
    return validate(values, f"{path}: ")


def validate(values: dict[str, Any], prefix: str = "") -> Params:
    # A section with every line commented out reads as null.
    present = {k: v for k, v in values.items() if v is not None or k not in Params.model_fields}
    try:
        return Params.model_validate(present)
    except ValidationError as error:
        raise InputError(prefix + " ".join(map(_explain, error.errors()))) from error


def _explain(problem: Any) -> str:
    place = [str(part) for part in problem["loc"] if part != "[key]"]
    key = ".".join(place)
    if problem["type"] == "extra_forbidden":
        sections = [value for value in vars(schema).values() if hasattr(value, "model_fields")]
        known = {name for section in sections for name in section.model_fields} - {place[-1]}
        close = get_close_matches(place[-1].lower(), known, 1)
        cure = f"Did you mean {close[0]}?" if close else "Remove it, or see docs/parameters.md."
        return f"{key} is not a known key. {cure}"
    if "[key]" in problem["loc"]:
        return f"{key} is not a usable name. Use letters, digits, _ and -, and quote a number."
    if problem["type"] == "missing":
        return f"{key} is missing. Set it."
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}.".removeprefix(": ")
    expected = "It should hold keys" if problem["type"] == "model_type" else problem["msg"]
    return f"{key} is {problem['input']!r:.60}. {expected.replace('Input', 'It')}."
