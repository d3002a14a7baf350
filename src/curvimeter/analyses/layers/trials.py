"""Made-up stacks of layers, read at the default sizes on made-up text with repeated tokens."""

from collections.abc import Callable
from functools import partial

import numpy as np

from curvimeter.analyses.layers.measure.columns import MODEL
from curvimeter.analyses.layers.measure.peak import dimensions
from curvimeter.analyses.layers.measure.rows import whole_and_halves
from curvimeter.analyses.layers.measure.states import LayerStates
from curvimeter.analyses.layers.measure.straightening import straightening
from curvimeter.analyses.layers.parameters import Layers
from curvimeter.stats.nulls import Stream
from curvimeter.stats.trials import Trial, seed_from
from curvimeter.text.passages import Passage, sample_places

ORDER, STRAIGHTEST, PEAK = "Token order straightens", "One layer is straightest", "Dimension peaks"
TURNS_MORE = "A layer turns more than on shuffled text"
WORDS, WIDTH, PASSAGES_A_DOCUMENT = 2000, 24, 4
_SIZES = Layers()
# From a passage's ids and their embeddings, it gives the states of the layers after those.
Stack = Callable[[np.ndarray, np.ndarray, Stream], list[np.ndarray]]


def _text(stream: Stream) -> np.ndarray:
    """Words of uneven frequency. Half of them are the one that is numbered after the last."""
    odds = 1 / np.arange(2, WORDS + 2)
    ids = stream.choice(WORDS, (_SIZES.passages, _SIZES.window), p=odds / odds.sum())
    for place in range(1, _SIZES.window):
        follows = stream.random(len(ids)) < 0.5
        ids[follows, place] = (ids[follows, place - 1] + 1) % WORDS
    return ids


def _run(
    stack: Stack, embeddings: np.ndarray, ids: np.ndarray, places: np.ndarray, stream: Stream
) -> LayerStates:
    def states_of(passage: list[int]) -> np.ndarray:
        embedded = embeddings[passage] + stream.normal(0, 0.02, (len(passage), WIDTH))
        return np.array([embedded, *stack(np.array(passage), embedded, stream)], np.float32)

    return LayerStates.of(states_of, _passages(ids), [], places, "trial")


def _passages(ids: np.ndarray) -> list[Passage]:
    return [Passage(number, passage) for number, passage in enumerate(ids.tolist())]


def _places(ids: np.ndarray, stream: Stream) -> np.ndarray:
    return sample_places(_passages(ids), _SIZES.states, 1, stream)


def _of_turning(stack: Stack, likeness: float, stream: Stream) -> list[str]:
    """Words that follow each other have embeddings of that `likeness`, from 0 to 1."""
    ids, embeddings = _text(stream), stream.normal(size=(WORDS, WIDTH))
    embeddings += likeness * np.roll(embeddings, 1, axis=0)
    places = _places(ids, stream)

    trained = _run(stack, embeddings, ids, places, stream)

    def untrained(ids: np.ndarray, embedded: np.ndarray, stream: Stream) -> list[np.ndarray]:
        return [embedded] * (len(trained.states) - 1)

    runs = {
        MODEL: trained,
        "shuffled": _run(stack, embeddings, stream.permuted(ids, axis=1), places, stream),
        "untrained": _run(untrained, stream.normal(size=(WORDS, WIDTH)), ids, places, stream),
    }
    result = straightening(runs, np.arange(len(ids)) // PASSAGES_A_DOCUMENT, seed_from(stream))
    claims = {
        ORDER: bool(result.by_word_order),
        TURNS_MORE: bool(result.turning_more),
        STRAIGHTEST: len(result.straightest) == 1,
    }
    return [claim for claim, is_made in claims.items() if is_made]


def _of_dimension(stack: Stack, stream: Stream) -> list[str]:
    ids, seed = _text(stream), seed_from(stream)
    places = _places(ids, stream)
    embeddings = stream.normal(size=(WORDS, WIDTH)) * (np.arange(WIDTH) < 8)
    states = _run(stack, embeddings, ids, places, stream).states
    subsets = whole_and_halves(np.arange(len(ids)) // PASSAGES_A_DOCUMENT, places, seed)
    result = dimensions(states, ids[tuple(places.T)], subsets, seed, threads=1)
    return [] if result.peak is None else [PEAK]


def _mixed(embedded: np.ndarray, share: float | np.ndarray) -> np.ndarray:
    return np.asarray(embedded + share * np.roll(embedded, 1, axis=0))


def _joins_phrases(ids: np.ndarray, embedded: np.ndarray, _: Stream) -> list[np.ndarray]:
    follows = (ids == np.roll(ids, 1) + 1)[:, None]
    return [_mixed(embedded, share * follows) for share in (0.1, 0.2, 0.1)]


def _parts_phrases(ids: np.ndarray, embedded: np.ndarray, _: Stream) -> list[np.ndarray]:
    follows = (ids == np.roll(ids, 1) + 1)[:, None]
    return [embedded, _mixed(embedded, -0.2 * follows), embedded]


def _smooths(_: np.ndarray, embedded: np.ndarray, stream: Stream) -> list[np.ndarray]:
    """Each layer alike, but for noise of its own."""
    return [_mixed(embedded, 0.17) + stream.normal(0, 0.3, embedded.shape) for _ in range(3)]


def _forgets_the_text(_: np.ndarray, embedded: np.ndarray, stream: Stream) -> list[np.ndarray]:
    return list(stream.normal(size=(12, *embedded.shape)))


def _smooths_ever_more(_: np.ndarray, embedded: np.ndarray, stream: Stream) -> list[np.ndarray]:
    return [_mixed(embedded, share) for share in (0.2, 0.5, 0.9)]


def _with_context(
    shares: tuple[float, ...],
    spans: tuple[int, ...],
    _: np.ndarray,
    embedded: np.ndarray,
    stream: Stream,
) -> list[np.ndarray]:
    """Each layer has that share of its variance from the context, in that many dimensions."""
    context = (stream.normal(size=embedded.shape) * (np.arange(WIDTH) < span) for span in spans)
    pairs = zip(shares, context, strict=True)
    return [(1 - share) ** 0.5 * embedded + share**0.5 * noise for share, noise in pairs]


TRIALS = [
    Trial(
        "Layers that join the words of a phrase, most at layer 2",
        partial(_of_turning, _joins_phrases, 0),
        planted=[ORDER, STRAIGHTEST],
    ),
    Trial(
        "Three layers that each mix in 17% of the last embedding",
        partial(_of_turning, _smooths, 0),
        impostor_of=[ORDER, STRAIGHTEST],
    ),
    Trial(
        "Ever more mixing, where neighbours have like embeddings",
        partial(_of_turning, _smooths_ever_more, 0.5),
        impostor_of=[ORDER],
    ),
    Trial(
        "A layer that parts the words of a phrase",
        partial(_of_turning, _parts_phrases, 0),
        planted=[TURNS_MORE],
    ),
    Trial(
        "Twelve layers of noise",
        partial(_of_turning, _forgets_the_text, 0),
        impostor_of=[ORDER, TURNS_MORE],
    ),
    Trial(
        "Layers of 8, 8, 20 and 8 dimensions",
        partial(_of_dimension, partial(_with_context, (0.5, 0.5, 0.5), (8, 20, 8))),
        planted=[PEAK],
    ),
    Trial(
        "Layers of 8 dimensions, in which repeated tokens drift apart and back",
        partial(_of_dimension, partial(_with_context, (0.01, 0.6, 0.02), (8, 8, 8))),
        impostor_of=[PEAK],
    ),
]
