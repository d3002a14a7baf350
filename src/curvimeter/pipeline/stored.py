"""A study's results on disk, looked up by `Record` class or `File`, with no need for paths.

An *entry* is one named item of a section of `params.yaml`, such as one corpus.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from curvimeter.io.records import Record
from curvimeter.pipeline.jobs import Job, Locate, jobs_of
from curvimeter.pipeline.settings import Settings
from curvimeter.pipeline.stage import Artifact, producer

Read = TypeVar("Read", bound=Record)


@dataclass(frozen=True)
class Stored:
    params: Settings
    locate: Locate  # from a study's path, such as `results/...`, to the real one
    only: dict[str, str] = field(default_factory=dict)  # one entry to read, as {"corpus": "news"}

    def makers(self, artifact: Artifact) -> list[Job]:
        return jobs_of(producer(artifact), self.params, self.locate, self.only)

    def paths(self, artifact: Artifact) -> dict[str, Path]:
        """By the name of each entry that has such a file."""
        return {"/".join(job.keys.values()): job.path(artifact) for job in self.makers(artifact)}

    def records(self, kind: type[Read], or_else: Read | None = None) -> dict[str, Read]:
        """By the name of each entry that has such a record. `or_else` stands for a missing one."""
        return {
            name: or_else if or_else and not path.exists() else kind.load(path)
            for name, path in self.paths(kind).items()
        }

    def record(self, kind: type[Read], or_else: Read | None = None) -> Read:
        """The record of which a study has only one."""
        (record,) = self.records(kind, or_else).values()
        return record
