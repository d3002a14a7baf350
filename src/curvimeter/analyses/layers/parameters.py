"""The section `layers` of `params.yaml`, and the names by which its stage refers to it."""

import os
import re
from typing import Annotated, cast
from zlib import crc32

from pydantic import Field

from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import HoldsText, ModelName, Name, Section, Text, TextSource
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import ModelParams, text_to_measure


class Layers(Section):
    """One model to follow layer by layer. With no model or text, it takes the study's."""

    model: ModelName | None = None
    revision: Text | None = None
    text: TextSource | None = None
    window: Annotated[int, Field(ge=8)] = 128  # the most tokens in a passage
    passages: Annotated[int, Field(ge=1, le=100_000)] = 160
    states: Annotated[int, Field(ge=50, le=20_000)] = 800  # hidden states measured in each layer


class LayersParams(ModelParams):
    """The section that this analysis adds to `params.yaml`."""

    layers: dict[Name, Layers] = Field(
        default={}, description="Models to follow layer by layer. `name: {}` takes model.name."
    )

    def text_sources(self) -> list[HoldsText]:
        read = (text_to_measure(self, entry.text) for entry in self.layers.values())
        return [*super().text_sources(), *read]


# `P.layers` only names that section, for declaring stages. It holds no value.
P = cast(LayersParams, Key())
Work = runner.Work[LayersParams]
LAYERS = Axis("layers", P.layers)  # a stage with this axis runs once for each model
IN_LAYERS = f"results/layers/{LAYERS.key}/"


def entry_name(model: str) -> str:
    """A name that is safe for a folder, and differs from model to model.

    >>> entry_name("openai-community/gpt2")[:22]
    'openai-community-gpt2-'
    """
    last_words = re.findall("[A-Za-z0-9]{1,12}", model)[-3:]
    return "-".join([*last_words, f"{crc32(os.fsencode(model)):08x}"])
