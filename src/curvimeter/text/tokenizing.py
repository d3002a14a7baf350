"""Documents to token ids, in bounded memory, with a cap that draws from every domain."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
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
    """Tells one tokenizer from another, however its file is laid out."""
    described = sorted(tokenizer.get_vocab().items()), tokenizer.encode(_SAMPLE).ids
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:16]


def check_rows(tokenizer: Tokenizer, rows: int, model: str) -> None:
    """A special token needs no row, since text never gives one."""
    added = tokenizer.get_added_tokens_decoder().items()
    unused = {number for number, token in added if token.special} - {
        *chain(*_around_a_text(tokenizer))
    }
    if (size := 1 + max(set(tokenizer.get_vocab().values()) - unused)) > rows:
        raise InputError(
            f"the tokenizer of {model} has {size:,} tokens, and its embeddings have {rows:,} rows. "
            "Call resize_token_embeddings after adding tokens, or use the original tokenizer."
        )


def check_text(text: object) -> None:
    """Python keeps an argument's undecodable bytes as surrogates, which no tokenizer takes."""
    if not isinstance(text, str) or re.search("[\ud800-\udfff]", text):
        raise InputError("the text is not UTF-8 text. Save it in a file, and name its encoding.")


def encode(tokenizer: Tokenizer, text: str) -> list[int]:
    return list(tokenizer.encode(text, add_special_tokens=False).ids)


def start_tokens(tokenizer: Tokenizer) -> list[int]:
    """The token that the tokenizer puts before every text, or an empty list.

    The post-processor decides. Beside a `tokenizer.json`, transformers too ignores the
    `add_bos_token` of `tokenizer_config.json`.
    """
    if len(before := _around_a_text(tokenizer)[0]) > 1:
        raise InputError(
            f"the tokenizer puts {len(before)} tokens before a text, and there is room for one. "
            "Choose a model with one start token or none."
        )
    return before


def end_tokens(tokenizer: Tokenizer) -> list[int]:
    """Those that the tokenizer puts after every text, such as BERT's `[SEP]`."""
    return _around_a_text(tokenizer)[1]


def _around_a_text(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    marker = 2**32 - 1  # stands for a text, whatever the vocabulary
    text = tokenizer.encode("", add_special_tokens=False)
    text.pad(1, pad_id=marker)
    ids = list(tokenizer.post_process(text).ids)
    return ids[: ids.index(marker)], ids[ids.index(marker) + 1 :]


def token_texts(tokenizer: Tokenizer, ids: Iterable[int]) -> list[str]:
    """Each token as it reads within a text. A fragment of a character is shown as its entry."""
    decoder, texts = tokenizer.decoder, []
    for token in ids:
        entry = tokenizer.id_to_token(int(token)) or ""
        # After a letter, because decoders drop the space of a text's first token.
        text = decoder.decode(["a", entry])[1:] if decoder else entry
        texts.append(f"‹{entry}›" if "\ufffd" in text or not text else text)
    return texts


def ids_by_text(tokenizer: Tokenizer) -> dict[str, int]:
    """A byte such as `<0x41>` yields to an ordinary token of the same text, which is in use."""
    vocabulary = tokenizer.get_vocab()
    entries = sorted(vocabulary, key=lambda e: (not re.fullmatch("<0x..>", e), vocabulary[e]))
    ids = [vocabulary[entry] for entry in entries]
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
