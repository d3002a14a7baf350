"""Find a table's columns by name."""

import unicodedata
from collections.abc import Sequence

from curvimeter.errors import InputError, setting


class MissingColumnError(InputError):
    """A table lacks a column. Callers add the cure, which depends on what the table is for."""

    def __init__(self, place: object, column: str, available: Sequence[str]) -> None:
        listed = ", ".join(" ".join(name[:30].split()) for name in available[:12])
        message = f'{place} has no column "{column}" (found: {listed or "nothing"}).'
        super().__init__(message)
        self.column = column
        self.available = available


def match_column(wanted: str, names: Sequence[str]) -> str | None:
    """The name that equals `wanted`, exactly or else but for case and surrounding space."""
    if wanted in names:
        return wanted
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


def select_columns(
    place: object, names: Sequence[str], required: Sequence[str], optional: Sequence[str] = ()
) -> dict[str, str]:
    """Map each wanted column to its name in the table."""
    matches = {wanted: match_column(wanted, names) for wanted in (*required, *optional)}
    for wanted in required:
        if matches[wanted] is None:
            raise MissingColumnError(place, wanted, names)
        if names.count(matches[wanted]) > 1:
            raise InputError(f'{place} has two columns named "{wanted}". Rename one.')
    return {wanted: name for wanted, name in matches.items() if name is not None}


def column_place(place: object, names: Sequence[str], wanted: str, option: str) -> int:
    """The place, from 0, of the column that the setting `option` names or numbers from 1."""
    if wanted.isdecimal() and int(wanted) > 0 and wanted not in names:
        return int(wanted) - 1
    try:
        return names.index(select_columns(place, names, [wanted])[wanted])
    except MissingColumnError as error:
        raise InputError(f"{error} Set {setting(option)} to a column's name or number.") from error


def as_label(value: object) -> str:
    """One spelling for a label, whatever its letter case, spacing or way of storing accents."""
    return "" if value is None else unicodedata.normalize("NFKC", str(value)).strip().lower()


def plain_name(name: str) -> str:
    return as_label(name).casefold().replace(" ", "_")
