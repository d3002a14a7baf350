"""One reading of a source with one tokenizer, and what is to be said of it afterwards."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from tokenizers import Tokenizer

from curvimeter.io.notes import Notes
from curvimeter.text.documents import Document
from curvimeter.text.sources import Source, resolved_revision
from curvimeter.text.spelling import Spelling


def pinned(source: Source) -> tuple[Source, dict[str, str]]:
    """A hub source fixed at one commit, with `{name: commit}`. Any other comes as it is."""
    revisions = resolved_revision(source)
    return replace(source, revision=revisions.get(source.name)), revisions


class Reading:
    def __init__(self, source: Source, tokenizer: Tokenizer | None) -> None:
        """The `tokenizer` is None for one that can spell anything."""
        self.source, self.revisions = pinned(source)
        self.notes = Notes(self.source.name)
        self._tokenizer = tokenizer

    @contextmanager
    def spelt(self, documents: Iterable[Document]) -> Iterator[Iterator[Document]]:
        """Gives the documents, and at the end refuses them if the tokenizer cannot spell them."""
        spelling = Spelling(self._tokenizer) if self._tokenizer else None
        remaining = iter(documents)
        yield spelling.watched(remaining) if spelling else remaining
        if isinstance(remaining, Generator):
            remaining.close()  # a reader that was stopped early then says what it read
        if spelling:
            spelling.check(self.source.name)

    @property
    def description(self) -> str:
        """What was made of the source, for the page."""
        return f"{self.source.label}: {'; '.join(self.notes.for_the_page)}"
