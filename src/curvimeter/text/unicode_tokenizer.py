"""Words or characters as tokens, by Unicode's rules for their boundaries. They need no model."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex

from curvimeter.errors import InputError, setting

LONGEST_TOKEN = 64  # characters. Only encoded data runs longer, and the rest of it is dropped.
_UNSPACED_SHARE = 0.05
_WORD_BOUNDARY = regex.compile(r"(?V1w)\b")
_CHARACTER = regex.compile(r"\X")
# Only a dictionary can find the words of these scripts.
_UNSPACED = regex.compile(
    r"[\p{Line_Break=Complex_Context}\p{Ideographic}\p{Hiragana}\p{Katakana}\p{Tibetan}]"
)


class UnicodeTokenizer:
    """Its vocabulary grows as it reads, so one serves a single text.

    `words` keeps punctuation and letter case, and drops white space. `characters` keeps everything,
    and an accented letter or an emoji is one of them however it is encoded.
    """

    def __init__(self, kind: str) -> None:
        self.label = kind
        self._ids: dict[str, int] = {}
        self._characters = self._unspaced = 0

    def __call__(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Ids in the order in which tokens first came. `alphabetical` gives the lasting ones."""
        texts = [unicodedata.normalize("NFC", text) for text in texts]
        if self.label == "words":
            self._refuse_unspaced("".join(texts))
        return [np.array(list(map(self._id_of, self._split(text))), np.int32) for text in texts]

    def alphabetical(self) -> tuple[np.ndarray, list[str]]:
        """The lasting id of each id given so far, and the tokens in that new order.

        The first order would spell out the start of the text, in files that are otherwise public.
        """
        tokens = sorted(self._ids)
        lasting = np.empty(len(tokens), np.int32)
        lasting[[self._ids[token] for token in tokens]] = np.arange(len(tokens))
        return lasting, tokens

    def _split(self, text: str) -> list[str]:
        if self.label == "characters":
            return list(_CHARACTER.findall(text))
        return [part for part in _WORD_BOUNDARY.split(text) if part.strip()]

    def _id_of(self, token: str) -> int:
        return self._ids.setdefault(token[:LONGEST_TOKEN], len(self._ids))

    def _refuse_unspaced(self, text: str) -> None:
        self._characters += len(text)
        self._unspaced += 0 if text.isascii() else len(_UNSPACED.findall(text))
        if self._unspaced > _UNSPACED_SHARE * self._characters:
            raise InputError(
                f"{self._unspaced / self._characters:.0%} of the text is in a script that puts no "
                "spaces between words, such as Chinese, Japanese or Thai, so its words cannot be "
                f"found. Set {setting('tokens.tokenizer', 'characters')}, or name a model's."
            )
