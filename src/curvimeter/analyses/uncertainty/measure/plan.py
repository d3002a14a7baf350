"""What is to be measured, and the sets of states that follow from it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from curvimeter import limits
from curvimeter.analyses.uncertainty.measure.places import Places, ambiguous_and_plain
from curvimeter.analyses.uncertainty.records.states import IN_DOMAIN, NULLS, SoftmaxRun
from curvimeter.errors import located
from curvimeter.stats.bootstrap import MIN_DOCUMENTS
from curvimeter.text.passages import Cutter, Sample, independent_units
from curvimeter.text.sources import Source
from curvimeter.toolkit.passages import Passages, passages_of

STATES_A_PASSAGE = 4
FEWEST_IN_A_DOMAIN = 48  # states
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
    claims: bool = True  # other domains and its own, ambiguous words, typos, and the rest
    tempered: bool = False  # also at equal entropy, for comparing it with another model


def choose_places(
    cutter: Cutter, plan: Plan, stream: np.random.Generator, run: SoftmaxRun
) -> dict[str, Places]:
    """By the name of each set of states. What is read is noted in `run`."""

    def passages(source: Source, states: int) -> Passages:
        sampled = passages_of(source, cutter, math.ceil(states / STATES_A_PASSAGE), plan.seed)
        reading = sampled.reading
        run.revisions |= reading.revisions
        run.sources.append(reading.source.label)
        run.reading.append(reading.description)
        return sampled

    text, _, by_domain = passages(plan.text, plan.states)
    _, run.units = independent_units(text)
    sets = {"text": Places.sampled(text, plan.states, stream)}
    if not plan.claims:
        return sets
    sets["passage"] = Places.consecutive(text, min(plan.states // 4, COLOURED_TOKENS))
    for name, source in plan.other_domains.items():
        with located(f"text.other_domains.{name}"):
            of_the_domain = passages(source, plan.states // 2).passages
        sets[f"domain/{name}"] = Places.sampled(of_the_domain, plan.states // 2, stream)
    run.domains = len(by_domain)
    sets |= _in_each_domain(by_domain, replace(cutter, turns=plan.text.turns), plan)
    return sets | ambiguous_and_plain(cutter.tokenizer, plan.states // 4, cutter.window)


def _in_each_domain(samples: Mapping[str, Sample], cutter: Cutter, plan: Plan) -> dict[str, Places]:
    """The same number of states in each of the largest domains that can give an interval."""
    names = sorted(samples, key=lambda name: samples[name].offered, reverse=True)
    names = [name for name in names if samples[name].offered >= MIN_DOCUMENTS][: limits.COMPARED]
    if len(names) < 2:
        return {}
    states = max(plan.states // len(names), min(plan.states, FEWEST_IN_A_DOMAIN))
    count, stream = math.ceil(states / STATES_A_PASSAGE), np.random.default_rng([plan.seed, 4])
    drawn = {name: samples[name].passages(cutter, count) for name in sorted(names)}
    places = {name: Places.sampled(each, states, stream) for name, each in drawn.items() if each}
    fewest = min((len(each.where) for each in places.values()), default=0)
    return {
        IN_DOMAIN + name: each.only(np.sort(stream.permutation(len(each.where))[:fewest]))
        for name, each in places.items()
    }
