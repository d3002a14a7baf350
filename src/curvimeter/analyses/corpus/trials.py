"""Made-up texts with and without structure in their word pairs, at the default settings."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.analyses.corpus.measure.comparison import Tokenized, compare
from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.analyses.corpus.measure.domains import compare_domains
from curvimeter.analyses.corpus.measure.growth import growth_curve
from curvimeter.analyses.corpus.measure.replicates import Replicator
from curvimeter.analyses.corpus.measure.resampling import Resampler
from curvimeter.analyses.corpus.measure.sensitivity import sensitivity_trials
from curvimeter.analyses.corpus.measure.shuffled import within_documents_null
from curvimeter.analyses.corpus.measure.sweep import Sweeping
from curvimeter.analyses.corpus.parameters import CorpusParams
from curvimeter.analyses.corpus.records.tokens import Vocabulary
from curvimeter.analyses.corpus.section.family import differing
from curvimeter.analyses.corpus.section.sweep_verdicts import agreement
from curvimeter.analyses.corpus.section.weighing import weigh
from curvimeter.geometry.graph.controls import rank_tests
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.stats.nulls import NullTest, Stream
from curvimeter.stats.trials import Trial, seed_from
from curvimeter.text.cooccurrence import pair_counts, positive_pmi
from curvimeter.text.token_table import Chunk

ROBUST, DIFFER = "Differs robustly from chance", "The corpora differ"
DOMAINS_DIFFER, HOLDS, IN_SOME = (
    "The domains differ",
    "Holds at every setting",
    "Beyond chance at some setting",
)
WORDS, LENGTH, TOPICS = 300, 100, 6
TOKENS = 2 * WORDS  # those from `WORDS` on are the later pieces of a word
# From one stream for its language and one for its words, it gives `[documents, LENGTH]` token ids.
Text = Callable[[Stream, Stream], np.ndarray]
_ZIPF = 1 / np.arange(5, WORDS + 5)
_TOPIC = np.arange(WORDS) % TOPICS


def _of_one_corpus(text: Text, stream: Stream) -> list[str]:
    corpus = _tokenized("text", text(stream, stream))
    replicator = Replicator(CorpusParams(seed=seed_from(stream)), threads=1)
    pmi = positive_pmi(pair_counts(corpus.read(), TOKENS, replicator.params.pmi.window))
    counts, rule = Counts.of(corpus.vocabulary, pmi), EdgeRule.of(replicator.params.graph)
    graph = Resampler.of(corpus.read, counts, rule).by_the_rule()
    assert graph
    resampler = Resampler.of(corpus.read, counts, rule, len(graph.edges))
    observed = replicator.procedure.measure(graph, replicator.stream("observed"))
    nulls = {
        "rewired": replicator.null_draws("rewired", partial(rewire, graph)),
        "within_documents": within_documents_null(resampler, replicator).null,
    }
    tests = {name: rank_tests(NullTest(observed, null)) for name, null in nulls.items()}
    # Other graphs can only overturn a finding, so without one they are not needed.
    unweighed = weigh(tests, len(graph.edges)).values()
    if not any(each.differs and each.beyond_shuffles for each in unweighed):
        return []
    settings = sensitivity_trials(pair_counts(corpus.read(), TOKENS, 1), counts, replicator).rows
    growth = growth_curve(resampler, replicator)
    weighed = weigh(
        tests,
        len(graph.edges),
        settings,
        growth.sizes,
        growth.without_repeats,
        growth.without_order,
    )
    return [ROBUST] if any(each.is_robust for each in weighed.values()) else []


def _of_two_corpora(first: Text, second: Text, stream: Stream) -> list[str]:
    language = seed_from(stream)  # two texts of one kind then have one language
    corpora = {
        name: _tokenized(name, text(np.random.default_rng(language), stream))
        for name, text in {"first": first, "second": second}.items()
    }
    replicator = Replicator(CorpusParams(seed=seed_from(stream)), threads=1)
    return [DIFFER] if differing(compare(corpora, replicator).as_stored()) else []


def _of_domains(texts: Sequence[Text], stream: Stream) -> list[str]:
    language = seed_from(stream)
    parts = [text(np.random.default_rng(language), stream) for text in texts]
    vocabulary = _tokenized("text", np.concatenate(parts)).vocabulary
    vocabulary.domains = {f"domain {number}": ids.size for number, ids in enumerate(parts)}
    replicator = Replicator(CorpusParams(seed=seed_from(stream)), threads=1)
    by_domain = compare_domains(
        vocabulary, lambda number: _tokenized("", parts[number]).read(), None, replicator
    )
    return [DOMAINS_DIFFER] if differing(by_domain.as_stored()) else []


def _of_a_sweep(text: Text, stream: Stream) -> list[str]:
    corpus = _tokenized("text", text(stream, stream))
    params = CorpusParams(seed=seed_from(stream), sweep={"graph.min_count": [10, 15, 20]})
    sweep = Sweeping(params, corpus, lambda _: corpus, threads=1).run()
    agreements = set(agreement(sweep.settings).values())
    claims = {HOLDS: "holds" in agreements, IN_SOME: agreements - {"in none", "untested"}}
    return [claim for claim, is_made in claims.items() if is_made]


def _tokenized(name: str, ids: np.ndarray) -> Tokenized:
    chunk = Chunk(ids.ravel().astype(np.int32), np.arange(len(ids)).repeat(LENGTH))
    vocabulary = Vocabulary(
        source=name,
        tokenizer="none",
        revisions={},
        size=TOKENS,
        tokens=ids.size,
        documents=len(ids),
        domains={},
        id=np.arange(TOKENS),
        text=[f" {word}" if word < WORDS else "ing" for word in range(TOKENS)],
        frequency=np.bincount(chunk.token, minlength=TOKENS),
        domain=np.full(TOKENS, -1),
    )
    return Tokenized(name, vocabulary, lambda: [chunk])


def _walked(odds: np.ndarray, documents: int, stream: Stream) -> np.ndarray:
    """Each word follows the one before it, in proportion to that row of `odds`."""
    cumulative = (odds / odds.sum(axis=1, keepdims=True)).cumsum(axis=1)
    ids = np.empty((documents, LENGTH), int)
    ids[:, 0] = stream.integers(WORDS, size=documents)
    for place in range(1, LENGTH):
        beyond = cumulative[ids[:, place - 1], :-1] < stream.random((documents, 1))
        ids[:, place] = beyond.sum(axis=1)
    return ids


def _in_families(language: Stream, stream: Stream, pull: float, documents: int) -> np.ndarray:
    """Each word has a few followers, `pull` times as likely to be of its own family."""
    chances = 1 + (pull - 1) * (_TOPIC[:, None] == _TOPIC)
    follows = language.random((WORDS, WORDS)) < 6 * chances / chances.sum(axis=1, keepdims=True)
    return _walked((follows | follows.T) + 1e-3, documents, stream)


def _in_no_order(_: Stream, stream: Stream) -> np.ndarray:
    return stream.choice(WORDS, (600, LENGTH), p=_ZIPF / _ZIPF.sum())


def _under_one_header(language: Stream, stream: Stream) -> np.ndarray:
    ids = _in_no_order(language, stream)
    ids[:, :20] = language.integers(WORDS, size=20)
    return ids


def _topics_in_no_order(_: Stream, stream: Stream) -> np.ndarray:
    odds = _ZIPF * (1 + 10 * (np.arange(TOPICS)[:, None] == _TOPIC))
    by_topic = [stream.choice(WORDS, (100, LENGTH), p=row / row.sum()) for row in odds]
    return np.concatenate(by_topic)


def _changing_topics(language: Stream, stream: Stream) -> np.ndarray:
    stretches = _topics_in_no_order(language, stream).reshape(-1, LENGTH // 2)
    return stream.permutation(stretches).reshape(-1, LENGTH)


def _pieces_in_no_order(language: Stream, stream: Stream) -> np.ndarray:
    """Words are stems with two endings, and stems of one family share their endings."""
    stems = language.integers(WORDS, size=4 * WORDS)
    family = _TOPIC[stems, None]
    endings = WORDS + family + TOPICS * language.integers(WORDS // TOPICS, size=(len(stems), 2))
    spellings = np.c_[stems, endings]
    return spellings[stream.integers(len(stems), size=200 * LENGTH)].reshape(-1, LENGTH)


def _impostor(case: str, text: Text) -> Trial:
    return Trial(case, partial(_of_one_corpus, text), impostor_of=[ROBUST], quick_runs=1)


_RANDOM = partial(_in_families, pull=1, documents=600)
_FAMILIES = partial(_in_families, pull=30, documents=600)
TRIALS = [
    Trial(
        "Words that mostly follow others of their family",
        partial(_of_one_corpus, _FAMILIES),
        planted=[ROBUST],
        quick_runs=1,
    ),
    _impostor("Words that each have followers at random", _RANDOM),
    _impostor("Words of uneven frequency, in no order", _in_no_order),
    _impostor("The same, with one header on every document", _under_one_header),
    _impostor("Documents on six topics, with words in no order", _topics_in_no_order),
    _impostor("The same, with a new topic every 50 words", _changing_topics),
    _impostor("Words of three tokens each, in no order", _pieces_in_no_order),
    Trial(
        "Words in families, against words with random followers",
        partial(_of_two_corpora, _FAMILIES, _RANDOM),
        planted=[DIFFER],
        quick_runs=1,
    ),
    Trial(
        "Two texts of one language, one twice as long",
        partial(_of_two_corpora, partial(_FAMILIES, documents=300), _FAMILIES),
        impostor_of=[DIFFER],
        quick_runs=2,
    ),
    Trial(
        "Three domains, of which one has no families",
        partial(_of_domains, [_FAMILIES, _FAMILIES, _RANDOM]),
        planted=[DOMAINS_DIFFER],
        quick_runs=0,
    ),
    Trial(
        "Three domains of one language and uneven size",
        partial(_of_domains, [partial(_FAMILIES, documents=count) for count in (200, 400, 800)]),
        impostor_of=[DOMAINS_DIFFER],
        quick_runs=1,
    ),
    Trial(
        "Words in families, at three thresholds",
        partial(_of_a_sweep, _FAMILIES),
        planted=[HOLDS],
        quick_runs=1,
    ),
    Trial(
        "Words with random followers, at three thresholds",
        partial(_of_a_sweep, _RANDOM),
        impostor_of=[HOLDS, IN_SOME],
        quick_runs=0,
    ),
    Trial(
        "Topics in no order, at three thresholds",
        partial(_of_a_sweep, _topics_in_no_order),
        impostor_of=[HOLDS, IN_SOME],
        quick_runs=1,
    ),
]
