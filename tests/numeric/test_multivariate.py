import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, stats

from numeric import MultivariateNormal, Normal, mass_radius
from tests.numeric import reference
from tests.numeric.reference import mp


def random_law(rng, d, diagonal=False):
    covariance = reference.covariance_with_scales(rng, rng.uniform(0.5, 2, d))
    return MultivariateNormal(rng.normal(size=d), covariance * np.eye(d) if diagonal else covariance)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize(("n", "d"), [(20_000, 1), (9000, 2), (9001, 2), (3000, 8), (300, 64), (300, 77), (300, 520)])
def test_agrees_with_scipy(rng, n, d, diagonal):
    law = random_law(rng, d, diagonal)
    X = law.sample(n, rng)
    want = stats.multivariate_normal(law.mean, law.covariance).logpdf(X)
    assert_allclose(law.logpdf(X), want, rtol=1e-12)
    assert_allclose(law.logpdf(X[0]), want[0], rtol=1e-12)
    assert_allclose(law.pdf(X), np.exp(want), rtol=1e-10, atol=1e-300)
    assert_allclose((law.whiten(X) ** 2).sum(axis=1), law.mahalanobis_squared(X), rtol=1e-13)
    assert_allclose(law.log_determinant, np.linalg.slogdet(law.covariance)[1], rtol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_features_in_very_different_units(seed):
    rng = np.random.default_rng(seed)
    scales = rng.permutation(np.logspace(-6, 6, 7))
    law = MultivariateNormal(scales * rng.normal(size=7), reference.covariance_with_scales(rng, scales))
    X = law.sample(4, rng)
    want = [float(reference.logpdf(x, reference.matrix(law.mean), reference.matrix(law.covariance))) for x in X]
    assert_allclose(law.logpdf(X), want, rtol=3e-15)
    assert_allclose([law.logpdf(x) for x in X], want, rtol=3e-15)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
@pytest.mark.parametrize("rho", [0, 0.5])
def test_the_determinant_may_leave_the_range_of_floats(unit, rho):
    correlation = rho + (1 - rho) * np.eye(3)
    law, X = MultivariateNormal(np.zeros(3), correlation * unit**2), np.array([[1, 2, 3], [1e10, 0, 0]])
    want = stats.multivariate_normal(cov=correlation).logpdf(X) - 3 * np.log(unit)
    assert_allclose(law.logpdf(X * unit), want, rtol=1e-14)


@pytest.mark.parametrize("d", [1, 3])
@pytest.mark.parametrize("leading", [(), (1,), (0,), (1, 1), (3, 3), (2, 0, 4)])
def test_only_the_last_axis_is_dropped(rng, d, leading):
    law, x = random_law(rng, d), np.ones((*leading, d))
    for method in (law.pdf, law.logpdf, law.mahalanobis_squared):
        assert method(x).shape == leading
        assert isinstance(method(x), np.ndarray if leading else np.float64)
    assert law.whiten(x).shape == x.shape
    assert [law.sample(n, rng).shape for n in (0, 1)] == [(0, d), (1, d)]


def test_the_layout_of_the_points_does_not_matter(rng):
    law, X = random_law(rng, 3), rng.normal(size=(90, 80, 3)).astype(np.float32).transpose(1, 0, 2)
    plain = np.ascontiguousarray(X, dtype=float)
    assert_allclose(law.logpdf(X), law.logpdf(plain), rtol=1e-15)
    assert_allclose(law.whiten(X), law.whiten(plain), atol=1e-15)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("d", [1, 2, 5, 70])
def test_nan_and_infinity_stay_in_their_place(rng, d, diagonal):
    law, X = random_law(rng, d, diagonal), rng.normal(size=(12, d))
    want = law.logpdf(X)
    X[1, -1], X[3, 0], X[4], X[6], X[9], X[9, 0] = np.nan, np.inf, -np.inf, 1.7e308, np.inf, np.nan
    want[[1, 9]], want[[3, 4, 6]] = np.nan, -np.inf
    assert_allclose(law.logpdf(X), want, rtol=1e-14)
    assert_allclose([law.logpdf(x) for x in X], want, rtol=1e-14)
    assert_allclose(law.pdf(X), np.exp(want), rtol=1e-12)


@pytest.mark.parametrize("avx512", [False, True])
@pytest.mark.parametrize("d", [48, 100, 200])
def test_the_triangular_product_and_the_panels_agree_with_scipy(rng, monkeypatch, d, avx512):
    monkeypatch.setattr("numeric._whitening._has_avx512", lambda: avx512)
    law = pickle.loads(pickle.dumps(random_law(rng, d)))
    X = law.sample(1100, rng)  # two whole blocks, and a short one
    white = linalg.solve_triangular(linalg.cholesky(law.covariance, lower=True), (X - law.mean).T, lower=True).T
    assert_allclose(law.whiten(X), white, atol=1e-13)
    want = stats.multivariate_normal(law.mean, law.covariance).logpdf(X)
    X[5, -1], X[6, 0], X[600], want[[5, 6, 600]] = np.nan, np.inf, 1e308, [np.nan, -np.inf, -np.inf]
    before = X.copy()
    assert_allclose(law.logpdf(X), want, rtol=1e-12)
    assert_array_equal(X, before)


def test_masked_and_missing_values_are_nan():
    law = MultivariateNormal([0, 0], np.eye(2))
    masked = np.ma.array([[3, 4], [1, 2]], mask=[[0, 0], [1, 0]])
    for points in (masked, pd.DataFrame([[3, 4], [None, 2]], dtype="Int64")):
        assert_array_equal(law.mahalanobis_squared(points), [25, np.nan])


@pytest.mark.parametrize("seed", range(10))
def test_distances_are_invariant_under_affine_maps(seed):
    rng = np.random.default_rng(seed)
    law, A, b = random_law(rng, 4), rng.normal(size=(4, 4)) + 4 * np.eye(4), rng.normal(size=4)
    X = law.sample(30, rng)
    image, Y = law.affine(A, b), X @ A.T + b
    assert_allclose(image.logpdf(Y), law.logpdf(X) - np.linalg.slogdet(A)[1], rtol=1e-11)
    fitted = MultivariateNormal.fit(X).mahalanobis_squared(X)
    assert_allclose(MultivariateNormal.fit(Y).mahalanobis_squared(Y), fitted, rtol=1e-10)


def test_projecting_a_fit_is_fitting_the_projection(rng):
    X, R = rng.normal(size=(40, 4)), rng.normal(size=(4, 2))
    law = MultivariateNormal.fit(X)
    assert_allclose(law.project(R).covariance, np.cov((X @ R).T, ddof=0))
    assert isinstance(law.project(R[:, :1]), MultivariateNormal)
    line = law.project(R[:, 0])
    assert isinstance(line, Normal)
    assert_allclose([line.mean, line.variance], [np.mean(X @ R[:, 0]), np.var(X @ R[:, 0])])


def test_fit_options(rng):
    X = rng.normal(size=(3, 5))
    want = np.cov(X.T) + 0.1 * np.eye(5)
    assert_allclose(MultivariateNormal.fit(X, ddof=1, epsilon=0.1).covariance, want)
    assert_allclose(MultivariateNormal.fit(X, 1, 0.1, diagonal=True).covariance, want * np.eye(5))


def test_samples_have_the_law_and_whiten_to_the_identity(rng):
    law = random_law(rng, 3)
    X = law.sample(100_000, rng)
    assert_allclose(np.cov(X.T), law.covariance, atol=0.05)
    assert_allclose(X.mean(axis=0), law.mean, atol=0.03)
    assert_allclose(np.cov(MultivariateNormal.fit(X).whiten(X).T, ddof=0), np.eye(3), atol=1e-12)


@pytest.mark.parametrize("seed", range(60))
def test_data_in_a_subspace_are_refused_in_any_units(seed):
    rng = np.random.default_rng(seed)
    d, n = rng.choice([2, 3, 6, 30]), rng.choice([40, 5000])
    latent = rng.normal(size=(n, d - 1)) if seed % 2 else rng.integers(0, 2, (n, d - 1))
    X = (latent @ rng.normal(size=(d - 1, d)) + 100) * 10 ** rng.uniform(-8, 8, d)
    with pytest.raises(ValueError, match="positive definite.*epsilon.*diagonal.*PCA"):
        MultivariateNormal.fit(X)


def test_a_strong_correlation_and_slight_asymmetry_are_accepted():
    rho = 1 - 2.0**-42
    assert_allclose(MultivariateNormal([0, 0], [[1, rho], [rho, 1]]).log_determinant, -41 * np.log(2))
    law = MultivariateNormal([0, 0], [[1e20, 5e9], [5e9 + 2, 1]])
    assert law.covariance[0, 1] == law.covariance[1, 0] == 5e9 + 1


def test_a_law_cannot_be_changed_from_outside():
    mean, covariance = np.zeros(2), np.eye(2)
    law = MultivariateNormal(mean, covariance)
    mean[:] = covariance[:] = 7
    assert law.mahalanobis_squared([3, 4]) == 25
    with pytest.raises(ValueError, match="read-only"):
        pickle.loads(pickle.dumps(law)).covariance[0, 0] = 2


def test_an_ellipse_is_closed_and_holds_its_mass(rng):
    law = random_law(rng, 2)
    curve = law.ellipse(0.9)
    assert_array_equal(curve[0], curve[-1])
    assert_allclose(law.mahalanobis_squared(curve), stats.chi2(2).ppf(0.9))
    area = abs(np.linalg.det(np.stack([curve[:-1], curve[1:]], axis=1)).sum()) / 2
    assert_allclose(area, np.pi * stats.chi2(2).ppf(0.9) * np.linalg.det(law.covariance) ** 0.5, rtol=1e-3)


@pytest.mark.parametrize("d", [1, 2, 3, 50])
@pytest.mark.parametrize("mass", [1e-200, 1e-9, 0.2, 0.95, 1 - 1e-15])
def test_mass_radius(mass, d):
    half_square = mp.mpf(mass_radius(mass, d)) ** 2 / 2
    inside = mp.gammainc(mp.mpf(d) / 2, 0, half_square, regularized=True)
    assert_allclose([float(inside), float(1 - inside)], [mass, 1 - mass], rtol=1e-12)
    assert_array_equal(mass_radius([0, 1], d), [0, np.inf])
