from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from typer import Argument, Option

from curvimeter.io.notes import log
from curvimeter.toolkit import options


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
    from curvimeter.analyses.reliability.declaration import TOPIC
    from curvimeter.analyses.reliability.parameters import ReliabilityParams
    from curvimeter.analyses.reliability.records import Calibration
    from curvimeter.toolkit.one_shot import ENTRY, OneShot
    from curvimeter.toolkit.pages import PAGE

    entry = {
        "path": str(file),
        "encoding": encoding,
        "confidence": confidence,
        "correct": correct,
        "label": label,
        "prediction": prediction,
        "group": group,
        "classes": classes,
        "positive": positive,
        "scale": scale,
        "bins": bins,
    }
    settings = {"reliability": {ENTRY: entry}, "seed": seed}
    with TemporaryDirectory() as spare:
        run = OneShot(TOPIC, ReliabilityParams, settings, out or Path(spare))
        run.run(with_page=out is not None)
        print(run.path(Calibration).read_text(), end="")
    log.info(f"Report: {run.path(PAGE)}" if out else "--out DIR adds a diagram and a report")
