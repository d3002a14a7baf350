"""`curvature_kappa_dist.png`: the published histogram, beside the exact one."""

import numpy as np
from matplotlib.figure import Figure

from curvimeter.report.style import BLUE, KAPPA, ORANGE


def kappa_histogram(
    measures: dict[str, np.ndarray], intra: np.ndarray, sampled: np.ndarray
) -> Figure:
    figure = Figure(figsize=(9, 3.4))
    figure.subplots_adjust(left=0.08, right=0.98, bottom=0.15, top=0.9, wspace=0.22)
    panels = [
        ("dice", sampled, "Dice score (never positive)", "As published: Dice on a sample of edges"),
        ("ollivier", np.ones_like(sampled), KAPPA, "Exact curvature on every edge"),
    ]
    for axes, (name, shown, label, title) in zip(figure.subplots(1, 2), panels, strict=True):
        bins = np.histogram_bin_edges(measures[name][shown], 50)
        for side, kind, colour in (
            ("inside communities", intra, BLUE),
            ("between them", ~intra, ORANGE),
        ):
            counts = np.histogram(measures[name][shown & kind], bins)[0]
            axes.stairs(
                counts / max(counts.sum(), 1),
                bins,
                color=colour,
                lw=1.6,
                label=f"{side} ({counts.sum():,})",
            )
        axes.set(xlabel=label, ylabel="share of edges", title=title)
        axes.margins(y=0.25)
        axes.legend(loc="upper right")
    return figure
