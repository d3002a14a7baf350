"""The frozen language model's features for each token, shared by all heads that are fit on it."""

from curvimeter.analyses.heads.parameters import texts_in_head_outputs
from curvimeter.io.records import File

FEATURES = File("features", "results/model/features.npy", text=texts_in_head_outputs, large=True)
