"""A uniform sample of short passages from a text of any length, and places within them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from curvimeter.stats.bootstrap import MIN_DOCUMENTS
from curvimeter.text.chats import Render, Turn, laid_out
from curvimeter.text.documents import Document
from curvimeter.text.tokenizing import document_pieces, encode, start_tokens
from curvimeter.text.windows import MIN_TOKENS

CHARACTERS_A_TOKEN = 4
MAX_CHARACTERS = 2**26  # of a source that is read from its start, as a hub's endless stream is
LONGEST_CHAT = 2048  # tokens


class Passage(NamedTuple):
    document: int
    ids: list[int]
    # In a chat, which tokens belong to the wanted turns. The rest is only context.
    measured: np.ndarray | None = None

    def positions(self, first: int, ahead: int) -> list[int]:
        """From `first` on, those that have a next token, and a measured one `ahead` of them."""
        positions = range(first, len(self.ids) - 1)
        return [at for at in positions if self.measured is None or self.measured[at + ahead]]


class Candidate(NamedTuple):
    """A passage before it is tokenized."""

    place: int  # among them all
    document: int
    domain: str
    text: str
    turns: Sequence[Turn] = ()


@dataclass(frozen=True)
class Cutter:
    """How one model's passages are made. A passage has at most `window` measured tokens.

    A chat is one passage, from its start, since each turn needs all before it.
    """

    tokenizer: Tokenizer
    window: int
    context: int | None = None  # the most tokens that the model reads
    template: Callable[[], Render] | None = None  # asked for at the first chat
    turns: str | None = None

    def candidates(self, documents: Iterable[Document], characters: float) -> Iterator[Candidate]:
        """Up to so many `characters` of text."""
        # Cut before white space where there is any, so that words keep their usual tokens.
        size = CHARACTERS_A_TOKEN * self.window
        pattern = re.compile(rf".{{1,{size}}}(?=\s|\Z)|.{{1,{size}}}", re.DOTALL)
        place = characters_read = 0
        for number, document in enumerate(documents):
            for piece in [document.text] if document.turns else document_pieces(document):
                for text in [piece] if document.turns else pattern.findall(piece):
                    yield Candidate(place, number, document.domain, text, document.turns)
                    place += 1
                characters_read += len(piece)
                if characters_read > characters:
                    return

    def passage(self, candidate: Candidate) -> Passage | None:
        """None if it is too short to measure."""
        if candidate.turns:
            return self._of_a_chat(candidate)
        ids = encode(self.tokenizer, candidate.text)
        opened = start_tokens(self.tokenizer) + ids
        return (
            Passage(candidate.document, opened[: self.window]) if len(ids) >= MIN_TOKENS else None
        )

    def _of_a_chat(self, candidate: Candidate) -> Passage | None:
        text, spans = laid_out(candidate.turns, self._render, self.turns)
        # The template writes any start token itself.
        encoding = self._with_special_tokens.encode(text, add_special_tokens=False)
        longest = min(self.context or LONGEST_CHAT, LONGEST_CHAT)
        starts, ends = np.reshape(encoding.offsets[:longest], (-1, 2)).T
        measured = np.zeros(len(starts), bool)
        for start, end in spans:
            measured |= (starts < end) & (ends > start)
        kept = np.flatnonzero(measured)[: self.window]
        if not len(kept) or kept[-1] + 1 < MIN_TOKENS:
            return None
        return Passage(candidate.document, encoding.ids[: kept[-1] + 1], measured[: kept[-1] + 1])

    @cached_property
    def _render(self) -> Render:
        assert self.template, "a reader of chats gives a template"
        return self.template()

    @cached_property
    def _with_special_tokens(self) -> Tokenizer:
        copied = Tokenizer.from_str(self.tokenizer.to_str())
        copied.encode_special_tokens = False  # which keeps each of them whole
        return copied


class Sample:
    """Up to `count` of the candidates that it is offered. Repeats count once."""

    def __init__(self, count: int, seed: int) -> None:
        self.count, self._seed, self.offered = count, seed, 0
        # Those with the lowest hashes are a uniform sample, in which a repeat has no second chance.
        self._kept: dict[bytes, Candidate] = {}

    def offer(self, candidate: Candidate) -> None:
        content = str(candidate.turns) if candidate.turns else candidate.text
        if len(content.strip()) >= MIN_TOKENS:
            self._kept.setdefault(blake2b(f"{self._seed} {content}".encode()).digest(), candidate)
            self.offered += 1
        if len(self._kept) > 8 * self.count:
            self._kept = {key: self._kept[key] for key in self._lowest()}

    def passages(self, cutter: Cutter, count: int | None = None) -> list[Passage]:
        """In their order in the text. A `count` may ask for fewer."""
        by_place: dict[int, Passage] = {}
        for key in self._lowest():
            if len(by_place) >= (count or self.count):
                break
            if passage := cutter.passage(self._kept[key]):
                by_place[self._kept[key].place] = passage
        return [by_place[place] for place in sorted(by_place)]

    def _lowest(self) -> list[bytes]:
        return sorted(self._kept)[: 4 * self.count]  # some will have too few tokens


def independent_units(passages: Sequence[Passage]) -> tuple[np.ndarray, str]:
    """The unit that intervals resample for each passage, and the name of such units.

    They are the documents, or the passages themselves if there are too few documents.
    """
    documents = np.array([passage.document for passage in passages])
    if len(set(documents)) >= MIN_DOCUMENTS or len(set(documents)) == len(passages):
        return documents, "documents"
    return np.arange(len(passages)), "passages"


def sample_places(
    passages: Sequence[Passage], count: int, first: int, stream: np.random.Generator, ahead: int = 0
) -> np.ndarray:
    """Up to `count` random rows of (passage, position), in order. See `Passage.positions`."""
    places = []
    for number, passage in enumerate(passages):
        places += [(number, position) for position in passage.positions(first, ahead)]
    chosen = stream.permutation(len(places))[:count]
    return np.array(places)[np.sort(chosen)]
