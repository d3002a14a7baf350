"""The report: one page that needs no other file, and its words for the terminal."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from curvimeter import __version__
from curvimeter.io.attributes import writable
from curvimeter.report import style
from curvimeter.report.provenance import Provenance
from curvimeter.report.section import Section
from curvimeter.report.takeaways import data_link
from curvimeter.report.templates import environment
from curvimeter.report.terms import ON_EVERY_PAGE

_ALWAYS_CITED = "numpy", "scipy", "numba"
Item = TypeVar("Item")


class Drawn(NamedTuple):
    """Links that hold a figure."""

    svg: str
    narrow: str
    pdf: str


@dataclass(frozen=True)
class Page:
    sections: Sequence[Section]
    provenance: Provenance
    seed: int
    made_by: str  # the command or the call that makes it again
    private_text: Sequence[str] = ()  # the names of the sources that it may not quote
    from_python: bool = False  # so that no receipts lie beside it

    def write(self, html: Path, figures: Path) -> None:
        """The page itself, and each figure as PNG, PDF and SVG in the new folder `figures`."""
        templates = environment()
        templates.globals["drawn"] = self._write_figures(figures)
        terms = (term for section in self.sections for term in section.terms)
        text = templates.get_template("page.html.j2").render(
            page=self,
            terms=_each_once([*ON_EVERY_PAGE, *terms]),
            scripts=_each_once(script for section in self.sections for script in section.scripts()),
        )
        html.write_text(text, "utf-8", newline="\n")

    @property
    def by_question(self) -> dict[str, list[Section]]:
        grouped: dict[str, list[Section]] = {}
        for section in self.sections:
            grouped.setdefault(section.question, []).append(section)
        return grouped

    @property
    def caveats(self) -> list[str]:
        return _each_once(caveat for section in self.sections for caveat in section.caveats())

    @property
    def headlines(self) -> str:
        """Each question with its answers, as plain text."""
        lines = []
        for question, sections in self.by_question.items():
            lines += ["", question]
            for section in sections:
                lines.append(f"  {section.title}. {section.headline}")
                lines += [f"    {answer}" for answer in section.answers]
        for caveat in self.caveats:
            lines += ["", caveat]
        return writable("\n".join(lines)) + "\n"

    @property
    def methods(self) -> str:
        cited = (library for section in self.sections for library in section.libraries)
        versions = ", ".join(
            f"{name} {self.provenance.packages[name]}"
            for name in _each_once([*_ALWAYS_CITED, *cited])
        )
        closing = (
            f"All was computed by curvimeter {__version__} ({versions}), with seed {self.seed}"
        )
        earlier_releases = sorted(set(self.provenance.adopted.values()))
        if earlier_releases:
            releases = " and ".join(earlier_releases)
            closing += f", but for steps that were adopted from release {releases}"
        return " ".join([*(section.methods for section in self.sections), f"{closing}."])

    def _write_figures(self, folder: Path) -> dict[str, Drawn]:
        folder.mkdir()
        drawn = {}
        with style.our_look():
            for section in self.sections:
                with style.narrow():
                    for_phones = section.figures()
                for name, figure in section.figures().items():
                    stem = section.figure_stem(name)
                    files = {form: folder / f"{stem}.{form}" for form in ("png", "pdf", "svg")}
                    for form, path in files.items():
                        style.save_figure(figure, path, form)
                    narrow = io.BytesIO()
                    style.save_figure(style.fit_narrow(for_phones[name]), narrow, "svg")
                    drawn[stem] = Drawn(
                        svg=data_link(files["svg"].read_bytes(), "image/svg+xml"),
                        narrow=data_link(narrow.getvalue(), "image/svg+xml"),
                        pdf=data_link(files["pdf"].read_bytes(), "application/pdf"),
                    )
        return drawn


def _each_once(items: Iterable[Item]) -> list[Item]:
    return list(dict.fromkeys(items))
