from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument

from curvimeter.errors import InputError
from curvimeter.io.paths import short_names
from curvimeter.threads import thread_count
from curvimeter.toolkit import options


def compare(
    files: Annotated[
        list[Path], Argument(metavar="FILE FILE...", help="Texts, tables or folders.")
    ],
    out: options.Folder,
    column: options.Column = None,
    encoding: options.Encoding = "utf-8",
    documents: options.Documents = None,
    split: options.Split = None,
    take: options.Take = "random",
    public: options.Public = False,
    tokenizer: options.Tokenizer = "openai-community/gpt2",
    max_tokens: options.MaxTokens = 2_000_000,
    min_count: options.MinCount = 10,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Whether corpora differ in curvature, at equal numbers of tokens."""
    from curvimeter.analyses.corpus.declaration import DIFFERENCES
    from curvimeter.analyses.corpus.parameters import CorpusParams, Work
    from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
    from curvimeter.analyses.corpus.stages.differences import differences
    from curvimeter.analyses.corpus.stages.tokens import tokens
    from curvimeter.toolkit.one_shot import OneShot, text_entries

    if len({file.resolve() for file in files}) < max(len(files), 2):
        raise InputError("there is nothing to compare. Name two or more files, each once.")
    # A file's name may hold anything, so the jobs are keyed by number.
    names = {str(number): name for number, name in enumerate(short_names(files), 1)}

    def comparison(work: Work) -> None:
        from curvimeter.analyses.corpus.stages._comparing import write_differences

        write_differences(work, names)

    texts = text_entries(
        files,
        column=column,
        encoding=encoding,
        documents=documents,
        split=split,
        take=take,
        public=public,
    )
    settings = {
        "corpora": dict(zip(names, texts, strict=True)),
        "seed": seed,
        "threads": {"corpus": thread_count(threads)},
        "tokens": {"tokenizer": tokenizer, "max_tokens": max_tokens},
        "graph": {"min_count": min_count},
    }
    # The command has no PMI floor, and so needs no PMI.
    stages = tokens, replace(differences, reads=[TOKENS, Vocabulary], run=comparison)
    flags = {"tokens.tokenizer": "--tokenizer"}
    OneShot(DIFFERENCES, CorpusParams, settings, out, flags, stages).run_and_print()
