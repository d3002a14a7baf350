import re
from typing import Annotated, Literal

from typer import Argument, Option

from curvimeter.io.paths import expanded
from curvimeter.threads import thread_count
from curvimeter.toolkit import options

_FILE_NAME = re.compile(
    r"^-$|\.(np[yz]|safetensors|parquet|[ct]sv|txt|vec|emb|jsonl?|xlsx|gz|bz2|xz|zst)$", re.I
)


def vectors(
    file: Annotated[
        str,
        Argument(help=".npy, .npz, safetensors, Parquet, CSV, word2vec or GloVe text, or a model."),
    ],
    out: options.Folder,
    metric: Annotated[
        Literal["euclidean", "cosine", "precomputed"] | None,
        Option(case_sensitive=False, help="Default: euclidean, or precomputed for distances."),
    ] = None,
    labels: Annotated[
        str | None, Option(help="A column, or a file with a label on each line.")
    ] = None,
    array: Annotated[str | None, Option(help="Which array, if the file holds several.")] = None,
    columns: Annotated[
        str | None, Option(help="Which columns are the coordinates, such as 2-7 or emb_*.")
    ] = None,
    public: options.Public = False,
    sample: Annotated[int, Option(help="Points behind the verdict and the nulls.")] = 2000,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Dimension and curvature of a table of vectors or distances, against a ladder of nulls."""
    from curvimeter.analyses.vectors.declaration import TOPIC
    from curvimeter.analyses.vectors.parameters import VectorsParams
    from curvimeter.io.hub import split_revision
    from curvimeter.toolkit.one_shot import ENTRY, OneShot

    entry: dict[str, object] = {
        "encoding": encoding,
        "array": array,
        "columns": columns,
        "metric": metric,
        "sample": sample,
        "public": public,
    }
    is_a_model, revisions = not _names_a_file(file), {}
    if is_a_model:
        model, revision = split_revision(file)
        entry["model"] = model
        revisions = {model: revision} if revision else {}
    else:
        entry["path"] = file
    if labels and (is_a_model or _names_a_file(labels)):  # a model has no columns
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


def _names_a_file(name: str) -> bool:
    """Whether it is a file, or was clearly meant to be one."""
    path = expanded(name)
    return not path.is_dir() and (path.exists() or bool(_FILE_NAME.search(name)))
