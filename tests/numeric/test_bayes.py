import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

from numeric import Normal, NormalInverseWishart, posterior_of_mean, predictive
from tests.numeric import reference
from tests.numeric.reference import mp

PRIOR = NormalInverseWishart([1, -1], 0.7, [[2, 0.5], [0.5, 1]], 3.5)


def log_density(law, mean, covariance):
    of_mean = stats.multivariate_normal(law.mean, covariance / law.strength).logpdf(mean)
    return of_mean + stats.invwishart(law.dof, law.scale).logpdf(covariance)


def test_the_posterior_of_a_mean_is_proportional_to_prior_times_likelihood():
    x, means = np.array([0.3, 2.5, 1.1]), np.linspace(-2, 4, 7)
    joint = stats.norm(-1, 2).logpdf(means) + stats.norm(means, 3**0.5).logpdf(x[:, None]).sum(axis=0)
    assert np.ptp(posterior_of_mean(Normal(-1, 4), x, 3).logpdf(means) - joint) < 1e-13


def test_the_predictive_law_averages_over_the_mean():
    want = integrate.quad(lambda mean: stats.norm.pdf(2, mean, 3**0.5) * stats.norm.pdf(mean, 1, 0.5), -9, 9)[0]
    assert_allclose(predictive(Normal(1, 0.25), 3).pdf(2), want)


@pytest.mark.parametrize(
    ("prior", "x", "variance", "want"),
    [
        ((1e20, 1e308), [1, 3], 1e-10, (2, 5e-11)),
        ((5, 1e-310), [1e20], 1e10, (5, 1e-310)),
        ((5, 2), [], 1, (5, 2)),
        ((0, 1), 4, 1, (2, 0.5)),
    ],
)
def test_extreme_priors_and_few_samples(prior, x, variance, want):
    posterior = posterior_of_mean(Normal(*prior), x, variance)
    assert_allclose([posterior.mean, posterior.variance], want, rtol=1e-15)


def test_the_joint_posterior_is_proportional_to_prior_times_likelihood(rng):
    X, ratios = rng.normal(size=(6, 2)), []
    for _ in range(5):
        mean, covariance = rng.normal(size=2), reference.covariance_with_scales(rng, rng.uniform(1, 2, 2))
        joint = log_density(PRIOR, mean, covariance) + stats.multivariate_normal(mean, covariance).logpdf(X).sum()
        ratios.append(log_density(PRIOR.update(X), mean, covariance) - joint)
    assert np.ptp(ratios) < 1e-11


def test_the_mode_is_the_peak():
    mode = PRIOR.mode()
    peak = log_density(PRIOR, mode.mean, mode.covariance)
    for step in (-0.01, 0.01):
        assert log_density(PRIOR, mode.mean, mode.covariance * (1 + step)) < peak
        assert log_density(PRIOR, mode.mean + step, mode.covariance) < peak


def test_updates_in_steps_equal_one_update_far_from_the_origin(rng):
    X = rng.normal(size=(40, 2)) + 1e9
    stepwise = prior = NormalInverseWishart([1e9, 1e9], 2, np.eye(2), 3)
    for batch in np.array_split(X, 45):
        stepwise = stepwise.update(batch)
    assert (prior.strength, stepwise.strength, stepwise.dof) == (2, 42, 43)
    assert_allclose(stepwise.scale, prior.update(X).scale, rtol=1e-13)


def test_the_predictive_density_agrees_with_scipy(rng):
    x, want = rng.normal(size=(4, 5, 2)), stats.multivariate_t(PRIOR.mean, PRIOR.scale * 1.7 / (0.7 * 2.5), 2.5)
    assert_allclose(PRIOR.predictive_logpdf(x), want.logpdf(x), rtol=1e-13)
    assert_array_equal(PRIOR.predictive_logpdf([[np.nan, 0], [np.inf, -np.inf]]), [np.nan, -np.inf])


@pytest.mark.parametrize("dof", [2.001, 25, 33, 1e6, 1e15])
@pytest.mark.parametrize("x", [[1, 2, 0], [1e200, 0, 0]])
def test_the_predictive_density_keeps_its_digits(dof, x):
    nu = mp.mpf(dof) - 2
    shape = mp.eye(3) * dof * 1.25 / nu
    want = mp.loggamma((nu + 3) / 2) - mp.loggamma(nu / 2) - mp.log(mp.det(nu * mp.pi * shape)) / 2
    want -= (nu + 3) / 2 * mp.log1p(reference.distance(x, mp.zeros(3, 1), shape) / nu)
    law = NormalInverseWishart([0, 0, 0], 4, dof * np.eye(3), dof)
    assert_allclose(law.predictive_logpdf(x), float(want), rtol=1e-14)
