"""Commands that measure one thing, with no study."""

import json
import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from curvimeter.commands.options import (
    CausalModel,
    Column,
    Documents,
    Encoding,
    Out,
    Precision,
    Revision,
    Seed,
    Split,
    Take,
    Text,
)
from curvimeter.errors import InputError
from curvimeter.io.paths import expanded
from curvimeter.io.results import to_plain
from curvimeter.io.spreadsheets import check_destination, write_table


def calibration(
    model: CausalModel,
    text: Text,
    window: Annotated[int, Option(min=1, help="Predictions in a block.")] = 1024,
    max_tokens: Annotated[int | None, Option(min=1, help="Read no more than this.")] = None,
    precision: Precision = "auto",
    revision: Revision = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    documents: Documents = None,
    split: Split = None,
    take: Take = "first",
    seed: Seed = 0,
) -> None:
    """Score a model's softmax under the published protocol, as JSON."""
    from curvimeter.io.hub import ModelRef, split_revision
    from curvimeter.models.backbones.protocol import score_model
    from curvimeter.text.sources import Source

    reading = {"column": column, "documents": documents, "split": split, "take": take}
    source = Source(path=str(text), encoding=encoding, **reading)
    chosen = ModelRef(*split_revision(model, revision))
    scores = score_model(chosen, source, window, max_tokens, precision, seed)
    print(json.dumps(to_plain({**scores, "revisions": chosen.resolved()}), indent=1))


def score(
    checkpoint: Annotated[Path, Argument(help="A branch's checkpoint or folder.")],
    text: Annotated[str, Argument(help="A file or folder, or the text itself.")],
    out: Out = None,
    model: Annotated[str | None, Option(help="Where a frozen backbone is now.")] = None,
    column: Column = None,
    encoding: Encoding = "utf-8",
    summary: Annotated[bool, Option("--summary", help="A row a passage, not a token.")] = False,
    documents: Documents = None,
    split: Split = None,
    literal: Annotated[bool, Option("--literal", help="TEXT is text, and names no file.")] = False,
) -> None:
    """Each token's coordinates, confidence, curvature, and two scores of unfamiliarity."""
    from curvimeter.io.streams import check_source
    from curvimeter.text.folders import source_files
    from curvimeter.text.sources import Source, read_documents
    from curvimeter.text.tokenizing import check_text

    reading = {"column": column, "documents": documents, "split": split}
    # os.path, because Path raises on a text that is too long to be a file's name.
    if not literal and (text == "-" or (text and os.path.exists(expanded(text)))):  # noqa: PTH110
        check_source(path := expanded(text), folder_allowed=True)
        check_destination(out, *source_files(path, split))
        source = Source(path=text, encoding=encoding, **reading)
        texts = ["".join(document.parts()) for document in read_documents(source)]
    elif any(reading.values()) or encoding != "utf-8":
        raise InputError(f"{text[:60]} is no file, and the options are for one. Correct the path.")
    elif not literal and _may_name_a_file(text):
        raise InputError(
            f"{text} does not exist. Correct the path, or if it is the text itself, pass --literal."
        )
    else:
        check_destination(out)
        check_text(text)
        texts = [text]
    from curvimeter.models.heads.scorer import load_scorer  # last, since torch takes seconds

    scorer = load_scorer(checkpoint, model)
    write_table(scorer.summarise(texts) if summary else scorer.score_passages(texts), out)


def _may_name_a_file(text: str) -> bool:
    """It ends in a suffix, begins in a folder, or is nearly the name of something here."""
    if "\n" in text or not 0 < len(text.encode(errors="replace")) < 250:
        return False
    folder, slash, _ = text.partition("/")
    in_a_folder = bool(slash) and (" " not in text or expanded(folder or "/").is_dir())
    near = get_close_matches(text, [path.name for path in Path().iterdir()], 1, cutoff=0.85)
    return bool(re.search(r"\w\.[A-Za-z]\w{0,7}$", text) or in_a_folder or near)
