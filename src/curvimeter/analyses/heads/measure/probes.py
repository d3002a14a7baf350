"""The published probes and diagnostics, with true geodesics beside them."""

import numpy as np
import torch
from torch import Tensor

from curvimeter.analyses.heads.measure.senses import Distance, sense_separation
from curvimeter.analyses.heads.records.probe import (
    CurvatureMap,
    Distances,
    PromptReading,
    Quadrature,
    Separation,
)
from curvimeter.analyses.heads.records.windows import Prompt, SenseLabel
from curvimeter.geometry.riemann.curvature import scalar_curvature
from curvimeter.geometry.riemann.geodesics import geodesic
from curvimeter.geometry.riemann.metrics import in_float64, segment_length
from curvimeter.models.features.store import Features
from curvimeter.models.heads.checkpoints import Checkpoint
from curvimeter.models.heads.fitting import locate

CUBE = (0.0, 1.0)
MAP_CELLS, MAP_TOKENS = 41, 400
# By place in the list of prompts.
PROMPT_PAIRS = {"high_to_low_confidence": (0, 2), "bank": (3, 4), "plant": (5, 6)}


def sentence_rows(features: Features) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last row of each sentence."""
    first = np.flatnonzero(features["position"] == 0)
    return first, np.r_[first[1:], len(features)] - 1


class Prober:
    """Distances under one head's metric, in units that its held-out tokens set."""

    def __init__(self, checkpoint: Checkpoint, held_out: Features) -> None:
        self.checkpoint = checkpoint
        self.unit = checkpoint.head.distance_unit()
        self.metric = in_float64(checkpoint.head.metric)
        self.points, confidence = self.locate(held_out)
        self.diagonal = self.metric(self.points).diagonal(dim1=-2, dim2=-1).mean(0)
        order = confidence.argsort(stable=True)
        # The 95th and 5th percentiles, since the extremes are outliers.
        twentieth = len(order) // 20
        self.confident = self.points[order[-1 - twentieth]]
        self.unconfident = self.points[order[twentieth]]

    def locate(self, features: Features) -> tuple[Tensor, Tensor]:
        points, confidence = locate(self.checkpoint.head, self.checkpoint.reference, features)
        return points.double(), confidence

    def diagonal_distance(self, start: Tensor, end: Tensor) -> Tensor:
        """Under the mean of G's diagonal over held-out tokens."""
        return ((end - start) ** 2 @ self.diagonal).sqrt() / self.unit

    def straight_distance(self, start: Tensor, end: Tensor, nodes: int = 5) -> Tensor:
        return segment_length(self.metric, start, end, nodes) / self.unit

    def three_distances(self, start: Tensor, end: Tensor) -> tuple[Distances, Tensor]:
        shortest = geodesic(self.metric, start, end, bounds=CUBE)
        distances: Distances = {
            "diagonal": float(self.diagonal_distance(start, end)),
            "straight": float(shortest.straight_length / self.unit),
            "geodesic": float(shortest.length / self.unit),
            "converged": bool(shortest.converged),
        }
        return distances, shortest.path

    def quadrature(self) -> Quadrature:
        """How much one straight length changes with the number of nodes that integrate it."""
        ends = self.confident, self.unconfident
        lengths = {nodes: float(self.straight_distance(*ends, nodes)) for nodes in (5, 8, 16)}
        change = abs(lengths[5] - lengths[16]) / max(lengths[16], 1e-30)
        return Quadrature(lengths=lengths, relative_change=change)

    def prompts(
        self, features: Features, prompts: list[Prompt]
    ) -> tuple[list[PromptReading], dict[str, Distances]]:
        """A sense is read at the last token of the whole sentence, and the rest at the prompt's."""
        points, confidence = self.locate(features)
        first, last = sentence_rows(features)
        rows, states = [], []
        for prompt, start, end in zip(prompts, first, last, strict=True):
            prompt_end = start + prompt["position"]
            states.append(points[end if prompt["kind"] == "context_sensitive" else prompt_end])
            reading: PromptReading = {
                "kind": prompt["kind"],
                "prompt": prompt["prompt"],
                "continuation": prompt["continuation"],
                "coordinates": states[-1].tolist(),
                "confidence": float(confidence[prompt_end]),
                "softmax_confidence": features["profile"][prompt_end, 0],
                "continuation_probability": np.exp(-features["surprisal"][prompt_end:end].sum()),
            }
            rows.append(reading)
        pairs = {
            name: self.three_distances(states[a], states[b])[0]
            for name, (a, b) in PROMPT_PAIRS.items()
        }
        return rows, pairs

    def word_senses(
        self,
        features: Features,
        sentences: list[SenseLabel],
        permutations: int,
        generator: np.random.Generator,
    ) -> dict[str, Separation | None]:
        points, _ = self.locate(features)
        first, last = sentence_rows(features)
        words, senses = np.transpose([(label["word"], label["sense"]) for label in sentences])
        offset = np.array([-1 if s["position"] is None else s["position"] for s in sentences])
        readings = {
            "sentence_end": (last, np.ones(len(last), bool)),
            "word": (first + offset, offset >= 0),
        }
        distances: dict[str, Distance] = {
            "diagonal": self.diagonal_distance,
            "metric": self.straight_distance,
        }
        return {
            name: sense_separation(
                points[rows[kept]], words[kept], senses[kept], distances, permutations, generator
            )
            for name, (rows, kept) in readings.items()
        }

    def curvature_map(self) -> CurvatureMap:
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
        values = scalar_curvature(self.metric, grid.clamp(*CUBE))
        values = values * self.checkpoint.squared_median_distance
        values[(grid != grid.clamp(*CUBE)).any(1)] = torch.nan
        return {
            "distances": distances,
            "x": x.tolist(),
            "y": y.tolist(),
            "scalar": values.view(MAP_CELLS, MAP_CELLS).round(decimals=4).tolist(),
            "geodesic": (shifted[::4] @ plane.T).round(decimals=5).tolist(),
            "tokens": tokens.round(decimals=4).tolist(),
        }
