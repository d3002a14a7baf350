"""Commands that make or look after a study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    preset: Annotated[str, Option(help="default, tiny, published, finetune or 354m.")] = "default",
) -> None:
    """Lay out a study that runs from the installed package. Nothing is overwritten."""
    from curvimeter.pipeline.layout import lay_out

    lay_out(folder, preset)
    print(f"The study is in {folder}. Edit its params.yaml, and run `snakemake -j8 all` there.")


def verify() -> None:
    """Check every artifact of the study in this folder against its receipt."""
    from curvimeter.pipeline.jobs import all_jobs
    from curvimeter.pipeline.params_file import load_params
    from curvimeter.pipeline.receipts import differences

    jobs = all_jobs(load_params())
    problems = {name: list(differences(job, cached=False)) for name, job in jobs.items()}
    for name, found in problems.items():
        for problem in found:
            print(f"{name}: {problem}")
    failed = sum(map(bool, problems.values()))
    print(f"{len(jobs) - failed} of {len(jobs)} jobs match their receipts.")
    raise Exit(int(failed > 0))


def pin() -> None:
    """Write the last run's hub revisions into params.yaml, and its package versions into envs/."""
    from curvimeter.pipeline.pins import pin_study

    print("\n".join(pin_study()) or "Everything is pinned already.")


def fetch() -> None:
    """Download the study's models and tokenizers, for nodes that have no network."""
    from curvimeter.errors import located
    from curvimeter.pipeline.jobs import all_jobs
    from curvimeter.pipeline.params_file import load_params

    jobs = all_jobs(load_params()).values()
    for job in jobs:
        untrained = job.stage.name == "train" and job.study.branches[job.key].backbone == "scratch"
        for place, model in job.models():
            with located(place):
                model.file("tokenizer.json")
                model.find("config.json")
                if job.stage.name not in ("tokens", "windows") and not untrained:
                    model.folder_with_weights()
    for name in sorted({model.name for job in jobs for _, model in job.models()}):
        print(f"{name} is ready.")
    for place in sorted({place for job in jobs for place, s in job.text_sources() if s.dataset}):
        print(f"{place} streams from the hub, so its stage needs a network.")
