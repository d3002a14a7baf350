"""What `eval` and `probe` both read."""

from curvimeter.analyses.heads.parameters import Work
from curvimeter.analyses.heads.records.features import FEATURES
from curvimeter.analyses.heads.records.training import CHECKPOINT, TRAINED_FEATURES
from curvimeter.analyses.heads.records.windows import Splits
from curvimeter.models.features.store import Features, read_features
from curvimeter.models.heads.checkpoints import Checkpoint


def read_branch(work: Work) -> tuple[Checkpoint, dict[str, Features], Splits]:
    """The checkpoint, its backbone's features by split, and `windows.json`."""
    checkpoint, layout = Checkpoint.load(work.path(CHECKPOINT)), work.read(Splits)
    file = FEATURES if checkpoint.model["backbone"] == "frozen" else TRAINED_FEATURES
    return checkpoint, read_features(work.path(file), layout.splits), layout
