"""Private: the `curvimeter` command."""
