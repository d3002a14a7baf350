"""Run a backbone over windows and keep what the heads need."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy.interpolate import CubicSpline
from torch import Tensor

from curvimeter.errors import InputError
from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.backbones.identity import weights_digest
from curvimeter.models.features.logit_statistics import logit_statistics, with_context
from curvimeter.models.features.store import Features, record_type
from curvimeter.progress import progress
from curvimeter.text.window_store import PADDING, first_tokens, predictions_in

TOKENS_AT_ONCE = 2048
LOG_TEMPERATURES = np.log([0.25, 0.5, 0.7, 0.85, 1, 1.15, 1.4, 2, 4])


def unpadded(ids: np.ndarray, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Inputs `[batch, length]`, the mask of real predictions, and their targets `[rows]`.

    Padding is on the right, where a causal model cannot see it, so it needs no attention mask.
    """
    longest = (ids != PADDING).sum(axis=1).max()
    tokens = torch.from_numpy(ids[:, :longest].astype(np.int64)).to(device)
    valid = tokens[:, 1:] != PADDING
    return tokens[:, :-1].clamp_min(0), valid, tokens[:, 1:][valid]


def _tempered_losses(logits: Tensor, targets: Tensor) -> list[float]:
    """The summed next-token loss at each temperature of the grid."""
    return [
        float(torch.nn.functional.cross_entropy(logits / temperature, targets, reduction="sum"))
        for temperature in np.exp(LOG_TEMPERATURES)
    ]


class Extractor:
    def __init__(self, backbone: Backbone) -> None:
        self.backbone = backbone
        self.temperature = 1.0
        with torch.no_grad():
            self._to_logits = backbone.logit_function(centred=True)

    def _batches(self, windows: np.ndarray) -> Iterator[tuple[np.ndarray, Tensor, Tensor, Tensor]]:
        """Each batch of windows, with its hidden states `[rows, width]`, mask and targets."""
        step = max(1, TOKENS_AT_ONCE // predictions_in(windows).max())
        for start in range(0, len(windows), step):
            batch = windows[start : start + step]
            inputs, valid, targets = unpadded(batch["ids"], self.backbone.device)
            yield batch, self.backbone.hidden_states(inputs)[valid], valid, targets

    @torch.no_grad()
    def fit_temperature(self, windows: np.ndarray) -> None:
        """Minimise next-token log loss, through a spline over a grid: logits are never kept."""
        losses = np.zeros(len(LOG_TEMPERATURES))
        for _, hidden, _, targets in self._batches(windows):
            by_chunk = self.backbone.of_logits(_tempered_losses, self._to_logits, hidden, targets)
            losses += np.sum(by_chunk, axis=0)
        # The loss is convex and smooth in 1/T, so that is the spline's axis.
        inverse = np.exp(-LOG_TEMPERATURES)[::-1]
        fine = np.linspace(inverse[0], inverse[-1], 3751)
        spline = CubicSpline(inverse, np.nan_to_num(losses[::-1]))
        self.temperature = 1 / fine[spline(fine).argmin()]

    @torch.no_grad()
    def features(self, windows: np.ndarray) -> Iterator[Features]:
        for batch, hidden, valid, targets in self._batches(windows):
            statistics = partial(logit_statistics, temperature=self.temperature)
            parts = self.backbone.of_logits(statistics, self._to_logits, hidden, targets)
            records = np.zeros(len(hidden), record_type(self.backbone.width))
            columns = with_context(parts, valid) | {"hidden": hidden}
            for name, values in columns.items():
                records[name] = values.float().cpu().numpy()
            if not np.isfinite(records["hidden"]).all():
                raise InputError("the model's hidden states are not finite. Check its weights.")
            records["document"] = np.repeat(batch["document"], predictions_in(batch))
            records["temperature"] = self.temperature
            records["precision"] = self.backbone.precision
            yield records


def write_features(
    path: Path, backbone: Backbone, windows: dict[str, np.ndarray], max_train_tokens: int
) -> None:
    chosen = windows | {"train": first_tokens(windows["train"], max_train_tokens)}
    backbone.check_window(chosen["train"]["ids"].shape[1] - 1, "model.window")
    total = sum(int(predictions_in(part).sum()) for part in chosen.values())
    extractor = Extractor(backbone)
    extractor.fit_temperature(chosen["validation"])
    dtype = record_type(backbone.width)
    weights = weights_digest(backbone)
    with path.open("wb") as stream, progress(None, "features", total=total, unit_scale=True) as bar:
        header = {"descr": dtype.descr, "fortran_order": False, "shape": (total,)}
        np.lib.format.write_array_header_1_0(stream, header)
        for split, part in enumerate(chosen.values()):
            for records in extractor.features(part):
                records["split"] = split
                records["weights"] = weights
                stream.write(records.tobytes())
                bar.update(len(records))
