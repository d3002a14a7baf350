"""Score a model's own softmax under the published calibration protocol."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from curvimeter.errors import InputError
from curvimeter.io.hub import ModelRef
from curvimeter.io.notes import Notes
from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.backbones.devices import best_device, resolve_precision
from curvimeter.progress import progress
from curvimeter.stats.calibration import Forecast
from curvimeter.text.drawing import in_their_order
from curvimeter.text.sources import Source
from curvimeter.text.spelling import Spelling
from curvimeter.text.tokenizing import load_tokenizer, start_tokens
from curvimeter.text.windows import published_blocks

ModelScores = dict[str, float | str | None]  # each score by name, and how it was taken


def _outcomes(logits: Tensor, targets: Tensor) -> np.ndarray:
    top, predicted = logits.max(1)
    gap = top - logits.gather(1, targets[:, None])[:, 0]
    total = (logits - top[:, None]).exp_().sum(1)
    confidence, correct, surprisal = 1 / total, (predicted == targets).float(), gap + total.log()
    return torch.stack([confidence, correct, surprisal]).cpu().numpy().copy()


@torch.inference_mode()
def softmax_outcomes(backbone: Backbone, batches: Iterable[Tensor]) -> np.ndarray:
    """`[3, predictions]`: the top probability, whether it was right, and the surprisal."""
    to_logits = backbone.logit_function(centred=False)
    parts = []
    for batch in batches:
        batch = batch.to(backbone.device)
        hidden = backbone.hidden_states(batch[:, :-1]).flatten(0, 1)
        parts += backbone.of_logits(_outcomes, to_logits, hidden, batch[:, 1:].flatten())
    return np.concatenate(parts, axis=1).astype(float)


def score_model(
    model: ModelRef,
    source: Source,
    window: int,
    max_tokens: int | None,
    precision: str,
    seed: int = 0,
) -> ModelScores:
    tokenizer = load_tokenizer(model.file("tokenizer.json"))
    start, spelling = start_tokens(tokenizer), Spelling(tokenizer)
    chosen = in_their_order(source, tokenizer, max_tokens, seed, Notes(source.name))
    documents = spelling.watched(chosen)
    blocks = [np.array(b.ids) for b in published_blocks(documents, tokenizer, window, max_tokens)]
    spelling.check(source.name)
    if not blocks:
        raise InputError(
            f"{source.name} gives fewer than the {window + 1 - len(start)} tokens of one block. "
            "Lower the window, or allow more text."
        )
    backbone = Backbone.pretrained(model, resolve_precision(precision)).to(best_device())
    backbone.check_window(window, "model.window")
    batches = torch.from_numpy(np.stack(blocks)).split(max(1, 2048 // window))
    confidence, correct, surprisal = softmax_outcomes(backbone, progress(batches, model.name))
    return {
        **Forecast(confidence, correct).scores(np.ones(len(correct))),
        "accuracy": correct.mean(),
        "perplexity": np.exp(surprisal.mean()),
        "predictions": len(correct),
        "window": window,
        "start_token": start[0] if start else None,
        "precision": backbone.precision,
    }
