"""A model to measure, whether it is still on disk or the caller has loaded it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import torch
from tokenizers import Tokenizer

from curvimeter.io.hub import ModelRef
from curvimeter.io.paths import shown
from curvimeter.models.backbones.chat_template import template_of
from curvimeter.models.backbones.devices import resolve_precision
from curvimeter.text.named_tokenizer import NamedTokenizer
from curvimeter.text.passages import Cutter
from curvimeter.text.tokenizing import check_rows


@dataclass(frozen=True)
class GivenModel:
    weights: Any  # a `ModelRef`, or a loaded model of transformers
    tokenizer: Tokenizer
    label: str
    revisions: dict[str, str]
    precision: str
    device: torch.device
    tokenizer_origin: Any = None

    @classmethod
    def stored(
        cls,
        reference: ModelRef,
        precision: str,
        device: torch.device,
        tokenizer: NamedTokenizer | None = None,
    ) -> Self:
        """With the tokenizer that lies beside the weights, unless another is given."""
        named = tokenizer or NamedTokenizer.of(reference)
        return cls(
            weights=reference,
            tokenizer=named.tokenizer,
            label=reference.label,
            revisions=named.revisions | reference.resolved(),
            precision=resolve_precision(precision, device),
            device=device,
            tokenizer_origin=named.origin,
        )

    @classmethod
    def loaded(cls, model: Any, tokenizer: NamedTokenizer) -> Self:
        """Its weights may have changed since it was loaded, so it is given no hub commit."""
        return cls(
            weights=model,
            tokenizer=tokenizer.tokenizer,
            label=shown(model.name_or_path or type(model).__name__),
            revisions=tokenizer.revisions,
            precision=str(model.dtype).removeprefix("torch."),
            device=model.device,
            tokenizer_origin=tokenizer.origin,
        )

    @property
    def is_stored(self) -> bool:
        return isinstance(self.weights, ModelRef)

    def as_checkpoint(self, revision: str | None) -> Self:
        """Named with its revision, in which alone two checkpoints of one model differ."""
        suffix = f"@{revision}" if revision else ""
        commits = {name + suffix: commit for name, commit in self.revisions.items()}
        return replace(self, label=self.label + suffix, revisions=commits)

    def config(self) -> dict[str, Any]:
        """The contents of its `config.json`, from which an untrained one is built."""
        if self.is_stored:
            return dict(json.loads(self.weights.file("config.json").read_text("utf-8")))
        config = json.loads(self.weights.config.to_json_string(use_diff=False))
        config.pop("quantization_config", None)
        return dict(config)

    def cutter(self, window: int, context: int | None) -> Cutter:
        """What makes its passages."""
        template = partial(template_of, self.tokenizer_origin, self.label)
        return Cutter(self.tokenizer, window, context, template)

    def check_tokenizer_fits(self, model: Any) -> None:
        check_rows(self.tokenizer, len(model.get_input_embeddings().weight), self.label)


@contextmanager
def initialising(seed: int) -> Iterator[None]:
    """Models that are built within get the same weights on any machine, and use up no draws."""
    with torch.random.fork_rng(devices=[]), torch.device("cpu"):
        torch.default_generator.manual_seed(seed)
        yield
