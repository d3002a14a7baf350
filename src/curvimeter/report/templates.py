"""Jinja, with the filters that every template may use. It escapes every piece of users' text."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FunctionLoader, StrictUndefined
from matplotlib import colormaps
from matplotlib.colors import to_hex

from curvimeter.io.attributes import writable
from curvimeter.report import takeaways
from curvimeter.report.style import DIVERGING
from curvimeter.report.words import estimate_of_difference, listed, with_interval


def environment() -> Environment:
    templates = Environment(
        loader=FunctionLoader(_source),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {
        "n": _number,
        "listed": listed,
        "estimate": with_interval,
        "difference": _difference,
        "range": _range,
        "token": _token,
        "shades": _shades,
        "table_of": takeaways.table_of,
        "latex": takeaways.as_latex,
        "text_link": _text_link,
        "sha256": _sha256,
    }
    return templates


def _source(name: str) -> str:
    """A template of this folder by its name, or a section's by its whole path."""
    return (Path(__file__).parent / name).read_text("utf-8")


def _number(value: float | None, form: str = ".3f") -> str:
    return "–" if value is None or np.isnan(value) else format(value, form)


def _difference(row: dict[str, Any], form: str = "+.3f") -> str:
    return with_interval(estimate_of_difference(row), form)


def _range(interval: list[float] | None, form: str = "+.4f") -> str:
    return (
        "–"
        if interval is None or None in interval
        else " to ".join(_number(end, form) for end in interval)
    )


def _token(text: str) -> str:
    """Users' text, with its line breaks, tabs and control characters made visible."""
    return writable(text).replace("\n", "↵").replace("\t", "⇥")


def _shades(values: list[float], signed: bool = False) -> list[str]:
    """A background for each value, pale enough to read black text on."""
    if not signed:
        return list(map(to_hex, colormaps["Blues"](0.6 * np.array(values))))
    squashed = np.arcsinh(np.nan_to_num(np.array(values, float)))
    about_the_middle = 0.5 + 0.3 * squashed / max(np.abs(squashed).max(), 1)
    return list(map(to_hex, colormaps[DIVERGING](about_the_middle)))


def _text_link(text: str) -> str:
    return takeaways.data_link(writable(text).encode(), "text/plain")


def _sha256(script: str) -> str:
    """As a content security policy names a script."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
