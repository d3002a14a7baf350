from typing import Annotated

from typer import Argument


def backup(remote: Annotated[str, Argument(help="A DVC remote that is not public.")]) -> None:
    """Push every result of the study to a private DVC remote, those with private text too."""
    from curvimeter.pipeline.dvc_adapter import push_everything

    print(f"{push_everything(remote):,} files were pushed to {remote}, which now has everything.")
