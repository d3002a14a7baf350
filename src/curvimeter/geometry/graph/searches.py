"""Choose how the shortest-path searches run: from which side, in which order, and how far at once.

No choice changes a distance.
"""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvimeter.geometry.graph.distance_kernel import LANES, Arcs, Plan, fill_distances, new_search
from curvimeter.progress import progress
from curvimeter.threads import blocks, run_threaded

STAGES = 10  # in which a local search widens its horizon
# Searches are *local* if those that are tried reach less than this share of the nodes.
LOCAL_SHARE, TRIED, FEWEST_SOURCES = 1 / 8, 3, 1000


@dataclass(frozen=True)
class Searcher:
    near: Arcs
    far: Arcs
    threads: int

    def fill(self, plan: Plan, distances: np.ndarray) -> None:
        """Fill the rows that `plan` lists, from whichever side takes fewer searches."""
        near, far = self.near, self.far
        plan = plan._replace(far=plan.far[: plan.first_row.max() + 1])
        sources, stages = np.flatnonzero(plan.first_row >= 0), 1
        hubs = plan.far[np.diff(plan.far, prepend=-1) != 0]
        backwards = bool(np.diff(far.starts)[hubs].sum() < len(sources))
        if backwards:
            members = [far.members[far.starts[hub] : far.starts[hub + 1]] for hub in hubs]
            sources = np.unique(np.concatenate(members)).astype(np.int64)
            plan.radius[:] = plan.radius.max()
        elif len(sources) >= FEWEST_SOURCES and self._are_local(plan, sources, distances):
            # Sources that lie together then share their work.
            sources, stages = self._tour[plan.first_row[self._tour] >= 0], STAGES
        scratch = threading.local()

        def search(batch: slice) -> None:
            if not hasattr(scratch, "search"):
                scratch.search = new_search(len(plan.radius))
            together = sources[batch]
            fill_distances(near, far, plan, scratch.search, together, backwards, stages, distances)
            bar.update(len(together))

        with progress(None, "shortest paths", total=len(sources), leave=False) as bar:
            run_threaded(search, blocks(len(sources), 16 * LANES), self.threads)

    def _are_local(self, plan: Plan, sources: np.ndarray, distances: np.ndarray) -> bool:
        """As in a mesh or a neighbour graph of few dimensions, and not in a small world."""
        nodes = len(plan.radius)
        search = new_search(nodes)
        reached = [
            fill_distances(self.near, self.far, plan, search, part[:1], False, STAGES, distances)
            for part in np.array_split(sources, TRIED + 1)[1:]
        ]
        return bool(np.median(reached) < LOCAL_SHARE * nodes)

    @cached_property
    def _tour(self) -> np.ndarray:
        """Every node, in the order of a walk around the minimum spanning tree."""
        from scipy.sparse import csr_array, eye_array
        from scipy.sparse.csgraph import depth_first_order, minimum_spanning_tree

        starts, members, lengths = self.far
        nodes = len(starts) - 1
        arcs = csr_array((lengths / lengths.max() + 1, members, starts), (nodes, nodes))
        joined = arcs + 3 * eye_array(nodes, k=1)  # longer arcs, which only link its components
        walk = depth_first_order(minimum_spanning_tree(joined), 0, False, False)
        return np.asarray(walk, np.int64)
