"""All of `params.yaml`: every analysis's sections together."""

from importlib import import_module
from pathlib import Path
from typing import Self

from pydantic import model_validator

from curvimeter.analyses import NAMES
from curvimeter.pipeline.jobs import keys_of
from curvimeter.pipeline.params_file import PARAMS_FILE, read_params
from curvimeter.toolkit.declaring import Analysis
from curvimeter.toolkit.parameters import SharedParams

ANALYSES: list[Analysis] = [
    import_module(f"curvimeter.analyses.{name}.declaration").ANALYSIS for name in NAMES
]
TOPICS = [topic for analysis in ANALYSES for topic in analysis.topics]
# Pydantic lists the fields of the last base first.
_BASES = [analysis.params for analysis in reversed(ANALYSES)]


class Params(*_BASES, SharedParams):  # type: ignore[misc]
    @model_validator(mode="after")
    def _has_work(self) -> Self:
        axes = {topic.name: topic.entries for topic in TOPICS if topic.entries}
        if not any(keys_of(axis, self) for axis in axes.values()):
            raise ValueError(f"name at least one entry under one of {', '.join(axes)}")
        return self


def load_params(path: Path = PARAMS_FILE) -> Params:
    return read_params(Params, path)
