"""The uncertainty study's sections of `params.yaml`. A key that is left out takes its default."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from curvimeter.pipeline.settings import (
    DataFile,
    ModelName,
    Name,
    Section,
    Text,
    TextFile,
    TextSource,
)

MetricKind = Literal["diagonal", "constant", "position_dependent", "fisher_rao"]
STANDARD_BRANCHES = {
    "main": "diagonal",
    "full_mahalanobis": "constant",
    "real_geodesic": "position_dependent",
    "fisher_rao": "fisher_rao",
}


class Model(Section):
    name: ModelName = Field(
        default="distilbert/distilgpt2", description="any causal model, or a folder"
    )
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    window: Annotated[int, Field(ge=8)] = 256
    gpus: NonNegativeInt = 0
    config: dict[str, Any] = Field(
        default={}, description="changes for a backbone trained from scratch"
    )


class ModelText(Section):
    source: TextSource = Field(default_factory=lambda: TextSource(builtin="pydocs"))
    test: TextSource | None = Field(default=None, description="read under the published protocol")
    other_domains: dict[Name, TextSource] = Field(
        default_factory=lambda: {"code": TextSource(builtin="pycode")}
    )
    train_tokens: Annotated[int, Field(ge=500)] = 40_000
    validation_tokens: Annotated[int, Field(ge=200)] = 6_000
    test_tokens: Annotated[int, Field(ge=200)] = 16_000
    shifted_tokens: Annotated[int, Field(ge=200)] = 3_000
    tokens_per_document: Annotated[int, Field(ge=8)] = 256

    @model_validator(mode="after")
    def _own_names(self) -> Self:
        if taken := {"test", "typos", "swapped_words"} & set(self.other_domains):
            raise ValueError(f"rename {taken.pop()} in other_domains, since the name is reserved")
        return self


class Branch(Section):
    metric: MetricKind
    backbone: Literal["frozen", "finetune", "scratch"] = Field(
        default="frozen", description="or finetune, or scratch"
    )


class Heads(Section):
    steps: PositiveInt = 800
    batch: PositiveInt = 256
    learning_rate: PositiveFloat = 2e-3
    metric_learning_rate: PositiveFloat = 2e-2
    axis_weight: NonNegativeFloat = 0.1
    smoothness_weight: NonNegativeFloat = 0.1
    max_tokens: Annotated[int, Field(ge=500)] = 500_000
    seeds: Annotated[int, Field(ge=5)] = 5
    nulls: Annotated[int, Field(ge=9)] = 9


class Training(Section):
    steps: PositiveInt = 100
    batch: PositiveInt = 8
    micro_batch: PositiveInt = 2
    learning_rate: PositiveFloat = 5e-5
    metric_learning_rate: PositiveFloat = 5e-4
    warmup_steps: NonNegativeInt = 10
    checkpoint_every: PositiveInt = 25
    processes: PositiveInt = 1

    @model_validator(mode="after")
    def _even_shares(self) -> Self:
        if self.batch % (self.micro_batch * self.processes):
            raise ValueError("make batch a multiple of micro_batch times processes")
        return self


class Evaluation(Section):
    resamples: Annotated[int, Field(ge=100)] = 400


class Probes(Section):
    tokens: Annotated[int, Field(ge=100, le=100_000)] = 2000
    permutations: Annotated[int, Field(ge=99)] = 999


class Softmax(Section):
    model: ModelName | None = Field(default=None, description="null follows model.name")
    text: TextSource | None = Field(
        default=None, description="null follows text.test, or text.source"
    )
    window: Annotated[int, Field(ge=8)] = 128
    states: Annotated[int, Field(ge=8, le=1_000_000)] = 160
    null_states: Annotated[int, Field(ge=8)] = 48


class Predictions(DataFile):
    confidence: Text | None = None
    correct: Text | None = None
    label: Text | None = None
    prediction: Text | None = None
    group: Text | None = None
    classes: Text | None = None
    positive: Text | int | None = None
    scale: Literal["probability", "percent", "logit", "logprob"] | None = None
    bins: Annotated[int, Field(ge=1, le=1000)] = 15


class UncertaintyParams(Section):
    softmax: dict[Name, Softmax] = Field(
        default={}, description="Question 2: is a model's uncertainty space flat or curved?"
    )
    branches: dict[Name, Branch] = Field(
        default={}, description="The published heads, which learn a metric."
    )
    model: Model = Field(default_factory=Model)
    text: ModelText = Field(default_factory=ModelText)
    word_senses: dict[Name, TextFile] = Field(
        default={}, description="Your own probe files, by name."
    )
    heads: Heads = Field(default_factory=Heads)
    training: Training = Field(
        default_factory=Training, description="For a backbone that is not frozen."
    )
    evaluation: Evaluation = Field(default_factory=Evaluation)
    probes: Probes = Field(default_factory=Probes)
    baselines: list[ModelName] = Field(
        default=[], description="Other models to score on text.test."
    )
    reliability: dict[Name, Predictions] = Field(
        default={}, description="Files of your own predictions, as `name: FILE`."
    )

    @model_validator(mode="before")
    @classmethod
    def _standard_metrics(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A branch with a standard name need not say its metric."""
        branches = values.get("branches")
        if not isinstance(branches, dict):
            return values
        filled = {
            name: {"metric": STANDARD_BRANCHES[name], **(branch or {})}
            if name in STANDARD_BRANCHES and isinstance(branch, dict | None)
            else branch
            for name, branch in branches.items()
        }
        return {**values, "branches": filled}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.baselines and not self.text.test:
            raise ValueError("set text.test, the text on which baselines are scored")
        trains = any(branch.backbone != "frozen" for branch in self.branches.values())
        if trains and 0 < self.model.gpus < self.training.processes:
            raise ValueError(
                "each of training.processes needs its own GPU, so raise model.gpus to "
                f"{self.training.processes} or lower training.processes to {self.model.gpus}"
            )
        if "builtin" in self.word_senses:
            raise ValueError("rename word_senses.builtin, since the shipped file has that name")
        return self
