"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Out = Annotated[Path | None, Option(help="A .csv, .tsv or .parquet file; else CSV is printed.")]
Folder = Annotated[Path, Option(help="The folder for the results.")]
Text = Annotated[Path, Argument(help="A text file, a table or a folder.")]
CausalModel = Annotated[str, Argument(help="A causal model's hub name or folder.")]
Encoding = Annotated[str, Option(help="The text encoding of the input.")]
Column = Annotated[str | None, Option(help="The column that holds a table's text; else text.")]
Documents = Annotated[
    Literal["file", "paragraph", "line", "article"] | None,
    Option(help="What one document is; else a file or a row. article joins WikiText's rows."),
]
Split = Annotated[str | None, Option(help="Which split of a data set's folder, or all.")]
Take = Annotated[
    Literal["random", "first"],
    Option(help="Where a cap takes its text: from throughout, or from the start."),
]
Public = Annotated[bool, Option("--public", help="The text may be quoted on the page.")]
Precision = Annotated[
    Literal["auto", "bfloat16", "float32"],
    Option(help="auto is bfloat16 where the hardware has it."),
]
Revision = Annotated[str | None, Option(help="The model's commit on the hub.")]
Seed = Annotated[int, Option(help="Of every random choice.")]
Threads = Annotated[int | None, Option(min=1, help="Default: every core.")]
Gpu = Annotated[bool, Option("--gpu", help="Run the model on a GPU.")]
Tokenizer = Annotated[str, Option(help="A hub name, a folder, words or characters.")]
Turns = Annotated[
    Literal["all", "assistant"] | None, Option(help="Which turns of chats are measured; else all.")
]
MaxTokens = Annotated[int, Option(help="The cap on tokens.")]
MinCount = Annotated[int, Option(help="How often a bigram must occur.")]
Metric = Annotated[
    Literal["euclidean", "cosine", "precomputed"] | None,
    Option(case_sensitive=False, help="Default: euclidean, or precomputed for distances."),
]
Array = Annotated[str | None, Option(help="Which array, if the file holds several.")]
Columns = Annotated[
    str | None, Option(help="Which columns are the coordinates, such as 2-7 or emb_*.")
]
