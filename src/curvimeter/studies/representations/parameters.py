"""The sections of `params.yaml` for vectors and layers. A key left out takes its default."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from curvimeter.pipeline.settings import Data, DataFile, ModelName, Name, Section, Text, TextSource


class VectorTable(Data):
    path: Text | None = None
    model: ModelName | None = None
    array: Text | None = None
    columns: Text | None = None
    metric: Literal["euclidean", "cosine", "precomputed"] | None = None
    label_column: Text | None = None
    label_file: DataFile | None = None
    public: bool = False  # whether its rows' names may be quoted where they are running text
    sample: Annotated[int, Field(ge=50, le=20_000)] = 2000

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.path) == bool(self.model):
            raise ValueError("set exactly one of path and model")
        for key in ("columns", "label_column") if self.model else ():
            if getattr(self, key):
                raise ValueError(f"a model's embeddings have no columns, so leave {key} out")
        return self


class Layers(Section):
    model: ModelName | None = None
    revision: Text | None = None
    text: TextSource | None = None
    window: Annotated[int, Field(ge=8)] = 128
    passages: Annotated[int, Field(ge=1, le=100_000)] = 160
    states: Annotated[int, Field(ge=50, le=20_000)] = 800


class RepresentationParams(Section):
    vectors: dict[Name, VectorTable] = Field(
        default={}, description="Tables of vectors, as `name: FILE` or `name: {model: NAME}`."
    )
    layers: dict[Name, Layers] = Field(
        default={}, description="Models to follow layer by layer. `name: {}` takes model.name."
    )
