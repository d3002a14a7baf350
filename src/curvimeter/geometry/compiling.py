"""How kernels are compiled, and when a small input does without that."""

from typing import Any

import numpy as np
from numba.core import event
from numba.extending import register_jitable

from curvimeter.io.notes import log
from curvimeter.kernels import kernel

# For kernels that allocate nothing, so reference counting (atomic, and dear in inner loops) is off.
inlined: Any = register_jitable(_nrt=False, error_model="numpy", forceinline=True)
compiled: Any = kernel(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)
unsigned: Any = np.uint64  # such an index spares numba's test for a negative one

INTERPRETED_STEPS = 4_000_000  # for each kernel in a process, or about a second
_steps_so_far: dict[Any, int] = {}


def interpreted_if_small(function: Any, steps: int) -> Any:
    """The kernel as plain Python, while that costs less than loading or compiling it.

    The same code runs either way, so the results are the same to the last bit. `steps` is a rough
    count of the array entries that this call will visit.
    """
    _steps_so_far[function] = _steps_so_far.get(function, 0) + steps
    if function.signatures or _steps_so_far[function] > INTERPRETED_STEPS:
        return function
    return function.py_func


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
