"""The three tables of a softmax's states, of which only one holds text."""

from pathlib import Path

import pandas as pd

from curvimeter.io.results import write_parquet

_QUOTED = ["token", "context", "predicted"]


def write_tables(states: pd.DataFrame, others: pd.DataFrame, paths: list[Path]) -> None:
    """To `states.parquet`, `other_states.parquet` and `contexts.parquet`.

    The values at a passage's consecutive tokens count as text: with the model, they spell it.
    """
    contexts = pd.concat([states.assign(set="text")[others.columns], others])
    others = others[others["set"] != "passage"]
    tables = states.drop(columns=_QUOTED), others.drop(columns=_QUOTED), contexts
    for path, table in zip(paths, tables, strict=True):
        write_parquet(path, {name: table[name].to_numpy() for name in table})
