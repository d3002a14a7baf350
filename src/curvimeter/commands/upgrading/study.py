"""Bring a study to the installed release.

Each step decides from what is on disk, and writes a file whole. So an upgrade that is run again,
or killed and run again, ends the same. An *adopted* result is one that is kept from an earlier
release, and a *fault* is the reason why another has to be computed again.
"""

from collections.abc import Iterator
from pathlib import Path

from curvimeter.commands.upgrading.params import migrate_params
from curvimeter.commands.upgrading.results import review_results
from curvimeter.commands.upgrading.workflow_files import rewrite_files
from curvimeter.pipeline import plan, receipts, sharing
from curvimeter.pipeline.dvc_adapter import commit_finished, forget
from curvimeter.pipeline.jobs import all_jobs
from curvimeter.pipeline.stage import TEMPLATE
from curvimeter.study.parameters import load_params


def upgrade_study() -> Iterator[str]:
    """Yields a line for each thing that the user should know."""
    yield from migrate_params()
    params = load_params()
    review_results(all_jobs(params, on_request=True))
    jobs = all_jobs(params)
    for name, job in jobs.items():
        if (receipt := receipts.receipt_of(job)) and receipt.fault:
            yield f"{name} is not adopted: release {receipt.release} made it, and {receipt.fault}."
    if Path.cwd() != TEMPLATE.resolve():  # a checkout's files come from Git
        yield from rewrite_files()
    sharing.withhold(params)
    stale = plan.stale(jobs)
    waiting = plan.to_run(jobs, stale)
    commit_finished(jobs)
    if params.private_text:
        forget(waiting)  # their old results may quote it, so they must not be pushed
        yield (
            f"The text of {', '.join(params.private_text)} is private, and is no longer quoted or "
            "pushed. If it may be, give its source `public: true`. If you have published this "
            "study, its remote and Git history may hold that text: see CHANGELOG.md."
        )
    yield f"The study is upgraded, with {len(jobs) - len(waiting)} of {len(jobs)} jobs finished."
    if stale:
        yield f"The next run does {', '.join(stale)}, and whatever those change."
