"""Run one job: write under temporary names, rename, and write the receipt last."""

import json
import shutil
import sys
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any, Generic, TypeVar, cast

from curvimeter import __version__
from curvimeter.errors import InputError, located
from curvimeter.io.records import Record
from curvimeter.pipeline import parts, receipts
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
    part: parts.Part | None = None

    @property
    def params(self) -> Params:
        return cast(Params, _only(self.job.params, [key.split(".") for key in self.job.settings]))

    @property
    def key(self) -> str:
        (key,) = self.job.keys.values()
        return key

    def each(self, artifact: Artifact) -> dict[str, Path]:
        """An input that is gathered, by the keys of the jobs that made it."""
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
        """By its name in the rule, for code that serves several stages."""
        return self.folder / self.job.outputs[name].name

    def read(self, record: type[Read]) -> Read:
        return record.load(self.path(record))

    def write(self, record: Record) -> None:
        record.save(self.path(type(record)))

    def units(self, units: parts.Units, threads: int | None = None) -> dict[str, Path]:
        """Each unit's file, made unless a part or a killed run left it. A part ends here."""
        assert self.job.stage.in_parts, f"{self.job.stage.name} is not declared in parts"
        return parts.done_units(self.job, units, self.part, threads or self.threads)

    def perform(self) -> None:
        places = [f"{axis.values}.{self.job.keys[axis.name]}" for axis in self.job.stage.each]
        with located(places[0]) if places else nullcontext():
            self.job.stage.run(self)


def resume_file(job: Job) -> Path:
    """For a long job's state, outside the outputs, which both tools delete. It goes on success."""
    return job.own_file("results/.resume") / digest(json.dumps(receipts.conditions(job)))[:16]


def run_part(job: Job, threads: int, part: parts.Part) -> None:
    with suppress(parts.PartDone), TemporaryDirectory() as folder:
        Work(job, Path(folder), threads, part).perform()


def run_job(job: Job, threads: int) -> None:
    receipts.check_sources(job)
    for maker, file in job.reads:
        if not maker.path(file).exists():
            withheld = is_withheld(maker, file)
            cure = "It was withheld: `snakemake` makes it again" if withheld else "Run that first"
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
    shutil.rmtree(job.own_file("results/.resume"), ignore_errors=True)
    parts.settle(job)


def _only(value: Any, keys: list[list[str]]) -> object:
    if [] in keys:
        return value
    names = sorted({key[0] for key in keys})
    kept = {n: _only(child(value, n), [key[1:] for key in keys if key[0] == n]) for n in names}
    return kept if isinstance(value, dict) else SimpleNamespace(**kept)
