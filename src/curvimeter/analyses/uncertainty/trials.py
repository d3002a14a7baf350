"""Made-up output layers and paths of states, measured exactly at the default numbers of states."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from curvimeter.analyses.uncertainty.measure import curvature
from curvimeter.analyses.uncertainty.measure.differences import Measured, compare_models
from curvimeter.analyses.uncertainty.measure.domains import by_domain
from curvimeter.analyses.uncertainty.measure.plan import FEWEST_IN_A_DOMAIN, STATES_A_PASSAGE
from curvimeter.analyses.uncertainty.measure.verdict import claims, judge
from curvimeter.analyses.uncertainty.parameters import Softmax
from curvimeter.analyses.uncertainty.records.states import (
    AT_EQUAL_ENTROPY,
    IN_DOMAIN,
    TYPOS,
    UNRELATED,
    SoftmaxRun,
)
from curvimeter.analyses.uncertainty.section.words import side_against
from curvimeter.geometry.riemann.softmax.family import Family
from curvimeter.stats.added_value import added_auroc
from curvimeter.stats.bootstrap import side_of
from curvimeter.stats.nulls import Stream
from curvimeter.stats.trials import Trial, seed_from
from curvimeter.toolkit.parameters import Evaluation

CURVED, TRAINED = "Curved", "Differs from an untrained model"
ALONG, ADDS = "The plane along the text differs", "Curvature adds to entropy"
MODELS, TEMPERED = "The models differ", "The models differ at equal entropy"
DOMAINS, DOMAINS_TEMPERED = "The domains differ", "The domains differ at equal entropy"
FLIPS = "Curvature tells what a typo flips"
WORDS, WIDTH = 100, 6
_SIZES, _RESAMPLES = Softmax(), Evaluation().resamples
_UNITS = np.arange(_SIZES.states) // STATES_A_PASSAGE
Draw = Callable[[Stream], np.ndarray]


def _of_a_model(rows: Draw, paths: Draw, stream: Stream, units: np.ndarray = _UNITS) -> list[str]:
    seed, hidden = seed_from(stream), paths(stream)
    family = Family.of(rows(stream), None, threads=1)
    states = curvature.measure(family, hidden, seed, "trial", units).assign(unit=units)
    chosen = np.sort(stream.permutation(len(states))[: _SIZES.null_states])
    untrained, others = Family.of(_random_rows(stream), None, threads=1), _unrelated(stream)[chosen]
    sharpened = curvature.sharpened(untrained, others, states.entropy[chosen].to_numpy())
    null = curvature.curvature(untrained, sharpened, others, seed, "trial")
    states["untrained_sectional"] = null.sectional.set_axis(chosen)
    overall = judge(states, "sectional", ["untrained"], _RESAMPLES, seed)
    along = judge(states, "along_text", [UNRELATED], _RESAMPLES, seed)
    made = {
        CURVED: overall["verdict"] in ("positive", "negative"),
        TRAINED: side_against("untrained", overall["nulls"]["untrained"]),
        ALONG: side_against(UNRELATED, along["nulls"][UNRELATED]),
    }
    return [claim for claim, is_made in made.items() if is_made]


def _random_rows(stream: Stream) -> np.ndarray:
    return stream.normal(size=(WORDS, WIDTH))


def _clustered_rows(stream: Stream) -> np.ndarray:
    """Words fall into as many classes as the corners of a simplex."""
    corners = 2 * np.r_[np.eye(WIDTH), -np.ones((1, WIDTH)) / 4]
    return np.asarray(corners[np.arange(WORDS) % len(corners)] + 0.05 * _random_rows(stream))


def _independent_bits(_: Stream) -> np.ndarray:
    """Such a softmax is a product of lines, and so is flat."""
    return np.array(list(product((-1.0, 1.0), repeat=WIDTH)))


def _unrelated(stream: Stream) -> np.ndarray:
    """No state depends on those before it, and their lengths, and so entropies, vary widely."""
    shape = _SIZES.states, 3
    return stream.normal(size=(*shape, WIDTH)) * stream.lognormal(-0.3, 0.5, (*shape, 1))


def _along_likely_words(rows: np.ndarray, stream: Stream) -> np.ndarray:
    """The last two steps led from one of the state's likeliest words to another."""
    states = stream.normal(size=(_SIZES.states, WIDTH))
    likeliest = rows[np.argsort(-states @ rows.T)[:, :3]]
    return np.asarray(states[:, None] + likeliest - likeliest[:, 2:])


def _with_purposeful_steps(stream: Stream) -> list[str]:
    rows = _random_rows(stream)
    return _of_a_model(lambda _: rows, partial(_along_likely_words, rows), stream)


def _of_a_detector(usefulness: float, stream: Stream) -> list[str]:
    """Curvature follows entropy, by a curve, and documents differ in both and in their errors."""
    by_document = stream.normal(size=(3, _UNITS.max() + 1))[:, _UNITS]
    entropy = stream.normal(size=len(_UNITS)) + 0.5 * by_document[0]
    surplus = stream.normal(size=len(_UNITS)) + by_document[1]
    odds = entropy + 0.5 * by_document[2] + usefulness * surplus
    extra = np.c_[np.exp(entropy) + surplus, entropy**3 + stream.normal(size=len(_UNITS))]
    label = stream.random(len(_UNITS)) < expit(odds)
    test = added_auroc(entropy[:, None], extra, label, _UNITS, _RESAMPLES, seed_from(stream))
    return [ADDS] if test and side_of(test["added"]) > 0 else []


def _states_of(rows: np.ndarray, hidden: np.ndarray, seed: int) -> pd.DataFrame:
    family = Family.of(rows, None, threads=1)
    states = curvature.measure(family, hidden, seed, "trial").assign(unit=_UNITS[: len(hidden)])
    return states.join(curvature.at_equal_entropy(family, hidden, seed, "trial"))


def _in_documents(stream: Stream) -> np.ndarray:
    """States of one document lie near each other."""
    return _unrelated(stream) + stream.normal(0, 0.5, (_UNITS.max() + 1, 1, WIDTH))[_UNITS]


def _of_two_models(second: str, stream: Stream) -> list[str]:
    seed, rows, hidden = seed_from(stream), _random_rows(stream), _in_documents(stream)
    jittered = [hidden + 0.3 * _in_documents(stream) for _ in range(2)]
    pair = {
        "flat": [(rows, hidden), (_independent_bits(stream), hidden)],
        "scaled": [(rows, hidden), (1.7 * rows, hidden)],
        "jittered": [(rows, states) for states in jittered],
        "other tokens": [(rows, hidden), (rows, _in_documents(stream))],
    }[second]
    models = {}
    for name, (weights, states) in zip("ab", pair, strict=True):
        run = SoftmaxRun(model=name, precision="", revisions={}, sources=[""])
        run.states_digest = name if second == "other tokens" else ""
        models[name] = Measured(_states_of(weights, states, seed), run)
    differing = {row["statistic"] for row in compare_models(models).rows if row["differs"]}
    made = {MODELS: differing, TEMPERED: "sectional" + AT_EQUAL_ENTROPY in differing}
    return [claim for claim, is_made in made.items() if is_made]


def _of_domains(lengths: tuple[float, ...], one_is_flat: bool, stream: Stream) -> list[str]:
    """Domains whose states have these `lengths`. The first may have an output layer of its own."""
    rows, seed = _random_rows(stream), seed_from(stream)
    count = max(_SIZES.states // len(lengths), FEWEST_IN_A_DOMAIN)
    sets = {}
    for number, length in enumerate(lengths):
        weights = _independent_bits(stream) if one_is_flat and number == 0 else rows
        sets[f"{IN_DOMAIN}{number}"] = _states_of(
            weights, length * _in_documents(stream)[:count], seed
        )
    domains = by_domain(pd.concat(sets, names=["set"]).reset_index(0)).values()
    differing = {
        key for domain in domains for key, others in domain["differs_from"].items() if others
    }
    made = {DOMAINS: differing, DOMAINS_TEMPERED: "sectional" + AT_EQUAL_ENTROPY in differing}
    return [claim for claim, is_made in made.items() if is_made]


def _of_typos(usefulness: float, stream: Stream) -> list[str]:
    """Near ties flip, and curvature follows the margin."""
    entropy, margin, surplus, noise = stream.normal(size=(4, len(_UNITS)))
    states = pd.DataFrame({"entropy": entropy, "margin": margin, "unit": _UNITS}).assign(
        confidence=-entropy,
        tail=entropy,
        correct=True,
        sectional=surplus - 2 * margin,
        along_text=noise,
        flips=stream.random(len(_UNITS)) < expit(usefulness * surplus - 1.5 * margin),
    )
    tests = claims(states, pd.DataFrame({"set": []}), _RESAMPLES, seed_from(stream))
    test = tests[TYPOS]["entropy"]
    return [FLIPS] if test and side_of(test["added"]) > 0 else []


TRIALS = [
    Trial(
        "An output layer whose words fall into classes",
        partial(_of_a_model, _clustered_rows, _unrelated),
        planted=[CURVED, TRAINED],
        quick_runs=2,
    ),
    Trial("Steps that lead among likely words", _with_purposeful_steps, [ALONG], quick_runs=2),
    Trial("A feature that tells errors", partial(_of_a_detector, 1.5), [ADDS], quick_runs=2),
    Trial(
        "A flat softmax, of independent bits",
        partial(_of_a_model, _independent_bits, _unrelated),
        impostor_of=[CURVED],
        quick_runs=2,
    ),
    Trial(
        "Random weights, and states that follow no text",
        partial(_of_a_model, _random_rows, _unrelated),
        impostor_of=[TRAINED, ALONG],
    ),
    Trial(
        "The same, in only ten documents",
        partial(_of_a_model, _random_rows, _unrelated, units=_UNITS // 4),
        impostor_of=[TRAINED, ALONG],
    ),
    Trial(
        "A feature that follows only entropy and the document",
        partial(_of_a_detector, 0),
        impostor_of=[ADDS],
    ),
    Trial(
        "Flips that follow curvature and the margin", partial(_of_typos, 2.5), [FLIPS], quick_runs=1
    ),
    Trial(
        "Flips that follow only the margin, as curvature does",
        partial(_of_typos, 0),
        impostor_of=[FLIPS],
        quick_runs=1,
    ),
    Trial(
        "Random weights, against a flat softmax",
        partial(_of_two_models, "flat"),
        [TEMPERED],
        quick_runs=1,
    ),
    Trial(
        "A model, against its output layer scaled",
        partial(_of_two_models, "scaled"),
        planted=[MODELS],
        impostor_of=[TEMPERED],
        quick_runs=1,
    ),
    Trial(
        "One model twice, with noise in its states",
        partial(_of_two_models, "jittered"),
        impostor_of=[MODELS],
        quick_runs=1,
    ),
    Trial(
        "One model twice, on other tokens",
        partial(_of_two_models, "other tokens"),
        impostor_of=[MODELS],
        quick_runs=1,
    ),
    Trial(
        "Three domains, of which one is flat",
        partial(_of_domains, (1, 1, 1), True),
        [DOMAINS_TEMPERED],
        quick_runs=1,
    ),
    Trial(
        "Three domains, one predicted more surely",
        partial(_of_domains, (3, 1, 1), False),
        planted=[DOMAINS],
        impostor_of=[DOMAINS_TEMPERED],
        quick_runs=1,
    ),
    Trial(
        "Six domains that are alike",
        partial(_of_domains, (1,) * 6, False),
        impostor_of=[DOMAINS],
        quick_runs=1,
    ),
]
