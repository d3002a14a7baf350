from curvimeter.analyses.corpus.parameters import CORPUS, P, Work
from curvimeter.analyses.corpus.records.curvature import Measured
from curvimeter.analyses.corpus.records.embeddings import Spaces
from curvimeter.analyses.corpus.records.growth import Growth
from curvimeter.analyses.corpus.records.nulls import Halves, Rewired, Shuffled, WithinDocuments
from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.records.sensitivity import Trials
from curvimeter.analyses.corpus.records.tokens import Vocabulary
from curvimeter.pipeline.stage import Needs, Stage

OTHER_NULLS: list[type[Shuffled]] = [Shuffled, WithinDocuments]


@Stage(
    each=[CORPUS],
    reads=[Vocabulary, Measured, Rewired, *OTHER_NULLS, Halves, Trials, Spaces, Growth],
    writes=[CorpusResults],
    uses=[P.graph, P.communities],
    needs=Needs(mem_mb=1000, runtime=10, uses=[P.controls.sampled_edges]),
)
def conclusions(work: Work) -> None:
    """Set the measurements against their nulls, and say what follows."""
    from curvimeter.analyses.corpus.measure.results import gather_results
    from curvimeter.analyses.corpus.section.words import sentences

    results = gather_results(
        vocabulary=work.read(Vocabulary),
        measured=work.read(Measured),
        rewired=work.read(Rewired),
        other_nulls=list(map(work.read, OTHER_NULLS)),
        halves=work.read(Halves),
        trials=work.read(Trials),
        spaces=work.read(Spaces),
        growth=work.read(Growth),
        params=work.params,
    )
    results.conclusions = sentences(results)
    work.write(results)
