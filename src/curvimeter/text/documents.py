"""A document of any length, and where one ends among lines or rows."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

from curvimeter.io.notes import Notes

PART_CHARACTERS = 2**20
WIKI_TITLE = re.compile(r" ?= [^=\n].* =[ \n]*")
_END_OF_TEXT = re.compile(
    r"^[ \t]*(?:<\|end_?of_?text\|>|</s>|<eos>|<｜end▁of▁sentence｜>)[ \t]*(?:\n|\Z)", re.MULTILINE
)


class Document(NamedTuple):
    """`rest` follows `text` in a long document. It can be read once, before the next document."""

    text: str
    domain: str = ""
    rest: Iterable[str] = ()
    number: int | None = None  # its place in the source, if it comes out of order
    stretch: int | None = None  # if it is only this piece of a long document

    def parts(self) -> Iterator[str]:
        return chain([self.text], self.rest)


def from_parts(texts: Iterable[str], domain: str) -> Document:
    """Reads only the first million characters."""
    parts = _gathered(texts)
    first, second = next(parts, ""), next(parts, None)
    return Document(first, domain, () if second is None else chain([second], parts))


def divided(
    blocks: Iterable[str], kind: str | None, domain: str, notes: Notes
) -> Iterator[Document]:
    """Of one file or row. An end-of-text token on a line of its own always ends a document."""
    for ended, parts in groupby(_marked_ends(blocks, notes), lambda part: part is None):
        if ended:
            continue
        texts = filter(None, parts)
        if kind in (None, "file"):
            yield from_parts(texts, domain)
            continue
        lines = chain.from_iterable(map(io.StringIO, texts))
        if kind == "paragraph":
            yield from paragraphs(lines, domain)
        else:
            rows = (Document(line, domain) for line in lines)
            yield from articles(rows) if kind == "article" else rows


def _marked_ends(blocks: Iterable[str], notes: Notes) -> Iterator[str | None]:
    """The text in runs of whole lines, with None in place of each end-of-text line."""
    begun: list[str] = []
    for block in chain(blocks, [None]):
        lines, newline, rest = (block or "").rpartition("\n")
        if newline or block is None:
            text, begun = "".join([*begun, lines, newline]), []
            first, *others = _END_OF_TEXT.split(text) if "<" in text else [text]
            notes.count("end-of-text lines that separate documents", times=len(others))
            yield from [first] if first else []
            for other in others:
                yield from [None, other] if other else [None]
        begun.append(rest)


def paragraphs(lines: Iterable[str], domain: str) -> Iterator[Document]:
    return (from_parts(block, domain) for blank, block in groupby(lines, str.isspace) if not blank)


def articles(rows: Iterable[Document]) -> Iterator[Document]:
    """Join WikiText's rows, starting anew at each ` = Title = `."""
    titles, after_blank, spaced = 0, True, False

    def article_of(row: Document) -> tuple[int, str]:
        nonlocal titles, after_blank, spaced
        # Lines of formulas look like titles, but no blank row comes before them.
        titles += bool((after_blank or not spaced) and WIKI_TITLE.fullmatch(row.text))
        after_blank = not row.text.strip()
        spaced |= after_blank and titles > 0
        return titles, row.domain

    lines = (
        Document(line, row.domain)
        for row in rows
        for line in row.text.removesuffix("\n").split("\n")
    )
    for (_, domain), own in groupby(lines, article_of):
        yield from_parts((line.text + "\n" for line in own), domain)


def _gathered(texts: Iterable[str]) -> Iterator[str]:
    """Large parts, of which the first is blank only if all are."""
    held, size = [], 0
    for text in texts:
        held.append(text)
        size += len(text)
        if size >= PART_CHARACTERS and text.strip():
            yield "".join(held)
            held, size = [], 0
    if held:
        yield "".join(held)
