"""A corpus as token ids, with its vocabulary."""

from dataclasses import field

from curvimeter.analyses.corpus.parameters import (
    IN_CORPUS,
    texts_in_corpus_outputs,
    texts_in_the_vocabulary,
)
from curvimeter.io.records import File, Integers, Record

TOKENS = File("tokens", IN_CORPUS + "tokens.parquet", text=texts_in_corpus_outputs, large=True)


class Vocabulary(Record):
    file = File("vocabulary", IN_CORPUS + "vocabulary.json", text=texts_in_the_vocabulary)
    source: str
    tokenizer: str
    revisions: dict[str, str]  # hub commits, by name
    size: int
    tokens: int
    documents: int
    domains: dict[str, int]
    id: Integers  # of each token in use
    text: list[str]
    frequency: Integers
    domain: Integers  # the domain whose rate of use exceeds all the others' together, or -1
    repeats: int = 0  # documents whose tokens equal an earlier one's
    reading: list[str] = field(default_factory=list)  # notes on how the source was read

    @property
    def fragments(self) -> float:
        """The share of the corpus's tokens that are only part of a character, as in ‹âĢ›."""
        in_fragments = sum(
            count
            for text, count in zip(self.text, self.frequency, strict=True)
            if text.startswith("‹") and text.endswith("›")
        )
        return in_fragments / self.tokens
