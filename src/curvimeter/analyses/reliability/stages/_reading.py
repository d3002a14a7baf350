"""From an entry of `params.yaml` to a file that can be read."""

from typing import Any

from curvimeter.analyses.reliability.parameters import Predictions
from curvimeter.io.paths import expanded
from curvimeter.io.predictions.roles import PredictionFile


def file_of(entry: Predictions) -> PredictionFile:
    how_to_read = entry.model_dump(exclude={"path", "bins", "compare"}, exclude_none=True)
    options: dict[str, Any] = {option: str(value) for option, value in how_to_read.items()}
    return PredictionFile(expanded(entry.path), **options)
