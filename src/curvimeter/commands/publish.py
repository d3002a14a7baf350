from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from curvimeter.errors import AsParams, worded


@worded(AsParams())
def publish(
    folder: Annotated[Path, Argument(metavar="DIR")],
    records: Annotated[
        bool,
        Option(
            "--records",
            help="Only result records: no page, checkpoint, running text or archive.",
        ),
    ] = False,
) -> None:
    """Write the study in this folder as a static site in DIR, and as the archive DIR.zip."""
    from curvimeter.commands.publishing.writing import publish_study

    print(*publish_study(folder, only_records=records), sep="\n")
