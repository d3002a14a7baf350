"""Any causal language model, split into hidden states and logits made a few rows at a time."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import torch
import transformers
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn
from transformers.activations import NewGELUActivation

from curvimeter.errors import InputError, setting
from curvimeter.io.hub import ModelRef
from curvimeter.models.backbones.configurations import context_limit, rebuilt
from curvimeter.models.backbones.given import GivenModel, initialising
from curvimeter.models.backbones.loading import SUPPORTED, check_own_tokenizer, explained

LOGITS_AT_ONCE = 2**24
LOGITS_IN_CPU_CACHE = 2**19
_SOFT_CAP = re.compile("^(?!attn).*soft_?cap")
LogitFunction = Callable[[Tensor], Tensor]
Result = TypeVar("Result")


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _keep_to_this_thread() -> None:
    """OpenMP's count is each thread's own, where `torch.set_num_threads` is the whole process's."""
    torch.get_num_threads()  # torch sets a new thread's count on its first call, so that goes first
    _openmp().limit(limits=1)


class Backbone(nn.Module):
    """A `transformers` causal model that never holds the logits of a whole batch."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model.eval()
        for module in list(model.modules()):
            for name, child in module.named_children():
                is_hooked = child._forward_hooks or child._forward_pre_hooks
                if isinstance(child, NewGELUActivation) and not is_hooked:
                    # The same function, in one kernel.
                    setattr(module, name, nn.GELU(approximate="tanh"))
        self.vocabulary, self.width = model.get_output_embeddings().weight.shape
        self.context = context_limit(model)
        self.rows_at_once = max(1, LOGITS_AT_ONCE // self.vocabulary)
        with torch.no_grad():
            ids = torch.arange(2, device=model.device)[None]
            linear = model.get_output_embeddings()(self.hidden_states(ids))
            self._logits_are_linear = torch.equal(linear, model(ids, use_cache=False).logits)

    @classmethod
    def pretrained(cls, reference: ModelRef, precision: str) -> "Backbone":
        folder = reference.folder_with_weights()
        with explained(reference.name):
            model, loading = transformers.AutoModelForCausalLM.from_pretrained(
                folder,
                dtype=getattr(torch, precision),
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
        if loading["missing_keys"]:
            raise InputError(
                f"{reference.name} lacks weights that a causal model needs, such as "
                f"{min(loading['missing_keys'])}. Choose a causal language model."
            )
        check_own_tokenizer(reference, model)
        return cls(model)._checked_causal(reference.name)

    @classmethod
    def untrained(
        cls,
        config: dict[str, Any],
        changes: dict[str, Any] | None = None,
        precision: str = "float32",
    ) -> "Backbone":
        """Random weights in the shape of a `config.json`."""
        name = str(config.get("model_type"))
        with explained(name):
            rebuilt(config, {})
        with explained(name, cure=f"Correct {setting('model.config')}." if changes else SUPPORTED):
            model = transformers.AutoModelForCausalLM.from_config(
                rebuilt(config, changes or {}),
                dtype=getattr(torch, precision),
                trust_remote_code=False,
            )
            return cls(model)

    @classmethod
    def of(cls, given: GivenModel) -> "Backbone":
        """A stored model is loaded onto its device. One that is loaded already is used in place."""
        if given.is_stored:
            backbone = cls.pretrained(given.weights, given.precision).to(given.device)
        else:
            model = given.weights
            if model.get_output_embeddings() is None or model.config.is_encoder_decoder:
                raise InputError(
                    f"{given.label} does not predict a text's next token. Load a causal model, "
                    "with AutoModelForCausalLM."
                )
            backbone = cls(model)._checked_causal(given.label)
        given.check_tokenizer_fits(backbone.model)
        return backbone

    @classmethod
    def initialised(cls, given: GivenModel, seed: int) -> "Backbone":
        """The same architecture before any training."""
        with initialising(seed):
            backbone = cls.untrained(given.config(), precision=given.precision)
        return backbone.to(given.device)

    @property
    def device(self) -> torch.device:
        return torch.device(self.model.device)

    @property
    def precision(self) -> str:
        """The format in which it computes here and now."""
        kind = self.device.type
        mixed = torch.is_autocast_enabled(kind)
        return str(torch.get_autocast_dtype(kind) if mixed else self.model.dtype).split(".")[1]

    def check_window(self, window: int, key: str) -> None:
        if self.context and window > self.context:
            raise InputError(
                f"the model reads at most {self.context} tokens, not {window}. "
                f"Lower {setting(key)}."
            )

    def hidden_states(self, ids: Tensor) -> Tensor:
        """What the output layer sees: `[batch, length]` to `[batch, length, width]`."""
        seen = []

        def intercept(hidden: Tensor) -> Tensor:
            seen.append(hidden)
            return hidden[:, :0]

        self._run(ids, intercept)
        return seen[0]

    def logit_function(self, centred: bool) -> LogitFunction:
        """A map from `[rows, width]` to logits `[rows, vocabulary]`.

        GPT-2's logits lie near −100, where bfloat16 steps by 0.5 and top tokens tie. `centred`
        subtracts their mean first, which leaves the softmax as it is and the steps far finer.
        """
        layer = self.model.get_output_embeddings()
        if not self._logits_are_linear:  # scaled or capped: let the model's own code do it
            one_token = torch.zeros(1, 1, dtype=torch.long, device=self.device)
            return lambda rows: self._run(one_token, lambda _: rows[None])[0]
        weight = layer.weight - layer.weight.mean(0) if centred else layer.weight
        return lambda rows: nn.functional.linear(rows, weight, layer.bias)

    @torch.no_grad()
    def affine_output(self) -> tuple[Tensor, Tensor, float]:
        """`weight`, `bias` and `scale`, such that the logits are scale · weight · h + bias."""
        weight = self._output_weight()
        direction = weight[weight.norm(dim=1).argmax()]
        # From logits of about 1 to logits far beyond any cap.
        probes = direction / direction.norm() ** 2 * weight.new_tensor([0, 1, 30, 1000])[:, None]
        one_token = torch.zeros(1, 1, dtype=torch.long, device=self.device)
        logits = self._run(one_token, lambda _: probes[None])[0]
        # On the CPU, since Apple's GPUs have no float64.
        logits = logits.cpu().double()
        linear = nn.functional.linear(probes, weight).cpu().double()
        scale = ((logits - logits[0])[-1] @ linear[-1] / linear[-1].square().sum()).item()
        residue = (logits - logits[0] - scale * linear).norm(dim=1)
        if not (residue <= 0.02 * logits.norm(dim=1)).all():
            settings = self.model.config.get_text_config(decoder=True).to_dict().items()
            keys = [key for key, value in settings if value and _SOFT_CAP.search(key)]
            cause = f"has soft-capped logits ({keys[0]})" if keys else "changes its logits"
            raise InputError(
                f"the model {cause} after its output layer, so its predictions are no exponential "
                "family and the closed form does not hold. Choose a model with plain logits."
            )
        return weight, logits[0], 1.0 if torch.equal(logits, linear) else scale

    def of_logits(
        self,
        measure: Callable[[Tensor, Tensor], Result],
        to_logits: LogitFunction,
        hidden: Tensor,
        targets: Tensor,
    ) -> list[Result]:
        """`measure` of float32 logits and their targets, a few rows at a time.

        On a CPU they come in slices that stay in its cache. Those are too small for threads to
        share, so each thread takes whole ones.
        """
        step = self.rows_at_once
        results: list[Result] = []
        small = max(2, LOGITS_IN_CPU_CACHE // self.vocabulary) if hidden.is_cpu else step
        threads = torch.get_num_threads()
        with ThreadPoolExecutor(threads, initializer=_keep_to_this_thread) as pool:
            mapped = pool.map if threads > 1 and hidden.is_cpu else map
            for rows, wanted in zip(hidden.split(step), targets.split(step), strict=True):
                slices = zip(to_logits(rows).split(small), wanted.split(small), strict=True)
                results += mapped(lambda pair: measure(pair[0].float(), pair[1]), slices)
        return results

    def _output_weight(self) -> Tensor:
        """`[vocabulary, width]`. A layer with an adapter holds only part of it in its `weight`."""
        layer = self.model.get_output_embeddings()
        if type(layer) is nn.Linear:
            return layer.weight.detach()
        axes = torch.eye(self.width, dtype=self.model.dtype, device=layer.weight.device)
        weight: Tensor = (layer(axes) - layer(torch.zeros_like(axes[:1]))).T
        return weight.contiguous()

    def _run(self, ids: Tensor, before_output: Callable[[Tensor], Tensor]) -> Tensor:
        layer = self.model.get_output_embeddings()
        with layer.register_forward_pre_hook(lambda _, inputs: before_output(inputs[0])):
            return self.model(ids, use_cache=False).logits

    @torch.no_grad()
    def _checked_causal(self, name: str) -> "Backbone":
        same_start = torch.tensor([[0, 1], [0, 2]], device=self.device)
        first, second = self.hidden_states(same_start)[:, 0].float()
        if (first - second).norm() > 0.02 * first.norm():
            raise InputError(
                f"{name} sees later tokens, so it is not causal. Choose a causal model."
            )
        return self
