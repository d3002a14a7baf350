"""What tells one model's weights from another's, wherever they are stored."""

import hashlib
import json

import numpy as np
from torch import nn


def weights_digest(model: nn.Module) -> str:
    """Sums over the numbers' bits, so that sharding, renaming and transposing change nothing."""
    sums = np.zeros(2, np.uint64)
    for parameter in model.parameters():
        for part in parameter.detach().flatten().split(2**20):
            bits = part.float().cpu().numpy().view(np.uint32).astype(np.uint64)
            sums += np.array([bits.sum(), bits @ bits], np.uint64)
    return hashlib.sha256(json.dumps(sums.tolist()).encode()).hexdigest()[:16]
