"""The section `vectors` of `params.yaml`, and the names by which its stages refer to it."""

from typing import Annotated, Literal, Self, cast

from pydantic import Field, model_validator

from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import Data, DataFile, ModelName, Name, Text
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import SharedParams


class VectorTable(Data):
    """One table of vectors: a file, or a model's input embeddings."""

    path: Text | None = None
    model: ModelName | None = None
    array: Text | None = None  # which one, if the file holds several
    columns: Text | None = None  # those that are coordinates
    metric: Literal["euclidean", "cosine", "precomputed"] | None = None
    label_column: Text | None = None
    label_file: DataFile | None = None
    public: bool = False  # whether row names that are running text may be quoted
    # Points behind the verdict and the nulls.
    sample: Annotated[int, Field(ge=50, le=20_000)] = 2000

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.path) == bool(self.model):
            raise ValueError("set exactly one of path and model")
        for key in ("columns", "label_column") if self.model else ():
            if getattr(self, key):
                raise ValueError(f"a model's embeddings have no columns, so leave {key} out")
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
