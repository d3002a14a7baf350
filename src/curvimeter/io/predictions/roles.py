"""A file of predictions, and which of its columns plays each role."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curvimeter.errors import InputError, setting
from curvimeter.io.cells import Cells, is_fraction, mostly_numbers
from curvimeter.io.columns import as_label, column_place, plain_name
from curvimeter.io.layout import Hints
from curvimeter.io.notes import Notes
from curvimeter.io.predictions.archives import ArchiveTable
from curvimeter.io.predictions.names import USUAL, class_name, named_for, proposed_scale
from curvimeter.io.scales import IGNORED_LABEL, Said, Scale
from curvimeter.io.streams import suffix_of
from curvimeter.io.table import Table
from curvimeter.io.tables import open_table

NO_COLUMN = "none"  # for a role that a file need not fill


@dataclass(frozen=True)
class PredictionFile:
    """A file, and the columns of any role that the user names."""

    path: Path
    confidence: str | None = None
    correct: str | None = None
    label: str | None = None
    prediction: str | None = None
    group: str | None = None
    id: str | None = None
    classes: str | None = None  # their columns, with commas between
    positive: str | None = None  # the class whose chance a score is
    scale: Scale | None = None
    encoding: str = "utf-8"


class Forecast(NamedTuple):
    confidence: np.ndarray
    correct: np.ndarray
    read_as: str  # in words, for the notes
    labels: np.ndarray | None = None
    positive: str | None = None  # the class whose chance the scores are


class Roles:
    """No column plays two roles. The user's choices come first, and the rest are found in turn."""

    def __init__(self, file: PredictionFile) -> None:
        named = {role: getattr(file, role) for role in USUAL if getattr(file, role)}
        for role in "group", "id":
            if as_label(named.get(role)) == NO_COLUMN:
                del named[role]
        sought = [named[role] for role in ("correct", "label") if role in named]
        self.file = file
        self.table = _open(file, [name for name in sought if not name.isdecimal()])
        self.header = self.table.header or self.table.sample[0]
        self.places = {
            role: column_place(file.path, self.header, name, role) for role, name in named.items()
        }
        if len({*self.places.values()} & {*self.table.sampled_columns}) < len(named):
            raise InputError(f"{file.path}: the options must name different columns that it has.")
        self._kept: np.ndarray | slice = slice(None)
        self._classes: dict[int, np.ndarray] = {}

    def place(self, role: str) -> int | None:
        """The role's column: the one the user named, or else the one whose name and cells fit."""
        if role in self.places:
            return self.places[role]
        places = next(self.candidates(role), None)
        if not places:
            return None
        if len({self.table.sampled_columns[place] for place in places}) > 1:
            names = " and ".join(map(self.table.name_of, places))
            raise InputError(f"{self.file.path} has both {names}. Choose with {setting(role)}.")
        self.places[role] = places[0]
        return places[0]

    def candidates(self, role: str) -> Iterator[list[int]]:
        """Free columns that fit the role, pattern by pattern. Only scores may hold fractions."""
        for places in named_for(role, self.table.header):
            free = [place for place in places if place not in self.places.values()]
            if role == "confidence":
                fitting = [place for place in free if self.holds_numbers(place)]
            else:
                fitting = [place for place in free if not self.holds_fractions(place)]
            if fitting:
                yield fitting

    def score(self) -> int | None:
        """The column of scores, which may be one such as `y_pred` if that holds fractions."""
        if self.place("confidence") is None:
            named = chain.from_iterable(named_for("prediction", self.table.header))
            for place in filter(self.holds_fractions, named):
                self.places.setdefault("confidence", place)
        return self.places.get("confidence")

    def holds_numbers(self, place: int) -> bool:
        return mostly_numbers(self.table.sampled_columns[place])

    def holds_fractions(self, place: int) -> bool:
        cells = self.table.sampled_columns[place]
        return mostly_numbers(cells) and any(map(is_fraction, cells))

    def holds_lists(self, place: int) -> bool:
        return self.table.sampled_columns[place][0].startswith("[")

    def where(self, place: int) -> str:
        return f"{self.table.name_of(place)} in {self.file.path}"

    def said_of(self, place: int) -> Said:
        return Said(self.file.scale, proposed_scale(self.table.name_of(place).strip('"')))

    def pass_over_ignored(self, label: int) -> None:
        ignored = self.classes(label) == str(IGNORED_LABEL)
        if ignored.all():
            raise InputError(f"{self.where(label)} has no label but -100. Give true classes.")
        self.table.notes.count("predictions labelled -100 passed over", times=int(ignored.sum()))
        self._kept = ~ignored if ignored.any() else slice(None)  # which copies nothing

    def numbers(self, places: Sequence[int]) -> np.ndarray:
        values = self.table.numbers(places)
        return values[self._kept]

    def classes(self, place: int) -> np.ndarray:
        """A column of names, each in one spelling."""
        if place not in self._classes:
            cells = self._one_hot(place) if self.holds_lists(place) else self.table.column(place)
            texts = ["" if cell is None else str(cell) for cell in cells]
            spelt = {text: class_name(text) for text in set(texts)}
            self._classes[place] = np.array([spelt[text] for text in texts])
            empty = np.isin(self._classes[place], ("", "nan"))
            if empty.any():
                raise InputError(
                    f"{self.where(place)} is empty for prediction {empty.argmax() + 1:,}. "
                    "Fill it in, or remove the row."
                )
        return self._classes[place][self._kept]

    def identifiers(self, place: int) -> np.ndarray:
        """A column of ids, in which letter case counts, and 7 equals 7.0."""
        cells = ("" if cell is None else str(cell).strip() for cell in self.table.column(place))
        return np.array([re.sub(r"^(\d+)[.,]0+$", r"\1", cell) for cell in cells])[self._kept]

    def agreement(self, predicted: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Where predictions equal labels. It refuses two that name their classes differently."""
        right = predicted == labels
        shifted = False
        if np.char.isdecimal(predicted).all() and np.char.isdecimal(labels).all():
            guessed, true = predicted.astype(float), labels.astype(float)
            shift = np.sign(true.min() - guessed.min())
            shifted = bool(shift) and (guessed + shift == true).sum() > 2 * right.sum() + 10
        if shifted or (len(labels) > 10 and not set(predicted) & set(labels)):
            raise InputError(
                f"{self.file.path} names its predicted classes (from {min(predicted)[:20]}) unlike "
                f"its labels (from {min(labels)[:20]}). Give both the same names or numbers."
            )
        return np.asarray(right)

    def _one_hot(self, place: int) -> list[object]:
        rows = self.table.numbers([place])
        if rows.shape[1] == 1:
            return list(rows[:, 0].tolist())
        if not ((rows.sum(axis=1) == 1) & (rows.max(axis=1) == 1)).all():
            raise InputError(f"{self.where(place)} holds lists that are not one-hot. Give classes.")
        return list(rows.argmax(axis=1).tolist())


def _open(file: PredictionFile, sought: Sequence[str]) -> Table:
    """Open the table, with a header that has the `sought` names or a usual one for an outcome."""

    def names(cells: Cells) -> bool:
        if sum(map(bool, cells)) < 2:
            return False
        if sought:
            return set(map(plain_name, sought)) <= set(map(plain_name, cells))
        return bool(named_for("correct", cells) or named_for("label", cells))

    notes = Notes(file.path)
    if suffix_of(file.path) == ".npz":
        table: Table = ArchiveTable(file.path, notes)
    else:
        table = open_table(file.path, file.encoding, Hints(names, comments=True), notes)
    if not table.sample:
        raise InputError(f"{file.path} holds no predictions. Give one in each row.")
    return table
