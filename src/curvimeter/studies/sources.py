"""From a source in `params.yaml` to its documents."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from tokenizers import Tokenizer

from curvimeter.io.notes import Notes
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.settings import TextSource
from curvimeter.text.documents import Document
from curvimeter.text.sources import Source, resolved_revision
from curvimeter.text.spelling import Spelling


def pinned_source(job: Job, spec: TextSource) -> tuple[Source, dict[str, str]]:
    """A hub source is fixed at one commit before it is read. Also returns `{name: commit}`."""
    revision = job.dataset_revision(spec.dataset) if spec.dataset else None
    source = Source(**spec.model_dump(exclude={"max_tokens"}), revision=revision)
    revisions = resolved_revision(source)
    return replace(source, revision=revisions.get(source.name)), revisions


class Reading:
    """One source, as a job reads it with one tokenizer."""

    def __init__(self, job: Job, spec: TextSource, tokenizer: Tokenizer) -> None:
        self.source, self.revisions = pinned_source(job, spec)
        self.notes, self._tokenizer = Notes(self.source.name), tokenizer

    @contextmanager
    def spelt(self, documents: Iterable[Document]) -> Iterator[Iterator[Document]]:
        """Gives the documents, and at the end refuses them if the tokenizer cannot spell them."""
        spelling, remaining = Spelling(self._tokenizer), iter(documents)
        yield spelling.watched(remaining)
        getattr(remaining, "close", list)()  # a reader that was stopped says what it read
        spelling.check(self.source.name)

    @property
    def said(self) -> str:
        return f"{self.source.label}: {'; '.join(self.notes.for_the_page)}"
