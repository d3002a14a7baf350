from functools import partial

from curvimeter.analyses.heads.parameters import P, Work
from curvimeter.analyses.heads.records.windows import WINDOWS, Splits
from curvimeter.errors import located
from curvimeter.pipeline.stage import Change, Needs, Stage


@Stage(
    writes=[WINDOWS, Splits],
    uses=[P.seed, P.model.name, P.model.window, P.text, P.word_senses],
    needs=lambda params: Needs(mem_mb=4000, runtime=240, idle=not params.branches),
    assets=["text/word_senses.csv"],
    changes=[Change("0.3.0", "it misread the text", only_if_it_differs=True)],
)
def windows(work: Work) -> None:
    """Cut the model's text into windows: train, validation and test, shifted text, and probes."""
    from curvimeter.analyses.heads.measure.cutting import Cutter
    from curvimeter.text.named_tokenizer import NamedTokenizer
    from curvimeter.text.window_store import write_windows
    from curvimeter.toolkit.sources import source_of

    with located("model.name"):
        tokenizer = NamedTokenizer.of(work.job.model(work.params.model.name))
        cutter = Cutter(tokenizer, work.params, partial(source_of, work.job))
    rows = write_windows(work.path(WINDOWS), cutter.everything(), work.params.model.window)
    cutter.layout.splits = rows
    work.write(cutter.layout)
