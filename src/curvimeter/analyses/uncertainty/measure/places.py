"""Which states of which passages are measured, and the model's hidden states there."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import groupby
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
        by_passage = []
        for number, rows in groupby(progress(self.where, "hidden states"), lambda row: row[0]):
            positions = torch.tensor([position for _, position in rows])
            ids = self.passages[number].ids[: positions.max() + 1]
            states = backbone.hidden_states(torch.tensor([ids], device=backbone.device))[0].cpu()
            by_passage.append(states[positions[:, None] + torch.arange(-2, 1)].float().numpy())
        return np.concatenate(by_passage).astype(float)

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
