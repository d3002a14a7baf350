"""Other models' own softmax, scored on the test text."""

from typing import Self

from curvimeter.io.records import File, Record


class Baselines(Record):
    file = File("baselines", "results/model/baselines.json")
    models: dict[str, dict[str, float | str | None]]  # each one's scores, and how they were taken
    revisions: dict[str, str]  # hub commits, by name

    @classmethod
    def empty(cls) -> Self:
        return cls(models={}, revisions={})
