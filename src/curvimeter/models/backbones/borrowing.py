"""Run a model that the caller has loaded, and hand it back exactly as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import transformers
from torch import nn

from curvimeter.errors import InputError


def unwrapped(model: Any) -> Any:
    """The transformers model inside any compiled, parallel or PEFT wrapper.

    PEFT puts its adapters into the layers themselves, so they still act.
    """
    if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return unwrapped(model.module)
    if hasattr(model, "_orig_mod"):  # of torch.compile
        return unwrapped(model._orig_mod)
    if isinstance(model, transformers.PreTrainedModel):
        if model.device.type == "meta":
            raise InputError("the model's weights are not in memory. Load it without offloading.")
        return model
    if not hasattr(model, "get_base_model"):
        raise InputError(
            f"the model is a {type(model).__name__}. Give a model of transformers or PEFT, a hub "
            "name or a folder."
        )
    if model.active_peft_config.is_prompt_learning:
        raise InputError(
            "this PEFT model learns a prompt, which is no part of its layers and would go "
            "unmeasured. Give one whose adapters change the layers, such as LoRA."
        )
    return unwrapped(model.get_base_model())


@contextmanager
def borrowed(model: nn.Module) -> Iterator[None]:
    """Within, modes, hooks, caches and submodules may be changed. Afterwards all are put back.

    transformers itself leaves hooks and cached tensors behind in a model that has run, so undoing
    only our own changes would not do. No tensor is copied, since none is written to.
    """
    attributes = [(vars(module), dict(vars(module))) for module in model.modules()]
    # A module keeps its parameters, buffers, submodules and hooks in dictionaries and sets.
    containers: list[tuple[Any, Any]] = [
        (value, value.copy())
        for _, as_it_was in attributes
        for value in as_it_was.values()
        if isinstance(value, dict | set)
    ]
    try:
        yield
    finally:
        for container, as_it_was in [*attributes, *containers]:
            container.clear()
            container.update(as_it_was)
