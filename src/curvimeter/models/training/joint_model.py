"""A backbone and a head under one loss."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.features.extraction import Extractor, unpadded
from curvimeter.models.features.logit_statistics import Columns, logit_statistics, with_context
from curvimeter.models.features.reference import Reference
from curvimeter.models.heads.heads import Head
from curvimeter.text.window_store import first_tokens

REFERENCE_TOKENS_A_DIMENSION = 4


class JointModel(nn.Module):
    def __init__(self, backbone: Backbone, head: Head, bfloat16: bool) -> None:
        super().__init__()
        self.backbone = backbone
        self.head = head
        self.reference = Reference(backbone.width)
        self.mixed_precision = bfloat16

    def backbone_precision(self) -> torch.autocast:
        return torch.autocast(
            self.backbone.device.type, torch.bfloat16, enabled=self.mixed_precision
        )

    def forward(self, ids: np.ndarray) -> Tensor:
        """The next-token loss and the head's loss, each summed over the predictions."""
        # `inputs` and `valid` are [batch, length]. `targets` is [rows], a row a real prediction.
        inputs, valid, targets = unpadded(ids, self.backbone.device)
        statistics: dict[int, Columns] = {}  # by chunk

        def chunk_loss(states: Tensor, chunk_targets: Tensor, index: int) -> Tensor:
            logits = to_logits(states).float()  # [chunk's rows, vocabulary]
            if index not in statistics:  # the backward pass calls this again
                statistics[index] = logit_statistics(logits, chunk_targets)
            return nn.functional.cross_entropy(logits, chunk_targets, reduction="sum")

        with self.backbone_precision():
            hidden = self.backbone.hidden_states(inputs)[valid]  # [rows, width]
            to_logits = self.backbone.logit_function(centred=True)
            chunk_rows = 2 * self.backbone.rows_at_once
            chunks = zip(hidden.split(chunk_rows), targets.split(chunk_rows), strict=True)
            # Recomputed in the backward pass, so that only one chunk's logits exist at a time.
            next_token_loss = sum(
                checkpoint(chunk_loss, states, chunk_targets, index, use_reentrant=False)
                for index, (states, chunk_targets) in enumerate(chunks)
            )
        with torch.autocast(hidden.device.type, enabled=False):
            columns = with_context(list(statistics.values()), valid) | {"hidden": hidden.float()}
            head_loss = self.head(self.reference.inputs(columns)) * len(targets)
            return torch.stack([torch.as_tensor(next_token_loss), head_loss])  # [2]

    def refresh_reference(self, train: np.ndarray) -> None:
        """Fit the reference again, since the states drift as the backbone learns."""
        sample = first_tokens(train, max(1024, REFERENCE_TOKENS_A_DIMENSION * self.backbone.width))
        self.eval()
        with self.backbone_precision():
            features = np.concatenate(list(Extractor(self.backbone).features(sample)))
        self.reference.fit(features)
