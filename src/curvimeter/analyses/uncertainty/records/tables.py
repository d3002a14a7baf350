"""The three tables of a model's states, with a row for each prediction. Only one holds text."""

from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from curvimeter.io.results import write_parquet

_QUOTED = ["token", "context", "predicted"]


class Tables(NamedTuple):
    """In the order of their files, `TABLES`."""

    states: pd.DataFrame  # in the main text
    others: pd.DataFrame  # in other domains and example sentences, by `set`
    contexts: pd.DataFrame  # all of those, with their text

    @classmethod
    def with_text_apart(cls, states: pd.DataFrame, others: pd.DataFrame) -> Self:
        """Move all text into `contexts`, so that the other two tables can be published.

        A passage's consecutive values count as text too: with the model, they spell it.
        """
        contexts = states.assign(set="text").reindex(columns=others.columns)
        if len(others):
            contexts = pd.concat([contexts, others], ignore_index=True)
        others = others[others["set"] != "passage"].reset_index(drop=True)
        return cls(states.drop(columns=_QUOTED), others.drop(columns=_QUOTED), contexts)


def write_states(table: pd.DataFrame, path: Path) -> None:
    write_parquet(path, {name: table[name].to_numpy() for name in table})
