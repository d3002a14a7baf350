"""What the stages that shuffle or cut down the text begin with."""

from functools import partial

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.analyses.corpus.measure.replicates import Replicator
from curvimeter.analyses.corpus.measure.resampling import Resampler, threads_for
from curvimeter.analyses.corpus.parameters import Work
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.analyses.corpus.records.token_graph import TokenGraph
from curvimeter.analyses.corpus.records.tokens import TOKENS
from curvimeter.analyses.corpus.stages._reading import read_counts
from curvimeter.text.token_table import read_chunks


def read_text(work: Work) -> tuple[Resampler, Replicator]:
    """The job's corpus, and the replicator that keeps its draws."""
    rule = EdgeRule.of(work.params.graph)
    counts = read_counts(work, with_pmi=bool(rule.pmi_floor))
    edges = len(TokenGraph.load(work.path(GRAPH)).edges)
    read = partial(read_chunks, work.path(TOKENS))
    threads = threads_for(int(counts.frequency.sum()), work.threads)
    text = Resampler.of(read, counts, rule, edges)
    return text, Replicator(work.params, threads, work.results)
