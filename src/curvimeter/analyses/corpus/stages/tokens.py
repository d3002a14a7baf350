from dataclasses import replace
from functools import partial

from curvimeter.analyses.corpus.parameters import (
    CORPUS,
    CorpusParams,
    P,
    Work,
    has_a_models_tokens,
    keys_for_tokens,
    on_a_corpus,
    tokens_of,
)
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.errors import located
from curvimeter.pipeline.stage import Change, Needs, Stage


def _needs(params: CorpusParams, name: str) -> Needs:
    needs = on_a_corpus(params, name, minutes=1, uses=keys_for_tokens(params, name))
    # Shards could not agree on the ids of a vocabulary that grows.
    return needs if has_a_models_tokens(params, name) else replace(needs, parts=1)


@Stage(
    each=[CORPUS],
    writes=[TOKENS, Vocabulary],
    uses=[P.seed, P.corpora[CORPUS.key]],
    needs=_needs,
    in_parts=True,
    priority=1,  # or one-thread jobs would never leave it the cores that it waits for
    changes=[Change("0.3.0", "it misread the text", only_if_it_differs=True)],
)
def tokens(work: Work) -> None:
    """Tokenize a corpus, up to its cap."""
    from curvimeter.analyses.corpus.measure.tokens import Tokenizing, corpus_tokenizer
    from curvimeter.toolkit.sources import source_of

    corpus, settings = work.params.corpora[work.key], tokens_of(work.params, work.key)
    with located(f"corpora.{work.key}.tokenizer" if corpus.tokenizer else "tokens.tokenizer"):
        tokenizer = corpus_tokenizer(settings.tokenizer, work.job.model)
    source = source_of(work.job, corpus)
    tokenizing = Tokenizing(source, tokenizer, settings.max_tokens, work.params.seed)
    shards, ready = work.job.needs.parts, {}
    if shards > 1:
        units = {
            f"{shard + 1}-of-{shards}": partial(tokenizing.write_shard, shard, shards)
            for shard in range(shards)
        }
        ready = work.units(units, threads=1)
    work.write(tokenizing.write(work.path(TOKENS), list(ready.values())))
