import numpy as np
import pytest
import torch
from geometries import conformal, points, sphere_times_plane
from scipy.optimize import brentq
from scipy.special import softmax
from scipy.stats import entropy

from curvimeter.analyses.heads.trials import planted
from curvimeter.geometry.riemann.curvature import invariants
from curvimeter.geometry.riemann.readings import read_curvature
from curvimeter.models.features import surrogates
from curvimeter.models.features.logit_statistics import bucketed
from curvimeter.stats.verdicts import Reading, decide


def fits(sizes, sign=1):
    return [Reading(np.full(3, sign * size), np.full(3, size)) for size in sizes]


QUIET, NOISY = fits(np.linspace(0.1, 0.3, 9)), fits(np.geomspace(1, 30, 9))


@pytest.mark.parametrize(
    ("seeds", "nulls", "verdict", "sign"),
    [
        (fits([0.0] * 5), fits([0.0] * 9), "flat", None),
        (fits([5, 5.5, 6, 5, 6], -1), QUIET, "curved", "negative"),
        (fits([5, 5.5, 6, 5, 6], 0), QUIET, "curved", "mixed"),
        (fits([5, 5.5, 6, 5, 6]), fits(np.geomspace(1e-6, 0.05, 9)), "curved", "positive"),
        (fits([5, 5.5, 6, 5, 6]), NOISY, "undetermined", None),
        (fits([10, 20, 20, 20, 25]), QUIET, "undetermined", None),
        (fits([1.2, 1.4, 1.5, 1.6, 1.8]), QUIET, "undetermined", None),
    ],
)
def test_the_rule(seeds, nulls, verdict, sign):
    result = decide(seeds, nulls)
    assert (result["verdict"], result["sign"]) == (verdict, sign)


@pytest.mark.parametrize("metric", [conformal(1), sphere_times_plane])
def test_size_does_not_change_when_the_metric_is_rescaled(metric):
    plain, shrunk = (read_curvature(lambda x, s=s: s * metric(x), points(20, 4)) for s in (1, 0.01))
    assert shrunk.size == pytest.approx(plain.size)
    assert plain.size > 0.1


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sphere", ("curved", "positive")),
        ("hyperbolic", ("curved", "negative")),
        ("warped_flat", ("flat", None)),
    ],
)
@pytest.mark.long
def test_planted_geometry_is_recovered(name, expected):
    result = planted.planted_verdict(planted.GEOMETRIES[name], seed=0, nulls=2)
    assert (result["verdict"], result["sign"]) == expected


def test_flat_profiles_lie_on_a_flat_manifold():
    typical = torch.linspace(1, 2, 15).double() / 22.5

    def embed(x):
        return 2 * surrogates.flat_profiles(torch.cat([x, typical[5:]])[None], typical)[0].sqrt()

    def metric(x):
        jacobian = torch.vmap(torch.func.jacfwd(embed))(x)
        return jacobian.mT @ jacobian

    assert (embed(points(1, 5)[0]) ** 2).sum() == pytest.approx(4)
    assert invariants(metric, points(2, 5)).norm.max() < 1e-6


def test_gaussian_profiles_match_sorted_gaussian_logits():
    generator, explicit = np.random.default_rng(0), []
    for logits in generator.standard_normal((150, 20_000)):
        scale = brentq(lambda s, z=logits: entropy(softmax(s * z)) - 5, 0, 20, xtol=1e-3)
        explicit.append(bucketed(torch.from_numpy(softmax(scale * logits)).topk(1024).values))
    found = surrogates.gaussian_profiles(torch.full((1000,), 5.0), 20_000, generator)
    np.testing.assert_allclose(found.mean(0), torch.stack(explicit).mean(0), atol=0.012)
