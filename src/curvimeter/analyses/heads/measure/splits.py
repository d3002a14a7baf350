"""The sets of windows that share a prefix, such as `shifted/` or `senses/`."""

from collections.abc import Mapping

from curvimeter.models.features.store import Features


def named_under(prefix: str, features: Mapping[str, Features]) -> dict[str, Features]:
    return {
        name.removeprefix(prefix): split
        for name, split in features.items()
        if name.startswith(prefix)
    }
