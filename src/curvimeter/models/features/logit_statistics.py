"""What a head may know of a prediction. Only `OUTCOMES` depend on the token being predicted."""

import math

import numpy as np
import torch
from torch import Tensor

BUCKET_ENDS = (1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256, 512, 1024)
BUCKETS = len(BUCKET_ENDS) + 1
RECENT_TOKENS = 8
LOG_2 = math.log(2)
OUTCOMES = ("correct", "surprisal")
Columns = dict[str, Tensor]


def bucketed(top: Tensor) -> Tensor:
    """Sorted leading probabilities `[..., k]` to a profile: rank buckets, then the rest."""
    starts = (0, *BUCKET_ENDS[:-1])
    sums = [top[..., start:end].sum(-1) for start, end in zip(starts, BUCKET_ENDS, strict=True)]
    return torch.stack([*sums, (1 - top.sum(-1)).clamp_min(0)], -1)


@torch.no_grad()
def logit_statistics(logits: Tensor, targets: Tensor, temperature: float | None = None) -> Columns:
    """A column for each statistic of `[rows, vocabulary]` logits and their `[rows]` targets."""
    # In bits, since torch's exp2 can be five times as fast as its exp.
    shifted = (logits - logits.amax(-1, keepdim=True)).div_(LOG_2)
    weight = shifted.exp2()
    total = weight.sum(-1)
    top, likeliest = _leading(weight)
    columns = {
        "profile": bucketed(top / total[:, None]),
        "entropy": total.log() - LOG_2 * weight.mul_(shifted).nansum(-1) / total,
        "correct": (likeliest == targets).float(),
        "surprisal": total.log() - LOG_2 * shifted.gather(1, targets[:, None])[:, 0],
    }
    if temperature:
        columns["tempered_confidence"] = 1 / shifted.div_(temperature).exp2_().sum(-1)
    return columns


def _leading(values: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's largest values, and the place of the first."""
    count = min(BUCKET_ENDS[-1], values.shape[1])
    if not values.is_cpu:
        return values.topk(count).values, values.argmax(-1)
    rows = values.numpy()  # NumPy selects with vector instructions, six times as fast
    top = np.sort(np.partition(rows, -count)[:, -count:])
    return torch.from_numpy(top).flip(1), torch.from_numpy(rows.argmax(-1))


def with_context(parts: list[Columns], valid: Tensor) -> Columns:
    """Join row chunks, and add each row's position and the mean surprisal of its recent context.

    `valid` is the `[batch, length]` mask whose true entries the rows are.
    """
    columns = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
    surprisal = torch.zeros(valid.shape, device=valid.device).masked_scatter(
        valid, columns["surprisal"]
    )
    position = torch.arange(valid.shape[1], device=valid.device).expand_as(valid)
    # Shifted by one: a row's own surprisal belongs to the token that it predicts.
    earlier = torch.nn.functional.pad(surprisal, (RECENT_TOKENS, 0))[:, :-1]
    recent_sum = earlier.unfold(1, RECENT_TOKENS, 1).sum(-1)  # [batch, length]
    recent = (recent_sum / position.clamp(1, RECENT_TOKENS))[valid]  # [rows]
    is_first = position[valid] == 0
    return columns | {
        "position": position[valid].float(),
        "recent_surprisal": torch.where(is_first, columns["entropy"], recent),
    }
