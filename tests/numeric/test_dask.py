import operator

import dask.array as da
import dask.bag as db
import numpy as np
import pytest
from dask import delayed
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_allclose

from numeric import Moments, MultivariateNormal, covariance


def test_moments_reduce_across_worker_processes(rng):
    X = rng.normal(size=(20_000, 3)) + 1e9
    chunks = da.from_array(X, chunks=((7000, 0, 1, 5000, 7999), 3)).to_delayed().ravel()
    parts = db.from_delayed([delayed(list)([delayed(Moments.of)(chunk)]) for chunk in chunks])
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        total = client.compute(parts.fold(operator.add, split_every=2)).result(timeout=60)
        by_columns = Moments.of(da.from_array(X, chunks=(5000, 1)))
    whole = Moments.of(X)
    for moments in (total, by_columns):
        assert moments.count == len(X)
        assert_allclose(moments.mean, whole.mean, rtol=np.finfo(float).eps)
        assert_allclose(moments.covariance(), whole.covariance(), rtol=0, atol=1e-14)


@pytest.mark.parametrize("chunks", [(50, 2), (200, 1), (7, -1), (33, 3), ((0, 1, 199), (1, 3))])
@pytest.mark.parametrize("container", [np.array, list, lambda weights: da.from_array(weights, chunks=45)])
def test_any_chunks_give_the_moments_of_whole_rows(rng, chunks, container):
    X, weights = rng.normal(size=(200, 4)) * [1, 2, 30, 40], rng.integers(0, 4, 200)
    lazy = da.from_array(X, chunks=chunks)
    assert_allclose(covariance(lazy, 1), np.cov(X.T), rtol=1e-11)
    assert_allclose(covariance(lazy, 1, container(weights)), np.cov(X.T, fweights=weights), rtol=1e-11)
    assert_allclose(covariance(lazy[:, 2], 1, container(weights)), np.cov(X[:, 2], fweights=weights), rtol=1e-11)


def test_the_array_is_never_gathered(rng, monkeypatch):
    X = rng.normal(size=(100, 4))
    lazy, weights = da.from_array(X, chunks=(10, 2)), da.ones(100, chunks=30)
    for gathering in ("compute", "__array__"):
        monkeypatch.setattr(da.Array, gathering, None)
    assert_allclose(covariance(lazy, 1, weights), np.cov(X.T))


def test_filtered_rows_whose_number_is_not_known(rng):
    X, weights = rng.normal(size=(100, 4)), rng.integers(1, 4, 100)
    lazy, kept = da.from_array(X, chunks=(10, 2)), X[:, 0] > 1
    filtered = lazy[lazy[:, 0] > 1]
    assert_allclose(covariance(filtered, 1), np.cov(X[kept].T))
    assert_allclose(covariance(filtered, 1, weights[kept]), np.cov(X[kept].T, fweights=weights[kept]))


def test_masks_and_wide_integers_survive_chunking():
    assert covariance(da.from_array(2**60 + np.arange(5), chunks=2)) == 2
    masked = da.ma.masked_equal(da.from_array(np.array([[3, 4], [-999, 0]]), chunks=1), -999)
    assert_allclose(MultivariateNormal([0, 0], np.eye(2)).mahalanobis_squared(masked), [25, np.nan])
    with pytest.raises(ValueError, match="X.*NaN"):
        covariance(masked)


def test_probabilities_split_between_chunks_are_still_no_counts():
    X = da.arange(20, chunks=4)
    assert_allclose(covariance(X, 1, np.full(20, 0.25)), 33.25 * 5 / 4)  # here each chunk's weights sum to 1
    with pytest.raises(ValueError, match="probabilities"):
        covariance(X, 1, np.full(20, 0.05))
