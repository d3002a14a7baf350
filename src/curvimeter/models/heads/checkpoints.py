"""A branch's checkpoint: one safetensors file, described by versioned JSON in its header."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from curvimeter.errors import InputError, first_line
from curvimeter.io.results import FORMAT_VERSION, Json, check_version
from curvimeter.models.features.reference import Reference
from curvimeter.models.heads.heads import Head, LossWeights, build_head

Tensors = dict[str, Tensor]
# One key, because safetensors writes several in no fixed order.
_HEADER_KEY = "curvimeter"
Module = TypeVar("Module", bound=nn.Module)


class FittedOn(TypedDict):
    """The model behind a checkpoint. A trained one brings its configuration and tokenizer."""

    name: str
    revision: str | None
    window: int
    start_token: NotRequired[int | None]  # the first release did not say, and fed none
    backbone: str
    vocabulary: int
    precision: str
    # Digests of a frozen backbone's, which lies outside the checkpoint.
    weights: NotRequired[str]
    tokenizer_digest: NotRequired[str]
    config: NotRequired[Json]
    tokenizer: NotRequired[str]


def save_tensors(path: Path, tensors: Tensors, description: Json) -> None:
    header = json.dumps({"format_version": FORMAT_VERSION, **description})
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    try:
        save_file(plain, path, {_HEADER_KEY: header})
    except SafetensorError as error:  # its word for a full disk
        raise InputError(f"cannot write {path} ({first_line(error)}). Make room.") from error


def load_tensors(path: Path, without: tuple[str, ...] = ()) -> tuple[Tensors, Json]:
    """Every tensor whose name starts with none of `without`, and the description."""
    try:
        with safe_open(path, "pt") as stored:
            description = json.loads((stored.metadata() or {})[_HEADER_KEY])
            check_version(description.pop("format_version"), path)
            names = [name for name in stored.keys() if not name.startswith(without)]  # noqa: SIM118
            return {name: stored.get_tensor(name) for name in names}, description
    except (SafetensorError, OSError, KeyError, json.JSONDecodeError) as error:
        raise InputError(
            f"{path} is not a curvimeter checkpoint ({first_line(error)}). "
            "Name a results/branches/*/checkpoint.safetensors."
        ) from error


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def under(prefix: str, tensors: Tensors) -> Tensors:
    """The tensors whose names begin with `prefix`, without it. It undoes `prefixed`."""
    start = f"{prefix}."
    return {
        name.removeprefix(start): tensor
        for name, tensor in tensors.items()
        if name.startswith(start)
    }


def unique_state(module: nn.Module) -> Tensors:
    """The state with tied weights once; `restore` fills both names."""
    once = dict(module.named_parameters()) | dict(module.named_buffers())
    return {name: tensor for name, tensor in module.state_dict().items() if name in once}


def damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} is damaged or from another model ({cause}). "
        "Copy it again, or delete it and train again."
    )


def restore(module: nn.Module, tensors: Tensors, path: Path) -> None:
    """Load a `unique_state` that was read from `path`. A weight left out would stay random."""
    # A configuration may claim to tie weights that its model holds apart.
    tied = module.state_dict().keys() - unique_state(module).keys()
    for name in tensors.keys() & tied:
        owner, _, leaf = name.rpartition(".")
        copy = nn.Parameter(module.get_parameter(name).detach().clone())
        module.get_submodule(owner).register_parameter(leaf, copy)
    wanted = unique_state(module)
    if missing := wanted.keys() - tensors.keys():
        raise damaged(path, cause=f"it lacks weights, such as {min(missing)}")
    for name, tensor in tensors.items():
        if name not in wanted or tensor.shape != wanted[name].shape:
            raise damaged(path, cause=f"its {name} does not fit")
    module.load_state_dict(tensors, strict=False)


@dataclass
class Checkpoint:
    """`heads` by role: `head` is the branch's own, `mlp` its baseline, the rest its evidence."""

    kind: str
    model: FittedOn
    reference: Reference
    heads: dict[str, list[Head]]
    # Quantiles of the validation tokens' distance from training, and the unit of curvature.
    distance_quantiles: Tensor
    squared_median_distance: float
    backbone: Tensors = field(default_factory=dict)

    @property
    def head(self) -> Head:
        return self.heads["head"][0]

    def save(self, path: Path) -> None:
        tensors = {"distance_quantiles": self.distance_quantiles}
        tensors |= prefixed("reference", self.reference.state_dict())
        tensors |= prefixed("backbone", self.backbone)
        for role, group in self.heads.items():
            for index, head in enumerate(group):
                copied = {name: tensor.clone() for name, tensor in head.state_dict().items()}
                tensors |= prefixed(f"{role}.{index}", copied)
        description = {
            "metric": self.kind,
            "model": self.model,
            "roles": {role: len(group) for role, group in self.heads.items()},
            "squared_median_distance": self.squared_median_distance,
        }
        save_tensors(path, tensors, description)

    @classmethod
    def load(cls, path: Path, with_backbone: bool = False) -> "Checkpoint":
        tensors, description = load_tensors(path, () if with_backbone else ("backbone.",))
        if "roles" not in description:
            raise InputError(f"{path} is the state of an unfinished run. Finish the run first.")
        for name in "reference.hidden_mean", "distance_quantiles":
            if name not in tensors:
                raise damaged(path, cause=f"it lacks weights, such as {name}")
        width = len(tensors["reference.hidden_mean"])

        def restored(module: Module, prefix: str) -> Module:
            restore(module, under(prefix, tensors), path)
            return module.requires_grad_(False)

        def heads_of(role: str, count: int) -> list[Head]:
            kind = "plain" if role == "mlp" else description["metric"]
            return [
                restored(build_head(kind, width, LossWeights()), f"{role}.{index}")
                for index in range(count)
            ]

        with torch.random.fork_rng([]):  # building draws weights, which must not move the caller's
            heads = {role: heads_of(role, count) for role, count in description["roles"].items()}
        return cls(
            description["metric"],
            description["model"],
            restored(Reference(width), "reference"),
            heads,
            tensors["distance_quantiles"],
            description["squared_median_distance"],
            under("backbone", tensors),
        )
