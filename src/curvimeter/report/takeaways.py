"""What a reader can take from the page: each table as CSV and LaTeX, in links that hold them."""

import base64
import io
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup, escape

from curvimeter.io.spreadsheets import as_spreadsheet

_LATEX = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "–": "--", "−": "$-$", "→": r"$\to$", "°": r"$^\circ$"},
    **{"κ": r"$\kappa$", "δ": r"$\delta$", "ρ": r"$\rho$", "±": r"$\pm$"},
}


class Table(NamedTuple):
    body: Markup  # with each cell's heading, for a narrow screen
    csv: str
    latex: str


def data_link(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def table_of(body: str, headers: Sequence[str]) -> Table:
    """`body` is rows of plain `<td>` cells. Users' text is escaped there, so it holds no tag."""
    rows = [re.findall("<td>(.*?)</td>", row, re.DOTALL) for row in body.split("</tr>")[:-1]]
    labelled = "".join(_labelled_row(row, headers) for row in rows)
    texts = [list(map(_plain_text, row)) for row in rows]
    csv = io.StringIO()
    as_spreadsheet(pd.DataFrame([headers, *texts]), csv, ",", header=False)
    return Table(
        body=Markup(labelled),
        csv=data_link(csv.getvalue().encode("utf-8-sig"), "text/csv"),
        latex=data_link(latex_table(headers, texts).encode(), "text/x-tex"),
    )


def _labelled_row(cells: Sequence[str], headers: Sequence[str]) -> str:
    labelled = (
        f'<td data-label="{escape(header)}"><span>{cell}</span></td>'
        for header, cell in zip(headers, cells, strict=True)
    )
    return f"<tr>{''.join(labelled)}</tr>\n"


def _plain_text(cell: str) -> str:
    return Markup(re.sub("<[^>]*>", "", cell)).unescape().strip()


def latex_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head, *body = (" & ".join(map(as_latex, row)) + r" \\" for row in (headers, *rows))
    opening = r"\begin{tabular}{l" + "r" * (len(headers) - 1) + "}"
    return "\n".join([opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])


def as_latex(text: str) -> str:
    """What pdfLaTeX's usual fonts lack is spelt by its code point."""

    def spelt(char: str) -> str:
        usual = " " <= char <= "~" or ("À" <= char <= "ÿ" and unicodedata.decomposition(char))
        return _LATEX.get(char, char if usual else f"(U+{ord(char):04X})")

    return "".join(map(spelt, text))
