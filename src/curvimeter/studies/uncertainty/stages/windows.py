from dataclasses import field
from typing import TypedDict

from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.parameters import P, Work, of_the_heads

WINDOWS = File("windows", "results/model/windows.npy", text=of_the_heads)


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
    file = File("splits", "results/model/windows.json", text=of_the_heads)
    splits: dict[str, list[int]]  # each one's first row, and the row after its last
    revisions: dict[str, str]
    sources: list[str] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)  # what was made of each source
    vocabulary: int = 0
    tokenizer_digest: str = ""
    start_token: int | None = None
    passage: list[str] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    senses: dict[str, list[SenseLabel]] = field(default_factory=dict)


@Stage(
    writes=[WINDOWS, Splits],
    uses=[P.seed, P.model.name, P.model.window, P.text, P.word_senses],
    needs=lambda params: Needs(mem_mb=4000, runtime=240, idle=not params.branches),
    assets=["text/word_senses.csv"],
    changes=[Change("0.3.0", "it misread the text", only_if_it_differs=True)],
)
def windows(work: Work) -> None:
    """Cut the model's text into windows: train, validation and test, shifted text, and probes."""
    from curvimeter.studies.uncertainty.cutting import Cutter
    from curvimeter.text.window_store import write_windows

    if work.job.needs.idle:
        work.write(Splits(splits=write_windows(work.path(WINDOWS), [], 0), revisions={}))
        return
    cutter = Cutter(work)
    rows = write_windows(work.path(WINDOWS), cutter.everything(), work.params.model.window)
    cutter.layout.splits = rows
    work.write(cutter.layout)
