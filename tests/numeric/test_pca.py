import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, decomposition

from numeric import PCA, principal_axes
from tests.numeric import reference
from tests.numeric.reference import mp


def exact_eigenvalues(covariance):
    return np.sort(reference.floats(mp.eigsy(covariance, eigvals_only=True)).ravel())[::-1]


def require_axes(covariance, values, vectors):
    spread = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1))
    assert_allclose(((vectors * values) @ vectors.T - covariance) / np.outer(spread, spread), 0, atol=1e-11)
    assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-13)
    assert (np.diff(values) <= 0).all() and values[-1] >= 0
    assert_array_equal(vectors.max(axis=0), np.abs(vectors).max(axis=0))


@pytest.mark.parametrize("decades", [0, 1, 6])
@pytest.mark.parametrize("seed", range(5))
def test_every_eigenvalue_keeps_its_digits(seed, decades):
    rng = np.random.default_rng(seed)
    covariance = reference.covariance_with_scales(rng, rng.permutation(np.logspace(-decades, decades, 6)))
    values, vectors = principal_axes(covariance)
    require_axes(covariance, values, vectors)
    assert_allclose(values, exact_eigenvalues(reference.matrix(covariance)), rtol=1e-12)


@pytest.mark.parametrize("decades", [0, 4])
@pytest.mark.parametrize("rank", [0, 1, 3])
def test_a_singular_matrix_has_zero_eigenvalues(rng, rank, decades):
    root = rng.normal(size=(5, rank)) * np.logspace(-decades, decades, 5)[:, None]
    root[2] = 0
    values, vectors = principal_axes(root @ root.T)
    require_axes(root @ root.T, values, vectors)
    assert np.count_nonzero(values) == rank


def test_a_singular_matrix_in_float32_is_accepted(rng):
    for root in rng.normal(size=(20, 3)):
        values, _ = principal_axes(np.outer(root, root).astype(np.float32))
        assert_allclose(values / (root @ root), [1, 0, 0], atol=1e-7)


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(("name", "count"), [("iris", None), ("wine", None), ("breast_cancer", 20), ("digits", 30)])
def test_agrees_with_scikit_learn(name, count, whiten):
    X = getattr(datasets, f"load_{name}")().data
    ours, theirs = PCA(count, whiten).fit(X), decomposition.PCA(count, whiten=whiten, svd_solver="full").fit(X)
    assert_allclose(ours.explained_variance_, theirs.explained_variance_, rtol=1e-9)
    assert_allclose(ours.components_, theirs.components_, atol=1e-8)
    Y = ours.transform(X)
    assert_allclose(Y, theirs.transform(X), atol=1e-7)
    assert_allclose(ours.inverse_transform(Y), theirs.inverse_transform(Y), atol=1e-7)


@pytest.mark.parametrize(("scales", "offset"), [([1e-6, 1e6, 1, 1e-9], 0), ([1, 2, 3, 4], 1e12)])
def test_whitening_ignores_units_and_offsets(rng, scales, offset):
    X = rng.normal(size=(200, 4)) @ (np.eye(4) + 0.4) * scales + offset
    model = PCA(whiten=True).fit(X)
    assert_allclose(np.cov(model.transform(X).T), np.eye(4), atol=1e-12)
    assert_allclose(model.explained_variance_, exact_eigenvalues(reference.moments(X, ddof=1)[1]), rtol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_whitening_many_features_of_mixed_units_and_lower_rank(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 40)) @ rng.normal(size=(40, 50)) * rng.choice([1e-6, 1, 1e6], 50)
    assert_allclose(np.cov(PCA(40, whiten=True).fit_transform(X).T), np.eye(40), atol=1e-10)


def test_a_thin_direction_keeps_its_variance(rng):
    X = rng.normal(size=(100, 2)) * [1, 1e-9] @ [[0.6, 0.8], [-0.8, 0.6]]
    assert_allclose(PCA().fit(X).explained_variance_, exact_eigenvalues(reference.moments(X, ddof=1)[1]), rtol=1e-6)


def test_more_features_than_samples(rng):
    X = rng.normal(size=(6, 30_000))
    model = PCA().fit(X)
    assert_allclose(model.explained_variance_, decomposition.PCA().fit(X).explained_variance_, atol=1e-9)
    assert_allclose(model.components_ @ model.components_.T, np.eye(6), atol=1e-13)
    assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-12)
    with pytest.raises(ValueError, match="without variance.*at most 5"):
        PCA(whiten=True).fit(X)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_rounding_noise_is_not_whitened(rng, kind):
    X = (rng.normal(size=(100, 2)) @ rng.normal(size=(2, 3))).astype(kind)
    with pytest.raises(ValueError, match="without variance"):
        PCA(whiten=True).fit(X)


def test_constant_data():
    X = np.full((5, 2), 0.1)
    assert_array_equal(PCA().fit(X).explained_variance_, [0, 0])
    assert_array_equal(PCA().fit_transform(X), 0)
    with pytest.raises(ValueError, match="without variance"):
        PCA(1, whiten=True).fit(X)
