from dataclasses import replace
from typing import NotRequired, TypedDict

from curvimeter.pipeline.stage import File, Floats, Needs, Record, Stage
from curvimeter.studies.corpus.stages.conclusions import CorpusResults
from curvimeter.studies.corpus.stages.pmi import PMI
from curvimeter.studies.corpus.stages.tokens import TOKENS, Vocabulary
from curvimeter.studies.parameters import P, Params, Work, on_a_corpus

TABLE = File("differences_table", "results/differences.csv")


class AtEqualSize(TypedDict):
    name: str
    edges: int
    units: str  # documents, or stretches of too few documents
    fragments: float  # the share of tokens that are part of a character
    repeats: NotRequired[float]  # the share of documents that equal an earlier one
    reading: NotRequired[list[str]]  # what was made of the source
    observed: dict[str, float]
    intervals: dict[str, list[float] | None]
    rewired: dict[str, float]  # one draw
    histogram: Floats


class Difference(TypedDict):
    first: str
    second: str
    statistic: str
    difference: float
    low: float
    high: float


class Differences(Record):
    file = File("differences", "results/differences.json")
    tokens: int
    min_count: int
    corpora: list[AtEqualSize]
    rows: list[Difference]


def _needs(params: Params) -> Needs:
    if not params.controls.compare or len(params.corpora) < 2:
        return Needs(idle=True)
    uses = P.controls.compare, P.controls.sampled_edges
    each = [on_a_corpus(params, name, 3 * len(params.corpora), uses) for name in params.corpora]
    return replace(min(each, key=lambda own: own.runtime), mem_mb=max(own.mem_mb for own in each))


@Stage(
    # DVC gathers by folder, and so waits for the conclusions. This makes Snakemake do the same.
    reads=[TOKENS, Vocabulary, PMI, CorpusResults],
    writes=[Differences, TABLE],
    uses=[P.seed, P.graph, P.communities, P.curvature.alpha, P.controls.half_splits],
    needs=_needs,
    in_parts=True,
)
def differences(work: Work) -> None:
    """How the corpora's graphs differ, at equal numbers of tokens."""
    if work.job.needs.idle:
        work.write(Differences(tokens=0, min_count=0, corpora=[], rows=[]))
        work.path(TABLE).write_text(",".join(Difference.__annotations__) + "\n")
        return
    from curvimeter.studies.corpus.comparing import compare_corpora

    compare_corpora(work, {key: key for key in work.each(TOKENS)})
