from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from curvimeter.errors import InputError
from curvimeter.io.paths import short_names, shown
from curvimeter.threads import thread_count
from curvimeter.toolkit import options


def compare(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Texts, tables or folders.")],
    out: options.Folder,
    column: options.Column = None,
    encoding: options.Encoding = "utf-8",
    documents: options.Documents = None,
    split: options.Split = None,
    take: options.Take = "random",
    turns: options.Turns = None,
    public: options.Public = False,
    tokenizers: Annotated[
        list[str] | None,
        Option(
            "--tokenizer",
            help="A hub name, a folder, words or characters; else GPT-2's. "
            "Repeat it for each file, or to compare one file with itself.",
        ),
    ] = None,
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

    files, tokenizers = _matched(files, tokenizers or ["openai-community/gpt2"])
    # A file's name may hold anything, so the jobs are keyed by number.
    names = {str(number): name for number, name in enumerate(_names(files, tokenizers), 1)}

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
        turns=turns,
        public=public,
    )
    if len(set(tokenizers)) > 1:
        texts = [text | {"tokenizer": name} for text, name in zip(texts, tokenizers, strict=True)]
    settings = {
        "corpora": dict(zip(names, texts, strict=True)),
        "seed": seed,
        "threads": {"corpus": thread_count(threads)},
        "tokens": {"tokenizer": tokenizers[0], "max_tokens": max_tokens},
        "graph": {"min_count": min_count},
    }
    # The command has no PMI floor, and so needs no PMI.
    stages = tokens, replace(differences, reads=[TOKENS, Vocabulary], run=comparison)
    flags = {"tokens.tokenizer": "--tokenizer"}
    OneShot(DIFFERENCES, CorpusParams, settings, out, flags, stages).run_and_print()


def _matched(files: list[Path], tokenizers: list[str]) -> tuple[list[Path], list[str]]:
    """One of each for every corpus. A single file, or a single tokenizer, serves them all."""
    count = max(len(files), len(tokenizers))
    if {len(files), len(tokenizers)} - {1, count}:
        raise InputError(
            f"there are {len(files)} files and {len(tokenizers)} tokenizers. Give one --tokenizer "
            "for all, or one for each."
        )
    files, tokenizers = files * (count // len(files)), tokenizers * (count // len(tokenizers))
    if len(set(zip(map(Path.resolve, files), tokenizers, strict=True))) < max(count, 2):
        raise InputError(
            "there is nothing to compare. Name two or more files, each once, or several tokenizers."
        )
    return files, tokenizers


def _names(files: list[Path], tokenizers: list[str]) -> list[str]:
    different = list(dict.fromkeys(files))
    name_of = dict(zip(different, short_names(different), strict=True))
    if len(different) == len(files):
        return list(name_of.values())
    pairs = zip(files, tokenizers, strict=True)
    return [f"{name_of[file]} ({shown(tokenizer)})" for file, tokenizer in pairs]
