from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, FOR_A_NULL, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.analyses.corpus.records.nulls import Halves, Shuffled
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Stage


@Stage(
    each=[CORPUS],
    reads=[TOKENS, Vocabulary, PMI, GRAPH],
    writes=[Shuffled, Halves],
    uses=[*FOR_A_NULL, P.controls.half_splits, P.graph],
    needs=partial(on_a_corpus, minutes=8, uses=[P.controls.sampled_edges]),
    counts=[P.controls.replicates, P.controls.half_splits],
    in_parts=True,
)
def shuffled(work: Work) -> None:
    """The null that keeps every token's frequency, and the half samples that give intervals."""
    from curvimeter.analyses.corpus.measure.shuffled import shuffled_null_and_halves
    from curvimeter.analyses.corpus.stages._resampling import read_text

    null, halves = shuffled_null_and_halves(*read_text(work))
    work.write(null)
    work.write(halves)
