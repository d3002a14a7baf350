"""The corpus study's sections of `params.yaml`. A key that is left out takes its default."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from curvimeter.pipeline.settings import ModelName, Name, Section, Text, TextSource, TokenizerName


class Corpus(TextSource):
    max_tokens: PositiveInt | None = None


class Tokens(Section):
    tokenizer: TokenizerName = "openai-community/gpt2"
    max_tokens: PositiveInt | None = 2_000_000


class Pmi(Section):
    window: Annotated[int, Field(ge=1, le=50)] = 5


class Svd(Section):
    dimensions: Annotated[int, Field(ge=2, le=1000)] = 3


class GraphRule(Section):
    min_count: PositiveInt = 10
    vocabulary_cap: PositiveInt | None = None
    pmi_floor: PositiveFloat | None = None


class Communities(Section):
    method: Literal["louvain", "leiden"] = Field(default="louvain", description="or leiden")
    resolution: PositiveFloat = 3.0


class Curvature(Section):
    alpha: Annotated[float, Field(ge=0, lt=1)] = 0.5
    weighted: bool = Field(default=False, description="also with bigram counts as masses")
    sample: PositiveInt = 2000
    walk_steps: PositiveInt = 30
    walk_starts: list[Text] = ["the", "once", "a", "he"]


class Controls(Section):
    replicates: Annotated[int, Field(ge=39)] = 39
    half_splits: Annotated[int, Field(ge=2)] = 10
    sampled_edges: Annotated[int, Field(ge=1000)] | None = 20_000
    within_documents: bool = True
    halvings: Annotated[int, Field(ge=0, le=20)] = 4
    compare: bool = True


class Sensitivity(Section):
    min_count: list[PositiveInt] = [5, 10, 20, 50]
    vocabulary_cap: list[PositiveInt] = [1000, 2000, 5000]
    pmi_floor: list[PositiveFloat] = [0.5, 1.0, 2.0]


class Embeddings(Section):
    model: ModelName | None = "distilbert/distilgpt2"
    tensor: Text | None = None
    vocabulary: Annotated[int, Field(ge=10, le=12_000)] = 2000
    k: PositiveInt = 10
    pmi_dimensions: Annotated[int, Field(ge=2)] = 768


class CorpusParams(Section):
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
