"""Run one model over its texts, and tabulate the curvature of its predictions and of the nulls."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from curvimeter.analyses.uncertainty.measure import curvature
from curvimeter.analyses.uncertainty.measure.places import Places, ambiguous_and_plain
from curvimeter.analyses.uncertainty.measure.planes import by_leading_directions
from curvimeter.analyses.uncertainty.records.states import DIRECTIONS, NULLS, SoftmaxRun
from curvimeter.analyses.uncertainty.records.tables import Tables
from curvimeter.errors import located
from curvimeter.geometry.riemann.softmax.family import Family
from curvimeter.models.backbones.backbone import Backbone
from curvimeter.models.backbones.given import GivenModel
from curvimeter.text.passages import independent_units
from curvimeter.text.sources import Source
from curvimeter.text.tokenizing import token_texts
from curvimeter.text.windows import Window
from curvimeter.toolkit.passages import passages_of

STATES_A_PASSAGE = 4
COLOURED_TOKENS = 60


@dataclass(frozen=True)
class Plan:
    """What to measure. The text's states follow from it, the tokenizer and the seed alone."""

    text: Source
    other_domains: Mapping[str, Source]
    states: int
    null_states: int
    window: int
    seed: int
    nulls: Collection[str] = NULLS
    claims: bool = True  # other domains, ambiguous words, leading directions, a passage


def measure_states(model: GivenModel, plan: Plan, threads: int) -> tuple[Tables, SoftmaxRun]:
    run = SoftmaxRun(
        model=model.label, precision=model.precision, revisions=dict(model.revisions), sources=[]
    )
    stream = np.random.default_rng(plan.seed)
    backbone = Backbone.of(model)
    family, scale = _family_of(backbone, threads)
    window = min(plan.window, backbone.context or plan.window)
    sets = _choose_places(model, plan, window, stream, run)
    hidden = {name: places.hidden(backbone) * scale for name, places in sets.items()}
    del backbone  # its memory is needed for the nulls

    tables = {}
    for name, places in sets.items():
        table = places.described(model.tokenizer)
        units = table.unit.to_numpy() if name == "text" and plan.nulls else None
        table = table.join(curvature.measure(family, hidden[name], plan.seed, name, units))
        if name == "text":
            run.vocabulary = len(family.tokens)
            run.perplexity = curvature.perplexity(family, hidden[name], table.next_id.to_numpy())
        predicted = table.pop("predicted_id")
        table.insert(5, "predicted", token_texts(model.tokenizer, predicted))
        table.insert(6, "correct", predicted == table.pop("next_id"))
        tables[name] = table
    states = tables.pop("text")
    others = pd.concat(tables or {"": states[:0]}, names=["set"]).reset_index(0)

    chosen = np.sort(stream.permutation(len(states))[: plan.null_states])
    if "dealt" in plan.nulls and plan.claims:
        leading = by_leading_directions(family, hidden["text"][chosen], plan.seed)
        dealt = by_leading_directions(family, hidden["text"][chosen], plan.seed, dealt=True)
        states = states.join(leading.join(dealt.add_prefix("dealt_")).set_axis(chosen))
    nulls = _nulls_of_the_output_layer(family, hidden["text"][chosen], plan, stream)
    del family
    if "untrained" in plan.nulls:
        places, entropy = sets["text"].only(chosen), states.entropy[chosen].to_numpy()
        nulls["untrained"] = _untrained_null(model, places, entropy, plan.seed, threads)
    for null, table in nulls.items():
        for direction in DIRECTIONS:
            states.loc[chosen, f"{null}_{direction}"] = table[direction].to_numpy()
    return Tables.with_text_apart(states, others), run


def _family_of(backbone: Backbone, threads: int) -> tuple[Family, float]:
    """What its output layer can predict, and the factor by which it scales hidden states."""
    weight, bias, scale = backbone.affine_output()
    return Family.of(weight, bias, threads, str(backbone.device)), scale


def _choose_places(
    model: GivenModel, plan: Plan, window: int, stream: np.random.Generator, run: SoftmaxRun
) -> dict[str, Places]:
    """By the name of each set of states. What is read is noted in `run`."""

    def passages(source: Source, states: int) -> list[Window]:
        count = math.ceil(states / STATES_A_PASSAGE)
        sampled, reading = passages_of(source, model.tokenizer, count, window, plan.seed)
        run.revisions |= reading.revisions
        run.sources.append(reading.source.label)
        run.reading.append(reading.description)
        return sampled

    text = passages(plan.text, plan.states)
    _, run.units = independent_units(text)
    sets = {"text": Places.sampled(text, plan.states, stream)}
    if not plan.claims:
        return sets
    sets["passage"] = Places.consecutive(text, min(plan.states // 4, COLOURED_TOKENS))
    for name, source in plan.other_domains.items():
        with located(f"text.other_domains.{name}"):
            of_the_domain = passages(source, plan.states // 2)
        sets[f"domain/{name}"] = Places.sampled(of_the_domain, plan.states // 2, stream)
    return sets | ambiguous_and_plain(model.tokenizer, plan.states // 4, window)


def _nulls_of_the_output_layer(
    family: Family, hidden: np.ndarray, plan: Plan, stream: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """Both keep each state's probabilities. The Gaussian one overwrites the `family`."""
    nulls = {}
    if "dealt" in plan.nulls:
        dealt = curvature.dealt(family, hidden, stream)
        nulls["dealt"] = curvature.curvature(family, dealt, hidden, plan.seed, "dealt")
    if "gaussian" in plan.nulls:
        kept = family.probabilities(hidden[:, -1]).astype(np.float32)
        nulls["gaussian"] = curvature.curvature(
            family.gaussian(stream),
            lambda chosen: kept[chosen].astype(float),
            hidden,
            plan.seed,
            "gaussian",
        )
    return nulls


def _untrained_null(
    model: GivenModel, places: Places, entropy: np.ndarray, seed: int, threads: int
) -> pd.DataFrame:
    """The same architecture with random weights, sharpened to each real state's `entropy`."""
    backbone = Backbone.initialised(model, seed)
    family, scale = _family_of(backbone, threads)
    hidden = places.hidden(backbone)
    probabilities = curvature.sharpened(family, hidden * scale, entropy)
    return curvature.curvature(family, probabilities, hidden, seed, "untrained")
