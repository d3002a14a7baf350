from curvimeter.errors import AsParams, located, worded


@worded(AsParams())
def fetch() -> None:
    """Download the study's models and tokenizers, for nodes that have no network."""
    from curvimeter.pipeline.jobs import all_jobs
    from curvimeter.pipeline.settings import NamesModel, TextSource
    from curvimeter.study.parameters import load_params

    lines = set()
    for job in all_jobs(load_params()).values():
        for place, name in job.settings_of(NamesModel):
            with located(place):
                model = job.model(name)
                model.file("tokenizer.json")
                model.find("config.json")
                if job.needs.weights:
                    model.folder_with_weights()
            lines.add(f"{name} is ready.")
        for place, source in job.settings_of(TextSource):
            if source.dataset and not source.is_local:
                lines.add(f"{place} is read from the hub, so its first run needs a network.")
    print(*sorted(lines), sep="\n")
