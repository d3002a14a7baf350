from typing import Annotated

from typer import Argument, Option

from curvimeter.threads import thread_count
from curvimeter.toolkit import options


def vectors(
    file: Annotated[
        str,
        Argument(help=".npy, .npz, safetensors, Parquet, CSV, word2vec or GloVe text, or a model."),
    ],
    out: options.Folder,
    metric: options.Metric = None,
    labels: Annotated[
        str | None, Option(help="A column, or a file with a label on each line.")
    ] = None,
    array: options.Array = None,
    columns: options.Columns = None,
    public: options.Public = False,
    sample: Annotated[int, Option(help="Points behind the verdict and the nulls.")] = 2000,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Dimension and curvature of a table of vectors or distances, against a ladder of nulls."""
    from curvimeter.analyses.vectors.declaration import TOPIC
    from curvimeter.analyses.vectors.parameters import VectorsParams
    from curvimeter.toolkit.one_shot import ENTRY, OneShot, file_or_model, names_a_file

    entry: dict[str, object] = {
        "encoding": encoding,
        "array": array,
        "columns": columns,
        "metric": metric,
        "sample": sample,
        "public": public,
    }
    origin, revisions = file_or_model(file)
    entry |= origin
    if labels and ("model" in origin or names_a_file(labels)):  # a model has no columns
        entry["label_file"] = {"path": labels, "encoding": encoding}
    else:
        entry["label_column"] = labels
    settings = {
        "vectors": {ENTRY: entry},
        "revisions": revisions,
        "threads": {"corpus": thread_count(threads)},
        "seed": seed,
    }
    OneShot(TOPIC, VectorsParams, settings, out, {"label_column": "--labels"}).run_and_print()
