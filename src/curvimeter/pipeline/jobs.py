"""A job is a stage for one corpus or branch, with its paths and parameters filled in."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from curvimeter.files.hub import ModelRef
from curvimeter.pipeline.schema import Params, TextSource
from curvimeter.pipeline.stage_table import FILES, PRODUCER, STAGES, Stage


@dataclass(frozen=True)
class Job:
    stage: Stage
    key: str
    study: Params
    # Moves a path of the standard layout, for a run outside a study.
    locate: Callable[[str], Path] = field(default=Path, compare=False)

    @property
    def name(self) -> str:
        """As DVC spells it."""
        return f"{self.stage.name}@{self.key}" if self.key else self.stage.name

    @property
    def receipt(self) -> Path:
        return self.own_file("receipts", ".json")

    def own_file(self, folder: str, suffix: str = "") -> Path:
        return self.locate(f"results/{folder}/{self.name.replace('@', '/')}{suffix}")

    def each_input(self, name: str) -> dict[str, Path]:
        """An input for each corpus or branch that this job reads it from."""
        each = PRODUCER[name].each
        keys = [""] if not each else [self.key] if self.stage.each else getattr(self.study, each)
        return {key: self.locate(FILES[name].format(key=key)) for key in keys}

    @property
    def inputs(self) -> list[Path]:
        return [p for name in self.stage.inputs.split() for p in self.each_input(name).values()]

    @property
    def outputs(self) -> dict[str, Path]:
        names = self.stage.outputs.split()
        return {name: self.locate(FILES[name].format(key=self.key)) for name in names}

    @property
    def upstream(self) -> list["Job"]:
        wanted = {
            (PRODUCER[name].name, key): None
            for name in self.stage.inputs.split()
            for key in self.each_input(name)
        }
        return [Job(STAGES[stage], key, self.study, self.locate) for stage, key in wanted]

    @property
    def trains_backbone(self) -> bool:
        return self.stage.name == "train" and self.study.branches[self.key].backbone != "frozen"

    @property
    def idle(self) -> bool:
        """The study has no use for this job, which then writes empty outputs."""
        backbones = [branch.backbone for branch in self.study.branches.values()]
        needed = {
            "windows": backbones,
            "features": "frozen" in backbones,
            "baselines": self.study.baselines,
        }
        return not needed.get(self.stage.name, True)

    @property
    def runs_model(self) -> bool:
        frozen_fit = self.stage.name == "train" and not self.trains_backbone
        return self.stage.threads == "model" and not (frozen_fit or self.idle)

    @property
    def processes(self) -> int:
        return self.study.training.processes if self.trains_backbone else 1

    @property
    def threads(self) -> int:
        """For each process."""
        if self.stage.threads == "corpus":
            return self.study.threads.corpus
        return self.study.threads.model if self.runs_model else 1

    @property
    def gpus(self) -> int:
        return min(self.study.model.gpus, self.processes) if self.runs_model else 0

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The declared parameters, defaults included, by dotted key."""
        values, declared = self.study.model_dump(), {}
        for dotted in [] if self.idle else self.stage.params.format(key=self.key).split():
            if self.trains_backbone or not dotted.endswith("?"):
                value = values
                for part in dotted.rstrip("?").split("."):
                    value = value[part]
                declared[dotted.rstrip("?")] = value
        return declared

    def text_sources(self) -> Iterator[tuple[str, TextSource]]:
        """Each source that the job reads, after its place in `params.yaml`."""
        text, stage = self.study.text, "" if self.idle else self.stage.name
        if stage == "tokens":
            yield f"corpora.{self.key}", self.study.corpora[self.key]
        if stage in ("windows", "baselines") and text.test:
            yield "text.test", text.test
        if stage == "windows":
            yield "text.source", text.source
            yield from ((f"text.other_domains.{n}", s) for n, s in text.other_domains.items())

    def models(self) -> Iterator[tuple[str, ModelRef]]:
        """Each model or tokenizer that the job reads, after its place in `params.yaml`."""
        for dotted in "tokens.tokenizer", "embeddings.model", "model.name":
            section, key = dotted.split(".")
            if section in self.settings or dotted in self.settings:
                yield dotted, self.model(getattr(getattr(self.study, section), key))
        for name in self.settings.get("baselines", ()):
            yield "baselines", self.model(name)

    def model(self, name: str) -> ModelRef:
        return ModelRef(name, self.study.revisions.get(name))

    def keep_to_threads(self) -> int:
        """Bind numerical libraries to this job's threads and GPUs. Call before importing them."""
        threads = self.threads
        granted = os.environ.get("OMP_NUM_THREADS", "")
        # Only exact work follows Snakemake down: floating-point sums change with the count.
        if self.stage.threads == "corpus" and granted.isdigit():
            threads = max(1, min(threads, int(granted)))
        for library in "OMP", "MKL", "OPENBLAS":
            os.environ[f"{library}_NUM_THREADS"] = str(threads if self.runs_model else 1)
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning starves jobs beside it
        os.environ["RAYON_NUM_THREADS"] = str(threads)
        if not self.gpus:
            os.environ["ACCELERATE_USE_CPU"] = "true"
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
        return threads


def all_jobs(study: Params, locate: Callable[[str], Path] = Path) -> dict[str, Job]:
    """By name, each after those that it depends on."""
    jobs = [
        Job(stage, key, study, locate)
        for stage in STAGES.values()
        for key in (getattr(study, stage.each) if stage.each else [""])
    ]
    return {job.name: job for job in jobs}
