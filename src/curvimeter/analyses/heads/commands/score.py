import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from curvimeter.errors import InputError
from curvimeter.io.paths import expanded
from curvimeter.io.spreadsheets import check_destination, write_table
from curvimeter.toolkit.options import (
    Column,
    Documents,
    Encoding,
    Out,
    Split,
)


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

    # os.path, because Path raises on a text that is too long to be a file's name.
    exists = bool(text) and os.path.exists(expanded(text))  # noqa: PTH110
    if not literal and (exists or text == "-"):
        path = expanded(text)
        check_source(path, folder_allowed=True)
        check_destination(out, *source_files(path, split))
        source = Source(
            path=text, encoding=encoding, column=column, documents=documents, split=split
        )
        texts = ["".join(document.parts()) for document in read_documents(source)]
    elif column or documents or split or encoding != "utf-8":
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
