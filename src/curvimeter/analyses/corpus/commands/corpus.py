from typing import Annotated

from typer import Option

from curvimeter.errors import InputError
from curvimeter.threads import thread_count
from curvimeter.toolkit import options

_TRAINED = "distilbert/distilgpt2"
_FLAGS = {"tokens.tokenizer": "--tokenizer", "embeddings.model": "--embeddings"}


def corpus(
    file: options.Text,
    out: options.Folder,
    column: options.Column = None,
    domain_column: Annotated[str | None, Option(help="The column of domain labels.")] = None,
    encoding: options.Encoding = "utf-8",
    documents: options.Documents = None,
    split: options.Split = None,
    take: options.Take = "random",
    turns: options.Turns = None,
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
    from curvimeter.analyses.corpus.declaration import CORPORA
    from curvimeter.analyses.corpus.parameters import CORPUS, CorpusParams
    from curvimeter.analyses.corpus.records.results import CorpusResults
    from curvimeter.pipeline.settings import UNICODE_TOKENIZERS
    from curvimeter.toolkit.one_shot import ENTRY, OneShot, stages_for_each, text_entries

    if no_embeddings and embeddings.lower() not in (_TRAINED, "none"):
        raise InputError("--embeddings and --no-embeddings exclude each other. Pass one.")
    if tokenizer.lower() in UNICODE_TOKENIZERS and embeddings.lower() not in (_TRAINED, "none"):
        raise InputError(f"no model has embeddings of {tokenizer}. Leave --embeddings out.")
    (text,) = text_entries(
        [file],
        domain_column=domain_column,
        column=column,
        encoding=encoding,
        documents=documents,
        split=split,
        take=take,
        turns=turns,
        public=public,
    )
    has_no_model = no_embeddings or embeddings.lower() == "none"
    settings = {
        "corpora": {ENTRY: text},
        "seed": seed,
        "threads": {"corpus": thread_count(threads)},
        "tokens": {"tokenizer": tokenizer, "max_tokens": max_tokens},
        "graph": {"min_count": min_count},
        "embeddings": {"model": None if has_no_model else embeddings},
    }
    stages = [stage for stage in stages_for_each(CORPUS) if stage.name != "sweep"]
    run = OneShot(CORPORA, CorpusParams, settings, out, _FLAGS, stages)
    run.run_and_print()
    print(f"Results: {run.path(CorpusResults)}")
