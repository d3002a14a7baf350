"""What the control stages share."""

import zlib

import numpy as np

from curvimeter.graphs.nulls import Procedure
from curvimeter.pipeline.runner import Work


def procedure(work: Work) -> Procedure:
    return Procedure(work.params.curvature.alpha, **work.params.communities.model_dump())


def generators(work: Work, purpose: str, count: int) -> list[np.random.Generator]:
    """A stream for each replicate, so that adding replicates keeps the earlier ones."""
    return np.random.default_rng([work.params.seed, zlib.crc32(purpose.encode())]).spawn(count)
