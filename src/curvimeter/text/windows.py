"""Token windows for a causal model: splits by document, the published blocks, and perturbations."""

import re
import zlib
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from curvimeter.errors import InputError, setting
from curvimeter.text.documents import Document
from curvimeter.text.tokenizing import document_pieces, encode, pieces, start_tokens

PERTURBED_SHARE = 0.2
MIN_TOKENS = 8
Perturbation = Callable[[str, np.random.Generator], str]


class Window(NamedTuple):
    """Tokens read together. Each but the first is predicted from those before it.

    The first is the tokenizer's start token, if it has one.
    """

    document: int
    ids: list[int]


def published_blocks(
    documents: Iterable[Document], tokenizer: Tokenizer, window: int, cap: int | None = None
) -> Iterator[Window]:
    """The published protocol: non-blank lines, each with its own newline, joined by a newline.

    Blocks are `window + 1` consecutive tokens, or the start token and `window` of them. What is
    left over is dropped. `cap` bounds the tokens read. A block belongs to the document of its
    middle token.
    """
    start = start_tokens(tokenizer)
    size = window + 1 - len(start)
    tokens = islice(_joined_tokens(documents, tokenizer), cap)
    while True:
        block = list(islice(tokens, size))
        if len(block) != size:
            return
        numbers, ids = zip(*block, strict=True)
        yield Window(numbers[window // 2], [*start, *ids])


def _joined_tokens(
    documents: Iterable[Document], tokenizer: Tokenizer
) -> Iterator[tuple[int, int]]:
    """Each token of the joined text, after the number of the document in which it starts."""
    starts: list[int] = []
    characters_read = 0

    def cut() -> Iterator[str]:
        unread = ""  # the last piece waits for the next document, since tokens can span the joint
        for document in documents:
            starts.append(characters_read + len(unread))
            for part in _spaced_lines(document, "\n" if unread else ""):
                *ready, unread = pieces(unread + part)
                yield from ready
        yield unread

    for piece in cut():
        encoding = tokenizer.encode(piece, add_special_tokens=False)
        for token, (offset, _) in zip(encoding.ids, encoding.offsets, strict=True):
            yield bisect(starts, characters_read + offset) - 1, token
        characters_read += len(piece)


def _spaced_lines(document: Document, joint: str) -> Iterator[str]:
    """In parts: `joint`, then the lines that are not blank, with an empty line between them."""
    space = "\n"  # the white space at the end of the part before
    begun = False
    for part in document.parts():
        text = space + part
        body = text.rstrip()
        space = text[len(body) :]
        if body:
            lines = re.sub(r"\n(\s*\n)?", "\n\n", body)
            yield lines if begun else joint + lines[2:]
            begun = True
    if begun:
        yield space.partition("\n")[0] + "\n"


def document_windows(
    number: int, document: Document, tokenizer: Tokenizer, window: int, cap: int
) -> Iterator[Window]:
    """The first `cap` predictions of one document, in windows that share no prediction."""
    ids: list[int] = []
    for piece in document_pieces(document):
        if len(ids) > cap:
            break
        ids += encode(tokenizer, piece)
    start = start_tokens(tokenizer)
    unpredicted = 1 - len(start)
    del ids[cap + unpredicted :]
    for first in range(0, len(ids) - MIN_TOKENS + 1, window):
        yield Window(number, start + ids[first : first + window + unpredicted])


def sentence_window(
    number: int, text: str, tokenizer: Tokenizer, window: int, characters: int
) -> tuple[Window, int]:
    """A whole sentence, and the place in it of the last token that begins within `characters`.

    A placeholder target follows, so that the last token has a state too.
    """
    start, encoding = start_tokens(tokenizer), tokenizer.encode(text, add_special_tokens=False)
    ids = start + encoding.ids
    if len(ids) > window:
        raise InputError(f'"{text[:40]}" has {len(ids)} tokens. Raise {setting("model.window")}.')
    before = sum(offset < characters for offset, _ in encoding.offsets)
    return Window(number, [*ids, 0]), len(start) + before - 1


def perturbed_window(
    original: Window, tokenizer: Tokenizer, perturb: Perturbation, generator: np.random.Generator
) -> Window:
    """No longer than the original, and with its document's number."""
    start = start_tokens(tokenizer)
    text = perturb(tokenizer.decode(original.ids[len(start) :]), generator)
    return Window(original.document, (start + encode(tokenizer, text))[: len(original.ids)])


def split_documents(
    documents: Iterable[Document],
    tokenizer: Tokenizer,
    budgets: dict[str, int],
    window: int,
    per_document: int,
    seed: int,
) -> Iterator[tuple[str, Window]]:
    """Deal whole documents to splits until each has its budget of predictions.

    Documents go to splits in proportion to the budgets, in seeded order, so a short source
    still fills every split. A repeated document is dropped: it could land in two splits.
    """
    generator = np.random.default_rng(seed)
    filled = dict.fromkeys(budgets, 0)
    seen: set[tuple[int, int]] = set()
    for number, document in enumerate(documents):
        signature = (len(document.text), zlib.crc32(document.text.encode()))
        if signature in seen:
            continue
        seen.add(signature)
        waiting = [name for name in budgets if filled[name] < budgets[name]]
        if not waiting:
            return
        split = min(
            waiting, key=lambda name: filled[name] / budgets[name] * generator.uniform(1, 2)
        )
        room = min(per_document, max(budgets[split] - filled[split], MIN_TOKENS))
        for part in document_windows(number, document, tokenizer, window, room):
            filled[split] += len(part.ids) - 1
            yield split, part
    if not all(filled.values()):
        raise InputError(
            f"too few documents of {MIN_TOKENS} tokens or more to fill {', '.join(budgets)}. "
            f"Add text, or set {setting('documents')} to paragraph or line for a single text file."
        )


def with_typos(text: str, generator: np.random.Generator) -> str:
    """Transpose two neighbouring letters in a fifth of the words of four letters or more."""

    def mistype(match: re.Match[str]) -> str:
        word = match.group()
        if generator.random() >= PERTURBED_SHARE:
            return word
        letter = int(generator.integers(1, len(word) - 1))
        return word[:letter] + word[letter + 1] + word[letter] + word[letter + 2 :]

    return re.sub(r"[^\W\d_]{4,}", mistype, text)


def with_swapped_words(text: str, generator: np.random.Generator) -> str:
    """Swap a fifth of the neighbouring pairs of words."""
    words = text.split(" ")
    for left in range(0, len(words) - 1, 2):
        if generator.random() < PERTURBED_SHARE:
            words[left], words[left + 1] = words[left + 1], words[left]
    return " ".join(words)


PERTURBATIONS = {"typos": with_typos, "swapped_words": with_swapped_words}
