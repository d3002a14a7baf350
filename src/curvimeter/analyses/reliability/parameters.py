"""The section `reliability` of `params.yaml`, and the names by which its stage refers to it."""

from typing import Annotated, Literal, Self, cast

from pydantic import Field, model_validator

from curvimeter import limits
from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import DataFile, Name, Text
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import SharedParams


class Predictions(DataFile):
    """One file of predictions, and how to read it. None leaves it to the file."""

    # These seven name columns, where the file's names are not the usual ones.
    confidence: Text | None = None
    correct: Text | None = None
    label: Text | None = None
    prediction: Text | None = None
    group: Text | None = None
    id: Text | None = None
    classes: Text | None = None
    positive: Text | int | None = None  # the class whose chance a score is
    scale: Literal["probability", "percent", "logit", "logprob"] | None = None
    # Of equal width, for the expected calibration error.
    bins: Annotated[int, Field(ge=1, le=1000)] = 15
    compare: bool | None = None  # pair it with the other entries that set this


class ReliabilityParams(SharedParams):
    """The section that this analysis adds to `params.yaml`."""

    reliability: dict[Name, Predictions] = Field(
        default={}, description="Files of your own predictions, as `name: FILE`."
    )

    @property
    def compared_predictions(self) -> dict[str, Predictions]:
        return {name: entry for name, entry in self.reliability.items() if entry.compare}

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        compared = self.compared_predictions.values()
        if compared and not 2 <= len(compared) <= limits.COMPARED:
            raise ValueError(
                f"set compare on 2 to {limits.COMPARED} entries of reliability, or none"
            )
        if len({entry.bins for entry in compared}) > 1:
            raise ValueError("give the compared entries of reliability the same bins")
        return self


# `P.reliability` only names that section, for declaring stages. It holds no value.
P = cast(ReliabilityParams, Key())
Work = runner.Work[ReliabilityParams]
# A stage with this axis runs once for each file.
RELIABILITY = Axis("reliability", P.reliability)
IN_RELIABILITY = f"results/reliability/{RELIABILITY.key}/"
