from collections import Counter

import numpy as np
from scipy.stats import chisquare

from curvimeter.text import shuffling
from curvimeter.text.token_table import Chunk


def test_a_shuffle_across_chunks_is_uniform_and_keeps_the_documents(monkeypatch):
    monkeypatch.setattr(shuffling, "CHUNK_TOKENS", 2)
    generator, seen = np.random.default_rng(0), Counter()
    for _ in range(1500):
        chunks = shuffling.shuffled_across(np.array([2, 0, 1, 2]), np.array([3, 2]), generator)
        tokens, documents = map(np.concatenate, zip(*chunks, strict=True))
        assert documents.tolist() == [0, 0, 0, 1, 1]
        seen[tuple(tokens)] += 1
    assert len(seen) == 30
    assert chisquare(list(seen.values())).pvalue > 0.001


def test_a_shuffle_of_nearby_words_gives_each_order_alike_and_keeps_words_whole(monkeypatch):
    monkeypatch.setattr(shuffling, "STRETCH", 10**6)
    text = [Chunk(np.arange(6, dtype=np.int32), np.array([4, 4, 4, 4, 9, 9], np.int32))]
    spellings = dict(enumerate(["A", " dog", "s", " ran", "It", " sat"]))
    starts, generator = shuffling.word_starts(spellings, np.ones(6)), np.random.default_rng(0)
    drawn = (next(shuffling.shuffled_nearby(text, starts, generator)).token for _ in range(600))
    seen = Counter("".join(map(spellings.get, tokens)) for tokens in drawn)
    assert all(" dogs" in order[:10] for order in seen)
    assert len(seen) == 12
    assert chisquare(list(seen.values())).pvalue > 0.001


def test_a_word_stays_within_its_stretch():
    text = [Chunk(np.arange(1000, dtype=np.int32), np.zeros(1000, np.int32))]
    (chunk,) = shuffling.shuffled_nearby(text, np.ones(1000, bool), np.random.default_rng(0))
    assert np.abs(chunk.token - np.arange(1000)).max() == shuffling.STRETCH - 1


def test_in_a_script_without_spaces_every_token_is_a_word():
    assert shuffling.word_starts({0: "言", 1: "語", 2: " "}, np.array([50, 50, 1])).all()
