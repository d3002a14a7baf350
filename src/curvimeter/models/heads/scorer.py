"""Use a trained branch on new text."""

import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from tokenizers import Tokenizer

from curvimeter.errors import InputError
from curvimeter.geometry.riemann.curvature import scalar_curvature
from curvimeter.geometry.riemann.learned import AnchoredMetric, FisherMetric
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

_TEXT_IN_A_MESSAGE = "the text"


class _Block(NamedTuple):
    """As much of a passage as the model reads at once."""

    offset: int  # of its first token, among the tokens of all passages
    ids: list[int]  # any start token, its tokens, and a target for the last of them


class Scorer:
    """Scores text with a trained branch. `load_scorer` makes one.

    `metric` is the learnt metric, which maps points `[..., 5]` to matrices `[..., 5, 5]`.
    """

    metric: AnchoredMetric | FisherMetric

    def __init__(
        self, checkpoint: Checkpoint, backbone: Backbone, tokenizer: Tokenizer, mixed: bool = False
    ) -> None:
        self._checkpoint = checkpoint
        self._tokenizer = tokenizer
        self._mixed = mixed
        self._extractor = Extractor(backbone.to(best_device()))
        # The backbone hands its states over through a hook, which another thread would set off.
        self._backbone_lock = threading.Lock()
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
        passages = [] if isinstance(texts, str) else [self._encoded(text) for text in texts]
        if not passages:
            raise InputError("there are no passages. Give a list of texts.")
        spelling = Spelling(self._tokenizer)
        for text in texts:
            spelling.watch(text)
        spelling.check(_TEXT_IN_A_MESSAGE)

        start_token = self._checkpoint.model.get("start_token")
        start = [] if start_token is None else [start_token]
        sizes = np.array([len(ids) for ids in passages])
        offsets = sizes.cumsum() - sizes
        blocks = self._blocks(passages, offsets, start)

        # A state predicts the next token, so the last one needs a spare entry.
        surprisal = np.full(sizes.sum() + 1, np.nan, np.float32)
        surprisal_after_start = np.full_like(surprisal, np.nan)
        tables = []
        device = self._extractor.backbone.device.type
        with self._backbone_lock, torch.autocast(device, torch.bfloat16, self._mixed):
            for features in self._features(blocks):
                rows = features["document"] + features["position"].astype(int) - len(start)
                is_text = features["position"] >= len(start)
                surprisal[rows[is_text] + 1] = features["surprisal"][is_text]
                surprisal_after_start[rows[~is_text] + 1] = features["surprisal"][~is_text]
                tables.append(self._rows(features[is_text]).set_index(rows[is_text]))
        # A passage's first token does not follow the passage before it.
        surprisal[offsets] = surprisal_after_start[offsets]

        all_ids = np.concatenate(passages)
        distinct, place_in_distinct = np.unique(all_ids, return_inverse=True)
        distinct_texts = np.array(tokenizing.token_texts(self._tokenizer, distinct), object)
        tokens = {
            "document": np.arange(len(passages)).repeat(sizes),
            "position": np.arange(len(all_ids)) - offsets.repeat(sizes),
            "token": distinct_texts[place_in_distinct].tolist(),
        }
        return pd.DataFrame(tokens).join(pd.concat(tables)).assign(surprisal=surprisal[:-1])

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
        ids = []
        for piece in tokenizing.pieces(text):
            ids += tokenizing.encode(self._tokenizer, piece)
        if not ids:
            raise InputError("the text is empty. Give some to score.")
        return ids

    def _blocks(
        self, passages: list[list[int]], offsets: np.ndarray, start: list[int]
    ) -> list[_Block]:
        """Cut the passages to the model's window. The longest come first, to spare padding."""
        window = self._checkpoint.model["window"]
        # A block's last token is read here, not only predicted, so it needs a place in the context.
        step = window - 1 if start and window == self._extractor.backbone.context else window
        blocks = []
        for offset, ids in zip(offsets, passages, strict=True):
            for first in range(0, len(ids), step):
                end = first + step
                target = ids[end] if end < len(ids) else 0
                blocks.append(_Block(offset + first, [*start, *ids[first:end], target]))
        return sorted(blocks, key=lambda block: -len(block.ids))

    def _features(self, blocks: list[_Block]) -> Iterator[Features]:
        """The features of blocks that come longest first. `document` holds a block's offset."""
        done = 0
        with progress(None, "scoring", total=len(blocks)) as bar:
            while done < len(blocks):
                length = len(blocks[done].ids) - 1
                batch = blocks[done : done + max(1, TOKENS_AT_ONCE // length)]
                windows = np.zeros(len(batch), window_type(length))
                windows["ids"] = PADDING
                for row, block in enumerate(batch):
                    windows["document"][row] = block.offset
                    windows["ids"][row, : len(block.ids)] = block.ids
                yield from self._extractor.features(windows)
                done += len(batch)
                bar.update(len(batch))

    @torch.autocast("cpu", enabled=False)
    def _rows(self, features: Features) -> pd.DataFrame:
        """The columns of `score` that come from a token's state."""
        checkpoint = self._checkpoint
        points, confidence = locate(checkpoint.head, checkpoint.reference, features)
        coordinates = {f"x{axis}": values for axis, values in enumerate(points.numpy().T, 1)}
        curvature = scalar_curvature(self.metric, points).numpy()
        distances = checkpoint.reference.distances_of(features)
        quantiles = checkpoint.distance_quantiles.numpy()
        return pd.DataFrame(
            {
                **coordinates,
                "confidence": confidence.numpy(),
                "softmax_confidence": features["profile"][:, 0].copy(),
                "curvature": curvature * checkpoint.squared_median_distance,
                "ood_score": np.interp(distances, quantiles, np.linspace(0, 1, len(quantiles))),
            }
        )


def load_scorer(
    checkpoint: str | os.PathLike[str], model: str | os.PathLike[str] | None = None
) -> Scorer:
    """Open a branch's `checkpoint.safetensors`, or its folder.

    A trained backbone is inside the checkpoint. A frozen one is loaded at the revision that the
    head saw, or from `model` if it has moved. It runs in the precision that the head saw.
    """
    path = expanded(checkpoint)
    path = path / "checkpoint.safetensors" if path.is_dir() else path
    stored = Checkpoint.load(path, with_backbone=True)
    described = stored.model
    precision = described["precision"]
    trained = "config" in described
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
    # A study names a local model from its root, which is four levels above a checkpoint.
    in_study = Path(os.path.normpath(path.absolute() / "../../../.." / reference.name))
    if not (model or reference.revision) and in_study.is_dir():
        reference = ModelRef(str(in_study))
    backbone = Backbone.pretrained(reference, precision)
    tokenizer = tokenizing.load_tokenizer(reference.file("tokenizer.json"))
    _check_same_model(stored, path, reference, backbone, tokenizer)
    return Scorer(stored, backbone, tokenizer)


def _check_same_model(
    stored: Checkpoint, path: Path, reference: ModelRef, backbone: Backbone, tokenizer: Tokenizer
) -> None:
    """Refuse a model other than the head's. A checkpoint without digests tells only by sizes."""
    stored_weights = stored.model.get("weights")
    stored_tokenizer = stored.model.get("tokenizer_digest")
    if backbone.width != len(stored.reference.hidden_mean):
        cause = "its width differs"
    elif stored_weights and stored_weights != weights_digest(backbone):
        cause = "its weights differ"
    elif tokenizer.get_vocab_size() != stored.model["vocabulary"] or (
        stored_tokenizer and stored_tokenizer != tokenizing.tokenizer_digest(tokenizer)
    ):
        cause = "its tokenizer differs"
    else:
        return
    raise InputError(
        f"{reference.name} is not the model that {path} was trained on: {cause}. "
        f"Use {stored.model['name']} as it was, or train the head again."
    )
