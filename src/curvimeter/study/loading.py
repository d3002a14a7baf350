"""A finished study's results, in the shape that the Python functions give."""

import shutil
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from curvimeter import __version__
from curvimeter.errors import InputError
from curvimeter.io.notes import log
from curvimeter.io.paths import expanded
from curvimeter.pipeline import receipts
from curvimeter.pipeline.jobs import Job, all_jobs, keys_of
from curvimeter.pipeline.ownership import listing
from curvimeter.pipeline.params_file import PARAMS_FILE
from curvimeter.pipeline.stored import Stored
from curvimeter.pipeline.withheld import holds_private_text
from curvimeter.study.parameters import TOPICS, load_params
from curvimeter.toolkit.arguments import PathLike
from curvimeter.toolkit.declaring import Topic
from curvimeter.toolkit.rerunning import study_rerun
from curvimeter.toolkit.result import Origin, Result, Writer

if TYPE_CHECKING:
    from curvimeter.analyses.corpus.api import CorpusComparison, CorpusGeometry, CorpusSweep
    from curvimeter.analyses.graph.api import GraphGeometry
    from curvimeter.analyses.heads.api import BranchResult
    from curvimeter.analyses.layers.api import LayerGeometry
    from curvimeter.analyses.reliability.api import CalibrationComparison, CalibrationReport
    from curvimeter.analyses.spaces.api import SpaceComparison
    from curvimeter.analyses.uncertainty.api import UncertaintyComparison, UncertaintyGeometry
    from curvimeter.analyses.vectors.api import VectorGeometry


class Study:
    """Each kind of result under its name in `params.yaml`, and then by entry.

    An entry whose jobs have not finished is left out. Files are read when a kind is first used.
    """

    # For editors. Any analysis's results are found, whether or not they are listed here.
    corpora: dict[str, "CorpusGeometry"]
    differences: "CorpusComparison | None"
    sweep: "CorpusSweep | None"
    softmax: dict[str, "UncertaintyGeometry"]
    softmax_differences: "UncertaintyComparison | None"
    branches: dict[str, "BranchResult"]
    vectors: dict[str, "VectorGeometry"]
    spaces: dict[str, "SpaceComparison"]
    layers: dict[str, "LayerGeometry"]
    graphs: dict[str, "GraphGeometry"]
    reliability: dict[str, "CalibrationReport"]
    reliability_differences: "CalibrationComparison | None"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._params = load_params(folder / PARAMS_FILE)

    def __getattr__(self, name: str) -> Any:
        topic = next((topic for topic in TOPICS if topic.name == name), None)
        if topic is None:
            raise AttributeError(f"a study has no {name!r}")
        results = {
            key: self._result(topic, stored) for key, stored in self._finished(topic).items()
        }
        value = results if topic.entries else results.get("")
        setattr(self, name, value)
        return value

    def __dir__(self) -> list[str]:
        return ["folder", *(topic.name for topic in TOPICS)]

    def __repr__(self) -> str:
        finished = {topic.name: list(self._finished(topic)) for topic in TOPICS if topic.entries}
        kinds = "; ".join(f"{name}: {', '.join(keys)}" for name, keys in finished.items() if keys)
        return f"<Study {self.folder.name}: {kinds or 'nothing is finished'}>"

    def _finished(self, topic: Topic) -> dict[str, Stored]:
        """By key, the entries whose files are all there. A topic without entries has the key ""."""
        locate, axis = self.folder.joinpath, topic.entries
        entries = {"": Stored(self._params, locate)}
        if axis:
            keys = keys_of(axis, self._params)
            entries = {key: Stored(self._params, locate, {axis.name: key}) for key in keys}
        needed = [artifact for artifact in topic.reads if artifact not in topic.optional]
        return {
            key: stored
            for key, stored in entries.items()
            if all(path.exists() for artifact in needed for path in stored.paths(artifact).values())
        }

    def _result(self, topic: Topic, stored: Stored) -> Result[Any] | None:
        sections = topic.section_class.read(stored)
        if not sections:
            return None
        makers = [job for artifact in topic.reads for job in stored.makers(artifact)]
        behind = {job.name: job for maker in makers for job in (maker, *maker.ancestors)}
        outdated = next(filter(None, map(_why_outdated, behind.values())), None)
        if outdated:
            log.warning("warning: %s", outdated)
        # An entry's files are those of all its jobs, and not only those that its section reads.
        jobs = [
            job for job in all_jobs(self._params, stored.locate).values() if job.keys == stored.only
        ]
        files: dict[str, Writer] = {}
        private_files = []
        for job in jobs if topic.entries else makers:
            for file in job.stage.files:
                path = job.path(file)
                for each in filter(Path.is_file, [path, *map(path.joinpath, listing(path))]):
                    name = each.relative_to(path.parent).as_posix()
                    files[name] = partial(shutil.copyfile, each)
                    if holds_private_text(job, file):
                        private_files.append(name)
        revisions = topic.revisions(stored)
        origin = Origin(
            rerun=study_rerun(self._params, "all", behind.values(), revisions),
            seed=self._params.seed,
            files=files,
            table=topic.table,
            revisions=revisions,
            adopted=receipts.adopted_among(behind.values()),
            private_text=self._params.private_text,
            private_files=private_files,
            outdated=outdated,
        )
        result: Result[Any] = resolve_name(topic.result)(sections[0], origin)
        return result


def load_study(folder: PathLike = ".") -> Study:
    """The results of the study in `folder`, such as `.corpora[name]` and `.branches[name]`.

    Each has an `answer`, a `table`, `plot` and `save`. Nothing is computed, and nothing is written.
    """
    path = expanded(folder).absolute()
    if not (path / PARAMS_FILE).is_file():
        raise InputError(f"{folder} holds no {PARAMS_FILE}. Name a study's folder.")
    return Study(path)


def _why_outdated(job: Job) -> str | None:
    """Why a job's stored results are not what `params.yaml` would give today, if they are not."""
    receipt = receipts.receipt_of(job)
    if not receipt:
        return None
    if (receipt.reviewed or receipt.release) != __version__:
        return "this study is from an earlier release. Run `curvimeter upgrade` in it."
    if receipt.fault:
        return (
            f"release {receipt.release} made {job.name}, and {receipt.fault}. Run the study again."
        )
    if receipt.params != receipts.parameters(job):
        return f"{PARAMS_FILE} has changed since {job.name} ran. Run the study again."
    return None
