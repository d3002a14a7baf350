"""The corpus's sections of `params.yaml`, and the names by which its stages refer to them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, cast

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import (
    HoldsText,
    ModelName,
    Name,
    NamesTokenizer,
    Section,
    Text,
    TextSource,
    TokenizerName,
)
from curvimeter.pipeline.stage import Axis, Key, Needs
from curvimeter.toolkit.parameters import SharedParams, bytes_of
from curvimeter.toolkit.sweeps import flat_sweep


class Corpus(TextSource):
    """One text to study. Its `max_tokens` and `tokenizer` replace those of `tokens`."""

    max_tokens: PositiveInt | None = None
    tokenizer: TokenizerName | None = None


class Tokens(Section):
    """How each corpus is tokenized, and the most tokens that are read of it."""

    tokenizer: TokenizerName = Field(
        default="openai-community/gpt2", description="a model's, or words or characters"
    )
    max_tokens: PositiveInt | None = 2_000_000


class Pmi(Section):
    """How many tokens on each side count as near, for pointwise mutual information (PMI)."""

    window: Annotated[int, Field(ge=1, le=50)] = 5


class Svd(Section):
    """The width of the token positions that the SVD of the PMI matrix gives."""

    dimensions: Annotated[int, Field(ge=2, le=1000)] = 3


class GraphRule(Section):
    """Which pairs of neighbouring tokens (bigrams) become edges of the graph."""

    min_count: PositiveInt = 10
    vocabulary_cap: PositiveInt | None = None  # keep only this many of the most frequent tokens
    pmi_floor: PositiveFloat | None = None  # in nats


class Communities(Section):
    """How the graph is split into communities. A higher resolution gives more of them."""

    method: Literal["louvain", "leiden"] = Field(default="louvain", description="or leiden")
    resolution: PositiveFloat = 3.0


class Curvature(Section):
    """How Ollivier–Ricci curvature is measured, and the example walks through the graph."""

    alpha: Annotated[float, Field(ge=0, lt=1)] = 0.5  # the mass that stays at a node
    weighted: bool = Field(default=False, description="also with bigram counts as masses")
    sample: PositiveInt = 2000  # edges of each kind in the published table
    walk_steps: PositiveInt = 30
    walk_starts: list[Text] = ["the", "once", "a", "he"]


class Controls(Section):
    """The nulls (random graphs and shuffled texts) and the other checks on the result."""

    # Draws of each null. With fewer than 39, a two-sided p-value cannot reach 0.05.
    replicates: Annotated[int, Field(ge=39)] = 39
    half_splits: Annotated[int, Field(ge=2)] = 10  # splits of the documents, for intervals
    # The most edges measured in one draw; None measures all.
    sampled_edges: Annotated[int, Field(ge=1000)] | None = 20_000
    within_documents: bool = True  # add the null that shuffles nearby words of a document
    # Times that the text is halved, to see how the result depends on its size.
    halvings: Annotated[int, Field(ge=0, le=20)] = 4
    compare: bool = True  # test the differences between corpora
    by_domain: bool = True  # and those between the domains of each


class Sensitivity(Section):
    """Other values of `graph` to try, one change at a time."""

    min_count: list[PositiveInt] = [5, 10, 20, 50]
    vocabulary_cap: list[PositiveInt] = [1000, 2000, 5000]
    pmi_floor: list[PositiveFloat] = [0.5, 1.0, 2.0]


class Embeddings(Section):
    """The control that compares a model's input embeddings with vectors from PMI alone."""

    model: ModelName | None = "distilbert/distilgpt2"
    tensor: Text | None = None  # the embeddings' name among the weights, if it is unusual
    vocabulary: Annotated[int, Field(ge=10, le=12_000)] = 2000
    k: PositiveInt = 10  # neighbours of each token
    pmi_dimensions: Annotated[int, Field(ge=2)] = 768


# What a sweep may list: the parameters that change the statistics or their nulls.
SWEPT = [
    "seed",
    *(f"tokens.{key}" for key in Tokens.model_fields),
    "pmi.window",
    *(f"graph.{key}" for key in GraphRule.model_fields),
    *(f"communities.{key}" for key in Communities.model_fields),
    "curvature.alpha",
    *(
        f"controls.{key}"
        for key in ("replicates", "half_splits", "sampled_edges", "within_documents")
    ),
]


class CorpusParams(SharedParams):
    """The sections that this analysis adds to `params.yaml`."""

    corpora: dict[Name, Corpus] = Field(
        default={}, description="Question 1: is language curved before any training?"
    )
    tokens: Tokens = Field(default_factory=Tokens)
    pmi: Pmi = Field(default_factory=Pmi)
    svd: Svd = Field(default_factory=Svd)
    graph: GraphRule = Field(default_factory=GraphRule)
    communities: Communities = Field(default_factory=Communities)
    curvature: Curvature = Field(default_factory=Curvature)
    controls: Controls = Field(default_factory=Controls)
    sensitivity: Sensitivity = Field(default_factory=Sensitivity)
    embeddings: Embeddings = Field(default_factory=Embeddings)
    sweep: dict[str, list[Any]] = Field(
        default={}, description="Measure again at other settings, as `graph.min_count: [5, 20]`."
    )

    @field_validator("sweep", mode="before")
    @classmethod
    def _by_dotted_key(cls, sweep: object) -> object:
        return flat_sweep(sweep, cls, SWEPT) if isinstance(sweep, dict) else sweep

    @model_validator(mode="after")
    def _sweep_has_an_effect(self) -> Self:
        has_a_floor = any(self.sweep.get("graph.pmi_floor", [self.graph.pmi_floor]))
        if "pmi.window" in self.sweep and not has_a_floor:
            raise ValueError("pmi.window changes the graph only with graph.pmi_floor, so set that")
        return self

    def text_sources(self) -> list[HoldsText]:
        return [*super().text_sources(), *self.corpora.values()]


# `P.corpora` only names that section, for declaring stages. It holds no value.
P = cast(CorpusParams, Key())
Work = runner.Work[CorpusParams]
CORPUS = Axis("corpus", P.corpora)  # a stage with this axis runs once for each corpus
IN_CORPUS = f"results/corpora/{CORPUS.key}/"
# The parameters that every null depends on.
FOR_A_NULL = [P.seed, P.controls.replicates, P.curvature.alpha, P.communities]
# Guesses at sizes that are not known before reading, for `on_a_corpus`.
_BUILTIN_TOKENS, _TOKENS_OF_A_HUB_SOURCE = 5e6, 5e8


def tokens_of(params: CorpusParams, name: str) -> Tokens:
    """How one corpus is tokenized."""
    corpus = params.corpora[name]
    return Tokens(
        tokenizer=corpus.tokenizer or params.tokens.tokenizer,
        max_tokens=corpus.max_tokens or params.tokens.max_tokens,
    )


def keys_for_tokens(params: CorpusParams, name: str) -> list[object]:
    """What `tokens_of` reads beside the entry. A tokenizer that is not used is then not fetched."""
    return [P.tokens.max_tokens if params.corpora[name].tokenizer else P.tokens]


def has_a_models_tokens(params: CorpusParams, name: str) -> bool:
    return isinstance(tokens_of(params, name).tokenizer, NamesTokenizer)


def texts_in_the_vocabulary(params: CorpusParams, name: str) -> list[HoldsText]:
    """A list of every word gives away names and addresses, where one of word pieces does not."""
    return [params.corpora[name]] if tokens_of(params, name).tokenizer == "words" else []


def texts_in_corpus_outputs(params: CorpusParams, name: str) -> list[HoldsText]:
    """The text that a corpus's files could reveal. If it is private, `dvc push` omits them."""
    return [params.corpora[name]]


def on_a_corpus(
    params: CorpusParams, name: str, minutes: float, uses: Sequence[object] = (), threads: int = 0
) -> Needs:
    """The memory and time to request for a step that takes `minutes` per 10M tokens on one core."""
    tens_of_millions = _most_tokens(params, params.corpora[name]) / 1e7
    return Needs(
        # Distinct pairs, and so memory, grow more slowly than tokens do.
        mem_mb=round(2000 + 400 * tens_of_millions**0.75),
        runtime=round(30 + 3 * minutes * tens_of_millions),
        threads=threads or params.threads.corpus,
        seconds=1 + 15 * minutes * tens_of_millions,
        uses=uses,
        parts=params.shards or min(max(round(tens_of_millions), 1), 64),
    )


def _most_tokens(params: CorpusParams, corpus: Corpus) -> float:
    bounds: list[float] = []
    if cap := corpus.max_tokens or params.tokens.max_tokens:
        bounds.append(cap)
    if corpus.path:  # a compressed text takes about two bytes a token
        bounds.append(bytes_of(corpus.path) / 2 + 1)
    elif corpus.builtin:
        bounds.append(_BUILTIN_TOKENS)
    return min(bounds, default=_TOKENS_OF_A_HUB_SOURCE)
