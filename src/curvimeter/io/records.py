"""A result's file, and typed records that own theirs."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias, dataclass_transform

from curvimeter.io.results import Json, check_version, json_text, to_plain

if TYPE_CHECKING:
    import numpy as np

# An array when it is made, and a list when it is read back.
Floats: TypeAlias = "Sequence[float] | np.ndarray"
Integers: TypeAlias = "Sequence[int] | np.ndarray"


@dataclass(frozen=True)
class File:
    """A result's file. Rules and receipts call it `name`, and `path` has a `{field}` for each key
    of its job."""

    name: str
    path: str
    kind: Literal["outs", "folder", "metrics"] = "outs"
    plot: tuple[str, str] | None = None  # the columns that `dvc plots` draws
    # If running text can be rebuilt from it: from the parameters and its job's keys, the sources.
    text: Callable[..., Sequence[Any]] | None = None
    quotes: bool = False  # it holds a passage of the text if that is public, and else none
    large: bool = False  # a large intermediate, which a light pull leaves out
    header: str = ""  # all that an idle job writes

    @property
    def filename(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass_transform(kw_only_default=True)
class Record:
    """A JSON result. Arrays are stored as lists, and NaN as null.

    A new field needs only a default. For any other change, append to `migrations` a function from
    the old content to the new, which raises the record's version by one.
    """

    file: ClassVar[File]
    migrations: ClassVar[Sequence[Callable[[Json], Json]]] = ()

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True)(cls)

    @classmethod
    def empty(cls) -> Self:
        """What an idle job writes."""
        return cls()

    def as_stored(self) -> Self:
        """A copy as `load` would give it: with lists for arrays, and None for NaN."""
        return type(self)(**to_plain(vars(self)))

    def as_text(self) -> str:
        return json_text(vars(self), 1 + len(self.migrations))

    def save(self, path: Path) -> None:
        path.write_text(self.as_text())

    @classmethod
    def load(cls, path: Path) -> Self:
        content = json.loads(path.read_text())
        version = content.get("format_version")
        check_version(version, path, 1 + len(cls.migrations))
        for migrate in cls.migrations[version - 1 :]:
            content = migrate(content)
        names = {field.name for field in fields(cls)}  # type: ignore[arg-type]
        return cls(**{name: value for name, value in content.items() if name in names})
