import json
from typing import Annotated

from typer import Option

from curvimeter.io.results import to_plain
from curvimeter.toolkit.options import (
    CausalModel,
    Column,
    Documents,
    Encoding,
    Precision,
    Revision,
    Seed,
    Split,
    Take,
    Text,
)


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

    source = Source(
        path=str(text),
        encoding=encoding,
        column=column,
        documents=documents,
        split=split,
        take=take,
    )
    chosen = ModelRef(*split_revision(model, revision))
    scores = score_model(chosen, source, window, max_tokens, precision, seed)
    print(json.dumps(to_plain({**scores, "revisions": chosen.resolved()}), indent=1))
