"""Write a command's table as CSV, TSV or Parquet."""

import csv
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curvimeter.errors import InputError
from curvimeter.io.results import replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# Apostrophes before a formula gain one more, so that the first can be taken off again.
_FORMULA = r"'*(?![-+]?\d+(\.\d+)?\Z)(\s*[=+\-@]|[\t\r])"
_INNER_FORMULA = r"""'*[ "]*[=+\-@]"""
_BEFORE_FORMULA = re.compile(rf"^(?={_FORMULA})")
_BEFORE_INNER = re.compile(rf"(?<=[;,\t\r\n])(?={_INNER_FORMULA})(?! [-+][\d.]+%?\]\Z)")
_GUARD = re.compile(rf"^'(?={_FORMULA})|(?<=[;,\t\r\n])'(?={_INNER_FORMULA})")


def check_destination(out: Path | None, *kept: Path | None, also: Sequence[str] = ()) -> None:
    """Refuse, before any work, an `out` of an unknown type or one that is among the `kept`."""
    if out is None:
        return
    suffixes = [*_SEPARATORS, ".parquet", *also]
    if out.suffix.lower() not in suffixes or out.is_dir():
        raise InputError(
            f"cannot write {out}. Name a {', '.join(suffixes[:-1])} or {suffixes[-1]} file."
        )
    for other in filter(None, kept):
        # Letter case, too, can give one file two names.
        linked = out.exists() and other.exists() and out.samefile(other)
        if linked or other.resolve() == out.resolve():
            raise InputError(f"writing {out} would replace {other}, which is in use. Name another.")


def write_table(table: Any, out: Path | None) -> None:
    """Write a DataFrame to `out`, or as CSV to standard output if `out` is None."""
    if out is None:
        as_spreadsheet(table, sys.stdout, ",")
        return
    with replacing(out) as temporary:
        if out.suffix.lower() == ".parquet":
            mixed = table.columns[table.dtypes == "object"]
            table.astype(dict.fromkeys(mixed, str)).to_parquet(temporary, index=False)
        else:
            as_spreadsheet(table, temporary, _SEPARATORS[out.suffix.lower()])


def guarded(text: str) -> str:
    """What a spreadsheet would run as a formula gets an apostrophe before it.

    That holds within a name too, since a spreadsheet may split at another separator than ours.
    """
    return _BEFORE_FORMULA.sub("'", _BEFORE_INNER.sub("'", text))


def unguarded(text: str) -> str:
    return _GUARD.sub("", text)


def as_spreadsheet(table: Any, destination: Any, separator: str, header: bool = True) -> None:
    quoting: Any = csv.QUOTE_MINIMAL

    def inert(cell: Any) -> Any:
        nonlocal quoting
        if not isinstance(cell, str):
            return cell
        # Readers, ours too, keep the space around a name only if it is in quotes.
        if _BEFORE_INNER.search(cell) or cell != cell.strip():
            quoting = csv.QUOTE_NONNUMERIC
        return guarded(cell)

    table = table.copy(deep=False)
    for name in table.select_dtypes(exclude="number"):
        table[name] = table[name].map(inert)
    # With CRLF endings the writer also quotes a cell that holds a lone carriage return.
    form = {"sep": separator, "lineterminator": "\r\n", "quoting": quoting}
    table.to_csv(destination, header=header, index=False, **form)
