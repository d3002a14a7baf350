"""Documents to token ids, in bounded memory, with a cap that draws from every domain."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tokenizers import Tokenizer

from curvimeter.errors import InputError, first_line
from curvimeter.text.documents import Document

PIECE_CHARACTERS = 2**16
# Cutting just before a lone space leaves a byte-level BPE's tokens unchanged.
_LAST_WORD_START = re.compile(r".*\S(?= \S)", re.DOTALL)
# Shows a changed normalizer or splitter, which the vocabulary does not.
_SAMPLE = "The Quick brown fox's 1,234.5 café—naïve  JUMPS\n\tover_it (Ⅳ ﬁ) 言語 язык!"


def load_tokenizer(path: Path) -> Tokenizer:
    try:
        return as_plain_text(Tokenizer.from_file(str(path)))
    except Exception as error:  # tokenizers raises bare Exception
        raise InputError(f"{path} is not a tokenizer ({first_line(error)}). Replace it.") from error


def as_plain_text(tokenizer: Tokenizer) -> Tokenizer:
    """Keep every token, and read a literal `<|endoftext|>` as the characters that it is."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def tokenizer_digest(tokenizer: Tokenizer) -> str:
    """A short hash that tells one tokenizer from another, however its file is laid out."""
    described = sorted(tokenizer.get_vocab().items()), tokenizer.encode(_SAMPLE).ids
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:16]


def check_rows(tokenizer: Tokenizer, rows: int, model: str) -> None:
    """Refuse a tokenizer that can give an id beyond the `rows` of the model's embeddings."""
    added = tokenizer.get_added_tokens_decoder().items()
    special = {number for number, token in added if token.special}
    before, after = _around_a_text(tokenizer)
    # Text never gives a special token, so only those put around it need a row.
    unused = special - {*before, *after}
    size = 1 + max(set(tokenizer.get_vocab().values()) - unused)
    if size > rows:
        raise InputError(
            f"the tokenizer of {model} has {size:,} tokens, and its embeddings have {rows:,} rows. "
            "Call resize_token_embeddings after adding tokens, or use the original tokenizer."
        )


def check_text(text: object) -> None:
    """Refuse all but a string without surrogates, as Python keeps undecodable bytes."""
    if not isinstance(text, str) or re.search("[\ud800-\udfff]", text):
        raise InputError("the text is not UTF-8 text. Save it in a file, and name its encoding.")


def encode(tokenizer: Tokenizer, text: str) -> list[int]:
    return list(tokenizer.encode(text, add_special_tokens=False).ids)


def start_tokens(tokenizer: Tokenizer) -> list[int]:
    """The token that the tokenizer puts before every text, or an empty list.

    The post-processor decides. Beside a `tokenizer.json`, transformers too ignores the
    `add_bos_token` of `tokenizer_config.json`.
    """
    before, _ = _around_a_text(tokenizer)
    if len(before) > 1:
        raise InputError(
            f"the tokenizer puts {len(before)} tokens before a text, and there is room for one. "
            "Choose a model with one start token or none."
        )
    return before


def end_tokens(tokenizer: Tokenizer) -> list[int]:
    """The tokens that the tokenizer puts after every text, such as BERT's `[SEP]`."""
    _, after = _around_a_text(tokenizer)
    return after


def _around_a_text(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    """The tokens that the tokenizer puts before every text, and those after it."""
    marker = 2**32 - 1  # stands for a text, whatever the vocabulary
    text = tokenizer.encode("", add_special_tokens=False)
    text.pad(1, pad_id=marker)
    ids = list(tokenizer.post_process(text).ids)
    return ids[: ids.index(marker)], ids[ids.index(marker) + 1 :]


def token_texts(tokenizer: Tokenizer, ids: Iterable[int]) -> list[str]:
    """Each token as it reads within a text. A fragment of a character is shown as its entry."""
    decoder = tokenizer.decoder
    texts = []
    for token in ids:
        entry = tokenizer.id_to_token(int(token)) or ""
        # After a letter, because decoders drop the space of a text's first token.
        text = decoder.decode(["a", entry])[1:] if decoder else entry
        texts.append(f"‹{entry}›" if "\ufffd" in text or not text else text)
    return texts


def ids_by_text(tokenizer: Tokenizer) -> dict[str, int]:
    """Each token's id, by the text that `token_texts` gives it."""
    vocabulary = tokenizer.get_vocab()

    def precedence(entry: str) -> tuple[bool, int]:
        # The last wins, so a byte such as `<0x41>` yields to the ordinary token that is in use.
        is_ordinary = not re.fullmatch("<0x..>", entry)
        return is_ordinary, vocabulary[entry]

    ids = [vocabulary[entry] for entry in sorted(vocabulary, key=precedence)]
    return dict(zip(token_texts(tokenizer, ids), ids, strict=True))


def pieces(text: str) -> Iterator[str]:
    """Cut a long text at word starts, so that no one call to the tokenizer is large."""
    start = 0
    while len(text) - start > PIECE_CHARACTERS:
        word_start = _LAST_WORD_START.match(text, start, start + PIECE_CHARACTERS)
        end = word_start.end() if word_start else start + PIECE_CHARACTERS
        yield text[start:end]
        start = end
    yield text[start:]


def document_pieces(document: Document) -> Iterator[str]:
    """`pieces` of the document without the space around it, read as they are asked for."""
    if document.stretch is not None:
        yield document.text
        return
    unread = ""
    for part in document.parts():
        text = unread + part if unread else part.lstrip()
        body = text.rstrip()
        *ready, last = pieces(body)
        yield from ready
        unread = last + text[len(body) :]
    yield unread.rstrip()
