from dataclasses import field
from typing import TYPE_CHECKING, cast

from curvimeter.pipeline.stage import File, Floats, Needs, Stage
from curvimeter.studies.corpus.stages.curvature import Measured
from curvimeter.studies.corpus.stages.embeddings import Compared, Spaces
from curvimeter.studies.corpus.stages.growth import ON_THE_CURVE, Growth, Size
from curvimeter.studies.corpus.stages.rewired import Rewired
from curvimeter.studies.corpus.stages.sensitivity import Trial, Trials
from curvimeter.studies.corpus.stages.shuffled import Halves, Shuffled
from curvimeter.studies.corpus.stages.tokens import Vocabulary
from curvimeter.studies.corpus.stages.within_documents import WithinDocuments
from curvimeter.studies.parameters import CORPUS, IN_CORPUS, P, Work

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTests

NULLS: list[type[Rewired | Shuffled]] = [Rewired, Shuffled, WithinDocuments]


class CorpusResults(Measured):
    file = File("conclusions", IN_CORPUS + "curvature_results.json")
    corpus: dict[str, str | int | dict[str, int]]  # the head of `vocabulary.json`
    controls: dict[str, "RankTests"]  # by null
    document_intervals: dict[str, list[float] | None]
    two_modes: dict[str, bool | None]
    histograms: dict[str, dict[str, "Floats | float | None"]]
    sensitivity: list[Trial]
    revisions: dict[str, str]
    embeddings: Compared
    conclusions: dict[str, str]
    fragments: float = 0  # the share of tokens that are part of a character
    repeats: int = 0  # documents that equal an earlier one
    reading: list[str] = field(default_factory=list)  # what was made of the source
    settings: dict[str, dict[str, object]] = field(default_factory=dict)
    growth: list[Size] = field(default_factory=list)  # ends with the whole corpus


@Stage(
    each=[CORPUS],
    reads=[Vocabulary, Measured, *NULLS, Halves, Trials, Spaces, Growth],
    writes=[CorpusResults],
    uses=[P.graph, P.communities],
    needs=Needs(mem_mb=1000, runtime=10, uses=[P.controls.sampled_edges]),
)
def conclusions(work: Work) -> None:
    """Set the measurements against their nulls, and say what follows."""
    from curvimeter.geometry.graph.controls import has_two_modes, rank_tests
    from curvimeter.report.corpus_sentences import corpus_sentences
    from curvimeter.stats.nulls import NullTest, half_sample_interval

    vocabulary, spaces = work.read(Vocabulary), work.read(Spaces)
    observed = work.read(Rewired).observed
    nulls = {null.file.name: work.read(null).null for null in NULLS}
    if not nulls["within_documents"]:
        del nulls["within_documents"]
    tests = {name: rank_tests(NullTest(observed, null)) for name, null in nulls.items()}
    groups = {"communities": ""} | ({"domains": "domain_"} if "domain_gap" in observed else {})
    described = "source", "tokenizer", "tokens", "documents", "domains"
    halves = vars(work.read(Halves))
    results = CorpusResults(
        **vars(work.read(Measured)),
        corpus={key: getattr(vocabulary, key) for key in described},
        controls=tests,
        document_intervals={n: half_sample_interval(observed[n], halves[n]) for n in halves},
        two_modes={
            name: has_two_modes(tests["rewired"], prefix) for name, prefix in groups.items()
        },
        histograms={
            name: {side: source.get(f"histogram_{side}") for side in ("intra", "inter")}
            for name, source in {"observed": observed, **nulls}.items()
        },
        sensitivity=work.read(Trials).rows,
        revisions=vocabulary.revisions | spaces.revisions,
        embeddings=cast(Compared, {key: getattr(spaces, key) for key in Compared.__annotations__}),
        conclusions={},
        fragments=vocabulary.fragments,
        repeats=vocabulary.repeats,
        reading=vocabulary.reading,
        settings={name: dict(vars(own)) for name, own in vars(work.params).items()},
    )
    if sizes := work.read(Growth).sizes:
        values: dict[str, dict[str, float | None]] = {
            name: {key: t["null_mean"] if (t := own.get(key)) else None for key in ON_THE_CURVE}
            for name, own in tests.items()
        }
        values["observed"] = {key: cast(float, observed[key]) for key in ON_THE_CURVE}
        results.growth = [
            *sizes,
            Size(tokens=vocabulary.tokens, edges=results.edges, values=values),
        ]
    results.conclusions = corpus_sentences(results)
    work.write(results)
