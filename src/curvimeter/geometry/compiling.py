"""How kernels are compiled, and a notice for the first call, which waits for that."""

from typing import Any

import numpy as np
from numba import njit
from numba.core import event

from curvimeter.io.notes import log
from curvimeter.kernels import kernel

# For kernels that allocate nothing, so reference counting (atomic, and dear in inner loops) is off.
inlined: Any = njit(nogil=True, _nrt=False, error_model="numpy", forceinline=True)
compiled: Any = kernel(_nrt=False, error_model="numpy")
unsigned: Any = np.uint64  # such an index spares numba's test for a negative one


class _Notice(event.Listener):
    """Warns once, when the first of this package's kernels starts to compile."""

    said = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].__module__ or ""  # code from `exec` has none
        if not self.said and module.startswith("curvimeter."):
            self.said = True
            log.warning("compiling, for up to half a minute; later runs load the result")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())
