"""Run one job: write under temporary names, rename, and write the receipt last.

A job is one run of a stage. Its *receipt* records what it read and wrote, so that it is not redone.
"""

import json
import shutil
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, Generic, TypeVar, cast

from curvimeter import __version__
from curvimeter.errors import InputError, located
from curvimeter.io.records import File, Record
from curvimeter.io.results import to_plain
from curvimeter.pipeline import parts, pulled, receipts
from curvimeter.pipeline.hashing import digest, hash_path
from curvimeter.pipeline.jobs import Job, child
from curvimeter.pipeline.ownership import listing
from curvimeter.pipeline.placing import place, staging
from curvimeter.pipeline.stage import Artifact
from curvimeter.pipeline.withheld import is_withheld

# Import name to distribution name, for the libraries that can change a result.
LIBRARIES = {
    **{name: name for name in ("accelerate", "datasets", "igraph", "matplotlib", "networkx")},
    **{name: name for name in ("numba", "numpy", "pyarrow", "safetensors", "scipy")},
    **{name: name for name in ("tokenizers", "torch", "transformers", "curvimeter")},
    "community": "python-louvain",
    "sklearn": "scikit-learn",
}
Params = TypeVar("Params")
Read = TypeVar("Read", bound=Record)


@dataclass(frozen=True)
class Work(Generic[Params]):
    """What a stage's function receives. It offers only what the stage declares."""

    job: Job
    folder: Path  # holds the outputs until all are whole
    threads: int
    part: parts.Part | None = None  # set if it does only one share of a long job

    @property
    def params(self) -> Params:
        return cast(Params, _only(self.job.params, [key.split(".") for key in self.job.settings]))

    @property
    def key(self) -> str:
        """The job's entry, such as its corpus's name, for a stage with just one `Axis`."""
        (key,) = self.job.keys.values()
        return key

    def each(self, artifact: Artifact) -> dict[str, Path]:
        """An input that several jobs make, such as one for each corpus: its paths, by key."""
        assert artifact in self.job.stage.reads, f"{artifact} is not a declared input"
        return {
            "/".join(job.keys.values()): job.path(artifact) for job in self.job.makers(artifact)
        }

    def path(self, artifact: Artifact) -> Path:
        if artifact in self.job.stage.writes:
            return self.folder / self.job.path(artifact).name
        (path,) = self.each(artifact).values()
        return path

    def output(self, name: str) -> Path:
        """An output's path by its `File.name`, for code that serves several stages."""
        return self.folder / self.job.outputs[name].name

    def read(self, record: type[Read]) -> Read:
        return record.load(self.path(record))

    def write(self, record: Record) -> None:
        record.save(self.path(type(record)))

    def units(self, units: parts.Units, threads: int | None = None) -> dict[str, Path]:
        """Do each separate piece of a long job, unless its file exists. Returns the files.

        A job that does only one share (`part`) ends in this call.
        """
        assert self.job.stage.in_parts, f"{self.job.stage.name} is not declared in parts"
        return parts.done_units(self.job, units, self.part, threads or self.threads)

    def results(
        self, tasks: Mapping[str, Callable[[], object]], threads: int | None = None
    ) -> dict[str, Any]:
        """What each task returns, as JSON holds it. Each is one of the job's `units`."""

        def write(name: str, path: Path) -> None:
            path.write_text(json.dumps(to_plain(tasks[name]())))

        files = self.units({f"{name}.json": partial(write, name) for name in tasks}, threads)
        return {name: json.loads(files[f"{name}.json"].read_text()) for name in tasks}

    def perform(self) -> None:
        """Run the stage's function. If the study has no use for the job, write its files empty."""
        if self.job.needs.idle:
            for artifact in self.job.stage.writes:
                empty = (
                    artifact.header if isinstance(artifact, File) else artifact.empty().as_text()
                )
                self.path(artifact).write_text(empty)
            return
        with located(self.job.place) if self.job.place else nullcontext():
            self.job.stage.run(self)


def resume_file(job: Job) -> Path:
    """Where a long job saves its state. It is removed on success.

    It lies outside the outputs, since Snakemake and DVC delete those before a rerun.
    """
    return job.own_file("results/.resume") / digest(json.dumps(receipts.conditions(job)))[:16]


def run_part(job: Job, threads: int, part: parts.Part) -> None:
    with suppress(parts.PartDone), TemporaryDirectory() as folder:
        Work(job, Path(folder), threads, part).perform()


def run_job(job: Job, threads: int, optional: Collection[File] = ()) -> None:
    """`optional` are inputs that it may do without."""
    receipts.check_sources(job)
    for maker, file in job.reads:
        if not (maker.path(file).exists() or file in optional):
            withheld = is_withheld(maker, file)
            cure = "It was not pulled: run the whole study" if withheld else "Run that first"
            raise InputError(f"{job.name} needs {maker.path(file)}, from {maker.name}. {cure}.")
    conditions = receipts.conditions(job)
    with staging(job) as folder:
        Work(job, folder, threads).perform()
        made = {name: folder / path.name for name, path in job.outputs.items()}
        loaded = {name: sys.modules[key] for key, name in LIBRARIES.items() if key in sys.modules}
        receipt = receipts.Receipt(
            params=conditions["params"],
            code=conditions["code"],
            sources=conditions["sources"],
            inputs=conditions["inputs"],
            outputs={name: hash_path(path, cached=False) for name, path in made.items()},
            folders={name: listing(path) for name, path in made.items() if path.is_dir()},
            packages={name: str(loaded[name].__version__) for name in sorted(loaded)},
            release=__version__,
        )
        place(job, folder, receipt.as_text())
    pulled.mark_as_computed(job)
    shutil.rmtree(job.own_file("results/.resume"), ignore_errors=True)
    parts.settle(job)


def _only(value: Any, keys: list[list[str]]) -> object:
    """A view of the parameters that has only these keys, each split at its dots."""
    if [] in keys:
        return value
    kept = {}
    for name in sorted({key[0] for key in keys}):
        below = [key[1:] for key in keys if key[0] == name]
        kept[name] = _only(child(value, name), below)
    return kept if isinstance(value, dict) else SimpleNamespace(**kept)
