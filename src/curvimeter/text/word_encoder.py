"""Tokenize each distinct word once, where the tokenizer treats words alone."""

import json
import re
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

Encode = Callable[[Sequence[str]], list[np.ndarray]]
KEPT_WORDS = 2**20
LONGEST_KEPT = 40  # characters
# GPT-2's pattern starts a word at the last space before any other character, whatever came before.
_WORD_START = re.compile(r" (?=[^\s\u180e])")


def encoder(tokenizer: Tokenizer) -> Encode:
    """A function from texts to their token ids, which remembers words if that is safe."""

    def plain(texts: Sequence[str]) -> list[np.ndarray]:
        encodings = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [np.array(encoding.ids, np.int32) for encoding in encodings]

    return _ByWord(tokenizer) if _treats_words_alone(tokenizer) else plain


def _treats_words_alone(tokenizer: Tokenizer) -> bool:
    rule = json.loads(tokenizer.pre_tokenizer.__getstate__()) if tokenizer.pre_tokenizer else {}
    wanted = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
    return (
        wanted.items() <= rule.items()
        and tokenizer.normalizer is None
        and not getattr(tokenizer.model, "dropout", None)
        and all(added.special for added in tokenizer.get_added_tokens_decoder().values())
    )


class _ByWord:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.known: dict[str, bytes] = {}  # a word's ids after a space

    def __call__(self, texts: Sequence[str]) -> list[np.ndarray]:
        words_by_text = [_WORD_START.split(text) for text in texts]
        # A text's first word has no space before it, so it is never among the known.
        openings = self._encoded([words.pop(0) for words in words_by_text])
        new = list(set(chain.from_iterable(words_by_text)).difference(self.known))
        self.known.update(zip(new, self._encoded([" " + word for word in new]), strict=True))
        ids_by_text = []
        for opening, words in zip(openings, words_by_text, strict=True):
            rest = b"".join(map(self.known.__getitem__, words))
            ids_by_text.append(np.frombuffer(opening + rest, np.int32))
        for word in new:
            if len(word) > LONGEST_KEPT:
                del self.known[word]
        if len(self.known) > KEPT_WORDS:
            self.known.clear()
        return ids_by_text

    def _encoded(self, texts: list[str]) -> list[bytes]:
        encodings = self.tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [np.array(encoding.ids, np.int32).tobytes() for encoding in encodings]
