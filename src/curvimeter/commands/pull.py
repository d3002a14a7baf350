from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from curvimeter.errors import AsParams, worded


@worded(AsParams())
def pull(
    source: Annotated[
        str, Argument(help="The address or path of a published folder, or of its archive.")
    ],
    folder: Annotated[Path, Argument(metavar="DIR")],
    light: Annotated[
        bool, Option("--light", help="Leave the large intermediates until a change needs them.")
    ] = False,
) -> None:
    """Fetch a published study into DIR. Every file is checked, and none is run."""
    from curvimeter.commands.publishing.pulling import pull_study

    for line in pull_study(source, folder, light):
        print(line, flush=True)
