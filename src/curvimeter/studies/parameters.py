"""All of `params.yaml`, and the names by which stages refer to it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Self, cast

from pydantic import Field, PositiveInt, model_validator

from curvimeter.io.paths import expanded, shown
from curvimeter.pipeline import runner
from curvimeter.pipeline.params_file import PARAMS_FILE, read_params
from curvimeter.pipeline.settings import HoldsText, Section, Settings
from curvimeter.pipeline.stage import Axis, Key, Needs
from curvimeter.studies.corpus.parameters import CorpusParams
from curvimeter.studies.graphs.parameters import GraphParams
from curvimeter.studies.representations.parameters import RepresentationParams
from curvimeter.studies.uncertainty.parameters import UncertaintyParams


class Threads(Section):
    corpus: PositiveInt = Field(default=2, description="changes speed only")
    model: PositiveInt = Field(default=2, description="changes the last bits of a model's sums")


class _General(Settings):
    threads: Threads = Field(default_factory=Threads)
    shards: Annotated[int, Field(ge=1, le=1000)] | None = Field(
        default=None, description="Jobs for each long step. null is one for every 10M tokens."
    )


class Params(GraphParams, RepresentationParams, UncertaintyParams, CorpusParams, _General):
    @model_validator(mode="after")
    def _has_work(self) -> Self:
        kinds = "corpora", "softmax", "branches", "vectors", "layers", "graphs", "reliability"
        if not any(getattr(self, kind) for kind in kinds):
            raise ValueError(f"name at least one entry under one of {', '.join(kinds)}")
        return self

    @property
    def private_text(self) -> list[str]:
        """The names of the sources that may not be quoted."""
        followed = self.text.test or self.text.source
        sources = [
            *self.corpora.values(),
            *of_the_heads(self),
            *(source for name in self.softmax for source in of_a_softmax(self, name)),
            *(own.text or followed for own in self.layers.values()),
        ]
        return sorted({shown(source.name) for source in sources if not source.quotable})


P = cast(Params, Key())
Work = runner.Work[Params]
CORPUS, BRANCH = Axis("corpus", P.corpora), Axis("branch", P.branches)
IN_CORPUS, IN_BRANCH = f"results/corpora/{CORPUS.key}/", f"results/branches/{BRANCH.key}/"
SOFTMAX = Axis("softmax", P.softmax)
IN_SOFTMAX = f"results/softmax/{SOFTMAX.key}/"
VECTORS, LAYERS = Axis("vectors", P.vectors), Axis("layers", P.layers)
IN_VECTORS, IN_LAYERS = f"results/vectors/{VECTORS.key}/", f"results/layers/{LAYERS.key}/"
GRAPHS = Axis("graphs", P.graphs)
IN_GRAPHS = f"results/graphs/{GRAPHS.key}/"
RELIABILITY = Axis("reliability", P.reliability)
IN_RELIABILITY = f"results/reliability/{RELIABILITY.key}/"


def load_params(path: Path = PARAMS_FILE) -> Params:
    return read_params(Params, path)


# Whose running text a file may hold; see `File.text`.


def of_a_corpus(params: Params, name: str) -> list[HoldsText]:
    return [params.corpora[name]]


def of_the_heads(params: Params, *_: str) -> list[HoldsText]:
    text = params.text
    sources = text.source, text.test, *text.other_domains.values(), *params.word_senses.values()
    return [source for source in sources if source and params.branches]


def of_a_softmax(params: Params, name: str) -> list[HoldsText]:
    own = params.softmax[name].text or params.text.test or params.text.source
    return [own, *params.text.other_domains.values()]


def on_a_corpus(
    params: Params, name: str, minutes: float, uses: Sequence[object] = (), threads: int = 0
) -> Needs:
    """Of a step that takes up to `minutes` for every 10M tokens on one core.

    Distinct pairs, and so memory, grow more slowly than tokens do.
    """
    corpus = params.corpora[name]
    # A compressed text takes about two bytes a token.
    most = bytes_of(corpus.path) / 2 + 1 if corpus.path else 5e6 if corpus.builtin else None
    tens = (
        min(filter(None, [corpus.max_tokens or params.tokens.max_tokens, most]), default=5e8) / 1e7
    )
    parts = params.shards or min(max(round(tens), 1), 64)
    memory, runtime = round(2000 + 400 * tens**0.75), round(30 + 3 * minutes * tens)
    threads, seconds = threads or params.threads.corpus, 1 + 15 * minutes * tens
    return Needs(memory, runtime, threads, seconds=seconds, uses=uses, parts=parts)


@cache
def bytes_of(path: str) -> int:
    files = filter(Path.is_file, [expanded(path), *expanded(path).rglob("*")])
    return sum(file.stat().st_size for file in files)


def running_a_model(params: Params, tokens: float, processes: int = 1) -> Needs:
    """Of a job whose work is like predicting that many `tokens`."""
    threads, gpus = params.threads.model, min(params.model.gpus, processes)
    needs = Needs(8000, 720, threads, exact=False, processes=processes, gpus=gpus, weights=True)
    # Measured on two threads. A GPU is taken to be 30 times as fast.
    return replace(needs, seconds=8, model_seconds=4e-4 * tokens / (60 if gpus else threads))


def tokens_for_heads(params: Params) -> int:
    text = params.text
    shifted = text.shifted_tokens * (2 + len(text.other_domains))
    return (
        min(text.train_tokens, params.heads.max_tokens)
        + text.validation_tokens
        + text.test_tokens
        + shifted
    )


def reading_a_text(params: Params, model: str | None, text: object, tokens: float) -> Needs:
    """Of a job whose own `model` and `text`, where it has none, follow the study's."""
    followed: list[object] = [] if model else [P.model.name]
    followed += [] if text else [P.text.test, *[P.text.source] * (not params.text.test)]
    return replace(running_a_model(params, tokens), uses=followed)
