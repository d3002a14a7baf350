from typing import Annotated

from typer import Argument, Exit, Option

from curvimeter.analyses import NAMES
from curvimeter.errors import InputError


def trials(
    analyses: Annotated[
        list[str] | None, Argument(help=f"Any of {', '.join(NAMES)}. By default, all.")
    ] = None,
    runs: Annotated[int | None, Option(min=1, help="At most this many of each case.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    threads: Annotated[int | None, Option(min=1, help="By default, every core.")] = None,
) -> None:
    """Try each headline on planted cases and impostors. Prints false alarms and power."""
    from curvimeter.study.trials import tallies
    from curvimeter.threads import thread_count

    chosen = [name.lower() for name in analyses or NAMES]
    for name in set(chosen) - set(NAMES):
        raise InputError(f'there is no analysis "{name}". Choose from {", ".join(NAMES)}.')
    all_pass = True
    for name in chosen:
        print(f"\n### {name}\n\n| The claim | On | Should say | Said yes |\n|---|---|---|---|")
        for tally in tallies(name, runs, seed, thread_count(threads)):
            truth = "yes" if tally.is_planted else "no"
            count = f"{tally.yes} of {tally.runs}" + ("" if tally.passes else ", which fails")
            print(f"| {tally.claim} | {tally.case} | {truth} | {count} |", flush=True)
            all_pass &= tally.passes
    raise Exit(0 if all_pass else 1)
