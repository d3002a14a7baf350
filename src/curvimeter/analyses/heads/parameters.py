"""The heads' sections of `params.yaml`, and the names by which their stages refer to them.

A *head* is a small network on top of a language model, the *backbone*. It gives each prediction
coordinates and a confidence, and learns a metric on those coordinates. A *branch* is one named
variant of the experiment: a kind of metric, and whether the backbone is trained too.
"""

from typing import Annotated, Any, Literal, Self, cast

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import (
    HoldsText,
    ModelName,
    Name,
    Section,
    TextFile,
)
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import ModelParams

MetricKind = Literal["diagonal", "constant", "position_dependent", "fisher_rao"]
# The published branches' names, each with its metric.
STANDARD_BRANCHES = {
    "main": "diagonal",
    "full_mahalanobis": "constant",
    "real_geodesic": "position_dependent",
    "fisher_rao": "fisher_rao",
}


class Branch(Section):
    """One variant: its kind of metric, and whether the backbone is trained with the head."""

    metric: MetricKind
    backbone: Literal["frozen", "finetune", "scratch"] = Field(
        default="frozen", description="or finetune, or scratch"
    )


class Heads(Section):
    """How heads are fitted to the backbone's stored features."""

    steps: PositiveInt = 800
    batch: PositiveInt = 256
    learning_rate: PositiveFloat = 2e-3
    metric_learning_rate: PositiveFloat = 2e-2
    # Of the loss that ties each coordinate to a statistic of the prediction.
    axis_weight: NonNegativeFloat = 0.1
    smoothness_weight: NonNegativeFloat = 0.1  # of the penalty on a metric that changes quickly
    # The most training tokens whose features are stored.
    max_tokens: Annotated[int, Field(ge=500)] = 500_000
    # The verdict sets fits from several seeds against fits on data that is flat by construction.
    # It estimates the spread of each group, and so needs at least this many of them.
    seeds: Annotated[int, Field(ge=5)] = 5
    nulls: Annotated[int, Field(ge=9)] = 9


class Training(Section):
    """How a backbone that is not frozen is trained together with its head."""

    steps: PositiveInt = 100
    batch: PositiveInt = 8  # windows of text in one step, over all processes
    micro_batch: PositiveInt = 2  # windows in one forward pass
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


class Probes(Section):
    """The sample sizes for examining a trained head."""

    tokens: Annotated[int, Field(ge=100, le=100_000)] = 2000  # held-out tokens behind the verdict
    # Shuffles in the test of word senses. With fewer than 99, its p-value cannot reach 0.01.
    permutations: Annotated[int, Field(ge=99)] = 999


class HeadsParams(ModelParams):
    """The sections that this analysis adds to `params.yaml`."""

    branches: dict[Name, Branch] = Field(
        default={}, description="The published heads, which learn a metric."
    )
    word_senses: dict[Name, TextFile] = Field(
        default={}, description="Your own probe files, by name."
    )
    heads: Heads = Field(default_factory=Heads)
    training: Training = Field(
        default_factory=Training, description="For a backbone that is not frozen."
    )
    probes: Probes = Field(default_factory=Probes)
    baselines: list[ModelName] = Field(
        default=[], description="Other models to score on text.test."
    )

    @model_validator(mode="before")
    @classmethod
    def _standard_metrics(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A branch with a standard name need not say its metric."""
        branches = values.get("branches")
        if not isinstance(branches, dict):
            return values
        filled = dict(branches)
        for name, branch in branches.items():
            if name in STANDARD_BRANCHES and isinstance(branch, dict | None):
                filled[name] = {"metric": STANDARD_BRANCHES[name], **(branch or {})}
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

    def text_sources(self) -> list[HoldsText]:
        return [*super().text_sources(), *texts_in_head_outputs(self)]


# `P.branches` only names that section, for declaring stages. It holds no value.
P = cast(HeadsParams, Key())
Work = runner.Work[HeadsParams]
BRANCH = Axis("branch", P.branches)  # a stage with this axis runs once for each branch
IN_BRANCH = f"results/branches/{BRANCH.key}/"


def texts_in_head_outputs(params: HeadsParams, *_: str) -> list[HoldsText]:
    """The texts that the heads' files could reveal. If any is private, `dvc push` omits them.

    `File.text` also passes the branch's name, if the file has one. `*_` ignores it, since all
    branches read the same texts.
    """
    if not params.branches:
        return []
    text = params.text
    sources = text.source, text.test, *text.other_domains.values(), *params.word_senses.values()
    return [source for source in sources if source]


def texts_in_checkpoint(params: HeadsParams, branch: str) -> list[HoldsText]:
    """The text that a checkpoint could reveal. If it is private, `dvc push` omits the file.

    A backbone can recite what it was trained on. A head is too small, and predicts no token.
    """
    return [] if params.branches[branch].backbone == "frozen" else [params.text.source]


def tokens_for_heads(params: HeadsParams) -> int:
    """How many tokens get features."""
    text = params.text
    shifted_sets = 2 + len(text.other_domains)  # typos, swapped words and each other domain
    train = min(text.train_tokens, params.heads.max_tokens)
    return train + text.validation_tokens + text.test_tokens + shifted_sets * text.shifted_tokens
