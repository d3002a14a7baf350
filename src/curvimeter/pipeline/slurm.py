"""Choose how Snakemake asks Slurm about its jobs. It waits for ever for one that gets no answer."""

import re
import subprocess

from curvimeter.errors import InputError

_LONGEST_PAUSE = 180  # seconds between two questions, in Snakemake's plugin


def status_command(chosen: str | None) -> str | None:
    """The command to ask with: `squeue` on a cluster without accounting, or else the `chosen`.

    `sacct` remembers every job, but needs accounting. `squeue` soon forgets one that ended.
    """
    try:
        command = ["scontrol", "show", "config"]
        shown = subprocess.run(command, capture_output=True, text=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return chosen
    settings = dict(re.findall(r"^(\w+) *= (\S+)", shown, re.MULTILINE))
    if "slurmdbd" in settings.get("AccountingStorageType", "slurmdbd"):
        return chosen
    age = int(settings.get("MinJobAge", 300))
    if age <= _LONGEST_PAUSE:
        raise InputError(
            f"this cluster has no accounting and its MinJobAge is {age}, so Snakemake could miss "
            "the end of a job and wait for ever. Have MinJobAge set to 300, or run "
            "`snakemake -j8 all` inside one allocation."
        )
    return "squeue"
