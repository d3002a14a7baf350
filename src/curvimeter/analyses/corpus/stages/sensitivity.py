from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.sensitivity import Trials
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Change, Stage


@Stage(
    each=[CORPUS],
    reads=[TOKENS, Vocabulary, PMI],
    writes=[Trials],
    uses=[P.seed, P.graph, P.sensitivity, P.curvature.alpha, P.communities],
    needs=partial(on_a_corpus, minutes=2, uses=[P.controls.sampled_edges]),
    in_parts=True,
    changes=[Change("0.3.0", "it followed the mean alone")],
)
def sensitivity(work: Work) -> None:
    """How curvature moves with the count threshold, the vocabulary cap and the PMI floor."""
    from curvimeter.analyses.corpus.measure.replicates import Replicator
    from curvimeter.analyses.corpus.measure.sensitivity import sensitivity_trials
    from curvimeter.analyses.corpus.stages._reading import read_counts
    from curvimeter.text.cooccurrence import pair_counts
    from curvimeter.text.token_table import read_chunks

    counts = read_counts(work, with_pmi=True)
    bigrams = pair_counts(read_chunks(work.path(TOKENS)), len(counts.frequency), window=1)
    replicator = Replicator(work.params, work.threads, work.results)
    work.write(sensitivity_trials(bigrams, counts, replicator))
