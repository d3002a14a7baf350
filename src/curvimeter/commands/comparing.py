"""Commands for the two usual follow-ups: do my corpora differ, and is my model calibrated?"""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from typer import Argument, Option

from curvimeter.commands import options
from curvimeter.errors import InputError
from curvimeter.threads import thread_count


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
    from curvimeter.commands.one_shot import (
        CHAIN_FLAGS,
        flags_of,
        print_answers,
        run_alone,
        sources,
    )
    from curvimeter.studies.corpus.stages.differences import differences
    from curvimeter.studies.corpus.stages.tokens import TOKENS, Vocabulary, tokens
    from curvimeter.studies.parameters import CORPUS, Work

    if len({file.resolve() for file in files}) < max(len(files), 2):
        raise InputError("there is nothing to compare. Name two or more files, each once.")
    keys = {str(number): file for number, file in enumerate(files, 1)}
    # Each by what follows the folder that they share, or by its name alone if that is enough.
    paths = {key: file.resolve() for key, file in keys.items()}
    shared = os.path.commonpath([path.parent for path in paths.values()])
    names = {key: path.name for key, path in paths.items()}
    if len(set(names.values())) < len(files):
        names = {key: path.relative_to(shared).as_posix() for key, path in paths.items()}

    def comparison(work: Work) -> None:
        from curvimeter.studies.corpus.comparing import compare_corpora

        compare_corpora(work, names)

    texts = sources(
        files,
        column=column,
        encoding=encoding,
        documents=documents,
        split=split,
        take=take,
        public=public,
    )
    settings = {
        "corpora": dict(zip(keys, texts, strict=True)),
        "seed": seed,
        "threads": {"corpus": thread_count(threads)},
        "tokens": {"tokenizer": tokenizer, "max_tokens": max_tokens},
        "graph": {"min_count": min_count},
    }
    flags = {key: flag for own in keys for key, flag in flags_of(f"corpora.{own}").items()}
    stages = tokens, replace(differences, reads=[TOKENS, Vocabulary])(comparison)
    print_answers(run_alone(CORPUS, settings, out, flags | CHAIN_FLAGS, "differences", stages))


def reliability(
    file: Annotated[Path, Argument(help="A table or an .npz file, a prediction a row.")],
    out: Annotated[Path | None, Option(help="A folder for the diagram and the report.")] = None,
    confidence: Annotated[str | None, Option(help="The column of confidences.")] = None,
    correct: Annotated[str | None, Option(help="The column of outcomes, 0 or 1.")] = None,
    label: Annotated[str | None, Option(help="The column of true classes.")] = None,
    prediction: Annotated[str | None, Option(help="The column of predicted classes.")] = None,
    group: Annotated[
        str | None, Option(help="The column of groups, such as documents, or none.")
    ] = None,
    classes: Annotated[
        str | None, Option(help="The columns with a score for each class, such as cat,dog.")
    ] = None,
    positive: Annotated[
        str | None, Option(help="The class whose chance the score is, or predicted.")
    ] = None,
    scale: Annotated[
        Literal["probability", "percent", "logit", "logprob"] | None,
        Option(case_sensitive=False, help="What the scores are; else their values show it."),
    ] = None,
    bins: Annotated[int, Option(help="Of equal width.")] = 15,
    encoding: options.Encoding = "utf-8",
    seed: options.Seed = 0,
) -> None:
    """ECE with its interval and floor, and the Brier score, of anyone's predictions, as JSON."""
    from curvimeter.commands.one_shot import KEY, flags_of, run_alone
    from curvimeter.io.notes import log
    from curvimeter.report.stages.report import PAGE
    from curvimeter.studies.parameters import RELIABILITY
    from curvimeter.studies.uncertainty.stages.reliability import Reliability

    columns = {"confidence": confidence, "correct": correct, "label": label, "group": group}
    columns |= {"prediction": prediction, "classes": classes, "positive": positive, "scale": scale}
    entry = {"path": str(file), "encoding": encoding, "bins": bins, **columns}
    settings, flags = {"reliability": {KEY: entry}, "seed": seed}, flags_of(f"reliability.{KEY}")
    with TemporaryDirectory() as spare:
        last = run_alone(
            RELIABILITY, settings, out or Path(spare), flags, "reliability" if out else None
        )
        print(last.locate(Reliability.file.path.format(reliability=KEY)).read_text(), end="")
    log.info(f"Report: {last.path(PAGE)}" if out else "--out DIR adds a diagram and a report")
