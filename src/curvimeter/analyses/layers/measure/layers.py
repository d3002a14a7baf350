"""Follow a text through a model's layers, beside the same with no training and no word order."""

import numpy as np

from curvimeter.analyses.layers.measure.columns import MODEL
from curvimeter.analyses.layers.measure.peak import dimensions
from curvimeter.analyses.layers.measure.rows import cloud_rows, whole_and_halves
from curvimeter.analyses.layers.measure.states import LayerStates
from curvimeter.analyses.layers.measure.straightening import straightening
from curvimeter.analyses.layers.parameters import Layers
from curvimeter.analyses.layers.records import LayerRecord
from curvimeter.models.backbones.given import GivenModel
from curvimeter.models.backbones.layers import LayerStack
from curvimeter.text.passages import Passage, independent_units, sample_places
from curvimeter.text.sources import Source
from curvimeter.text.tokenizing import end_tokens, start_tokens
from curvimeter.threads import serial_blas
from curvimeter.toolkit.passages import passages_of


def measure_layers(
    model: GivenModel, source: Source, settings: Layers, seed: int, threads: int
) -> LayerRecord:
    stack = LayerStack.of(model)
    opening, ending = len(start_tokens(model.tokenizer)), end_tokens(model.tokenizer)
    window = min(settings.window, stack.context or settings.window) - len(ending)
    cutter = model.cutter(window, stack.context)
    passages, reading, _ = passages_of(source, cutter, settings.passages, seed)
    stream = np.random.default_rng(seed)
    places = sample_places(passages, settings.states, 1, stream)
    texts = [passage.ids for passage in passages]
    shuffled = [_shuffled(passage, opening, stream) for passage in passages]
    runs = {
        MODEL: LayerStates.of(stack.states, passages, ending, places, model.label),
        "shuffled": LayerStates.of(stack.states, shuffled, ending, places, "shuffled"),
    }
    weights, spreads = stack.weight_count, stack.weight_spreads()
    del stack  # so that memory never holds two models
    untrained = LayerStack.untrained(model, seed)
    runs["untrained"] = LayerStates.of(untrained.states, passages, ending, places, "untrained")
    units, name_of_units = independent_units(passages)
    subsets = whole_and_halves(units, places, seed)
    tokens = np.array([texts[passage][position] for passage, position in places])
    with serial_blas():
        clouds = cloud_rows(runs, subsets, seed, threads)
        by_layer = dimensions(runs[MODEL].states, tokens, subsets, seed, threads)
        turning = straightening(runs, units, seed)
    rows = zip(clouds, turning.rows, by_layer.rows, strict=True)
    checkpoint = model.as_checkpoint(settings.revision)
    return LayerRecord(
        model=checkpoint.label,
        source=reading.source.label,
        reading=[reading.description],
        revisions=reading.revisions | checkpoint.revisions,
        precision=model.precision,
        tokens=sum(map(len, texts)),
        units=name_of_units,
        unit_count=len(set(units)),
        rows=[
            of_clouds | of_turning | of_dimension for of_clouds, of_turning, of_dimension in rows
        ],
        by_word_order=turning.by_word_order,
        turning_more=turning.turning_more,
        straightest=turning.straightest,
        peak=by_layer.peak,
        peak_was_tested=by_layer.can_be_tested,
        weights=weights,
        is_barely_trained=_are_alike(spreads, untrained.weight_spreads()),
    )


def _shuffled(passage: Passage, opening: int, stream: np.random.Generator) -> Passage:
    """The measured tokens in a random order. Start tokens, and the rest of a chat, stay."""
    ids = np.array(passage.ids)
    moved = slice(opening, None) if passage.measured is None else passage.measured
    ids[moved] = stream.permutation(ids[moved])
    return passage._replace(ids=ids.tolist())


def _are_alike(trained: dict[str, float], untrained: dict[str, float]) -> bool:
    """Whether the usual matrix has its first spread to within 5%. Training multiplies it."""
    ratios = [
        trained[name] / spread for name, spread in untrained.items() if spread and name in trained
    ]
    return bool(ratios and np.median(np.abs(np.subtract(ratios, 1))) < 0.05)
