"""A job is one run of a stage, with its keys, paths and parameters filled in.

An *axis* is what a stage is repeated over, and a *key* is one of its values. The stage `train` has
the axis `branch`, so the key `main` gives the job `train@main`.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from curvimeter.errors import located
from curvimeter.io.hub import ModelRef
from curvimeter.io.hub_repository import Repository
from curvimeter.pipeline.revisions import known_commits
from curvimeter.pipeline.settings import NamesModel, Settings, TextSource, settings_of
from curvimeter.pipeline.stage import (
    Artifact,
    Axis,
    File,
    Needs,
    Stage,
    all_stages,
    file_of,
    producer,
)

Kind = TypeVar("Kind")
Locate = Callable[[str], Path]


def child(value: Any, name: str) -> Any:
    """One level down in the parameters, whether `value` is a map or a section."""
    return value[name] if isinstance(value, dict) else getattr(value, name)


def keys_of(axis: Axis, params: Settings) -> list[str]:
    if isinstance(axis.values, tuple):
        return list(map(str, axis.values))
    return list(map(str, reduce(child, str(axis.values).split("."), params)))


@dataclass(frozen=True)
class Job:
    stage: Stage
    keys: dict[str, str]  # by axis, as in {"branch": "main"}
    params: Settings
    # From a study's path, such as `results/...`, to the real one. A command points it at `--out`.
    locate: Locate = field(default=Path, compare=False)

    @property
    def name(self) -> str:
        """As DVC spells it."""
        return job_name(self.stage.name, list(self.keys.values()))

    @property
    def place(self) -> str | None:
        """The key of its entry in `params.yaml`, for errors."""
        return next((f"{axis.values}.{self.keys[axis.name]}" for axis in self.stage.each), None)

    @property
    def in_study(self) -> bool:
        """False for a job that a command runs into its `--out` folder."""
        return self.locate is Path

    @property
    def receipt(self) -> Path:
        """The file that records what it last read and wrote."""
        return self.own_file("results/receipts", ".json")

    def own_file(self, folder: str, suffix: str = "") -> Path:
        """This job's place in a folder that has one for every job, such as `logs`."""
        return self.locate("/".join([folder, self.stage.name, *self.keys.values()]) + suffix)

    def path(self, artifact: Artifact) -> Path:
        return self.locate(file_of(artifact).path.format(**self.keys))

    def makers(self, artifact: Artifact) -> list["Job"]:
        """The jobs that it reads this input from."""
        return jobs_of(producer(artifact), self.params, self.locate, self.keys)

    @property
    def reads(self) -> list[tuple["Job", File]]:
        """Each input, paired with the job that makes it."""
        return [(job, file_of(read)) for read in self.stage.reads for job in self.makers(read)]

    @property
    def inputs(self) -> list[Path]:
        return [job.path(read) for job, read in self.reads]

    @property
    def outputs(self) -> dict[str, Path]:
        return {file.name: self.path(file) for file in self.stage.files}

    @property
    def upstream(self) -> list["Job"]:
        """The jobs that make its inputs."""
        return list({job.name: job for job, _ in self.reads}.values())

    @property
    def ancestors(self) -> list["Job"]:
        """Its upstream jobs, theirs, and so on."""
        by_name, waiting = {}, self.upstream
        for job in waiting:
            if job.name not in by_name:
                by_name[job.name] = job
                waiting += job.upstream
        return [by_name[name] for name in sorted(by_name)]

    @cached_property
    def needs(self) -> Needs:
        needs = self.stage.needs
        return needs if isinstance(needs, Needs) else needs(self.params, *self.keys.values())

    @cached_property
    def settings(self) -> dict[str, object]:
        """The parameters that it uses, by dotted key."""
        used = [] if self.needs.idle else [*self.stage.uses, *self.needs.uses]
        dotted = (str(key).format(**self.keys) for key in used)
        return {key: reduce(child, key.split("."), self.params) for key in dotted}

    def settings_of(self, kind: type[Kind]) -> Iterator[tuple[str, Kind]]:
        return settings_of(self.settings, kind)

    def model(self, name: str) -> ModelRef:
        return ModelRef(str(name), self._fixed(self._model_repository(name)))

    def dataset_revision(self, name: str) -> str | None:
        return self._fixed(self._dataset_repository(name))

    def repositories(self) -> Iterator[tuple[str, Repository]]:
        """What it reads from the hub, at the revisions asked for, each with its parameter's key."""
        for place, name in self.settings_of(NamesModel):
            with located(place):
                if not ModelRef(name).is_a_path:
                    yield place, self._model_repository(name)
        for place, source in self.settings_of(TextSource):
            if source.dataset and not source.is_local:
                yield place, self._dataset_repository(source.dataset)

    def _model_repository(self, name: str) -> Repository:
        return Repository(str(name), self.needs.revision or self.params.revisions.get(name))

    def _dataset_repository(self, name: str) -> Repository:
        return Repository(name, self.params.revisions.get(name), "dataset")

    def _fixed(self, asked: Repository) -> str | None:
        """The commit that `revisions.json` fixes for it, or else the revision asked for."""
        return (known_commits() if self.in_study else {}).get(str(asked), asked.revision)

    def keep_to_threads(self) -> int:
        """Bind numerical libraries to this job's threads and GPUs. Call before importing them."""
        threads, granted = self.needs.threads, os.environ.get("OMP_NUM_THREADS", "")
        if self.needs.exact and granted.isdigit():
            threads = max(1, min(threads, int(granted)))
        for library in "OMP", "MKL", "OPENBLAS":
            os.environ[f"{library}_NUM_THREADS"] = str(1 if self.needs.exact else threads)
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning starves jobs beside it
        os.environ["RAYON_NUM_THREADS"] = str(threads)
        if not self.needs.gpus:
            os.environ["ACCELERATE_USE_CPU"] = "true"
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
        return threads


def job_name(stage: str, keys: Sequence[str]) -> str:
    return f"{stage}@{'-'.join(keys)}" if keys else stage


def all_jobs(params: Settings, locate: Locate = Path, on_request: bool = False) -> dict[str, Job]:
    """By name, each after those that it depends on."""
    stages = (stage for stage in all_stages().values() if on_request or not stage.on_request)
    return {job.name: job for stage in stages for job in jobs_of(stage, params, locate)}


def jobs_of(
    stage: Stage, params: Settings, locate: Locate, fixed: dict[str, str] | None = None
) -> list[Job]:
    """One for each combination of the stage's keys. `fixed` holds some axes at one key."""
    fixed = fixed or {}
    axes = {
        axis.name: [fixed[axis.name]] if axis.name in fixed else keys_of(axis, params)
        for axis in stage.each
    }
    combinations = (dict(zip(axes, keys, strict=True)) for keys in product(*axes.values()))
    return [Job(stage, keys, params, locate) for keys in combinations]
