"""Token positions from the PMI matrix."""

import numpy as np
from scipy import sparse

from curvimeter.files.results import write_json
from curvimeter.pipeline.runner import Work
from curvimeter.text.positions import svd_positions


def run(work: Work) -> None:
    pmi = sparse.load_npz(work.input("pmi"))
    positions, explained = svd_positions(pmi, work.params.svd.dimensions, work.params.seed)
    np.save(work.output["svd"], positions)
    write_json(work.output["svd_summary"], {"explained_variance": explained})
