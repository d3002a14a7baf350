from typing import Annotated

from typer import Argument, Option

from curvimeter.toolkit import options


def layers(
    models: Annotated[
        list[str],
        Argument(metavar="MODEL...", help="Hub names or folders. NAME@REVISION is a checkpoint."),
    ],
    text: options.Text,
    out: options.Folder,
    passages: Annotated[int, Option(help="How many to draw from the text.")] = 160,
    window: Annotated[int, Option(help="The most tokens in a passage.")] = 128,
    states: Annotated[int, Option(help="Points in each layer's cloud.")] = 800,
    column: options.Column = None,
    encoding: options.Encoding = "utf-8",
    documents: options.Documents = None,
    split: options.Split = None,
    take: options.Take = "random",
    turns: options.Turns = None,
    public: options.Public = False,
    precision: options.Precision = "auto",
    gpu: options.Gpu = False,
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Dimension, curvature, δ and turning angle through the layers of one model or several."""
    from curvimeter.analyses.layers.declaration import TOPIC
    from curvimeter.analyses.layers.parameters import LayersParams, entry_name
    from curvimeter.io.hub import split_revision
    from curvimeter.toolkit.one_shot import OneShot, model_settings, text_entries

    (source,) = text_entries(
        [text],
        column=column,
        encoding=encoding,
        documents=documents,
        split=split,
        take=take,
        turns=turns,
        public=public,
    )
    for_every_model = {"text": source, "passages": passages, "window": window, "states": states}
    entries = {}
    for model in models:
        name, revision = split_revision(model)
        entries[entry_name(model)] = {"model": name, "revision": revision, **for_every_model}
    settings = {"layers": entries, "seed": seed, **model_settings(precision, gpu, threads)}
    OneShot(TOPIC, LayersParams, settings, out).run_and_print()
