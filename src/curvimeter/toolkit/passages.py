"""From a source to a sample of its passages."""

from collections import defaultdict
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.text.passages import MAX_CHARACTERS, Cutter, Passage, Sample
from curvimeter.text.sources import Source, read_documents
from curvimeter.text.windows import MIN_TOKENS
from curvimeter.toolkit.reading import Reading


class Passages(NamedTuple):
    passages: list[Passage]
    reading: Reading
    by_domain: dict[str, Sample]  # as large as the whole, for a text with two domains or more


def passages_of(source: Source, cutter: Cutter, count: int, seed: int) -> Passages:
    """Up to `count` passages, and how the source was read."""
    reading = Reading(replace(source, takes_chats=True), cutter.tokenizer)
    cutter = replace(cutter, turns=source.turns)
    most_characters = float("inf") if source.is_drawn else MAX_CHARACTERS
    # The built-in corpora are slow to read, and their packages take turns from the start.
    most_documents = 2 * count if source.builtin else None
    whole = Sample(count, seed)
    by_domain: dict[str, Sample] = defaultdict(lambda: Sample(count, seed))
    has_chats = False
    with reading.spelt(read_documents(reading.source, reading.notes)) as documents:
        for candidate in cutter.candidates(islice(documents, most_documents), most_characters):
            whole.offer(candidate)
            has_chats |= bool(candidate.turns)
            has_room = candidate.domain in by_domain or len(by_domain) < limits.DOMAINS
            if candidate.domain and has_room and not source.builtin:
                by_domain[candidate.domain].offer(candidate)
        passages = whole.passages(cutter)
    if not passages and has_chats:
        raise InputError("no chat reaches a wanted turn within the model's context. Shorten them.")
    if not passages:
        raise InputError(f"the text has no document of {MIN_TOKENS} tokens or more. Add text.")
    if has_chats:
        reading.notes.say("laid out by the model's chat template, whose own words are not measured")
    return Passages(passages, reading, dict(by_domain) if len(by_domain) > 1 else {})
