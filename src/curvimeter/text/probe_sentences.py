"""The published prompts, and files of sentences labelled with a word's sense."""

import re
import unicodedata
from collections import Counter, defaultdict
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
    """Columns `word`, `sense`, `text` and, if the word's first use is not meant, `word_index`."""
    notes, sentences = Notes(path), []
    senses: dict[str, Counter[str]] = defaultdict(Counter)
    try:
        rows = read_records(path, ["word", "sense", "text"], ["word_index"], encoding, notes)
        for number, row in enumerate(rows, 1):
            sentences.append(sentence := _sentence(f"{path} row {number}", row))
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
    notes.say(f"{len(sentences):,} sentences for {len(senses):,} words" * (path != BUILTIN_SENSES))
    return sentences


def _sentence(place: str, row: dict[str, Any]) -> Sentence:
    cells = {
        name: "" if value is None else unicodedata.normalize("NFC", " ".join(str(value).split()))
        for name, value in row.items()
    }
    for name in "word", "sense", "text":
        if not cells[name]:
            raise InputError(f"{place} has no {name}. Fill it in.")
    word, text, index = cells["word"].lower(), cells["text"], cells.get("word_index")
    if index:
        words = list(re.finditer(r"\S+", text))
        whole = re.fullmatch(r"(\d+)([.,]0*)?", index)
        if not whole or int(whole[1]) >= len(words) or word not in words[int(whole[1])][0].lower():
            raise InputError(
                f'{place}: word_index {index} does not point at "{word}". Count the '
                "space-separated words from 0."
            )
        start, end = words[int(whole[1])].span()
        found = re.compile(rf"{re.escape(word)}\w*", re.IGNORECASE).search(text, start, end)
    else:
        patterns = (rf"\b{re.escape(word)}\b", rf"\b{re.escape(word)}\w*", re.escape(word))
        found = next(filter(None, (re.search(p, text, re.IGNORECASE) for p in patterns)), None)
    if not found:
        raise InputError(f'{place}: the text does not hold "{word}". Correct the word or the text.')
    return Sentence(word, as_label(cells["sense"]), text, *found.span())


def ambiguous_pairs() -> list[tuple[str, str, str]]:
    """Each shipped sentence up to its ambiguous word, that word, and a plain one for its sense.

    The sentences of all the words come in turn, so that the first few cover them all.
    """
    sentences, seen = read_senses(BUILTIN_SENSES), Counter[tuple[str, str]]()
    turns = []
    for word, sense, text, start, _ in sentences:
        seen[word, sense] += 1
        turns.append((seen[word, sense], (text[:start], word, PLAIN_WORDS[word][sense])))
    return [pair for _, pair in sorted(turns, key=lambda turn: turn[0])]
