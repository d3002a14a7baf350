"""The base classes of `params.yaml`'s sections, and the parameters that name data or models.

A job (one run of a stage) reruns when such data or models change, so they have types of their own.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Final, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

# Names become folders, rule names and shell words.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
Text = Annotated[str, Field(min_length=1)]
# `commands/upgrading/params.py` says how version 1 differs.
PARAMS_VERSION: Final = 2
Kind = TypeVar("Kind")
# The parameters whose values may be written in any letter case.
_KEYWORDS = (
    "backbone",
    "builtin",
    "documents",
    "kind",
    "method",
    "metric",
    "precision",
    "scale",
    "take",
    "turns",
)


class NamesModel(str):
    """A hub name or a folder. A job that uses the parameter depends on what it names."""


class NamesTokenizer(NamesModel):
    """The same, where only `tokenizer.json` counts."""


ModelName = Annotated[Text, AfterValidator(NamesModel)]
UNICODE_TOKENIZERS = "words", "characters"


def tokenizer_name(name: str) -> str:
    """One of `UNICODE_TOKENIZERS`, unless a folder of that name holds a tokenizer."""
    is_built_in = name.lower() in UNICODE_TOKENIZERS and not Path(name, "tokenizer.json").exists()
    return name.lower() if is_built_in else NamesTokenizer(name)


TokenizerName = Annotated[Text, AfterValidator(tokenizer_name)]


class Section(BaseModel):
    """A map in `params.yaml`. Unknown keys and values of the wrong type are refused."""

    model_config = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, validate_default=True
    )

    @field_validator(*_KEYWORDS, mode="before", check_fields=False)
    @classmethod
    def _any_letter_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value


class Data(Section):
    """A file or folder, on whose content jobs depend. It may be written as its path alone."""

    path: Text | None
    encoding: Text = "utf-8"

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str) else value


class DataFile(Data):
    """Data whose path is required."""

    path: Text


class HoldsText(Data):
    """Data with running text, which is private unless `public` is set.

    Jobs do not depend on `public`, so changing it retrains nothing. One that quotes the text
    declares that it uses `quotable`.
    """

    public: bool = Field(default=False, exclude=True)

    @property
    def quotable(self) -> bool:
        return self.public

    @property
    def name(self) -> str:
        return str(self.path)

    @property
    def is_local(self) -> bool:
        return bool(self.path)


class TextFile(HoldsText):
    """Text whose path is required."""

    path: Text


class TextSource(HoldsText):
    """Text from a path, a hub data set or the package's built-in corpora, and how to read it."""

    path: Text | None = None
    dataset: Text | None = None
    builtin: Literal["pydocs", "pycode"] | None = None
    config: Text | None = None
    split: Text | None = None
    column: Text | None = None
    domain_column: Text | None = None
    documents: Literal["file", "paragraph", "line", "article"] | None = None
    take: Literal["random", "first"] | None = None
    turns: Literal["all", "assistant"] | None = None  # of a chat

    @property
    def quotable(self) -> bool:
        return self.public or bool(self.builtin)

    @property
    def name(self) -> str:
        return str(self.path or self.dataset or self.builtin)

    @property
    def is_local(self) -> bool:
        return bool(self.path or (self.dataset and Path(self.dataset).is_dir()))

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if len([origin for origin in (self.path, self.dataset, self.builtin) if origin]) != 1:
            raise ValueError("set exactly one of path, dataset and builtin")
        unused = ["encoding"] if not self.path and self.encoding != "utf-8" else []
        if self.builtin:
            options = "config", "split", "column", "domain_column", "documents", "turns"
            unused += [key for key in options if getattr(self, key)]
        if unused:
            origin = "builtin" if self.builtin else "dataset"
            raise ValueError(f"{unused[0]} has no meaning beside {origin}, so leave it out")
        if self.take == "random" and not self.is_local:
            raise ValueError("take: random needs a path, since other text is read from its start")
        return self


class Settings(Section):
    """The top level of `params.yaml`. A field's description becomes its comment there."""

    format_version: Literal[1, 2] = PARAMS_VERSION
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    revisions: dict[Text, Text] = Field(
        default={},
        description="Hub models and data sets, each at a commit. `curvimeter pin` adds to them.",
    )


def settings_of(values: Mapping[str, object], kind: type[Kind]) -> Iterator[tuple[str, Kind]]:
    """The values of one type, at any depth, each with its dotted key in `params.yaml`."""
    waiting = list(values.items())
    for place, value in waiting:
        if isinstance(value, kind):
            yield place, value
        elif isinstance(value, Section | dict):
            waiting += [(f"{place}.{name}", inner) for name, inner in dict(value).items()]
        elif isinstance(value, list):
            waiting += [(place, inner) for inner in value]
