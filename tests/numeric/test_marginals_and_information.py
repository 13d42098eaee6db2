"""`marginal`, `condition`, `entropy` and `kl_divergence`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

from numeric import MultivariateNormal, Normal
from tests.numeric import reference
from tests.numeric.reference import mp

MEAN, COVARIANCE = np.array([1.0, -2, 3]), np.array([[4, 1, -1], [1, 2, 0.5], [-1, 0.5, 3]])
LAW, NAMED = MultivariateNormal(MEAN, COVARIANCE), MultivariateNormal(MEAN, COVARIANCE, labels=["a", "b", "c"])


def law_in_units(rng, scales, diagonal=False):
    covariance = reference.covariance_with_scales(rng, scales)
    return MultivariateNormal(scales * rng.normal(size=len(scales)), np.diag(scales**2) if diagonal else covariance)


def exact_divergence(p, q):
    own, other = reference.matrix(p.covariance), reference.matrix(q.covariance)
    ratio = other**-1 * own
    trace = sum(ratio[i, i] for i in range(len(p.mean)))
    distance = reference.distance(p.mean, reference.matrix(q.mean), other)
    return float((trace + distance - len(p.mean) - mp.log(mp.det(ratio))) / 2)


def require_same(got, want):
    assert_allclose(got.mean, want.mean, rtol=1e-14)
    assert_allclose(got.covariance, want.covariance, rtol=1e-14)


def test_a_marginal_is_the_integral_over_the_other_features():
    joint = stats.multivariate_normal(MEAN, COVARIANCE)
    want = integrate.quad(lambda middle: joint.pdf([0.5, middle, 2]), -20, 20)[0]
    assert_allclose(LAW.marginal([2, 0]).pdf([2, 0.5]), want)


def test_the_ways_to_choose_features():
    want = MultivariateNormal(MEAN[[0, 2]], [[4, -1], [-1, 3]])
    mask = pd.Series({"c": True, "a": True, "b": False})
    for features in ([0, 2], (0, -1), np.array([0, 2]), slice(0, 3, 2), [True, False, True], ["a", "c"], mask):
        require_same(NAMED.marginal(features), want)
        assert NAMED.marginal(features).labels == ("a", "c")
    for single in (NAMED.marginal("b"), LAW.marginal(1), LAW.marginal(np.int64(-2))):
        assert isinstance(single, Normal) and (single.mean, single.variance) == (-2, 2)
    assert isinstance(LAW.marginal([1]), MultivariateNormal)


def test_labels_that_are_numbers_or_tuples_are_not_positions():
    numbered = MultivariateNormal(MEAN, COVARIANCE, labels=[2, 0, 7])
    assert numbered.marginal(0).mean == -2
    with pytest.raises(ValueError, match=r"labels among \[2, 0, 7\]"):
        numbered.marginal(1)
    assert MultivariateNormal(MEAN, COVARIANCE, labels=[(0, 1), (0, 2), (1, 1)]).marginal((0, 2)).mean == -2


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_conditional_in_very_different_units(seed, diagonal):
    rng = np.random.default_rng(seed)
    law = law_in_units(rng, rng.permutation(np.logspace(-6, 6, 6)), diagonal)
    seen, x = rng.permutation(6)[: rng.integers(1, 6)], law.sample(1, rng)[0]
    rest = np.setdiff1d(np.arange(6), seen)
    aa, ab, bb = (reference.matrix(law.covariance[np.ix_(*at)]) for at in ((rest, rest), (rest, seen), (seen, seen)))
    offsets = reference.matrix(x[seen]) - reference.matrix(law.mean[seen])
    mean = reference.matrix(law.mean[rest]) + ab * bb**-1 * offsets
    got = law.condition(seen, x[seen])
    assert_allclose((got.mean - reference.floats(mean).ravel()) / got.covariance.diagonal() ** 0.5, 0, atol=1e-14)
    assert reference.covariance_error(got.covariance, aa - ab * bb**-1 * ab.T) < 1e-14


@pytest.mark.parametrize("d", [3, 200])
def test_a_conditional_is_the_joint_over_the_marginal(rng, d):
    law = law_in_units(rng, np.ones(d))
    x, seen, rest = law.sample(1, rng)[0], np.arange(0, d, 2)[::-1], np.arange(1, d, 2)
    joint = stats.multivariate_normal(law.mean, law.covariance).logpdf(x)
    marginal = stats.multivariate_normal(law.mean[seen], law.covariance[np.ix_(seen, seen)]).logpdf(x[seen])
    assert_allclose(law.condition(seen, x[seen]).logpdf(x[rest]), joint - marginal, rtol=1e-12)


def test_the_ways_to_give_observations():
    want, observed = LAW.condition([0, 2], [5, 7]), pd.Series({"c": 7, "a": 5})
    for got in (
        NAMED.condition(observed),
        NAMED.condition(observed.to_dict()),
        NAMED.condition(["a", "c"], observed),
        NAMED.condition("c", 7).condition("a", 5),
    ):
        require_same(got, want)
        assert got.labels == ("b",)
    require_same(LAW.condition({2: 7, 0: 5}), want)
    require_same(LAW.condition([], []), LAW)
    assert_array_equal(MultivariateNormal([2**60, 0], [[4, 2], [2, 2]]).condition(0, 2**60 + 2).mean, [1])


@pytest.mark.parametrize("decades", [0, 6, 150])
def test_entropy(rng, decades):
    scales = np.logspace(0, decades, 4)
    law = law_in_units(rng, scales)
    want = stats.multivariate_normal(cov=law.covariance / np.outer(scales, scales)).entropy() + np.log(scales).sum()
    assert_allclose(law.entropy(), want, rtol=1e-14)


def test_the_divergence_is_its_integral():
    p, q = stats.norm(1, 2), stats.norm(-1, 3)
    want = integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), -30, 30)[0]
    assert_allclose(MultivariateNormal([1], [[4]]).kl_divergence(MultivariateNormal([-1], [[9]])), want)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("step", [1e-14, 1e-8, 1e-3, 0.03, 0.1, 0.3, 1, 1e8])
def test_the_divergence_keeps_its_digits_however_close_the_laws(rng, step, diagonal):
    scales = rng.permutation(np.logspace(-6, 6, 5))
    p, change = law_in_units(rng, scales, diagonal), law_in_units(rng, scales)
    for mean in (p.mean, p.mean + step * change.mean):
        q = MultivariateNormal(mean, p.covariance + step * change.covariance)
        assert_allclose(p.kl_divergence(q), exact_divergence(p, q), rtol=1e-14)
        assert_allclose(q.kl_divergence(p), exact_divergence(q, p), rtol=1e-14)
    assert p.kl_divergence(p) == 0


def test_the_divergence_at_the_ends_of_the_floats():
    narrow, wide = (MultivariateNormal(MEAN, COVARIANCE * size) for size in (1e-305, 1e305))
    assert_allclose(narrow.kl_divergence(wide), 1.5 * (610 * np.log(10) - 1), rtol=1e-14)
    assert wide.kl_divergence(narrow) == np.inf


def test_the_divergence_matches_features_by_label():
    other = MultivariateNormal(MEAN * 2, COVARIANCE + np.diag([1, 2, 3]), labels=NAMED.labels)
    assert_allclose(NAMED.kl_divergence(other.marginal(["c", "a", "b"])), exact_divergence(NAMED, other))
    with pytest.raises(ValueError, match="other must have the labels"):
        NAMED.marginal(["a", "b"]).kl_divergence(NAMED.marginal(["a", "c"]))


def test_a_single_marginal_has_an_entropy_and_a_divergence():
    p, q = Normal([0, 1], 4), Normal(2, [9, 4 * (1 + 1e-12)])
    np.testing.assert_allclose(p.entropy(), stats.norm([0, 1], 2).entropy())
    np.testing.assert_allclose(p.kl_divergence(q), [np.log(3 / 2) + 8 / 18 - 1 / 2, 1 / 8])
    assert Normal(0, 1 + 2.0**-30).kl_divergence(Normal(0, 1)) == pytest.approx(2.0**-62, rel=1e-8, abs=0)
