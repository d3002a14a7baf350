"""Consecutive tokens of the text, with the curvature of the prediction after each."""

import pandas as pd

from curvimeter.analyses.uncertainty.records.passage import SoftmaxPassage


def quoted_passage(contexts: pd.DataFrame) -> SoftmaxPassage:
    rows = contexts[contexts["set"] == "passage"]
    values = {name: rows[name].tolist() for name in ("sectional", "entropy")}
    return SoftmaxPassage(tokens=rows["token"].tolist(), values=values)
