"""Which hub commits and package versions lie behind a page."""

from collections.abc import Mapping
from dataclasses import field
from importlib.metadata import version
from typing import Self

from curvimeter import __version__
from curvimeter.io.records import File, Record
from curvimeter.pipeline.runner import LIBRARIES
from curvimeter.text.pydocs import PACKAGES


class Provenance(Record):
    file = File("provenance", "results/provenance.json")
    revisions: dict[str, str]
    packages: dict[str, str]
    adopted: dict[str, str] = field(default_factory=dict)  # by job: the release that made it

    @classmethod
    def here(cls, revisions: Mapping[str, str], adopted: Mapping[str, str] | None = None) -> Self:
        """With the versions that are installed here."""
        names = sorted({*LIBRARIES.values(), *PACKAGES.values()})
        return cls(
            revisions=dict(sorted(revisions.items())),
            # A conda job borrows curvimeter itself, which then has no metadata to read.
            packages={
                name: __version__ if name == "curvimeter" else version(name) for name in names
            },
            adopted=dict(adopted or {}),
        )
