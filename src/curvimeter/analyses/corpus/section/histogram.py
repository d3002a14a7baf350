"""The article's histogram of Dice scores, beside that of exact curvature."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.report.style import BLUE, KAPPA, ORANGE, our_look, save_figure


def save_histogram(edges: Mapping[str, np.ndarray], path: Path) -> None:
    sampled, intra = edges["sampled"], edges["intra"]
    with our_look():
        figure = Figure(figsize=(9, 3.4))
        figure.subplots_adjust(left=0.08, right=0.98, bottom=0.15, top=0.9, wspace=0.22)
        published, exact = figure.subplots(1, 2)
        _by_side(published, edges["dice"][sampled], intra[sampled])
        published.set(
            xlabel="Dice score (never positive)", title="As published: Dice on a sample of edges"
        )
        _by_side(exact, edges["ollivier"], intra)
        exact.set(xlabel=KAPPA, title="Exact curvature on every edge")
        save_figure(figure, path)


def _by_side(axes: Axes, values: np.ndarray, intra: np.ndarray) -> None:
    bins = np.histogram_bin_edges(values, 50)
    sides = ("inside communities", intra, BLUE), ("between them", ~intra, ORANGE)
    for side, chosen, colour in sides:
        counts, _ = np.histogram(values[chosen], bins)
        shares = counts / max(counts.sum(), 1)
        axes.stairs(shares, bins, color=colour, lw=1.6, label=f"{side} ({counts.sum():,})")
    axes.set_ylabel("share of edges")
    axes.margins(y=0.25)
    axes.legend(loc="upper right")
