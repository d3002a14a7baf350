"""Use a trained branch on new text."""

import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from tokenizers import Tokenizer

from curvimeter.errors import InputError
from curvimeter.geometry.riemann.curvature import scalar_curvature
from curvimeter.io.hub import ModelRef
from curvimeter.io.paths import expanded
from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.backbones.devices import best_device, resolve_precision
from curvimeter.models.backbones.identity import weights_digest
from curvimeter.models.features.extraction import TOKENS_AT_ONCE, Extractor
from curvimeter.models.features.store import Features
from curvimeter.models.heads.checkpoints import Checkpoint, restore
from curvimeter.models.heads.fitting import locate
from curvimeter.progress import progress
from curvimeter.text import tokenizing
from curvimeter.text.spelling import Spelling
from curvimeter.text.window_store import PADDING, window_type


class Scorer:
    """Made by `load_scorer`."""

    def __init__(
        self, checkpoint: Checkpoint, backbone: Backbone, tokenizer: Tokenizer, mixed: bool = False
    ) -> None:
        self._checkpoint, self._tokenizer, self._mixed = checkpoint, tokenizer, mixed
        self._extractor = Extractor(backbone.to(best_device()))
        # The backbone hands its states over through a hook, which another thread would set off.
        self._turn = threading.Lock()
        self.metric = checkpoint.head.metric

    def score(self, text: str) -> pd.DataFrame:
        """A row a token, for the model's state after reading it.

        `x1` to `x5` are its coordinates. `confidence` and `softmax_confidence` concern the next
        token. `curvature` is scalar curvature in the verdict's units. `ood_score` is the share of
        validation tokens whose state lies nearer to the training states: it detects text of another
        kind, and misses gibberish. `surprisal`, in nats, is how unexpected the token itself was: it
        detects gibberish. A first token has none, unless a start token precedes it.
        """
        return self.score_passages([text]).drop(columns=["document", "position"])

    def score_passages(self, texts: Sequence[str]) -> pd.DataFrame:
        """`score` for many texts at once, with each token's `document` and `position`."""
        if isinstance(texts, str) or not (ids := list(map(self._encoded, texts))):
            raise InputError("there are no passages. Give a list of texts.")
        spelling = Spelling(self._tokenizer)
        for text in texts:
            spelling.watch(text)
        spelling.check("the text")
        length, token = self._checkpoint.model["window"], self._checkpoint.model.get("start_token")
        start = [] if token is None else [token]
        # A block's last token is read here, not only predicted, so it needs a place in the context.
        step = length - 1 if start and length == self._extractor.backbone.context else length
        sizes = np.array(list(map(len, ids)))
        firsts = sizes.cumsum() - sizes
        blocks = [  # where each begins, and its tokens with a target for the last
            (first + at, [*start, *own[at : at + step], *(own[at + step : at + step + 1] or [0])])
            for first, own in zip(firsts, ids, strict=True)
            for at in range(0, len(own), step)
        ]
        blocks.sort(key=lambda block: -len(block[1]))  # so that little padding is read
        surprisal, tables = np.full(sizes.sum() + 1, np.nan, np.float32), []
        opening = np.full_like(surprisal, np.nan)
        device = self._extractor.backbone.device.type
        with self._turn, torch.autocast(device, torch.bfloat16, self._mixed):
            for features in self._features(blocks):
                rows = features["document"] + features["position"].astype(int) - len(start)
                read = features["position"] >= len(start)
                surprisal[rows[read] + 1] = features["surprisal"][read]
                opening[rows[~read] + 1] = features["surprisal"][~read]
                tables.append(self._rows(features[read]).set_index(rows[read]))
        surprisal[firsts] = opening[firsts]
        flat = np.concatenate(ids)
        used, place = np.unique(flat, return_inverse=True)
        head = {
            "document": np.arange(len(ids)).repeat(sizes),
            "position": np.arange(len(flat)) - firsts.repeat(sizes),
            "token": np.array(tokenizing.token_texts(self._tokenizer, used), object)[
                place
            ].tolist(),
        }
        return pd.DataFrame(head).join(pd.concat(tables)).assign(surprisal=surprisal[:-1])

    def summarise(self, texts: Sequence[str]) -> pd.DataFrame:
        """A row a passage: its opening, `tokens`, median curvature and mean scores."""
        means = dict.fromkeys(
            ("confidence", "softmax_confidence", "ood_score", "surprisal"), "mean"
        )
        passages = self.score_passages(texts).groupby("document")
        table = passages.agg({"token": "size", **means, "curvature": "median"}).reset_index()
        table.insert(1, "opening", [text[:60] for text in texts])
        return table.rename(columns={"token": "tokens"})

    def _encoded(self, text: str) -> list[int]:
        tokenizing.check_text(text)
        pieces = (tokenizing.encode(self._tokenizer, piece) for piece in tokenizing.pieces(text))
        if not (ids := [token for piece in pieces for token in piece]):
            raise InputError("the text is empty. Give some to score.")
        return ids

    def _features(self, blocks: list[tuple[int, list[int]]]) -> Iterator[Features]:
        """Of blocks from the longest down. `document` holds where each begins."""
        at = 0
        with progress(None, "scoring", total=len(blocks)) as bar:
            while at < len(blocks):
                length = len(blocks[at][1]) - 1
                batch = blocks[at : at + max(1, TOKENS_AT_ONCE // length)]
                windows = np.zeros(len(batch), window_type(length))
                windows["ids"], at = PADDING, at + len(batch)
                for row, (first, ids) in enumerate(batch):
                    windows["document"][row], windows["ids"][row, : len(ids)] = first, ids
                yield from self._extractor.features(windows)
                bar.update(len(batch))

    @torch.autocast("cpu", enabled=False)
    def _rows(self, features: Features) -> pd.DataFrame:
        checkpoint = self._checkpoint
        points, confidence = locate(checkpoint.head, checkpoint.reference, features)
        quantiles = checkpoint.distance_quantiles.numpy()
        return pd.DataFrame(
            {
                **{f"x{axis}": values for axis, values in enumerate(points.numpy().T, 1)},
                "confidence": confidence.numpy(),
                "softmax_confidence": features["profile"][:, 0].copy(),
                "curvature": scalar_curvature(self.metric, points).numpy()
                * checkpoint.squared_median_distance,
                "ood_score": np.interp(
                    checkpoint.reference.distances_of(features),
                    quantiles,
                    np.linspace(0, 1, len(quantiles)),
                ),
            }
        )


def load_scorer(checkpoint: str | os.PathLike[str], model: str | None = None) -> Scorer:
    """Open a branch's `checkpoint.safetensors`, or its folder.

    A trained backbone is inside the checkpoint. A frozen one is loaded at the revision that the
    head saw, or from `model` if it has moved. It runs in the precision that the head saw.
    """
    path = expanded(checkpoint)
    path = path / "checkpoint.safetensors" if path.is_dir() else path
    stored = Checkpoint.load(path, with_backbone=True)
    described = stored.model
    precision, trained = described["precision"], "config" in described
    # A checkpoint without this key is older, and its precision may not be the one that was used.
    if "start_token" not in described and precision != "float32":
        precision = "float32" if trained else resolve_precision("auto")
    if trained:
        if model:
            raise InputError(f"{path} holds its own trained backbone. Name no model beside it.")
        backbone = Backbone.untrained(described["config"])
        restore(backbone, stored.backbone, path)
        stored.backbone = {}
        tokenizer = tokenizing.as_plain_text(Tokenizer.from_str(described["tokenizer"]))
        return Scorer(stored, backbone, tokenizer, mixed=precision == "bfloat16")
    reference = (
        ModelRef(str(model)) if model else ModelRef(described["name"], described["revision"])
    )
    in_study = Path(os.path.normpath(path.absolute() / "../../../.." / reference.name))
    if not (model or reference.revision) and in_study.is_dir():
        reference = ModelRef(str(in_study))
    backbone = Backbone.pretrained(reference, precision)
    tokenizer = tokenizing.load_tokenizer(reference.file("tokenizer.json"))
    if changed := _what_changed(stored, backbone, tokenizer):
        raise InputError(
            f"{reference.name} is not the model that {path} was trained on: its {changed}. "
            f"Use {described['name']} as it was, or train the head again."
        )
    return Scorer(stored, backbone, tokenizer)


def _what_changed(stored: Checkpoint, backbone: Backbone, tokenizer: Tokenizer) -> str | None:
    """A checkpoint without digests can vouch only for the sizes."""
    weights, words = stored.model.get("weights"), stored.model.get("tokenizer_digest")
    if backbone.width != len(stored.reference.hidden_mean):
        return "width differs"
    if weights and weights != weights_digest(backbone):
        return "weights differ"
    if tokenizer.get_vocab_size() != stored.model["vocabulary"] or (
        words and words != tokenizing.tokenizer_digest(tokenizer)
    ):
        return "tokenizer differs"
    return None
