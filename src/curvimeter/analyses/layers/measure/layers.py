"""Follow a text through a model's layers, beside the same with no training and no word order."""

import numpy as np

from curvimeter.analyses.layers.measure.rows import MODEL, layer_rows
from curvimeter.analyses.layers.measure.states import LayerStates
from curvimeter.analyses.layers.parameters import Layers
from curvimeter.analyses.layers.records import LayerRecord
from curvimeter.models.backbones.given import GivenModel
from curvimeter.models.backbones.layers import LayerStack
from curvimeter.text.passages import independent_units, sample_places
from curvimeter.text.sources import Source
from curvimeter.text.tokenizing import end_tokens, start_tokens
from curvimeter.toolkit.passages import passages_of


def measure_layers(
    model: GivenModel, source: Source, settings: Layers, seed: int, threads: int
) -> LayerRecord:
    stack = LayerStack.of(model)
    opening, ending = len(start_tokens(model.tokenizer)), end_tokens(model.tokenizer)
    window = min(settings.window, stack.context or settings.window) - len(ending)
    passages, reading = passages_of(source, model.tokenizer, settings.passages, window, seed)
    stream = np.random.default_rng(seed)
    places = sample_places(passages, settings.states, 1, stream)
    texts = [passage.ids for passage in passages]
    shuffled = [ids[:opening] + stream.permutation(ids[opening:]).tolist() for ids in texts]
    runs = {
        MODEL: LayerStates.of(stack, texts, ending, places, model.label),
        "shuffled": LayerStates.of(stack, shuffled, ending, places, "shuffled"),
    }
    del stack  # so that memory never holds two models
    untrained = LayerStack.untrained(model, seed)
    runs["untrained"] = LayerStates.of(untrained, texts, ending, places, "untrained")
    units, name_of_units = independent_units(passages)
    # Two checkpoints of one model differ only in their revision.
    checkpoint = f"@{settings.revision}" if settings.revision else ""
    commits = {name + checkpoint: commit for name, commit in model.revisions.items()}
    return LayerRecord(
        model=model.label + checkpoint,
        source=reading.source.label,
        reading=[reading.description],
        revisions=reading.revisions | commits,
        precision=model.precision,
        tokens=sum(map(len, texts)),
        units=name_of_units,
        unit_count=len(set(units)),
        rows=layer_rows(runs, units, places, seed, threads),
    )
