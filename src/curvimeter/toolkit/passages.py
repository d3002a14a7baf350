"""From a source to a sample of its passages."""

from itertools import islice

from tokenizers import Tokenizer

from curvimeter.text.passages import MAX_CHARACTERS, sample_passages
from curvimeter.text.sources import Source, read_documents
from curvimeter.text.windows import Window
from curvimeter.toolkit.reading import Reading


def passages_of(
    source: Source, tokenizer: Tokenizer, count: int, window: int, seed: int
) -> tuple[list[Window], Reading]:
    """Up to `count` passages of at most `window` tokens, and how the source was read."""
    reading = Reading(source, tokenizer)
    most_characters = float("inf") if source.is_drawn else MAX_CHARACTERS
    # The built-in corpora are slow to read, and their packages take turns from the start.
    most_documents = 2 * count if source.builtin else None
    with reading.spelt(read_documents(reading.source, reading.notes)) as documents:
        first = islice(documents, most_documents)
        passages = sample_passages(first, tokenizer, count, window, seed, most_characters)
    return passages, reading
