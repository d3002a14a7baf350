"""What every report is made of, and its words outside the page."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Protocol

from matplotlib.figure import Figure

from curvimeter import __version__
from curvimeter.io.attributes import writable
from curvimeter.pipeline.runner import LIBRARIES
from curvimeter.report.stages.report import Provenance
from curvimeter.text.pydocs import PACKAGES

# The kinds of section that answer each. A kind names its template and its anchors.
QUESTIONS = {
    "Is language curved before any training?": ["corpus"],
    "Do these corpora differ?": ["differences"],
    "Is the model's uncertainty space flat or curved?": ["softmax", "branches"],
    "Are these vectors flat or curved?": ["vectors"],
    "How does geometry change through the layers?": ["layers"],
    "Is this graph curved beyond what its degrees explain?": ["graphs"],
    "Are these predictions calibrated?": ["reliability"],
}
_CITED = "numpy", "scipy", "numba"


class Section(Protocol):
    """An analysis that has a part in the study's report, and a page of its own."""

    @property
    def title(self) -> str: ...

    @property
    def headline(self) -> str:
        """The answer in plain words, with any caveat that changes its meaning."""

    @property
    def answers(self) -> list[str]: ...

    @property
    def methods(self) -> str: ...

    def figures(self) -> dict[str, Figure]: ...


Sections = Mapping[str, Mapping[str, Section]]  # by kind, and then by name


def provenance_of(revisions: Iterable[Mapping[str, str]]) -> Provenance:
    names = sorted({*LIBRARIES.values(), *PACKAGES.values()})
    return Provenance(
        revisions=dict(sorted(pair for own in revisions for pair in own.items())),
        # A conda job borrows curvimeter itself, which then has no metadata to read.
        packages={name: __version__ if name == "curvimeter" else version(name) for name in names},
    )


def headlines(sections: Sections, caveats: Iterable[str] = ()) -> str:
    lines = []
    for question, kinds in QUESTIONS.items():
        own = [section for kind in kinds for section in sections.get(kind, {}).values()]
        lines += ["", question] * bool(own)
        for section in own:
            lines += [f"  {section.title}. {section.headline}"]
            lines += [f"    {answer}" for answer in section.answers]
    return writable("\n".join(lines + [f"\n{caveat}" for caveat in caveats])) + "\n"


def methods(sections: Sections, provenance: Provenance, seed: int) -> str:
    with_a_model = {"softmax", "branches", "layers"} & set(sections)
    names = [*_CITED, *["torch", "transformers"] * bool(with_a_model)]
    libraries = ", ".join(f"{name} {provenance.packages[name]}" for name in names)
    said = [section.methods for own in sections.values() for section in own.values()]
    computed = f"All was computed by curvimeter {__version__} ({libraries}), with seed {seed}"
    if earlier := sorted(set(provenance.adopted.values())):
        computed += f", but for steps that were adopted from release {' and '.join(earlier)}"
    return " ".join([*said, f"{computed}."])
