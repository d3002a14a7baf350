from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    preset: Annotated[
        str, Option(help="default, tiny, published, tinystories, finetune or 354m.")
    ] = "default",
) -> None:
    """Lay out a study that runs from the installed package. Nothing is overwritten."""
    from curvimeter.commands.layout import lay_out

    lay_out(folder, preset)
    print(f"The study is in {folder}. Edit its params.yaml, and run `snakemake -j8 all` there.")
