"""Which states of which passages are measured, and the model's hidden states there."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Self

import numpy as np
import pandas as pd
import torch
from tokenizers import Tokenizer

from curvimeter.models.backbones.backbone import Backbone
from curvimeter.progress import progress
from curvimeter.text.passages import Passage, independent_units, sample_places
from curvimeter.text.probe_sentences import ambiguous_pairs
from curvimeter.text.tokenizing import encode, start_tokens, token_texts

# A state's plane needs the two states before it, and position 0 is unlike any other.
FIRST_POSITION = 3
CONTEXT_TOKENS = 24
TOKENS_AT_ONCE = 512


@dataclass(frozen=True)
class Places:
    passages: Sequence[Passage]
    where: np.ndarray  # [states, 2]: a passage and a position, passage by passage
    units: np.ndarray  # of each passage, for intervals

    @classmethod
    def sampled(cls, passages: Sequence[Passage], count: int, stream: np.random.Generator) -> Self:
        units, _ = independent_units(passages)
        return cls(passages, sample_places(passages, count, FIRST_POSITION, stream, ahead=1), units)

    @classmethod
    def consecutive(cls, passages: Sequence[Passage], count: int) -> Self:
        """The start of the first passage that is long enough, or else of the longest."""
        chosen = max(passages, key=lambda each: min(len(each.positions(FIRST_POSITION, 1)), count))
        positions = chosen.positions(FIRST_POSITION, 1)[:count]
        return cls([chosen], np.array([(0, position) for position in positions]), np.zeros(1, int))

    @classmethod
    def at_the_ends(cls, sentences: Sequence[list[int]], units: np.ndarray) -> Self:
        passages = [Passage(number, ids) for number, ids in enumerate(sentences)]
        return cls(
            passages, np.array([(number, len(ids) - 1) for number, ids, _ in passages]), units
        )

    def only(self, states: np.ndarray) -> Self:
        return replace(self, where=self.where[states])

    @property
    def digest(self) -> str:
        """The same for two models exactly if they are measured after the same tokens."""
        contexts = [self.passages[number].ids[: at + 1] for number, at in self.where.tolist()]
        return sha256(json.dumps(contexts).encode()).hexdigest()[:16]

    @torch.inference_mode()
    def hidden(self, backbone: Backbone) -> np.ndarray:
        """`[states, 3, d]`: each state, after the two before it."""
        numbers, positions = self.where.T
        lengths = {number: position + 1 for number, position in sorted(self.where.tolist())}
        hidden = np.empty((len(numbers), 3, backbone.width))
        for batch in progress(_batches(lengths), "hidden states"):
            # Padding is on the right, where a causal model cannot see it.
            ids = torch.zeros(len(batch), lengths[batch[0]], dtype=torch.long)
            for row, number in enumerate(batch):
                ids[row, : lengths[number]] = torch.tensor(
                    self.passages[number].ids[: lengths[number]]
                )
            states = backbone.hidden_states(ids.to(backbone.device)).float().cpu().numpy()
            for number, of_a_passage in zip(batch, states, strict=True):
                chosen = numbers == number
                hidden[chosen] = of_a_passage[positions[chosen, None] + np.arange(-2, 1)]
        return hidden

    def described(self, tokenizer: Tokenizer) -> pd.DataFrame:
        """A row for each state, with its text. `next_id` is −1 where the passage ends."""
        rows = []
        for number, position in self.where.tolist():
            document, ids, _ = self.passages[number]
            rows.append(
                {
                    "document": document,
                    "unit": self.units[number],
                    "position": position,
                    "token": token_texts(tokenizer, [ids[position]])[0],
                    "context": tokenizer.decode(ids[: position + 1][-CONTEXT_TOKENS:]),
                    "next_id": ids[position + 1] if position + 1 < len(ids) else -1,
                }
            )
        return pd.DataFrame(rows)


def _batches(lengths: dict[int, int]) -> list[list[int]]:
    """The passages' numbers from the longest, in batches that are of one length once padded."""
    waiting = sorted(lengths, key=lambda number: -lengths[number])
    batches, start = [], 0
    while start < len(waiting):
        size = max(1, TOKENS_AT_ONCE // lengths[waiting[start]])
        batches.append(waiting[start : start + size])
        start += size
    return batches


def ambiguous_and_plain(tokenizer: Tokenizer, count: int, window: int) -> dict[str, Places]:
    """The same sentences, ending in an `ambiguous` word and in a `plain` one. A unit is a word."""
    start = start_tokens(tokenizer)
    words: list[str] = []
    ambiguous, plain = [], []
    for opening, word, plain_word in ambiguous_pairs():
        both = [start + encode(tokenizer, opening + last) for last in (word, plain_word)]
        if len(words) < count and all(FIRST_POSITION < len(ids) <= window for ids in both):
            words.append(word)
            ambiguous.append(both[0])
            plain.append(both[1])
    if not words:
        return {}
    _, units = np.unique(words, return_inverse=True)
    return {
        "ambiguous": Places.at_the_ends(ambiguous, units),
        "plain": Places.at_the_ends(plain, units),
    }
