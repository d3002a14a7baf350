from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.errors import located
from curvimeter.pipeline.stage import Change, Stage


@Stage(
    each=[CORPUS],
    writes=[TOKENS, Vocabulary],
    uses=[P.seed, P.corpora[CORPUS.key], P.tokens],
    needs=partial(on_a_corpus, minutes=1),
    in_parts=True,
    priority=1,  # or one-thread jobs would never leave it the cores that it waits for
    changes=[Change("0.3.0", "it misread the text", only_if_it_differs=True)],
)
def tokens(work: Work) -> None:
    """Tokenize a corpus, up to its cap."""
    from curvimeter.analyses.corpus.measure.tokens import Tokenizing
    from curvimeter.text.named_tokenizer import NamedTokenizer
    from curvimeter.toolkit.sources import source_of

    corpus, settings = work.params.corpora[work.key], work.params.tokens
    with located("tokens.tokenizer"):
        tokenizer = NamedTokenizer.of(work.job.model(settings.tokenizer))
    cap = corpus.max_tokens or settings.max_tokens
    tokenizing = Tokenizing(source_of(work.job, corpus), tokenizer, cap, work.params.seed)
    shards, ready = work.job.needs.parts, {}
    if shards > 1:
        units = {
            f"{shard + 1}-of-{shards}": partial(tokenizing.write_shard, shard, shards)
            for shard in range(shards)
        }
        ready = work.units(units, threads=1)
    work.write(tokenizing.write(work.path(TOKENS), list(ready.values())))
