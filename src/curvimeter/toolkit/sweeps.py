"""A *sweep* lists values of some parameters. Each combination of them is one *setting*."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, TypeVar

from pydantic import ValidationError

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.pipeline.settings import Settings

Params = TypeVar("Params", bound=Settings)


def flat_sweep(
    sweep: Mapping[Any, Any], schema: type[Settings], allowed: Sequence[str]
) -> dict[str, list[Any]]:
    """By dotted key, checked. Keys may also be nested, or be their last word alone."""
    flat: dict[str, list[Any]] = {}
    for given, values in _unnested(sweep):
        key = next((key for key in allowed if given.lower() in (key, _last_word(key))), None)
        if key is None:
            raise InputError(f"{given:.40} cannot be swept. Choose from {', '.join(allowed)}.")
        flat.setdefault(key, []).extend(values if isinstance(values, list) else [values])
    count = math.prod(map(len, flat.values()))
    if not 0 < count <= limits.SWEPT_SETTINGS:
        raise InputError(
            f"the sweep has {count:,} settings, and may have from 1 to {limits.SWEPT_SETTINGS}. "
            "Every combination of the listed values is one."
        )
    return {
        key: list(dict.fromkeys(_checked(schema, key, value) for value in values))
        for key, values in flat.items()
    }


def each_setting(sweep: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """
    >>> each_setting({"seed": [0, 1], "graph.min_count": [5]})
    [{'seed': 0, 'graph.min_count': 5}, {'seed': 1, 'graph.min_count': 5}]
    """
    return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]


def with_values(params: Params, values: Mapping[str, object]) -> Params:
    """A copy with these values, which must have been checked, under their dotted keys."""
    for key, value in values.items():
        name, _, inner = key.partition(".")
        changed = getattr(params, name).model_copy(update={inner: value}) if inner else value
        params = params.model_copy(update={name: changed})
    return params


def _unnested(sweep: Mapping[Any, Any]) -> list[tuple[str, Any]]:
    pairs: list[tuple[str, Any]] = []
    for key, value in sweep.items():
        if isinstance(value, dict):
            pairs += [(f"{key}.{inner}", values) for inner, values in value.items()]
        else:
            pairs.append((str(key), value))
    return pairs


def _checked(schema: type[Settings], key: str, value: object) -> object:
    name, _, inner = key.partition(".")
    section: Any = schema.model_fields[name].annotation if inner else Settings
    try:
        return getattr(section.model_validate({_last_word(key): value}), _last_word(key))
    except ValidationError as error:
        rule = error.errors()[0]["msg"].replace("Input", "It")
        raise InputError(f"the sweep gives {key} the value {value!r:.40}. {rule}.") from error


def _last_word(key: str) -> str:
    return key.rpartition(".")[2]
