"""What happens before any job, under Snakemake or DVC."""

from collections.abc import Iterable, Mapping

from curvimeter.errors import located
from curvimeter.io.hub_repository import is_commit
from curvimeter.pipeline import history, plan, pulled, sharing
from curvimeter.pipeline.hashing import save_hashes
from curvimeter.pipeline.jobs import Job
from curvimeter.pipeline.ownership import keep_edits
from curvimeter.pipeline.revisions import keep_commits, known_commits


def begin(jobs: Mapping[str, Job], running: Iterable[Job]) -> None:
    """Prepare the study for a run. `running` are those of its `jobs` that may run."""
    sharing.withhold(next(iter(jobs.values())).params)
    running = list(running)
    fix_revisions(running)
    keep_edits(running)
    for job in running:
        history.mark_for_rollback(job)
    save_hashes()


def fetch_for(jobs: Mapping[str, Job], changing: Iterable[str]) -> None:
    """Fetch what a light pull left out, if the `changing` jobs or their followers read it."""
    names = plan.with_followers(jobs, jobs.keys() & set(changing))
    pulled.fetch(read for name in names for read in jobs[name].reads)


def fix_revisions(jobs: Iterable[Job]) -> None:
    """Record today's commit for each hub name that the study has not fixed yet."""
    for job in jobs:
        for place, repository in job.repositories():
            if not is_commit(repository.revision) and str(repository) not in known_commits():
                with located(place):
                    keep_commits({str(repository): repository.commit})
