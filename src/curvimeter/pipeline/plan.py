"""Which jobs a run would do, and whether the text that they need is here.

A job is one run of a stage. It is *stale* if anything differs from its *receipt*, the record of
what it last read and wrote. A *withheld* file is one that a pulled study lacks.
"""

from collections.abc import Iterable, Mapping

from curvimeter.errors import InputError
from curvimeter.pipeline import receipts
from curvimeter.pipeline.jobs import Job


def stale(jobs: Mapping[str, Job]) -> list[str]:
    return [name for name, job in jobs.items() if not receipts.holds(job)]


def with_followers(jobs: Mapping[str, Job], changing: Iterable[str]) -> set[str]:
    """These jobs, and all that read their results in turn."""
    names = set(changing)
    for name, job in jobs.items():  # each comes after those that it reads
        if any(earlier.name in names for earlier in job.upstream):
            names.add(name)
    return names


def to_run(jobs: Mapping[str, Job], stale: Iterable[str]) -> set[str]:
    """The stale jobs, all that follow them, and the makers of withheld files that they read."""
    names = set(stale)
    while True:
        count = len(names)
        names = with_followers(jobs, names)
        for job in [jobs[name] for name in names & jobs.keys()]:
            names |= {maker.name for maker, read in job.reads if not maker.path(read).exists()}
        if len(names) == count:
            return names


def check_sources(jobs: Mapping[str, Job]) -> None:
    """Refuse a run that needs an absent source, before Snakemake or DVC deletes any results."""
    lacking = [job for job in jobs.values() if receipts.absent_sources(job)]
    usual = {name: job for name, job in jobs.items() if not job.stage.on_request}
    running = to_run(usual, stale(usual)) if lacking else set()
    for job in lacking:
        if job.name not in running:
            continue
        place, path = receipts.absent_sources(job)[0]
        if not receipts.receipt_of(job):
            receipts.check_sources(job)
        raise InputError(
            f"{place}: {path} is not here, and this change needs it for {job.name}. Put it there "
            "(private text is not published: ask the study's authors), or undo the change."
        )
