"""Which predictions change when one word of their context gets a typo."""

import re

import numpy as np
from tokenizers import Tokenizer

from curvimeter.analyses.uncertainty.measure.places import Places
from curvimeter.text.passages import Cutter
from curvimeter.text.tokenizing import encode, token_texts

REACH = 16  # tokens before the state's own, among which the word lies
_WORD = re.compile(r" [^\W\d_]{4,}")


def with_a_typo(places: Places, cutter: Cutter, seed: int) -> tuple[np.ndarray, Places]:
    """Which states have a word to mistype, and those states after it. Their own token stays."""
    stream = np.random.default_rng([seed, 5])
    chosen, passages = [], []
    for state, (number, position) in enumerate(places.where.tolist()):
        mistyped = _mistyped(places.passages[number].ids[: position + 1], cutter.tokenizer, stream)
        if mistyped and len(mistyped) <= (cutter.context or np.inf):
            chosen.append(state)
            passages.append(mistyped)
    return np.array(chosen, int), Places.at_the_ends(passages, np.arange(len(passages)))


def _mistyped(
    ids: list[int], tokenizer: Tokenizer, stream: np.random.Generator
) -> list[int] | None:
    """With two neighbouring letters of one word swapped."""
    nearby = range(max(len(ids) - 1 - REACH, 1), len(ids) - 1)
    swaps = [
        (place, word[:letter] + word[letter + 1] + word[letter] + word[letter + 2 :])
        for place, word in zip(nearby, token_texts(tokenizer, ids[nearby.start : -1]), strict=True)
        if _WORD.fullmatch(word)
        for letter in range(2, len(word) - 1)
        if word[letter] != word[letter + 1]
    ]
    if not swaps:
        return None
    place, word = swaps[stream.integers(len(swaps))]
    # After a letter, because some tokenizers add a space to a text's first word.
    pieces = encode(tokenizer, "a" + word)[len(encode(tokenizer, "a")) :]
    return [*ids[:place], *pieces, *ids[place + 1 :]]
