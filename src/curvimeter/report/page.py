"""The report: one page that needs no other file. Jinja escapes every piece of users' text."""

import base64
import hashlib
import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib import colormaps
from matplotlib.colors import to_hex

from curvimeter.io.attributes import writable
from curvimeter.report import (
    difference_results,
    graph_results,
    layer_results,
    softmax_sentences,
    style,
    takeaways,
    vector_sentences,
)
from curvimeter.report.branch_results import PUBLISHED_CALIBRATION
from curvimeter.report.sections import QUESTIONS, Sections, headlines, methods
from curvimeter.report.stages.report import Provenance
from curvimeter.report.style import DIVERGING
from curvimeter.report.takeaways import data_link
from curvimeter.report.words import listed, with_interval
from curvimeter.studies.parameters import Work

_HERE = Path(__file__).parent


class Drawn(NamedTuple):
    """Links that hold a figure."""

    svg: str
    narrow: str
    pdf: str


def write_report(
    work: Work,
    sections: Sections,
    provenance: Provenance,
    command: str,
    caveats: list[str] | None = None,
) -> None:
    """The page, its figures and its headlines. `command` makes them again."""
    drawn = _write_figures(sections, work.output("figures"))
    page = _templates(drawn).get_template("page.html.j2")
    text = page.render(
        sections=sections,
        provenance=provenance,
        methods=methods(sections, provenance, work.params.seed),
        command=command,
        caveats=caveats or [],
        private_text=work.params.private_text,
        scripts=_scripts() if "corpus" in sections else [],
    )
    work.output("report").write_text(text, "utf-8", newline="\n")
    work.output("headlines").write_text(headlines(sections, caveats or []), "utf-8")


def _write_figures(sections: Sections, folder: Path) -> dict[str, Drawn]:
    folder.mkdir()
    drawn = {}
    for kind, name, section in ((k, *own) for k in sections for own in sections[k].items()):
        with style.narrow():
            narrow = section.figures()
        for part, figure in section.figures().items():
            stem = part if kind == "branches" else f"{kind}_{name}_{part}"
            files = {form: folder / f"{stem}.{form}" for form in ("png", "pdf", "svg")}
            for form, path in files.items():
                style.save_figure(figure, path, form)
            style.save_figure(style.fit_narrow(narrow[part]), small := io.BytesIO(), "svg")
            drawn[stem] = Drawn(
                data_link(files["svg"].read_bytes(), "image/svg+xml"),
                data_link(small.getvalue(), "image/svg+xml"),
                data_link(files["pdf"].read_bytes(), "application/pdf"),
            )
    return drawn


def _scripts() -> list[str]:
    from plotly.offline import get_plotlyjs

    return [get_plotlyjs(), (_HERE / "token_map.js").read_text("utf-8")]


def _templates(drawn: dict[str, Drawn]) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE),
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
        "range": _range,
        "token": _token,
        "null_columns": lambda null: [f"{null}, 95%", "Difference"],
        "shades": _shades,
        "table_of": takeaways.table_of,
        "latex": takeaways.as_latex,
        "text_link": lambda text: data_link(writable(text).encode(), "text/plain"),
        "sha256": lambda text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode(),
    }
    templates.globals |= {
        "drawn": drawn,
        "published_calibration": PUBLISHED_CALIBRATION,
        "questions": QUESTIONS,
        "softmax_words": softmax_sentences,
        "vector_words": vector_sentences,
        "graph_statistics": graph_results.STATISTICS,
        "layer_measures": layer_results.MEASURES,
        "estimate_of": layer_results.estimate_of,
        "difference_of": difference_results.estimate_of,
    }
    return templates


def _number(value: float | None, form: str = ".3f") -> str:
    return "–" if value is None else format(value, form)


def _range(interval: list[float] | None, form: str = "+.4f") -> str:
    return "–" if interval is None else " to ".join(_number(end, form) for end in interval)


def _token(text: str) -> str:
    return writable(text).replace("\n", "↵").replace("\t", "⇥")


def _shades(values: list[float], signed: bool = False) -> list[str]:
    """Backgrounds pale enough to read black text on."""
    squashed = np.arcsinh(np.nan_to_num(values))
    centred = 0.5 + 0.3 * squashed / max(np.abs(squashed).max(), 1)
    colours = (
        colormaps[DIVERGING](centred) if signed else colormaps["Blues"](0.6 * np.array(values))
    )
    return list(map(to_hex, colours))
