from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NotRequired, TypedDict, cast

from curvimeter.errors import InputError, located
from curvimeter.pipeline.receipts import names_a_path
from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.corpus.stages.pmi import PMI
from curvimeter.studies.corpus.stages.rewired import FOR_A_NULL
from curvimeter.studies.corpus.stages.tokens import Vocabulary
from curvimeter.studies.parameters import CORPUS, IN_CORPUS, P, Params, Work, on_a_corpus

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTests, Statistics


class Space(TypedDict):
    dimensions: int
    observed: "Statistics"
    matched_noise: "RankTests"
    isotropic_noise: "RankTests"
    # The upper rungs, which test the mean alone. The first release had none.
    flat: NotRequired["RankTests"]
    clusters: NotRequired["RankTests"]


class Compared(TypedDict):
    model: str
    vocabulary: int
    k: int
    trained: Space
    pmi_svd: Space


class Spaces(Record):
    file = File("embeddings", IN_CORPUS + "embeddings.json")
    model: str
    revisions: dict[str, str]
    vocabulary: int
    k: int
    trained: Space
    pmi_svd: Space


def _needs(params: Params, name: str) -> Needs:
    if params.embeddings.model is None:
        return Needs(idle=True)
    needs = on_a_corpus(params, name, minutes=0, uses=[P.controls.sampled_edges])
    return replace(
        needs,
        mem_mb=needs.mem_mb + 2000,
        runtime=120,
        seconds=25,
        weights=True,
        parts=params.shards or 1,
    )


@Stage(
    each=[CORPUS],
    reads=[Vocabulary, PMI],
    writes=[Spaces],
    uses=[*FOR_A_NULL, P.embeddings],
    needs=_needs,
    counts=[P.controls.replicates],
    in_parts=True,
    changes=[
        # By its content, since the upgrade of 0.2.0 could pass an older result off as its own.
        Change(
            "0.3.0",
            "it lacks the flat nulls",
            lambda job: not job.needs.idle and "flat" not in Spaces.load(job.path(Spaces)).trained,
        ),
        Change("0.3.0", "it holds a path of this machine", names_a_path),
    ],
)
def embeddings(work: Work) -> None:
    """Trained embeddings, PMI-SVD vectors and the ladder of nulls, on one vocabulary and one k."""
    if work.job.needs.idle:
        nothing = cast(Space, {})
        work.write(
            Spaces(model="", revisions={}, vocabulary=0, k=0, trained=nothing, pmi_svd=nothing)
        )
        return
    import numpy as np

    from curvimeter.geometry.cloud.dimension import two_nn
    from curvimeter.geometry.cloud.ladder import Sampler, isotropic_noise, ladder, matched_noise
    from curvimeter.geometry.cloud.neighbours import nearest
    from curvimeter.geometry.cloud.points import Vectors
    from curvimeter.geometry.cloud.repeats import first_of_each
    from curvimeter.geometry.graph.controls import rank_tests
    from curvimeter.geometry.graph.measures import ollivier
    from curvimeter.geometry.graph.structure import Graph
    from curvimeter.models.backbones.embeddings import input_embeddings
    from curvimeter.stats.nulls import NullTest, gathered
    from curvimeter.studies.corpus.bigrams import most_frequent
    from curvimeter.studies.corpus.controls import procedure, replicated, stream_of
    from curvimeter.studies.corpus.counts import Counts
    from curvimeter.text.positions import pmi_vectors
    from curvimeter.text.tokenizing import ids_by_text, load_tokenizer

    settings, counts = work.params.embeddings, Counts.read(work, with_pmi=True)
    model, text = work.job.model(str(settings.model)), counts.text
    with located("embeddings.model"):  # matched by text, since the tokenizers may differ
        in_model = ids_by_text(load_tokenizer(model.file("tokenizer.json")))
    has_context = np.diff(counts.pmi.indptr) > 0
    ranked = most_frequent(counts.frequency, len(text)).tolist()
    shared = [t for t in ranked if has_context[t] and text[t] in in_model][: settings.vocabulary]
    if len(shared) <= settings.k + 1:
        raise InputError(
            f"it shares only {len(shared)} tokens with {settings.model}. "
            "Add text, or lower embeddings.k."
        )
    with located("embeddings.model"):
        ids = np.array([in_model[text[token]] for token in shared])
        trained = input_embeddings(model, ids, settings.tensor)
    counted = pmi_vectors(counts.pmi, np.array(shared), settings.pmi_dimensions)

    def graph_of(vectors: np.ndarray) -> Graph:
        return nearest(Vectors.of(vectors, cosine=True), settings.k).graph(settings.k)

    def measure(noise: Sampler, stream: np.random.Generator) -> "Statistics":
        return procedure(work).measure(graph_of(noise(stream)), stream)

    def mean_alone(noise: Sampler, stream: np.random.Generator) -> "Statistics":
        graph = graph_of(noise(stream))
        return {"mean": ollivier(graph, graph.edges, procedure(work).alpha, 1).mean()}

    tables = {"trained": trained, "pmi_svd": counted}
    draws = {"isotropic": partial(measure, isotropic_noise(trained.shape))}
    for name, vectors in tables.items():
        distinct = vectors[first_of_each(vectors, directions=True)]
        points = Vectors.of(distinct, cosine=True)
        rungs = ladder(points, two_nn(nearest(points, 2).distance), work.params.seed)[0]
        draws[name] = partial(measure, matched_noise(vectors))
        draws |= {f"{name} {r}": partial(mean_alone, rungs[r]) for r in ("flat", "clusters")}
    count = work.params.controls.replicates
    nulls = replicated(work, {name: (draw, count) for name, draw in draws.items()})

    def space(name: str) -> Space:
        whole = replace(procedure(work), sample=None)
        observed = whole.measure(graph_of(tables[name]), stream_of(work, "observed"))

        def against(null: str) -> "RankTests":
            return rank_tests(NullTest(observed, gathered(nulls[null])))

        return Space(
            dimensions=tables[name].shape[1],
            observed=observed,
            matched_noise=against(name),
            isotropic_noise=against("isotropic"),
            flat=against(f"{name} flat"),
            clusters=against(f"{name} clusters"),
        )

    spaces = Spaces(
        model=model.label,
        revisions=model.resolved(),
        vocabulary=len(shared),
        k=settings.k,
        trained=space("trained"),
        pmi_svd=space("pmi_svd"),
    )
    work.write(spaces)
