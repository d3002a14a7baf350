"""A corpus as token ids, with its vocabulary."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import field
from functools import partial
from hashlib import blake2b
from itertools import groupby
from pathlib import Path

from curvimeter.errors import InputError, located
from curvimeter.pipeline.stage import Change, File, Integers, Record, Stage
from curvimeter.studies.parameters import CORPUS, IN_CORPUS, P, Work, of_a_corpus, on_a_corpus

TOKENS = File("tokens", IN_CORPUS + "tokens.parquet", text=of_a_corpus)


class Vocabulary(Record):
    file = File("vocabulary", IN_CORPUS + "vocabulary.json")
    source: str
    tokenizer: str
    revisions: dict[str, str]
    size: int
    tokens: int
    documents: int
    domains: dict[str, int]
    id: Integers  # of each token in use
    text: list[str]
    frequency: Integers
    domain: Integers  # the one whose rate of use exceeds all the others' together, or -1
    repeats: int = 0  # documents whose tokens equal an earlier one's
    reading: list[str] = field(default_factory=list)  # what was made of the source

    @property
    def fragments(self) -> float:
        """The share of the corpus's tokens that are only part of a character."""
        counted = zip(self.text, self.frequency, strict=True)
        return sum(n for text, n in counted if text[:1] + text[1:][-1:] == "‹›") / self.tokens


@Stage(
    each=[CORPUS],
    writes=[TOKENS, Vocabulary],
    uses=[P.seed, P.corpora[CORPUS.key], P.tokens],
    needs=partial(on_a_corpus, minutes=1),
    in_parts=True,
    priority=1,  # or one-thread jobs would never leave it the cores that it waits for,
    changes=[Change("0.3.0", "it misread the text", only_if_it_differs=True)],
)
def tokens(work: Work) -> None:
    """Tokenize a corpus, up to its cap."""
    import numpy as np

    from curvimeter.studies.sources import Reading
    from curvimeter.text.drawing import for_a_cap
    from curvimeter.text.spans import Span, tokenize, write_shard
    from curvimeter.text.token_table import write_tokens
    from curvimeter.text.tokenizing import load_tokenizer, token_texts

    corpus, settings = work.params.corpora[work.key], work.params.tokens
    model = work.job.model(settings.tokenizer)
    with located("tokens.tokenizer"):
        tokenizer = load_tokenizer(model.file("tokenizer.json"))
    reading = Reading(work.job, corpus, tokenizer)
    source, cap, seed = reading.source, corpus.max_tokens or settings.max_tokens, work.params.seed
    size = max(tokenizer.get_vocab().values()) + 1
    usage: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(size, np.int64))
    # A built-in corpus mixes its domains itself.
    rule = tokenizer, cap, not source.builtin
    shards = work.job.needs.parts
    digests: list[bytes] = []  # of each document's tokens

    def write(shard: int, path: Path) -> None:
        write_shard(path, for_a_cap(source, cap, seed, reading.notes.again()), *rule, shard, shards)

    units = {f"{shard + 1}-of-{shards}": partial(write, shard) for shard in range(shards)}
    ready = list(work.units(units, threads=1).values()) if shards > 1 else []

    def counted(spans: Iterable[Span]) -> Iterator[tuple[int, int, np.ndarray]]:
        for _, of_a_document in groupby(spans, lambda span: span.document):
            digest = blake2b(digest_size=8)
            for span in of_a_document:
                np.add.at(usage[span.domain], span.ids, 1)
                digest.update(span.ids.tobytes())
                yield span.document, list(usage).index(span.domain), span.ids
            digests.append(digest.digest())

    with reading.spelt(for_a_cap(source, cap, seed, reading.notes)) as documents:
        write_tokens(work.path(TOKENS), counted(tokenize(documents, *rule, ready)))
    if not usage:
        raise InputError(f"{settings.tokenizer} finds no tokens in it. Choose another tokenizer.")
    counts = np.stack(list(usage.values()))
    used = np.flatnonzero(counts.any(axis=0))
    rates = counts[:, used] / counts.sum(axis=1, keepdims=True)
    at_home = (2 * rates.max(axis=0) > rates.sum(axis=0)) & (len(rates) > 1)
    vocabulary = Vocabulary(
        source=source.label,
        tokenizer=model.label,
        revisions=reading.revisions | model.resolved(),
        size=size,
        tokens=counts.sum(),
        documents=len(digests),
        repeats=len(digests) - len(set(digests)),
        reading=reading.notes.for_the_page,
        domains=dict(zip(usage, counts.sum(axis=1), strict=True)),
        id=used,
        text=token_texts(tokenizer, used),
        frequency=counts[:, used].sum(axis=0),
        domain=np.where(at_home, rates.argmax(axis=0), -1),
    )
    if source.is_drawn and vocabulary.tokens == cap:
        vocabulary.reading.append(f"{cap:,} tokens were drawn from throughout it")
    work.write(vocabulary)
