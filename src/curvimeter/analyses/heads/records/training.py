"""What training leaves for one branch, which is one variant of the experiment."""

from curvimeter.analyses.heads.parameters import (
    IN_BRANCH,
    texts_in_checkpoint,
    texts_in_head_outputs,
)
from curvimeter.io.records import File

CHECKPOINT = File("checkpoint", IN_BRANCH + "checkpoint.safetensors", text=texts_in_checkpoint)
LOSS = File("loss", IN_BRANCH + "loss.csv", plot=("step", "validation"))
LOSS_COLUMNS = ["step", "train", "validation", "train_next_token", "validation_next_token"]
# For a branch that trains the language model too, and so cannot share the frozen one's features.
TRAINED_FEATURES = File(
    "own_features", IN_BRANCH + "features.npy", text=texts_in_head_outputs, large=True
)
