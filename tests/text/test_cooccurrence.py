from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import TruncatedSVD

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.text.cooccurrence import pair_counts, positive_pmi
from curvimeter.text.positions import pmi_vectors, svd_positions


def counted(documents, vocabulary, window, chunk=1000):
    tokens = np.concatenate(documents)
    numbers = np.repeat(np.arange(len(documents)), list(map(len, documents)))
    chunks = [
        (tokens[at : at + chunk], numbers[at : at + chunk]) for at in range(0, len(tokens), chunk)
    ]
    return pair_counts(chunks, vocabulary, window)


@given(
    st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=15), min_size=1, max_size=5),
    st.integers(1, 6),
    st.integers(1, 20),
)
def test_pmi_equals_its_definition_however_the_text_is_chunked(documents, window, chunk):
    pairs = Counter(
        (a, b)
        for text in documents
        for i, a in enumerate(text)
        for j, b in enumerate(text)
        if 0 < abs(i - j) <= window
    )
    marginal = Counter(a for a, _ in pairs.elements())
    expected = np.zeros((8, 8))
    for (a, b), count in pairs.items():
        expected[a, b] = max(0, np.log(count * pairs.total() / (marginal[a] * marginal[b])))
    found = positive_pmi(counted(documents, 8, window, chunk))
    np.testing.assert_allclose(found.toarray(), expected, atol=1e-6)


@given(st.integers(1, 6), st.integers(0, 60), st.integers(1, 9))
def test_two_shards_add_up_to_the_whole_in_small_blocks(window, cut, chunk):
    tokens, documents = np.random.default_rng(0).integers(8, size=60), np.arange(60) // 25
    whole, lead = pair_counts([(tokens, documents)], 8, window), min(window, cut)
    expected = positive_pmi(whole).toarray()
    with patch("curvimeter.text.cooccurrence.BLOCK_PAIRS", 5):
        later = [
            (tokens[at:][:chunk], documents[at:][:chunk]) for at in range(cut - lead, 60, chunk)
        ]
        both = pair_counts([(tokens[:cut], documents[:cut])], 8, window)
        both += pair_counts(later, 8, window, lead)
        assert np.array_equal(both.toarray(), whole.toarray())
        assert np.array_equal(positive_pmi(both).toarray(), expected)


def test_a_lone_token_in_a_huge_vocabulary_is_sparse_and_finite():
    pmi = positive_pmi(counted([[999_999, 5], [7]], 1_000_000, 5))
    assert pmi.nnz == 2
    assert pmi[999_999, 5] == pytest.approx(np.log(2))


def test_an_edge_needs_one_order_to_reach_the_count():
    bigrams = counted([[0, 1]] * 3 + [[1, 0]] + [[2, 3], [3, 2]] * 2 + [[4, 4]] * 5, 5, 1)
    edges = EdgeRule(min_count=3).edges(bigrams, np.ones(5), None)
    assert (edges.pairs.tolist(), edges.peak.tolist()) == ([[0, 1]], [3])
    capped = EdgeRule(1, vocabulary_cap=2).edges(bigrams, np.array([1, 1, 5, 5, 1]), None)
    floored = EdgeRule(1, pmi_floor=2.5).edges(bigrams, np.ones(5), np.arange(25).reshape(5, 5))
    assert capped.pairs.tolist() == floored.pairs.tolist() == [[2, 3]]


def test_positions_match_scikit_learn():
    text = np.random.default_rng(0).integers(-2, 4, 3000).cumsum() % 40
    pmi = positive_pmi(counted([text], 40, 2)).astype(float)
    oracle = TruncatedSVD(3, algorithm="arpack", random_state=0)
    expected = np.abs(oracle.fit_transform(pmi))
    positions, explained = svd_positions(pmi, 3, seed=0)
    np.testing.assert_allclose(np.abs(positions), expected, atol=1e-6)
    np.testing.assert_allclose(svd_positions(pmi, 3, seed=1)[0], positions, atol=1e-6)
    np.testing.assert_allclose(
        np.abs(pmi_vectors(pmi, np.arange(40), 3))[:, ::-1], expected, atol=1e-6
    )
    assert explained == pytest.approx(oracle.explained_variance_ratio_.sum())
