"""Every layer's states, from a decoder or an encoder."""

from contextlib import ExitStack
from functools import partial
from typing import Any, Self

import numpy as np
import torch
import transformers
from torch import nn

from curvimeter.errors import InputError
from curvimeter.io.hub import ModelRef
from curvimeter.models.backbones.configurations import context_limit, rebuilt
from curvimeter.models.backbones.given import GivenModel, initialising
from curvimeter.models.backbones.loading import check_own_tokenizer, explained

_KIND = "a text model"


class LayerStack:
    def __init__(self, model: Any) -> None:
        stack = model.get_encoder() if model.config.is_encoder_decoder else model
        self.model = stack.eval()
        self.context = context_limit(model)
        self._blocks = _blocks_of(stack)

    @classmethod
    def pretrained(cls, reference: ModelRef, precision: str) -> Self:
        folder = reference.folder_with_weights()
        with explained(reference.name, _KIND):
            model, loading = transformers.AutoModel.from_pretrained(
                folder,
                dtype=getattr(torch, precision),
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
            stack = cls(model)
            stack.states([0, 1])
            check_own_tokenizer(reference, model)
        if missing := [key for key in loading["missing_keys"] if "pooler" not in key]:
            raise InputError(
                f"{reference.name} lacks weights such as {min(missing)}. Copy it again."
            )
        return stack

    @classmethod
    def of(cls, given: GivenModel) -> Self:
        """A stored model is loaded onto its device. One that is loaded already is used in place."""
        if given.is_stored:
            stack = cls.pretrained(given.weights, given.precision)
            stack.model.to(given.device)
        else:
            with explained(given.label, _KIND):
                stack = cls(given.weights.base_model)  # without any head
                stack.states([0, 1])
        given.check_tokenizer_fits(stack.model)
        return stack

    @classmethod
    def untrained(cls, given: GivenModel, seed: int) -> Self:
        """The same architecture before any training."""
        with initialising(seed), explained(given.label, _KIND):
            model = transformers.AutoModel.from_config(
                rebuilt(given.config(), {}),
                dtype=getattr(torch, given.precision),
                trust_remote_code=False,
            )
        return cls(model.to(given.device))

    @property
    def weight_count(self) -> int:
        return sum(parameter.numel() for parameter in self.model.parameters())

    @torch.inference_mode()
    def weight_spreads(self) -> dict[str, float]:
        """By name, the standard deviation in the first rows of each matrix."""
        matrices = (named for named in self.model.named_parameters() if named[1].ndim == 2)
        return {name: float(matrix[:256].float().std(correction=0)) for name, matrix in matrices}

    @torch.inference_mode()
    def states(self, ids: list[int]) -> np.ndarray:
        """`[layers + 1, tokens, width]`, from the embeddings to the output after any final norm."""
        seen: dict[str, Any] = {}

        def keep(name: str, _: nn.Module, inputs: Any, output: Any) -> None:
            seen[name] = output[0] if isinstance(output, tuple | list) else output
            seen[f"into {name}"] = inputs[0] if inputs else None

        with ExitStack() as hooks:
            for name, block in zip(("first", "last"), self._blocks, strict=False):
                hooks.enter_context(block.register_forward_hook(partial(keep, name)))
            tokens = torch.tensor([ids], device=self.model.device)
            output = self.model(input_ids=tokens, output_hidden_states=True)
        layers = list(output.hidden_states[:-1])
        if layers[0] is seen.get("first"):  # Mamba and RWKV list each block's output, and no input
            layers = [seen["into first"], *layers[:-1]]
        # Gemma 3n runs several streams side by side, of which the first is the embedding's.
        streams = getattr(self.model.config.get_text_config(), "altup_num_inputs", None)
        layers = [layer[0] if streams and layer.ndim == 4 else layer for layer in layers]
        # OPT-350M projects its last block's output to another width.
        projected = output.last_hidden_state.shape != layers[-1].shape
        layers.append(seen["last"] if projected else output.last_hidden_state)
        if any(layer.shape != (1, len(ids), layers[0].shape[-1]) for layer in layers):
            raise InputError(
                "the model's layers do not each give one state a token. Choose another."
            )
        return np.asarray(torch.cat(layers).float().cpu().numpy())


def _blocks_of(model: nn.Module) -> list[nn.Module]:
    """The first and the last of the list that holds the most weights."""

    def size(module: nn.Module) -> int:
        return sum(parameter.numel() for parameter in module.parameters())

    lists = [module for module in model.modules() if isinstance(module, nn.ModuleList) and module]
    blocks = max(lists, key=size, default=None)
    return [blocks[0], blocks[-1]] if blocks else []
