"""What `eval` and `probe` both read."""

from curvimeter.files.results import Json, read_json
from curvimeter.pipeline.runner import Work
from curvimeter.uncertainty.checkpoints import Checkpoint
from curvimeter.uncertainty.feature_store import Features, read_features


def read_branch(work: Work) -> tuple[Checkpoint, dict[str, Features], Json]:
    """The checkpoint, its backbone's features by split, and `windows.json`."""
    checkpoint, layout = Checkpoint.load(work.input("checkpoint")), read_json(work.input("splits"))
    frozen = checkpoint.model["backbone"] == "frozen"
    features = read_features(work.input("features" if frozen else "own_features"), layout["splits"])
    return checkpoint, features, layout


def named_under(prefix: str, features: dict[str, Features]) -> dict[str, Features]:
    return {
        name.removeprefix(prefix): part
        for name, part in features.items()
        if name.startswith(prefix)
    }
