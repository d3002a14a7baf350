"""The section `reliability` of `params.yaml`, and the names by which its stage refers to it."""

from typing import Annotated, Literal, cast

from pydantic import Field

from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import DataFile, Name, Text
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import SharedParams


class Predictions(DataFile):
    """One file of predictions, and how to read it. None leaves it to the file."""

    # These six name columns, where the file's names are not the usual ones.
    confidence: Text | None = None
    correct: Text | None = None
    label: Text | None = None
    prediction: Text | None = None
    group: Text | None = None
    classes: Text | None = None
    positive: Text | int | None = None  # the class whose chance a score is
    scale: Literal["probability", "percent", "logit", "logprob"] | None = None
    # Of equal width, for the expected calibration error.
    bins: Annotated[int, Field(ge=1, le=1000)] = 15


class ReliabilityParams(SharedParams):
    """The section that this analysis adds to `params.yaml`."""

    reliability: dict[Name, Predictions] = Field(
        default={}, description="Files of your own predictions, as `name: FILE`."
    )


# `P.reliability` only names that section, for declaring stages. It holds no value.
P = cast(ReliabilityParams, Key())
Work = runner.Work[ReliabilityParams]
# A stage with this axis runs once for each file.
RELIABILITY = Axis("reliability", P.reliability)
IN_RELIABILITY = f"results/reliability/{RELIABILITY.key}/"
