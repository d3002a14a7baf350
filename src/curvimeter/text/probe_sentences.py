"""The published prompts, and files of sentences labelled with a word's sense."""

import re
import unicodedata
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.io.columns import MissingColumnError, as_label
from curvimeter.io.notes import Notes
from curvimeter.io.tables import read_records

BUILTIN_SENSES = Path(__file__).with_name("word_senses.csv")

# Kind, prompt and continuation.
PROMPTS = [
    ("high_confidence", "The capital of France is", "Paris"),
    ("high_confidence", "2 + 2 =", "4"),
    ("low_confidence", "The exact number of neurons in the human brain is", "86"),
    ("context_sensitive", "The bank was steep and", "muddy"),
    ("context_sensitive", "The bank was closed and", "dark"),
    ("context_sensitive", "He left the plant near", "water"),
    ("context_sensitive", "He left the plant near", "the door"),
]
# For each shipped sense, a common noun of one meaning that can stand in the same place.
PLAIN_WORDS = {
    "bank": {"finance": "lender", "river": "shore"},
    "plant": {"living": "flower", "factory": "factory"},
    "bat": {"animal": "bird", "sport": "helmet"},
    "spring": {"season": "summer", "coil": "wire"},
    "crane": {"bird": "goose", "machine": "truck"},
    "mouse": {"animal": "rabbit", "device": "laptop"},
    "seal": {"animal": "whale", "closure": "lid"},
    "bark": {"tree": "foliage", "dog": "noise"},
    "match": {"contest": "tournament", "fire": "candle"},
    "cell": {"biology": "neuron", "prison": "jail"},
}


class Sentence(NamedTuple):
    word: str
    sense: str
    text: str
    word_start: int  # in characters
    word_end: int


def read_senses(path: Path, encoding: str = "utf-8") -> list[Sentence]:
    """Read the columns `word`, `sense`, `text` and, if its first use is not meant, `word_index`."""
    notes = Notes(path)
    sentences = []
    senses: dict[str, Counter[str]] = defaultdict(Counter)
    try:
        rows = read_records(path, ["word", "sense", "text"], ["word_index"], encoding, notes)
        for number, row in enumerate(rows, 1):
            sentence = _sentence(path, number, row)
            sentences.append(sentence)
            senses[sentence.word][sentence.sense] += 1
            if senses[sentence.word].total() > limits.SENTENCES_A_WORD:
                raise InputError(
                    f"{path} passes the limit of {limits.SENTENCES_A_WORD:,} sentences for "
                    f'"{sentence.word}". Keep a sample.'
                )
    except MissingColumnError as error:
        raise InputError(f"{error} Name its columns word, sense and text.") from error
    if not senses:
        raise InputError(f"{path} holds no sentences. Add a row for each.")
    for word, counts in senses.items():
        if len(counts) < 2 or max(counts.values()) < 2:
            raise InputError(
                f'{path} cannot compare the senses of "{word}". Give it two senses or more, '
                "and several sentences for each."
            )
    summary = f"{len(sentences):,} sentences for {len(senses):,} words"
    notes.say("" if path == BUILTIN_SENSES else summary)
    return sentences


def _sentence(path: Path, number: int, row: dict[str, Any]) -> Sentence:
    """The sentence in row `number` of the file, with its word located."""
    cells = {name: _normalised(value) for name, value in row.items()}
    for name in "word", "sense", "text":
        if not cells[name]:
            raise InputError(f"{path} row {number} has no {name}. Fill it in.")
    word = cells["word"].lower()
    text = cells["text"]
    if index := cells.get("word_index"):
        indexed = _word_at(text, index)
        if not indexed or word not in indexed[0].lower():
            raise InputError(
                f'{path} row {number}: word_index {index} does not point at "{word}". Count the '
                "space-separated words from 0."
            )
        use = re.compile(rf"{re.escape(word)}\w*", re.IGNORECASE).search(text, *indexed.span())
    else:
        use = _first_use(word, text)
    if not use:
        raise InputError(
            f'{path} row {number}: the text does not hold "{word}". Correct the word or the text.'
        )
    return Sentence(word, as_label(cells["sense"]), text, *use.span())


def _normalised(cell: object) -> str:
    if cell is None:
        return ""
    return unicodedata.normalize("NFC", " ".join(str(cell).split()))


def _word_at(text: str, index: str) -> re.Match[str] | None:
    """The space-separated word with this index, which a spreadsheet may have written as `2.0`."""
    words = list(re.finditer(r"\S+", text))
    whole_number = re.fullmatch(r"(\d+)([.,]0*)?", index)
    if not whole_number or int(whole_number[1]) >= len(words):
        return None
    return words[int(whole_number[1])]


def _first_use(word: str, text: str) -> re.Match[str] | None:
    """The first match as a whole word, or else as the start of one, or else anywhere."""
    literal = re.escape(word)
    for pattern in rf"\b{literal}\b", rf"\b{literal}\w*", literal:
        if use := re.search(pattern, text, re.IGNORECASE):
            return use
    return None


def ambiguous_pairs() -> list[tuple[str, str, str]]:
    """Each shipped sentence up to its ambiguous word, that word, and a plain one for its sense.

    The sentences of all the words come in turn, so that the first few cover them all.
    """
    seen: Counter[tuple[str, str]] = Counter()
    by_turn = defaultdict(list)
    for word, sense, text, start, _ in read_senses(BUILTIN_SENSES):
        seen[word, sense] += 1
        turn = seen[word, sense]
        by_turn[turn].append((text[:start], word, PLAIN_WORDS[word][sense]))
    return list(chain.from_iterable(by_turn[turn] for turn in sorted(by_turn)))
