"""The section `softmax` of `params.yaml`, and the names by which its stages refer to it."""

from typing import Annotated, Self, cast

from pydantic import Field, model_validator

from curvimeter import limits
from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import HoldsText, ModelName, Name, Section, Text, TextSource
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import ModelParams, text_to_measure


class Softmax(Section):
    """One model whose next-token distributions are measured, and the text that it reads."""

    model: ModelName | None = Field(default=None, description="null follows model.name")
    text: TextSource | None = Field(
        default=None, description="null follows text.test, or text.source"
    )
    window: Annotated[int, Field(ge=8)] = 128  # the most tokens in a passage
    states: Annotated[int, Field(ge=8, le=1_000_000)] = 160  # predictions at which to measure
    null_states: Annotated[int, Field(ge=8)] = 48  # how many of those also get the nulls
    revision: Text | None = None  # of the model, for one of several checkpoints
    compare: bool | None = None  # pair it with the other entries that set this


class UncertaintyParams(ModelParams):
    """The section that this analysis adds to `params.yaml`."""

    softmax: dict[Name, Softmax] = Field(
        default={}, description="Question 2: is a model's uncertainty space flat or curved?"
    )

    @property
    def compared_models(self) -> dict[str, Softmax]:
        return {name: entry for name, entry in self.softmax.items() if entry.compare}

    @model_validator(mode="after")
    def _can_be_paired(self) -> Self:
        compared = self.compared_models.values()
        if compared and not 2 <= len(compared) <= limits.COMPARED:
            raise ValueError(f"set compare on 2 to {limits.COMPARED} entries of softmax, or none")
        plans = {
            (text_to_measure(self, entry.text).model_dump_json(), entry.window, entry.states)
            for entry in compared
        }
        if len(plans) > 1:
            raise ValueError(
                "give the compared entries of softmax the same text, window and states"
            )
        return self

    def text_sources(self) -> list[HoldsText]:
        read = (source for name in self.softmax for source in texts_in_softmax_outputs(self, name))
        return [*super().text_sources(), *read]


# `P.softmax` only names that section, for declaring stages. It holds no value.
P = cast(UncertaintyParams, Key())
Work = runner.Work[UncertaintyParams]
SOFTMAX = Axis("softmax", P.softmax)  # a stage with this axis runs once for each model
IN_SOFTMAX = f"results/softmax/{SOFTMAX.key}/"


def texts_in_softmax_outputs(params: UncertaintyParams, name: str) -> list[HoldsText]:
    """The texts that a model's files could reveal. If any is private, `dvc push` omits them."""
    return [text_to_measure(params, params.softmax[name].text), *params.text.other_domains.values()]
