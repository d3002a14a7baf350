"""Commands that make or look after a study."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    preset: Annotated[
        str, Option(help="default, tiny, published, tinystories, finetune or 354m.")
    ] = "default",
) -> None:
    """Lay out a study that runs from the installed package. Nothing is overwritten."""
    from curvimeter.commands.layout import lay_out

    lay_out(folder, preset)
    print(f"The study is in {folder}. Edit its params.yaml, and run `snakemake -j8 all` there.")


def upgrade() -> None:
    """Bring the study in this folder to the installed release, keeping its results."""
    from curvimeter.commands.upgrading.study import upgrade_study

    for line in upgrade_study():
        print(line, flush=True)


def verify() -> None:
    """Check every artifact of the study in this folder against its receipt."""
    from curvimeter.pipeline.jobs import all_jobs
    from curvimeter.pipeline.receipts import absent_sources, differences, receipt_of
    from curvimeter.pipeline.releases import check_release
    from curvimeter.pipeline.withheld import is_withheld
    from curvimeter.studies.parameters import load_params

    jobs = all_jobs(params := load_params())
    check_release(params, jobs.values())
    problems = {name: list(differences(job, cached=False)) for name, job in jobs.items()}
    faulty = {name for name, job in jobs.items() if (own := receipt_of(job)) and own.fault}
    adopted = defaultdict(list)
    for name, job in jobs.items():
        if not problems[name] and (wrong := faulty & {own.name for own in job.ancestors}):
            problems[name].append(f"it rests on {min(wrong)}, which must be made again")
        for problem in problems[name]:
            print(f"{name}: {problem}")
        if not problems[name] and (own := receipt_of(job)) and own.adopted:
            adopted[
                f"Made by release {own.release}, and adopted by {own.adopted['release']}"
            ].append(name)
    for origin, names in adopted.items():
        print(f"{origin}: {', '.join(names)}.")
    absent = {str(path) for job in jobs.values() for _, path in absent_sources(job)}
    withheld = sum(is_withheld(job, file) for job in jobs.values() for file in job.stage.files)
    if absent or withheld:
        lacking = ", ".join([*sorted(absent), f"{withheld} withheld results"])
        print(f"Not here, and so taken on their receipts' word: {lacking}.")
    failed = sum(map(bool, problems.values()))
    print(f"{len(jobs) - failed} of {len(jobs)} jobs match their receipts.")
    raise Exit(int(failed > 0))


def backup(remote: Annotated[str, Argument(help="A DVC remote that is not public.")]) -> None:
    """Push every result of the study to a private DVC remote, those with private text too."""
    from curvimeter.pipeline.dvc_adapter import push_everything

    print(f"{push_everything(remote):,} files were pushed to {remote}, which now has everything.")


def pin() -> None:
    """Write the study's hub commits into params.yaml, and its package versions into envs/."""
    from curvimeter.commands.pins import pin_study

    print("\n".join(pin_study()) or "Everything is pinned already.")


def fetch() -> None:
    """Download the study's models and tokenizers, for nodes that have no network."""
    from curvimeter.errors import located
    from curvimeter.pipeline.jobs import all_jobs
    from curvimeter.pipeline.settings import NamesModel, TextSource
    from curvimeter.studies.parameters import load_params

    said = set()
    for job in all_jobs(load_params()).values():
        for place, name in job.settings_of(NamesModel):
            with located(place):
                (model := job.model(name)).file("tokenizer.json")
                model.find("config.json")
                if job.needs.weights:
                    model.folder_with_weights()
            said.add(f"{name} is ready.")
        for place in (
            place
            for place, source in job.settings_of(TextSource)
            if not source.is_local and source.dataset
        ):
            said.add(f"{place} is read from the hub, so its first run needs a network.")
    print(*sorted(said), sep="\n")
