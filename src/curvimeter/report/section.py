"""What an analysis gives the report, a notebook and the terminal."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.pipeline.stored import Stored
from curvimeter.report.terms import Term
from curvimeter.stats.bootstrap import Estimate

KeyResults = dict[str, str | Estimate]  # verdicts, and numbers with their 95% intervals
Plot = Callable[[Axes], None]


@dataclass(frozen=True)
class Section(ABC):
    """The records of one result, with the words and figures that are made from them when shown."""

    name: str  # of its entry in `params.yaml`

    kind: ClassVar[str]  # begins its anchor and its figures' names
    question: ClassVar[str]
    template: ClassVar[Path]  # it sees the section as `section`
    terms: ClassVar[Sequence[Term]] = ()
    libraries: ClassVar[Sequence[str]] = ()  # to cite, beyond the numerical ones

    @classmethod
    @abstractmethod
    def read(cls, stored: Stored) -> list[Self]:
        """The sections of this kind that the stored results give."""

    @property
    @abstractmethod
    def title(self) -> str:
        """What was measured."""

    @property
    @abstractmethod
    def headline(self) -> str:
        """The answer in plain words, with any caveat that changes its meaning."""

    @property
    @abstractmethod
    def answers(self) -> list[str]:
        """The answer in numbers, a sentence for each."""

    @property
    @abstractmethod
    def methods(self) -> str:
        """What was done, for a paper's methods."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The result's main table."""

    @abstractmethod
    def plots(self) -> dict[str, Plot]:
        """By kind, functions that each draw on one pair of axes. The first is the default."""

    @abstractmethod
    def figures(self) -> dict[str, Figure]:
        """By name, the figures that the template shows."""

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.name}"

    def figure_stem(self, figure: str) -> str:
        """The name of a figure's files."""
        return f"{self.kind}_{self.name}_{figure}"

    def caveats(self) -> list[str]:
        """Warnings for the top of the page."""
        return []

    def scripts(self) -> list[str]:
        """JavaScript that the template needs."""
        return []

    def key_results(self) -> KeyResults:
        """By a name in words, what a run on another machine should give again."""
        return {}

    def metrics(self) -> Mapping[str, Mapping[str, object]]:
        """By entry, the few numbers that are worth a column in `dvc metrics diff`."""
        return {}
