from typing import Annotated

from typer import Option

from curvimeter.errors import InputError
from curvimeter.threads import thread_count
from curvimeter.toolkit import options


def sweep(
    file: options.Text,
    out: options.Folder,
    swept: Annotated[
        list[str],
        Option(
            "--set",
            metavar="KEY=A,B...",
            help="A parameter and its values, as in graph.min_count=5,10. Repeat it for a grid.",
        ),
    ],
    column: options.Column = None,
    encoding: options.Encoding = "utf-8",
    documents: options.Documents = None,
    split: options.Split = None,
    take: options.Take = "random",
    turns: options.Turns = None,
    public: options.Public = False,
    tokenizer: options.Tokenizer = "openai-community/gpt2",
    max_tokens: options.MaxTokens = 2_000_000,
    min_count: options.MinCount = 10,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Whether a corpus's answer holds at other settings."""
    from curvimeter.analyses.corpus.declaration import SWEEP
    from curvimeter.analyses.corpus.parameters import SWEPT, CorpusParams
    from curvimeter.analyses.corpus.stages.sweep import sweep as sweep_stage
    from curvimeter.analyses.corpus.stages.tokens import tokens
    from curvimeter.toolkit.one_shot import ENTRY, OneShot, text_entries
    from curvimeter.toolkit.sweeps import flat_sweep

    (text,) = text_entries(
        [file],
        column=column,
        encoding=encoding,
        documents=documents,
        split=split,
        take=take,
        turns=turns,
        public=public,
    )
    values = flat_sweep(_parsed(swept), CorpusParams, SWEPT)
    settings = {
        "corpora": {ENTRY: text},
        "sweep": values,
        "seed": seed,
        "threads": {"corpus": thread_count(threads)},
        # Where tokenizers are swept, the usual one is not even fetched.
        "tokens": {
            "tokenizer": values.get("tokens.tokenizer", [tokenizer])[0],
            "max_tokens": max_tokens,
        },
        "graph": {"min_count": min_count},
    }
    flags = {"tokens.tokenizer": "--tokenizer", "sweep": "--set"}
    OneShot(SWEEP, CorpusParams, settings, out, flags, [tokens, sweep_stage]).run_and_print()


def _parsed(swept: list[str]) -> dict[str, list[object]]:
    """Values are read as `params.yaml` would have them."""
    from ruamel.yaml import YAML, YAMLError

    values: dict[str, list[object]] = {}
    for assignment in swept:
        key, _, listed = assignment.partition("=")
        try:
            parsed = YAML(typ="safe").load(f"[{listed.strip('[] ').replace(',', ', ')}]")
        except (YAMLError, ValueError):
            parsed = []
        if not parsed:
            raise InputError(f"--set {assignment:.60} lists no values. Write KEY=A,B.")
        values.setdefault(key.strip(), []).extend(parsed)
    return values
