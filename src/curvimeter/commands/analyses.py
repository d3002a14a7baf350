"""Commands that run one analysis of a study on the user's own input, into a folder."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal
from zlib import crc32

from typer import Argument, Option

from curvimeter.commands import options
from curvimeter.errors import InputError
from curvimeter.threads import thread_count

_TRAINED = "distilbert/distilgpt2"
_FILE_NAME = re.compile(
    r"^-$|\.(np[yz]|safetensors|parquet|[ct]sv|txt|vec|emb|jsonl?|xlsx|gz|bz2|xz|zst)$", re.I
)


def corpus(
    file: options.Text,
    out: options.Folder,
    column: options.Column = None,
    domain_column: Annotated[str | None, Option(help="The column of domain labels.")] = None,
    encoding: options.Encoding = "utf-8",
    documents: options.Documents = None,
    split: options.Split = None,
    take: options.Take = "random",
    public: options.Public = False,
    tokenizer: options.Tokenizer = "openai-community/gpt2",
    embeddings: Annotated[
        str, Option(help="The trained model to compare with, or none.")
    ] = _TRAINED,
    no_embeddings: Annotated[
        bool, Option("--no-embeddings", help="Leave that comparison out, and load no model.")
    ] = False,
    max_tokens: options.MaxTokens = 2_000_000,
    min_count: options.MinCount = 10,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Run the corpus chain, controls included, on one file or folder."""
    from curvimeter.commands.one_shot import (
        CHAIN_FLAGS,
        KEY,
        flags_of,
        print_answers,
        run_alone,
        sources,
    )
    from curvimeter.studies.corpus.stages.conclusions import CorpusResults
    from curvimeter.studies.parameters import CORPUS

    if no_embeddings and embeddings.lower() not in (_TRAINED, "none"):
        raise InputError("--embeddings and --no-embeddings exclude each other. Pass one.")
    (text,) = sources(
        [file],
        domain_column=domain_column,
        column=column,
        encoding=encoding,
        documents=documents,
        split=split,
        take=take,
        public=public,
    )
    settings = {
        "corpora": {KEY: text},
        "seed": seed,
        "threads": {"corpus": thread_count(threads)},
        "tokens": {"tokenizer": tokenizer, "max_tokens": max_tokens},
        "graph": {"min_count": min_count},
        "embeddings": {
            "model": None if no_embeddings or embeddings.lower() == "none" else embeddings
        },
    }
    page = run_alone(CORPUS, settings, out, flags_of(f"corpora.{KEY}") | CHAIN_FLAGS, "corpus")
    print_answers(page)
    print(f"Results: {page.makers(CorpusResults)[0].path(CorpusResults)}")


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
    from curvimeter.commands.one_shot import KEY, flags_of, print_answers, run_alone, sources
    from curvimeter.io.hub import split_revision
    from curvimeter.studies.parameters import SOFTMAX

    texts = [text, other] if other else [text]
    read, *others = sources(
        texts,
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
        "softmax": {KEY: {"model": model, "text": read, **sizes}},
        "text": {"other_domains": {"other": others[0]}} if other else {},
        "revisions": {model: revision} if revision else {},
        **_running(precision, gpu, threads, seed),
    }
    flags = {"text.other_domains.other: ": "--other: ", "text.other_domains.other.": "--"}
    print_answers(run_alone(SOFTMAX, settings, out, flags | flags_of(f"softmax.{KEY}"), "softmax"))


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
    from curvimeter.commands.one_shot import KEY, flags_of, print_answers, run_alone
    from curvimeter.io.hub import split_revision
    from curvimeter.io.paths import expanded
    from curvimeter.studies.parameters import VECTORS

    is_file = not expanded(file).is_dir() and (expanded(file).exists() or _FILE_NAME.search(file))
    name, revision = (file, None) if is_file else split_revision(file)
    entry: dict[str, object] = {"path" if is_file else "model": name, "encoding": encoding}
    entry |= {"array": array, "columns": columns, "metric": metric, "sample": sample}
    entry["public"] = public
    if labels and (expanded(labels).is_file() or not is_file or _FILE_NAME.search(labels)):
        entry["label_file"] = {"path": labels, "encoding": encoding}
    else:
        entry["label_column"] = labels
    settings = {"vectors": {KEY: entry}, "threads": {"corpus": thread_count(threads)}, "seed": seed}
    settings["revisions"] = {name: revision} if revision else {}
    print_answers(run_alone(VECTORS, settings, out, flags_of(f"vectors.{KEY}"), "vectors"))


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
    public: options.Public = False,
    precision: options.Precision = "auto",
    gpu: options.Gpu = False,
    threads: options.Threads = None,
    seed: options.Seed = 0,
) -> None:
    """Dimension, curvature, δ and turning angle through the layers of one model or several."""
    from curvimeter.commands.one_shot import flags_of, print_answers, run_alone, sources
    from curvimeter.io.hub import split_revision
    from curvimeter.studies.parameters import LAYERS

    (read,) = sources(
        [text],
        column=column,
        encoding=encoding,
        documents=documents,
        split=split,
        take=take,
        public=public,
    )
    shared = {"text": read, "passages": passages, "window": window, "states": states}
    entries = {}
    for given in models:
        name, revision = split_revision(given)
        words = [*re.findall("[A-Za-z0-9]{1,12}", given)[-3:], f"{crc32(os.fsencode(given)):08x}"]
        entries["-".join(words)] = {"model": name, "revision": revision, **shared}
    flags = {key: flag for entry in entries for key, flag in flags_of(f"layers.{entry}").items()}
    settings = {"layers": entries, **_running(precision, gpu, threads, seed)}
    print_answers(run_alone(LAYERS, settings, out, flags, "layers"))


def _running(precision: str, gpu: bool, threads: int | None, seed: int) -> dict[str, object]:
    model = {"precision": precision, "gpus": int(gpu)}
    return {"model": model, "threads": {"model": thread_count(threads)}, "seed": seed}
