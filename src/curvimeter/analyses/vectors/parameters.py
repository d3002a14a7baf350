"""The section `vectors` of `params.yaml`, and the names by which its stages refer to it."""

from typing import Annotated, Self, cast

from pydantic import Field, model_validator

from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import DataFile, Name, Text
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import SharedParams, VectorSource


class VectorTable(VectorSource):
    """One table of vectors, with any labels."""

    label_column: Text | None = None
    label_file: DataFile | None = None
    # Points behind the verdict and the nulls.
    sample: Annotated[int, Field(ge=50, le=20_000)] = 2000

    @model_validator(mode="after")
    def _labels_have_a_column(self) -> Self:
        if self.model and self.label_column:
            raise ValueError("a model's embeddings have no columns, so leave label_column out")
        return self


class VectorsParams(SharedParams):
    """The section that this analysis adds to `params.yaml`."""

    vectors: dict[Name, VectorTable] = Field(
        default={}, description="Tables of vectors, as `name: FILE` or `name: {model: NAME}`."
    )


# `P.vectors` only names that section, for declaring stages. It holds no value.
P = cast(VectorsParams, Key())
Work = runner.Work[VectorsParams]
VECTORS = Axis("vectors", P.vectors)  # a stage with this axis runs once for each table
IN_VECTORS = f"results/vectors/{VECTORS.key}/"
