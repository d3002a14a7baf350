"""How a stage is declared. Its rule, its entry in `dvc.yaml` and its cache key all follow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from curvimeter.io.records import File, Floats, Integers, Record

# What a stage's module needs.
__all__ = ["Change", "File", "Floats", "Integers", "Needs", "Record", "Stage"]

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow's files inside the package; a checkout has them at its root.
TEMPLATE = PACKAGE / "_study" if (PACKAGE / "_study").is_dir() else PACKAGE.parents[1]
Artifact = File | type[Record]


class Key:
    """Names a parameter by reading it, as in `P.graph.min_count`, which mypy can check."""

    def __init__(self, dotted: str = "") -> None:
        self._dotted = dotted

    def __getitem__(self, name: str) -> "Key":
        return Key(f"{self._dotted}.{name}".lstrip("."))

    def __getattr__(self, name: str) -> "Key":
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __str__(self) -> str:
        return self._dotted


@dataclass(frozen=True)
class Axis:
    """What jobs are keyed by. `values` is a tuple, or the key of a map or list of parameters."""

    name: str
    values: object

    @property
    def key(self) -> str:
        """Stands for a job's own key, in a path or a parameter."""
        return f"{{{self.name}}}"


@dataclass(frozen=True)
class Needs:
    mem_mb: int = 2000
    runtime: int = 30  # minutes, at the very most
    threads: int = 1  # for each process
    seconds: float = 1  # what it usually takes, roughly, for the plan
    model_seconds: float = 0  # and beyond that, for every 100 MB of its model's weights
    exact: bool = True  # so that fewer threads give the same result; floating-point sums do not
    processes: int = 1
    gpus: int = 0
    weights: bool = False  # of its models, beyond their tokenizers and configurations
    revision: str | None = None  # of its model, in place of the study's
    uses: Sequence[object] = ()  # parameters beyond the stage's own
    parts: int = 1  # jobs that share its units out, under Snakemake
    idle: bool = False  # the study has no use for the job, but DVC's fixed graph needs its files


@dataclass(frozen=True)
class Change:
    """A release changed a stage's results, so `upgrade` adopts none that were made before it."""

    release: str
    fault: str  # what was wrong or lacking, as a clause
    applies: Callable[[Any], object] = lambda job: True
    # The stage is quick and the fault is rare, so `upgrade` runs the job aside and compares.
    only_if_it_differs: bool = False


@dataclass(frozen=True)
class Stage:
    """A job runs for each combination of `each`. It reads all of any axis that it lacks.

    `needs` may be a function of the parameters and the job's keys. `assets` are patterns of package
    files that count as its code, beside the modules that it imports.
    """

    writes: Sequence[Artifact]
    reads: Sequence[Artifact] = ()
    each: Sequence[Axis] = ()
    uses: Sequence[object] = ()
    needs: Needs | Callable[..., Needs] = Needs()
    assets: Sequence[str] = ()
    priority: int = 0
    in_parts: bool = False  # its function calls `Work.units`
    counts: Sequence[object] = ()  # parameters that set only how many units there are
    changes: Sequence[Change] = ()
    names_adopted: bool = False  # it says which of the results before it were adopted
    on_request: bool = False  # Snakemake runs it when asked to, and DVC never
    run: Callable[..., None] = print

    def __call__(self, run: Callable[..., None]) -> "Stage":
        """Decorates the function that does the work, whose name the stage takes."""
        return replace(self, run=run)

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def files(self) -> list[File]:
        return list(map(file_of, self.writes))


def file_of(artifact: Artifact) -> File:
    return artifact if isinstance(artifact, File) else artifact.file


@cache
def all_stages() -> dict[str, Stage]:
    """Those in the package's `stages` folders, each after the ones that it reads from.

    Every job imports these modules, so they import numerical code only inside their functions.
    """
    paths = sorted(PACKAGE.glob("**/stages/[!_]*.py"), key=lambda path: (-len(path.parts), path))
    names = (".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in paths)
    found = [s for name in names for s in vars(import_module(name)).values() if type(s) is Stage]
    makers = {artifact: stage for stage in found for artifact in stage.writes}
    ordered: dict[str, Stage] = {}

    def place(stage: Stage) -> None:
        if stage.name not in ordered:
            for artifact in stage.reads:
                place(makers[artifact])
        if ordered.setdefault(stage.name, stage) is not stage:
            raise ValueError(f"two stages are named {stage.name}")

    for stage in found:
        place(stage)
    return ordered


def producer(artifact: Artifact) -> Stage:
    return next(stage for stage in all_stages().values() if artifact in stage.writes)
