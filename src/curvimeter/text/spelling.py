"""Can a tokenizer spell a text? What it cannot becomes one unknown token, or is dropped."""

import json
from collections.abc import Iterable, Iterator

from tokenizers import Tokenizer

from curvimeter.errors import InputError
from curvimeter.text.documents import Document

UNSPELT_SHARE = 0.05
_SNIPPETS = 128
_SNIPPET_CHARACTERS = 400
_LEAST_CHARACTERS = 50


class Spelling:
    """Keeps an even sample of the text that passes through `watched`, to be judged by `check`."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._snippets: list[str] = []
        # In characters: how many have passed, where the next snippet begins, and their spacing.
        self._passed = 0
        self._due = 0
        self._step = _SNIPPET_CHARACTERS

    def watched(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            self.watch(document.text)
            yield document

    def watch(self, text: str) -> None:
        while self._due < self._passed + len(text):
            start = self._due - self._passed
            end = min(start + _SNIPPET_CHARACTERS, len(text))
            self._snippets.append(text[max(end - _SNIPPET_CHARACTERS, 0) : end])
            if len(self._snippets) == 2 * _SNIPPETS:
                self._snippets = self._snippets[1::2]
                self._step *= 2
            self._due += self._step
        self._passed += len(text)

    def check(self, place: str) -> None:
        unknown = self._unknown_id()
        shares = [self._unspelt(text, unknown) for text in self._snippets]
        share = sum(shares) / max(len(shares), 1)
        if share > UNSPELT_SHARE and self._passed >= _LEAST_CHARACTERS:
            raise InputError(
                f"the tokenizer cannot spell {share:.0%} of {place}, which becomes its unknown "
                "token or is dropped. Choose a tokenizer or model that knows this text's script."
            )

    def _unspelt(self, text: str, unknown: int) -> float:
        """The share of its tokens that are unknown, or of its letters that are lost."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        spans = zip(encoding.ids, encoding.offsets, strict=True)
        spelt = "".join(text[start:end] for token, (start, end) in spans if token != unknown)
        letters = sum(map(str.isalnum, text))
        kept_letters = sum(map(str.isalnum, spelt))
        unknown_share = encoding.ids.count(unknown) / max(len(encoding), 1)
        lost_share = (letters - kept_letters) / max(letters, 1)
        return max(unknown_share, lost_share)

    def _unknown_id(self) -> int:
        """The id of the tokenizer's unknown token, or −1 if it has none."""
        if token := getattr(self._tokenizer.model, "unk_token", None):
            return int(self._tokenizer.get_vocab().get(token, -1))
        if type(self._tokenizer.model).__name__ == "Unigram":  # which has no such attribute
            number = json.loads(self._tokenizer.to_str())["model"]["unk_id"]
            return -1 if number is None else int(number)
        return -1
