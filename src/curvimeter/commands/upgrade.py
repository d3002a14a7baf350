from curvimeter.errors import AsParams, worded


@worded(AsParams())
def upgrade() -> None:
    """Bring the study in this folder to the installed release, keeping its results."""
    from curvimeter.commands.upgrading.study import upgrade_study

    for line in upgrade_study():
        print(line, flush=True)
