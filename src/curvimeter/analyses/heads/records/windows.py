"""The model's text, cut into windows of tokens."""

from dataclasses import field
from typing import Self, TypedDict

from curvimeter.analyses.heads.parameters import texts_in_head_outputs
from curvimeter.io.records import File, Record

WINDOWS = File("windows", "results/model/windows.npy", text=texts_in_head_outputs, large=True)


class Prompt(TypedDict):
    kind: str
    prompt: str
    continuation: str
    position: int  # of the prompt's last token


class SenseLabel(TypedDict):
    word: str
    sense: str
    position: int | None  # of the word's last token; a first word has no context, and so none


class Splits(Record):
    """Which rows belong to each split, such as `train` or `test`, and the examples' labels."""

    file = File("splits", "results/model/windows.json", text=texts_in_head_outputs)
    splits: dict[str, list[int]]  # each one's first row, and the row after its last
    revisions: dict[str, str]  # hub commits, by name
    sources: list[str] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)  # notes on how each source was read
    vocabulary: int = 0
    tokenizer_digest: str = ""
    start_token: int | None = None
    passage: list[str] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    senses: dict[str, list[SenseLabel]] = field(default_factory=dict)

    @classmethod
    def empty(cls) -> Self:
        return cls(splits={}, revisions={})
