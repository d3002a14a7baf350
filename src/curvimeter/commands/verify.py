from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from curvimeter.errors import AsParams, worded

if TYPE_CHECKING:
    from curvimeter.pipeline.jobs import Job


@worded(AsParams())
def verify(
    against: Annotated[
        str | None,
        Option(metavar="SOURCE", help="Instead, say whether it reproduces this published study."),
    ] = None,
) -> None:
    """Check every artifact of the study in this folder against its receipt."""
    if against is not None:
        from curvimeter.commands.publishing.checking import check_against

        lines, is_reproduced = check_against(against)
        print(*lines, sep="\n")
        raise Exit(0 if is_reproduced else 1)

    from curvimeter.pipeline.jobs import all_jobs
    from curvimeter.pipeline.releases import check_release
    from curvimeter.study.parameters import load_params

    params = load_params()
    jobs = all_jobs(params)
    check_release(params, jobs.values())
    problems = _problems(jobs)
    for name, of_the_job in problems.items():
        for problem in of_the_job:
            print(f"{name}: {problem}")
    matching = [job for name, job in jobs.items() if not problems[name]]
    _say_what_was_adopted(matching)
    _say_what_is_absent(list(jobs.values()))
    print(f"{len(matching)} of {len(jobs)} jobs match their receipts.")
    raise Exit(0 if len(matching) == len(jobs) else 1)


def _problems(jobs: Mapping[str, "Job"]) -> dict[str, list[str]]:
    """By job, each way in which it differs from its receipt, or rests on a result that is wrong."""
    from curvimeter.pipeline.receipts import differences, receipt_of

    receipts = {name: receipt_of(job) for name, job in jobs.items()}
    faulty = {name for name, receipt in receipts.items() if receipt and receipt.fault}
    problems = {}
    for name, job in jobs.items():
        problems[name] = list(differences(job, cached=False))
        faulty_ancestors = faulty & {ancestor.name for ancestor in job.ancestors}
        if faulty_ancestors and not problems[name]:
            problems[name].append(f"it rests on {min(faulty_ancestors)}, which must be made again")
    return problems


def _say_what_was_adopted(jobs: Iterable["Job"]) -> None:
    from curvimeter.pipeline.receipts import receipt_of

    by_releases = defaultdict(list)
    for job in jobs:
        receipt = receipt_of(job)
        if receipt and receipt.adopted:
            by_releases[receipt.release, receipt.adopted["release"]].append(job.name)
    for (maker, adopter), names in by_releases.items():
        print(f"Made by release {maker}, and adopted by {adopter}: {', '.join(names)}.")


def _say_what_is_absent(jobs: list["Job"]) -> None:
    from curvimeter.pipeline.receipts import absent_sources
    from curvimeter.pipeline.withheld import is_withheld

    sources = {str(path) for job in jobs for _, path in absent_sources(job)}
    withheld = sum(is_withheld(job, file) for job in jobs for file in job.stage.files)
    if sources or withheld:
        lacking = ", ".join([*sorted(sources), f"{withheld} withheld results"])
        print(f"Not here, and so taken on their receipts' word: {lacking}.")
