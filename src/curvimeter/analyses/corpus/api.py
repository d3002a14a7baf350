"""The Python functions for one corpus, and for several."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from curvimeter.analyses.corpus.measure.chain import Chain, TokensInMemory, run_chain
from curvimeter.analyses.corpus.measure.comparison import Tokenized, compare
from curvimeter.analyses.corpus.measure.replicates import Replicator
from curvimeter.analyses.corpus.parameters import CorpusParams
from curvimeter.analyses.corpus.records.curvature import EDGES, HISTOGRAM
from curvimeter.analyses.corpus.records.differences import DIFFERENCES_TABLE
from curvimeter.analyses.corpus.records.graph import GRAPH, GRAPHML
from curvimeter.analyses.corpus.records.positions import PMI, POSITIONS
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.analyses.corpus.section import words
from curvimeter.analyses.corpus.section.corpus import CorpusSection
from curvimeter.analyses.corpus.section.differences import DifferencesSection
from curvimeter.analyses.corpus.section.histogram import save_histogram
from curvimeter.errors import AsKeywords, InputError, worded
from curvimeter.io.results import write_parquet
from curvimeter.threads import thread_count
from curvimeter.toolkit import arguments
from curvimeter.toolkit.arguments import PathLike, TextOptions, Texts, TokenizerLike
from curvimeter.toolkit.one_shot import ENTRY
from curvimeter.toolkit.result import Origin, Result, Writer, record_files

_WORDING = AsKeywords({"embeddings.model": "embeddings"})


class CorpusGeometry(Result[CorpusSection]):
    """`table` has a row for each edge: its tokens, every measure, and each end's community and
    domain."""

    @property
    def tests(self) -> pd.DataFrame:
        """By null and statistic: `observed`, the `null`'s mean, its `low` and `high`, and `p`."""
        return self._section.tests()


class CorpusComparison(Result[DifferencesSection]):
    """`table` has `first`, `second`, `statistic`, `difference`, `low` and `high`."""


def corpus_geometry(
    texts: Texts,
    *,
    domains: Iterable[object] | None = None,
    tokenizer: TokenizerLike = "openai-community/gpt2",
    embeddings: PathLike | None = "distilbert/distilgpt2",
    max_tokens: int | None = 2_000_000,
    min_count: int = 10,
    public: bool = False,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[TextOptions],
) -> CorpusGeometry:
    """Is the graph of neighbouring tokens curved beyond chance? As `curvimeter corpus`.

    `texts` is a list or Series of documents, which `domains` may label, or a path. Two tokens are
    joined where their bigram occurs `min_count` times. The graph's exact Ollivier curvature is set
    against rewired graphs and shuffled texts. `embeddings` names a model whose trained embeddings
    are compared too; None leaves that out. Unless the text is `public`, no page quotes it.
    """
    with worded(_WORDING), threadpool_limits(1):  # as in a job, so that the sums are the same
        params = _checked(max_tokens, min_count, seed)
        threads = thread_count(threads)
        source = arguments.text_source(texts, reading, domains=domains)
        model = None if embeddings is None else arguments.model_reference(embeddings)
        tokens = TokensInMemory.of(source, arguments.named_tokenizer(tokenizer), params)
        chain = run_chain(tokens, model, params, quotable=public, threads=threads)
    results = chain.results.as_stored()
    results.conclusions = words.sentences(results)
    origin = Origin(
        made_by=arguments.call_text(
            "corpus_geometry", max_tokens=max_tokens, min_count=min_count, seed=seed, **reading
        ),
        seed=params.seed,
        files=_files_of(tokens, chain) | record_files(*chain.steps, results),
        revisions=results.revisions,
        private_text=[] if public else [source.label],
        private_files=[] if public else [TOKENS.filename, PMI.filename],
    )
    section = CorpusSection(ENTRY, results, chain.graph, chain.edges, chain.communities)
    return CorpusGeometry(section, origin)


def compare_corpora(
    corpora: Mapping[str, Texts],
    *,
    tokenizer: TokenizerLike = "openai-community/gpt2",
    max_tokens: int | None = 2_000_000,
    min_count: int = 10,
    public: bool = False,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[TextOptions],
) -> CorpusComparison:
    """Do corpora differ in curvature? As `curvimeter compare`.

    `corpora` maps each name to its texts, as `corpus_geometry` takes them. Each is cut to the
    number of tokens of the smallest, and each difference has a 95% interval from half samples.
    """
    if not isinstance(corpora, Mapping) or len(set(map(str, corpora))) < max(len(corpora), 2):
        raise InputError("there is nothing to compare. Give a dict of two or more names and texts.")
    with worded(_WORDING), threadpool_limits(1):
        params = _checked(max_tokens, min_count, seed)
        replicator = Replicator(params, thread_count(threads))
        sources = arguments.text_sources(corpora, reading)
        named = arguments.named_tokenizer(tokenizer)
        tokenized = {}
        files: dict[str, Writer] = {}
        private_files = []
        for number, (name, source) in enumerate(sources.items(), 1):
            tokens = TokensInMemory.of(source, named, params)
            tokenized[str(number)] = Tokenized(name, tokens.vocabulary, tokens.read)
            private_files.append(f"corpora/{number}/{TOKENS.filename}")
            files[private_files[-1]] = partial(_write_bytes, tokens.parquet)
            files[f"corpora/{number}/{Vocabulary.file.filename}"] = tokens.vocabulary.save
        differences = compare(tokenized, replicator).as_stored()
    origin = Origin(
        made_by=arguments.call_text(
            "compare_corpora", max_tokens=max_tokens, min_count=min_count, seed=seed, **reading
        ),
        seed=params.seed,
        files=files | record_files(differences),
        table=DIFFERENCES_TABLE,
        revisions=named.revisions,
        private_text=[] if public else [source.label for source in sources.values()],
        private_files=[] if public else private_files,
    )
    return CorpusComparison(DifferencesSection("all", differences), origin)


def _checked(max_tokens: int | None, min_count: int, seed: int) -> CorpusParams:
    settings: dict[str, Any] = {
        "tokens": {"max_tokens": max_tokens},
        "graph": {"min_count": min_count},
    }
    return arguments.checked(CorpusParams, seed=seed, **settings)


def _files_of(tokens: TokensInMemory, chain: Chain) -> dict[str, Writer]:
    """Those that are not JSON records."""
    return {
        TOKENS.filename: partial(_write_bytes, tokens.parquet),
        PMI.filename: lambda path: sparse.save_npz(path, chain.pmi, compressed=False),
        POSITIONS.filename: lambda path: np.save(path, chain.positions),
        GRAPH.filename: chain.graph.save,
        GRAPHML.filename: chain.graph.write_graphml,
        EDGES.filename: lambda path: write_parquet(path, chain.edges),
        HISTOGRAM.filename: partial(save_histogram, chain.edges),
    }


def _write_bytes(content: bytes, path: Path) -> None:
    path.write_bytes(content)
