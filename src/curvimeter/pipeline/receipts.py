"""Receipts say what a job read and wrote. A job is fresh exactly while its receipt holds.

A *fingerprint* is the part that comes from outside `results/`: parameters, code and sources.
A receipt vouches for a source or a withheld file that is absent, as for a reader who pulled it.
"""

import json
from collections.abc import Container, Iterator, Mapping
from dataclasses import field
from pathlib import Path
from typing import Any, TypedDict

from pydantic_core import to_jsonable_python

from curvimeter.errors import located
from curvimeter.io.paths import expanded, shown
from curvimeter.io.records import Record
from curvimeter.io.streams import check_source
from curvimeter.pipeline.code import code_hashes
from curvimeter.pipeline.hashing import hash_path
from curvimeter.pipeline.jobs import Job, keys_of
from curvimeter.pipeline.settings import Data, NamesModel, NamesTokenizer, TextSource
from curvimeter.pipeline.stage import File, producer
from curvimeter.pipeline.withheld import is_withheld
from curvimeter.text.pydocs import package_versions

Conditions = dict[str, Mapping[str, object]]
_KINDS = {"params": "parameter", "code": "module", "sources": "source", "inputs": "input"}


class Adoption(TypedDict):
    release: str  # whose `upgrade` took the result for its own
    code: Mapping[str, object]  # that release's


class Receipt(Record):
    params: Mapping[str, object]
    code: Mapping[str, object]  # what made the outputs, even once they are adopted
    sources: Mapping[str, object]
    inputs: Mapping[str, object]
    outputs: dict[str, str | None]
    folders: dict[str, list[str]] = field(default_factory=dict)  # the files in each
    packages: dict[str, str]
    release: str | None = None  # that made the outputs
    # From `upgrade`:
    reviewed: str | None = None  # the last release to look at it
    adopted: Adoption | None = None
    fault: str | None = None  # what is known to be wrong with the outputs

    @property
    def conditions(self) -> Conditions:
        """Those under which it holds."""
        code = self.adopted["code"] if self.adopted else self.code
        return {"params": self.params, "code": code, "sources": self.sources, "inputs": self.inputs}


def receipt_of(job: Job) -> Receipt | None:
    try:
        return Receipt.load(job.receipt)
    except (OSError, ValueError, AttributeError, TypeError):
        return None


def parameters(job: Job) -> Mapping[str, object]:
    params: dict[str, object] = without_paths(to_jsonable_python(job.settings))
    # A job that gathers also depends on which keys there are.
    for axis in (axis for read in job.stage.reads for axis in producer(read).each):
        if axis not in job.stage.each:
            params.setdefault(str(axis.values), keys_of(axis, job.params))
    return params


def fingerprint(job: Job, cached: bool = True) -> Conditions:
    code, sources = code_hashes(job.stage), _sources(job, cached)
    return {"params": parameters(job), "code": code, "sources": sources}


def conditions(job: Job, cached: bool = True) -> Conditions:
    """All that decides the job's outputs."""
    return fingerprint(job, cached) | {"inputs": _inputs(job, cached)}


def adopted_before(job: Job) -> dict[str, str]:
    """The release that made each adopted result on which the job rests, by job."""
    found = ((earlier.name, receipt_of(earlier)) for earlier in job.ancestors)
    return {name: str(own.release) for name, own in found if own and own.adopted}


def differences(job: Job, cached: bool = True, inputs: bool = True) -> Iterator[str]:
    """Each way in which the job's receipt no longer holds, with or without those of its inputs."""
    if not (receipt := receipt_of(job)):
        yield "its receipt is unreadable" if job.receipt.exists() else "it has not run yet"
        return
    if receipt.fault:
        yield f"release {receipt.release} made it, and {receipt.fault}"
        return
    for file in job.stage.files:
        found = hash_output(job, file, cached)
        if not found or found != receipt.outputs.get(file.name):
            yield f"output {job.path(file)} {'differs from its receipt' if found else 'is missing'}"
    for kind, now in (conditions if inputs else fingerprint)(job, cached).items():
        then = receipt.conditions[kind]
        for name in sorted(now.keys() | then.keys()):
            # As text, because the order of a map's entries can decide the outputs' order.
            if json.dumps(now.get(name)) != json.dumps(then.get(name)):
                yield f"{_KINDS[kind]} {name} has changed"


def holds(job: Job) -> bool:
    return next(differences(job), None) is None


def without_paths(value: Any) -> Any:
    """Parameters with no path of this machine. What a path holds is among the sources."""
    if isinstance(value, dict):
        return {key: without_paths(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(without_paths, value))
    return shown(value) if isinstance(value, str) else value


def names_a_path(job: Job) -> bool:
    """Whether one of its parameters is a path of this machine."""
    params = to_jsonable_python(job.settings)
    return bool(without_paths(params) != params)


def absent_sources(job: Job) -> list[tuple[str, Path]]:
    """Each after its place in `params.yaml`."""
    return [
        (place, own) for place, _, own in _named(job) if isinstance(own, Path) and not own.exists()
    ]


def check_sources(job: Job) -> None:
    for place, _, own in _named(job):
        if isinstance(own, Path):
            with located(place):
                check_source(own, folder_allowed=True)


def hash_output(job: Job, file: File, cached: bool = True) -> str | None:
    if is_withheld(job, file) and (receipt := receipt_of(job)):
        return receipt.outputs.get(file.name)
    return hash_path(job.path(file), cached)


def source_key(name: str, taken: Container[str]) -> str:
    key = shown(name)
    while key in taken:  # two files of one name
        key += "'"
    return key


def _inputs(job: Job, cached: bool) -> dict[str, object]:
    inputs: dict[str, object] = {
        file.path.format(**own.keys): hash_output(own, file, cached) for own, file in job.reads
    }
    if job.stage.names_adopted and (adopted := adopted_before(job)):
        inputs["of adopted results"] = adopted
    return inputs


def _sources(job: Job, cached: bool) -> dict[str, object]:
    sources: dict[str, object] = {}
    for name, own in {name: own for _, name, own in _named(job)}.items():
        key = source_key(name, sources)
        if not isinstance(own, Path):
            sources[key] = own
        elif own.exists() or not (job.in_study and (receipt := receipt_of(job))):
            sources[key] = hash_path(own, cached)
        else:
            sources[key] = receipt.sources.get(key)
    return sources


def _named(job: Job) -> Iterator[tuple[str, str, object]]:
    """What its parameters name outside the study's results: the place of each, its name, and its
    path, or else its revision or versions."""
    for place, data in job.settings_of(Data):
        dataset = data.dataset if isinstance(data, TextSource) else None
        if data.path or (dataset and Path(dataset).is_dir()):
            path = expanded(str(data.path or dataset))
            yield place, path.as_posix(), path
        elif dataset:
            yield place, dataset, job.dataset_revision(dataset)
        elif isinstance(data, TextSource):
            yield place, str(data.builtin), package_versions()
    for place, name in job.settings_of(NamesModel):
        model = job.model(name)
        with located(place):
            if not model.is_a_path:
                yield place, model.name, model.revision
                continue
            path = model.path
            if isinstance(name, NamesTokenizer):
                path = model.file("tokenizer.json") if path.exists() else path / "tokenizer.json"
        yield place, path.as_posix(), path
