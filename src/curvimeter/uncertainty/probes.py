"""The published probes and diagnostics, with true geodesics beside them."""

import numpy as np
import torch
from torch import Tensor

from curvimeter.files.results import Json
from curvimeter.manifold.curvature import scalar_curvature
from curvimeter.manifold.geodesics import geodesic
from curvimeter.manifold.metrics import in_float64, metric_variation, segment_length
from curvimeter.uncertainty.checkpoints import Checkpoint
from curvimeter.uncertainty.feature_store import Features
from curvimeter.uncertainty.fitting import locate
from curvimeter.uncertainty.senses import sense_separation

CUBE = (0.0, 1.0)
MAP_CELLS, MAP_TOKENS = 41, 400
# By place in the list of prompts.
PROMPT_PAIRS = {"high_to_low_confidence": (0, 2), "bank": (3, 4), "plant": (5, 6)}


def sentence_rows(features: Features) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last row of each sentence."""
    first = np.flatnonzero(features["position"] == 0)
    return first, np.r_[first[1:], len(features)] - 1


class Prober:
    def __init__(self, checkpoint: Checkpoint, held_out: Features) -> None:
        self.checkpoint, self.unit = checkpoint, checkpoint.head.distance_unit()
        self.metric = in_float64(checkpoint.head.metric)
        self.points, confidence = self.locate(held_out)
        self.diagonal = self.metric(self.points).diagonal(dim1=-2, dim2=-1).mean(0)
        order = confidence.argsort(stable=True)
        # The 95th and 5th percentiles, since the extremes are outliers.
        self.confident, self.unconfident = self.points[
            order[[-1 - len(order) // 20, len(order) // 20]]
        ]

    def locate(self, features: Features) -> tuple[Tensor, Tensor]:
        points, confidence = locate(self.checkpoint.head, self.checkpoint.reference, features)
        return points.double(), confidence

    def diagonal_distance(self, start: Tensor, end: Tensor) -> Tensor:
        """Under the mean of G's diagonal over held-out tokens."""
        return ((end - start) ** 2 @ self.diagonal).sqrt() / self.unit

    def straight_distance(self, start: Tensor, end: Tensor, nodes: int = 5) -> Tensor:
        return segment_length(self.metric, start, end, nodes) / self.unit

    def three_distances(self, start: Tensor, end: Tensor) -> tuple[Json, Tensor]:
        found = geodesic(self.metric, start, end, bounds=CUBE)
        distances = {
            "diagonal": self.diagonal_distance(start, end),
            "straight": found.straight_length / self.unit,
            "geodesic": found.length / self.unit,
            "converged": found.converged,
        }
        return distances, found.path

    def published_diagnostics(self) -> Json:
        ends = self.confident, self.unconfident
        lengths = {nodes: float(self.straight_distance(*ends, nodes)) for nodes in (5, 8, 16)}
        return {
            "metric_variation": metric_variation(self.metric, *ends),
            "quadrature": {
                "lengths": lengths,
                "relative_change": abs(lengths[5] - lengths[16]) / max(lengths[16], 1e-30),
            },
        }

    def prompts(self, features: Features, prompts: list[Json]) -> Json:
        """A sense is read at the last token of the whole sentence, and the rest at the prompt's."""
        points, confidence = self.locate(features)
        first, last = sentence_rows(features)
        rows, states = [], []
        for prompt, start, end in zip(prompts, first, last, strict=True):
            at = start + prompt["position"]
            states.append(points[end if prompt["kind"] == "context_sensitive" else at])
            rows.append(
                {
                    **{key: prompt[key] for key in ("kind", "prompt", "continuation")},
                    "coordinates": states[-1],
                    "confidence": confidence[at],
                    "softmax_confidence": features["profile"][at, 0],
                    "continuation_probability": np.exp(-features["surprisal"][at:end].sum()),
                }
            )
        pairs = {
            name: self.three_distances(states[a], states[b])[0]
            for name, (a, b) in PROMPT_PAIRS.items()
        }
        return {"prompts": rows, "distances": pairs}

    def word_senses(
        self,
        features: Features,
        sentences: list[Json],
        permutations: int,
        generator: np.random.Generator,
    ) -> Json:
        points, _ = self.locate(features)
        first, last = sentence_rows(features)
        words, senses = (
            np.array([sentence[key] for sentence in sentences]) for key in ("word", "sense")
        )
        offset = np.array([-1 if s["position"] is None else s["position"] for s in sentences])
        readings = {
            "sentence_end": (last, np.ones(len(last), bool)),
            "word": (first + offset, offset >= 0),
        }
        distances: Json = {"diagonal": self.diagonal_distance, "metric": self.straight_distance}
        return {
            name: sense_separation(
                points[rows[kept]], words[kept], senses[kept], distances, permutations, generator
            )
            for name, (rows, kept) in readings.items()
        }

    def curvature_map(self) -> Json:
        """Scalar curvature on the plane through a segment and its geodesic's furthest point."""
        distances, path = self.three_distances(self.confident, self.unconfident)
        shifted, cloud = path - self.confident, self.points - self.confident
        along = torch.nn.functional.normalize(shifted[-1], dim=0)
        aside = shifted - torch.outer(shifted @ along, along)
        if aside.norm(dim=1).max() < 1e-4:  # a straight geodesic: show where the tokens spread
            aside = cloud - torch.outer(cloud @ along, along)
        plane = torch.stack(
            [along, torch.nn.functional.normalize(aside[aside.norm(dim=1).argmax()], dim=0)]
        )
        tokens = cloud[:: len(cloud) // MAP_TOKENS + 1] @ plane.T
        drawn = torch.cat([tokens, shifted @ plane.T])
        x, y = (
            torch.linspace(low - 0.03, high + 0.03, MAP_CELLS).double()
            for low, high in zip(drawn.amin(0).tolist(), drawn.amax(0).tolist(), strict=True)
        )
        grid = self.confident + torch.cartesian_prod(y, x).flip(1) @ plane
        values = (
            scalar_curvature(self.metric, grid.clamp(*CUBE))
            * self.checkpoint.squared_median_distance
        )
        values[(grid != grid.clamp(*CUBE)).any(1)] = torch.nan
        return {
            "distances": distances,
            "x": x,
            "y": y,
            "scalar": values.view(MAP_CELLS, MAP_CELLS).round(decimals=4),
            "geodesic": (shifted[::4] @ plane.T).round(decimals=5),
            "tokens": tokens.round(decimals=4),
        }
