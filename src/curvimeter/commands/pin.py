from curvimeter.errors import AsParams, worded


@worded(AsParams())
def pin() -> None:
    """Write the study's hub commits into params.yaml, and its package versions into envs/."""
    from curvimeter.commands.pinning import pin_packages, pin_revisions

    print("\n".join([*pin_revisions(), *pin_packages()]) or "Everything is pinned already.")
