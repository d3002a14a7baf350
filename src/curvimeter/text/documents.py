"""A document of any length, and where one ends among lines or rows."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from curvimeter.io.notes import Notes
from curvimeter.text.chats import Turn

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
    turns: Sequence[Turn] = ()  # if it is a chat, whose wanted turns `text` then joins

    def parts(self) -> Iterator[str]:
        return chain([self.text], self.rest)


def from_parts(texts: Iterable[str], domain: str) -> Document:
    """Join `texts` into one document, reading only about its first million characters now."""
    parts = _gathered(texts)
    first = next(parts, "")
    second = next(parts, None)
    return Document(first, domain, () if second is None else chain([second], parts))


def divided(
    blocks: Iterable[str], kind: str | None, domain: str, notes: Notes
) -> Iterator[Document]:
    """Divide the text of one file or row into documents of the given `kind`.

    An end-of-text token on a line of its own always ends a document.
    """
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
    begun: list[str] = []  # the parts of a line that has not ended yet
    for block in chain(blocks, [None]):
        lines, newline, rest = (block or "").rpartition("\n")
        if newline or block is None:
            text = "".join([*begun, lines, newline])
            begun = []
            first, *others = _END_OF_TEXT.split(text) if "<" in text else [text]
            notes.count("end-of-text lines that separate documents", times=len(others))
            if first:
                yield first
            for other in others:
                yield None
                if other:
                    yield other
        begun.append(rest)


def paragraphs(lines: Iterable[str], domain: str) -> Iterator[Document]:
    return (from_parts(block, domain) for blank, block in groupby(lines, str.isspace) if not blank)


def articles(rows: Iterable[Document]) -> Iterator[Document]:
    """Join WikiText's rows, starting anew at each ` = Title = `."""
    titles = 0
    after_blank = True
    has_blank_lines = False

    def article_of(line: Document) -> tuple[int, str]:
        nonlocal titles, after_blank, has_blank_lines
        # Lines of formulas look like titles, but no blank row comes before them.
        may_be_title = after_blank or not has_blank_lines
        if may_be_title and WIKI_TITLE.fullmatch(line.text):
            titles += 1
        after_blank = not line.text.strip()
        if after_blank and titles > 0:
            has_blank_lines = True
        return titles, line.domain

    for (_, domain), article in groupby(_lines_of(rows), article_of):
        yield from_parts((line.text + "\n" for line in article), domain)


def _lines_of(rows: Iterable[Document]) -> Iterator[Document]:
    for row in rows:
        for line in row.text.removesuffix("\n").split("\n"):
            yield Document(line, row.domain)


def _gathered(texts: Iterable[str]) -> Iterator[str]:
    """Join `texts` into large parts, of which the first is blank only if all are."""
    held, size = [], 0
    for text in texts:
        held.append(text)
        size += len(text)
        if size >= PART_CHARACTERS and text.strip():
            yield "".join(held)
            held, size = [], 0
    if held:
        yield "".join(held)
