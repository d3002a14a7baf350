from curvimeter.analyses.corpus.parameters import (
    CORPUS,
    SWEPT,
    CorpusParams,
    P,
    Work,
    keys_for_tokens,
    on_a_corpus,
    tokens_of,
)
from curvimeter.analyses.corpus.records.sweep import Sweep
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Needs, Stage
from curvimeter.toolkit.sweeps import each_setting


def _needs(params: CorpusParams, name: str) -> Needs:
    if not params.sweep:
        return Needs(idle=True)
    minutes = 14 * len(each_setting(params.sweep))
    return on_a_corpus(params, name, minutes, [P.sweep, P.controls, *keys_for_tokens(params, name)])


@Stage(
    each=[CORPUS],
    reads=[TOKENS, Vocabulary],
    writes=[Sweep],
    uses=[P.seed, P.corpora[CORPUS.key], P.pmi, P.graph, P.communities, P.curvature.alpha],
    needs=_needs,
    counts=[P.sweep],
    in_parts=True,
)
def sweep(work: Work) -> None:
    """The corpus's statistics, intervals and nulls under each setting of the sweep."""
    from functools import partial

    from curvimeter.analyses.corpus.measure.comparison import Tokenized
    from curvimeter.analyses.corpus.measure.sweep import Sweeping
    from curvimeter.analyses.corpus.measure.tokens import TokensInMemory, corpus_tokenizer
    from curvimeter.text.token_table import read_chunks
    from curvimeter.toolkit.sources import source_of

    def tokenize(params: CorpusParams) -> Tokenized:
        source = source_of(work.job, work.params.corpora[work.key])
        tokenizer = corpus_tokenizer(params.tokens.tokenizer, work.job.model)
        tokens = TokensInMemory.of(source, tokenizer, params)
        return Tokenized(work.key, tokens.vocabulary, tokens.read)

    sections = {name: getattr(work.params, name) for name, *_ in (key.split(".") for key in SWEPT)}
    sections["tokens"] = tokens_of(work.params, work.key)
    sections["curvature"] = {"alpha": work.params.curvature.alpha}
    params = CorpusParams(**sections, sweep=work.params.sweep)
    corpus = Tokenized(work.key, work.read(Vocabulary), partial(read_chunks, work.path(TOKENS)))
    work.write(Sweeping(params, corpus, tokenize, work.threads).run(work.results))
