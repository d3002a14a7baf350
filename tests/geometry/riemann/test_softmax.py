from itertools import permutations, product

import numpy as np
import pytest
import torch

from curvimeter import InputError, scalar_curvature, sectional_curvature, softmax_curvature
from curvimeter.geometry.riemann.softmax import algebra, coordinates, sampled
from curvimeter.geometry.riemann.softmax import family as families


def family(seed, size=12, width=4, states=3):
    generator = np.random.default_rng(seed)
    return tuple(generator.normal(size=s) for s in ((size, width), (states, width), size))


def test_the_simplex_is_a_sphere_of_radius_two():
    table = softmax_curvature(*family(0, size=7, width=6))
    np.testing.assert_allclose(table.sectional, 0.25, rtol=1e-9)
    np.testing.assert_allclose(table.scalar, 6 * 5 / 4, rtol=1e-9)
    assert (table.error == 0).all()


@pytest.mark.parametrize("width", [3, 11])
def test_the_cube_is_flat(width):
    corners = list(product([0, 1], repeat=width))
    table = softmax_curvature(corners, family(0, width=width)[1])
    np.testing.assert_allclose(table.sectional, 0, atol=1e-10)


def test_the_gaussian_family_is_hyperbolic():
    x = np.linspace(-40, 40, 20_001)
    table = softmax_curvature(np.c_[x, x**2], [[0, -0.5], [3, -2], [-0.2, -0.1]])
    np.testing.assert_allclose(table.sectional, -0.5, rtol=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_small_families_agree_with_the_riemann_tensor(seed):
    weight, hidden, bias = map(torch.from_numpy, family(seed, size=6 + 5 * seed))

    def fisher(h):
        p = (h @ weight.T + bias).softmax(-1)
        centred = weight - (p @ weight)[..., None, :]
        return centred.mT * p[..., None, :] @ centred

    u, v = hidden.roll(1, 0), torch.arange(4.0)
    table = softmax_curvature(weight, hidden, bias, plane=(u, v))
    close = {"rtol": 1e-08, "atol": 1e-08}
    np.testing.assert_allclose(table.scalar, scalar_curvature(fisher, hidden), **close)
    np.testing.assert_allclose(table.plane, sectional_curvature(fisher, hidden, u, v), **close)


@pytest.mark.parametrize("limit", [0, 1e9])
def test_parallel_directions_are_flagged(monkeypatch, limit):
    monkeypatch.setattr(coordinates, "EXACT_OPERATIONS", limit)
    weight, hidden, _ = family(0)
    table = softmax_curvature(weight, hidden, plane=(hidden[0], hidden * [[3], [0], [1]]))
    assert table.plane.isna().tolist() == [True, True, False]
    assert table.sectional.notna().all()


@pytest.mark.parametrize("seed", range(5))
def test_coordinates_repeated_rows_and_masked_tokens_change_nothing(seed):
    weight, hidden, bias = family(seed)
    generator = np.random.default_rng(seed + 9)
    square = generator.normal(size=(4, 4)) * [1e-6, 1, 1, 1e6]
    wide = generator.normal(size=(4, 9))
    same = [
        (weight @ square + 3, hidden @ np.linalg.inv(square).T, bias),
        (weight @ wide, hidden @ np.linalg.pinv(wide).T, bias),  # a singular metric
        (np.c_[weight, np.full(12, 0.1)], np.c_[hidden, hidden[:, 0]], bias),
        (
            np.r_[weight, weight[:5]],
            hidden,
            np.r_[bias[:5] - np.log(2), bias[5:], bias[:5] - np.log(2)],
        ),
        (np.r_[weight, 7 * weight[:1]], hidden, np.r_[bias, -np.inf]),
    ]
    expected = softmax_curvature(weight, hidden, bias)
    for arguments in same:
        np.testing.assert_allclose(softmax_curvature(*arguments), expected, rtol=1e-7, atol=1e-8)


def test_a_near_certain_prediction_is_right_or_flagged():
    sharpness = np.geomspace(1, 3000, 60)[:, None]
    for direction in [1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [1, 0.9, 0.5, 0.2, 0]:
        table = softmax_curvature(np.eye(5), sharpness * direction)
        usable = table.dropna()
        assert 20 < len(usable) < len(table)
        assert ((usable.sectional - 0.25).abs() <= 1e-8 + 10 * usable.error).all()


@pytest.mark.parametrize(("value", "error"), [("sectional", "error"), ("plane", "plane_error")])
def test_the_estimate_is_close_and_its_error_covers_the_exact_sum(monkeypatch, value, error):
    weight, hidden, _ = family(0, size=6000, width=16, states=4)
    hidden *= np.array([0.3, 0.5, 0.7, 1])[:, None]
    exact = softmax_curvature(weight, hidden, plane=weight[:2])[value].to_numpy()
    monkeypatch.setattr(coordinates, "EXACT_OPERATIONS", 0)
    monkeypatch.setattr(sampled, "MIN_ROWS", 1500)
    table = softmax_curvature(weight, np.tile(hidden, (60, 1)), plane=weight[:2], threads=1)
    values, errors = (table[key].to_numpy().reshape(60, 4) for key in (value, error))
    np.testing.assert_allclose(values.mean(axis=0), exact, rtol=0.03, atol=0.003)
    misses = np.abs(values - exact) / errors
    assert 0.6 < (misses < 1).mean() < 0.88  # a jackknife errs on the wide side
    assert (misses < 2).mean() > 0.9


def test_threads_and_the_gpus_code_give_the_same_estimate(monkeypatch):
    monkeypatch.setattr(coordinates, "EXACT_OPERATIONS", 0)
    weight, hidden, bias = family(0, size=9000, width=24)
    arguments = {"weight": weight, "hidden": hidden, "bias": bias, "plane": weight[:2]}
    expected = softmax_curvature(**arguments, threads=1)
    assert softmax_curvature(**arguments, threads=3).equals(expected)
    monkeypatch.setattr(families, "algebra_on", algebra.torch_algebra)
    np.testing.assert_allclose(softmax_curvature(**arguments), expected, rtol=1e-3, atol=1e-4)


def test_gaussian_rows_keep_the_covariance():
    weight = np.random.default_rng(0).exponential(size=(20_000, 3)) @ family(0, 3, 3)[0]
    null = families.Family.of(weight, None, 1).gaussian(np.random.default_rng(1))
    rows = null.rows @ null.to_span.T
    np.testing.assert_allclose(np.cov(rows.T), np.cov(weight.T), atol=0.03)
    assert np.abs((rows**3).mean(axis=0)).max() < 0.1


def test_the_estimate_of_a_near_certain_prediction_is_right_or_flagged(monkeypatch):
    monkeypatch.setattr(coordinates, "EXACT_OPERATIONS", 0)
    sharpness = np.geomspace(1, 3000, 30)[:, None]
    for direction in np.eye(40)[0], np.eye(40)[:2].sum(axis=0), np.linspace(1, 0, 40):
        usable = softmax_curvature(np.eye(40), sharpness * direction).dropna()
        assert len(usable) > 5
        assert ((usable.sectional - 0.25).abs() <= 1e-6 + 5 * usable.error).all()


@pytest.mark.parametrize(("likely", "copies"), [(20, 5), (5, 10), (30, 3)])
def test_the_estimate_with_repeated_rows_is_right_or_flagged(monkeypatch, likely, copies):
    monkeypatch.setattr(coordinates, "EXACT_OPERATIONS", 0)
    repeated = np.r_[np.tile(np.eye(40)[:likely], (copies, 1)), np.eye(40)[likely:]]
    table = softmax_curvature(repeated, np.linspace(0, 20, 41)[:, None] * (np.arange(40) < likely))
    usable = table.dropna()
    assert 4 < len(usable) < len(table)
    assert ((usable.sectional - 0.25).abs() <= 3 * usable.error).all()


def test_the_callers_arrays_are_left_alone():
    weight, hidden, _ = family(0)
    before = weight.copy()
    softmax_curvature(torch.from_numpy(weight).requires_grad_(), hidden)
    softmax_curvature(weight, hidden)
    np.testing.assert_array_equal(weight, before)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.eye(3), np.zeros((2, 4))), "shape"),
        ((np.eye(3), np.zeros(3), [1, 2]), "bias has shape"),
        ((np.eye(3), [np.nan, 0, 0]), "hidden holds NaN"),
        ((np.ones((5, 1)), [0]), "two dimensions"),
        ((np.outer(range(5), [1, 2]), [0, 0]), "on a line"),
        (("gpt2", [0]), "not an array"),
    ],
)
def test_slips_are_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        softmax_curvature(*arguments)


@pytest.mark.parametrize("kind", [torch.float32, torch.float16, torch.bfloat16])
def test_rounding_adds_no_dimensions(kind):
    stream = np.random.default_rng(0)
    left, right = stream.normal(size=(200, 3)), stream.normal(size=(3, 16)) / 4
    hidden = stream.normal(size=(2, 16)) / 2
    expected = softmax_curvature(left, hidden @ right.T)
    weight = torch.tensor(left @ right).to(kind)
    for given in [weight, *[weight.tolist()] * (kind == torch.float32)]:
        table = softmax_curvature(given, hidden)
        assert list(table.dimension) == [3, 3]
        np.testing.assert_allclose(table.sectional, expected.sectional, atol=2e-3)
    assert softmax_curvature(torch.randn(200, 16).to(kind), hidden).dimension[0] == 16


def test_the_null_keeps_each_states_entropy_and_deals_its_probabilities_to_other_rows():
    generator = np.random.default_rng(0)
    weight, hidden = generator.normal(size=(4, 2)), generator.normal(size=(6, 2))
    table = softmax_curvature(weight, hidden, null=True)
    chances = np.exp(hidden @ weight.T)
    chances /= chances.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(table.entropy, -(chances * np.log(chances)).sum(axis=1))
    for state, dealt in zip(chances, table.dealt_sectional, strict=True):
        # At the state 0, a bias alone sets the probabilities.
        possible = [
            softmax_curvature(weight, [0, 0], np.log(order)).sectional[0]
            for order in permutations(state)
        ]
        assert np.isclose(possible, dealt).any()
    assert not np.allclose(table.dealt_sectional, table.sectional)


def test_the_estimate_is_unbiased_where_few_tokens_stand_for_many(monkeypatch):
    """At 8.5 tokens a dimension, the sample's own K lies several percent nearer to 0."""
    weight, hidden, _ = family(1, size=3000, width=48, states=1)
    exact = softmax_curvature(weight, 0.4 * hidden).sectional.item()
    monkeypatch.setattr(coordinates, "EXACT_OPERATIONS", 0)
    monkeypatch.setattr(sampled, "MIN_ROWS", 0)
    table = softmax_curvature(weight, np.tile(0.4 * hidden, (200, 1)), threads=1)
    assert table.sectional.mean() == pytest.approx(exact, abs=table.error.mean() / 2)
    assert table.sectional.std() == pytest.approx(table.error.mean(), rel=0.3)


def test_sampled_and_exact_sums_agree_among_the_leading_directions(monkeypatch):
    weight, hidden, _ = family(2, size=6000, width=16, states=24)

    def among_ten():
        of_the_layer = families.Family.of(weight, None, 2)
        chances = of_the_layer.probabilities(hidden)
        table = of_the_layer.curvature(chances.__getitem__, 24, {}, 0, leading_at=range(20))
        assert table.leading_10.isna().tolist() == [False] * 20 + [True] * 4
        return table.leading_10.median()

    exact = among_ten()
    monkeypatch.setattr(coordinates, "EXACT_OPERATIONS", 0)
    assert among_ten() == pytest.approx(exact, abs=0.03)
