"""A cap draws from throughout a source, and a tokenizer must be able to spell it."""

from collections import Counter

import pandas as pd
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from curvimeter import InputError
from curvimeter.io.notes import Notes
from curvimeter.text import drawing, tokenizing
from curvimeter.text.sources import Source
from curvimeter.text.spans import tokenize, write_shard
from curvimeter.text.spelling import Spelling

TEXTS = [f"{word} number {n} ran off" for word in ("cat", "dog", "eel") for n in range(200)]


@pytest.fixture
def table(tmp_path):
    pd.DataFrame({"text": TEXTS}).to_csv(tmp_path / "a.csv")
    return str(tmp_path / "a.csv")


def taken(tokenizer, path, cap, seed=0, take=None, shards=()):
    documents = drawing.for_a_cap(Source(path, take=take), cap, seed, Notes(path))
    spans = tokenize(documents, tokenizer, cap, True, shards)
    return [(span.document, tokenizer.decode(span.ids)) for span in spans]


def test_a_sorted_table_gives_whole_documents_of_every_class_in_their_order(tokenizer, table):
    drawn = taken(tokenizer, table, 2000)
    assert drawn == sorted(drawn) == taken(tokenizer, table, 2000)
    assert sum(text != TEXTS[number] for number, text in drawn) <= 1  # which the cap cuts
    assert min(Counter(number // 200 for number, _ in drawn).values()) > len(drawn) / 4
    assert drawn != taken(tokenizer, table, 2000, seed=1)
    first = [number for number, _ in taken(tokenizer, table, 2000, take="first")]
    assert first == list(range(len(first)))


def test_a_source_under_the_cap_is_read_as_it_stands(tokenizer, table):
    assert taken(tokenizer, table, 10**6) == list(enumerate(TEXTS))
    joined = drawing.in_their_order(Source(table), tokenizer, 10**6, 0, Notes(table))
    assert [document.text for document in joined] == TEXTS


def test_one_long_file_is_drawn_by_stretches(tokenizer, tmp_path, monkeypatch):
    for module in tokenizing, drawing:
        monkeypatch.setattr(module, "PIECE_CHARACTERS", 200)
    (path := tmp_path / "a.txt").write_text(text := " ".join(TEXTS))
    stretches = "".join(own for _, own in taken(tokenizer, str(path), 3000))
    assert all(stretches.count(word) > 20 for word in ("cat", "dog", "eel"))
    assert "".join(own for _, own in taken(tokenizer, str(path), len(text) // 2 + 999)) == text


def test_shards_change_nothing(tokenizer, table, tmp_path):
    for shard in range(3):
        documents = drawing.for_a_cap(Source(table), 2000, 0, Notes(table))
        write_shard(tmp_path / str(shard), documents, tokenizer, 2000, True, shard, 3)
    shards = [tmp_path / str(shard) for shard in range(3)]
    assert taken(tokenizer, table, 2000, shards=shards) == taken(tokenizer, table, 2000)


def test_the_heads_and_the_test_text_are_drawn_too(tokenizer, table):
    openings = drawing.openings(Source(table), 500, 64, 0, Notes(table))
    assert {next(openings).text[:3] for _ in range(30)} == {"cat", "dog", "eel"}
    test = drawing.in_their_order(Source(table), tokenizer, 500, 0, Notes(table))
    assert {document.text[:3] for document in test} == {"cat", "dog", "eel"}


LETTERS = {letter: number for number, letter in enumerate(["[UNK]", *"abcdefghijklmnopqrstuvwxyz"])}


@pytest.mark.parametrize(
    "model",
    [
        lambda: models.BPE(LETTERS, [], unk_token="[UNK]"),
        lambda: models.BPE(LETTERS, []),  # which drops what it does not know
        lambda: models.WordPiece(LETTERS | {f"##{k}": 99 + n for k, n in LETTERS.items()}),
        lambda: models.Unigram([(letter, -1.0) for letter in LETTERS], 0),
    ],
)
def test_a_tokenizer_that_cannot_spell_the_text_is_refused(model):
    tokenizer = Tokenizer(model())
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    spelling = Spelling(tokenizer)
    for _ in range(2000):
        spelling.watch("the cat sat on the mat and then it ran off " * 3 + "é")
    spelling.check("it")
    for _ in range(2000):
        spelling.watch("кошка сидела на коврике " * 3)
    with pytest.raises(InputError, match=r"cannot spell [34].% of it"):
        spelling.check("it")
