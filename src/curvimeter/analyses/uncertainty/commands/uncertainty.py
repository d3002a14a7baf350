from pathlib import Path
from typing import Annotated

from typer import Option

from curvimeter.toolkit import options


def uncertainty(
    model: options.CausalModel,
    text: options.Text,
    out: options.Folder,
    states: Annotated[int, Option(min=8, help="Predictions to measure.")] = 160,
    null_states: Annotated[int, Option(min=8, help="Of those, how many get the nulls.")] = 48,
    window: Annotated[int, Option(min=8, help="The most tokens in a passage.")] = 128,
    other: Annotated[
        Path | None, Option(help="Text of another domain; else the built-in Python code.")
    ] = None,
    column: options.Column = None,
    encoding: options.Encoding = "utf-8",
    documents: options.Documents = None,
    split: options.Split = None,
    take: options.Take = "random",
    public: options.Public = False,
    precision: options.Precision = "auto",
    revision: options.Revision = None,
    gpu: options.Gpu = False,
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """The curvature of a model's own predictions, against its nulls."""
    from curvimeter.analyses.uncertainty.declaration import TOPIC
    from curvimeter.analyses.uncertainty.parameters import UncertaintyParams
    from curvimeter.io.hub import split_revision
    from curvimeter.toolkit.one_shot import ENTRY, OneShot, model_settings, text_entries

    source, *others = text_entries(
        [text, other] if other else [text],
        column=column,
        encoding=encoding,
        documents=documents,
        split=split,
        take=take,
        public=public,
    )
    model, revision = split_revision(model, revision)
    sizes = {"states": states, "null_states": null_states, "window": window}
    settings = {
        "softmax": {ENTRY: {"model": model, "text": source, **sizes}},
        "text": {"other_domains": {"other": others[0]}} if other else {},
        "revisions": {model: revision} if revision else {},
        "seed": seed,
        **model_settings(precision, gpu, threads),
    }
    flags = {"text.other_domains.other": "--other"}
    OneShot(TOPIC, UncertaintyParams, settings, out, flags).run_and_print()
