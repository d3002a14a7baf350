"""Where a backbone runs. Heads and geometry always run on the CPU."""

import os
import random
import sys
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir

import torch
from filelock import FileLock, Timeout

from curvimeter.errors import InputError, setting

_held = ExitStack()  # until the process ends, since its GPU memory is not free before then
_claimed: list[int] = []  # by torch's numbers


def best_device() -> torch.device:
    """Emptying CUDA_VISIBLE_DEVICES does not hide a Mac's GPU, so Accelerate's switch decides."""
    if os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("1", "y", "yes", "t", "true", "on"):
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if torch.accelerator.is_available():
        return torch.accelerator.current_accelerator() or torch.device("cpu")
    return torch.device("cpu")


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. By default torch also counts the emulation on a V100 or T4."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@cache
def claim_gpus(count: int) -> dict[str, str]:
    """Wait for `count` GPUs that no other job of this user holds.

    One is for this process, and is made current. Several are for its children, and it opens none
    of them: in exclusive-process mode a card serves the first process alone. Returns the variables
    that confine a child to them.
    """
    if not count:
        return {}
    kind = best_device().type
    present = 0 if kind == "cpu" else torch.get_device_module(kind).device_count()
    if present < count:
        raise InputError(
            f"{setting('model.gpus')} asks for {count}, but torch {torch.__version__} finds "
            f"{present} here. Lower it or leave it out to use the CPU, or use a machine and a "
            "build of torch with GPUs."
        )
    if kind != "cuda":
        return {}
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = [name.strip() for name in visible.split(",")] if visible else map(str, range(present))
    names = list(names)[:present]
    mine = _lock(names, count)
    if not mine:
        print("waiting for a GPU that another job holds", file=sys.stderr, flush=True)
    while not mine:
        time.sleep(random.SystemRandom().uniform(0.5, 1.5))  # so that two jobs fall out of step
        mine = _lock(names, count)
    _claimed[:] = map(names.index, mine)
    return {"CUDA_VISIBLE_DEVICES": ",".join(mine)}


def use_claimed_gpu() -> None:
    """The first of several, once the children that used them have ended."""
    if _claimed:
        torch.cuda.set_device(_claimed[0])


def _opens(index: int) -> bool:
    """Not if the card is in exclusive-process mode, and a process without our lock has it."""
    try:
        torch.cuda.set_device(index)
        torch.cuda.synchronize(index)  # which needs a context, as choosing the device may not
    except RuntimeError as error:
        if "busy or unavailable" not in str(error):
            raise
        return False
    return True


def _lock(names: list[str], count: int) -> list[str]:
    """All or none, so that two jobs cannot each wait for the other's GPU."""
    # Slurm numbers the GPUs of each allocation from 0.
    scope = f"{os.getuid()}-{os.uname().nodename}-{os.environ.get('SLURM_JOB_ID', '')}"
    mine = []
    with ExitStack() as files:
        for name in names:
            path = Path(gettempdir(), f"curvimeter-gpu-{scope}-{name.replace('/', '-')}")
            with suppress(Timeout), ExitStack() as file:
                file.enter_context(FileLock(path, timeout=0, thread_local=False))
                if count > 1 or _opens(names.index(name)):
                    files.push(file.pop_all())
                    mine.append(name)
            if len(mine) == count:
                _held.push(files.pop_all())
                return mine
    return []


def resolve_precision(precision: str, device: torch.device | None = None) -> str:
    """`auto` is bfloat16 where the hardware has it: emulating it is slower than float32."""
    if precision != "auto":
        return precision
    return "bfloat16" if has_bfloat16(device or best_device()) else "float32"
