import operator

import dask.array as da
import dask.bag as db
import numpy as np
from dask import delayed
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_allclose

from numeric import Moments


def test_moments_reduce_across_worker_processes(rng):
    X = rng.normal(size=(20_000, 3)) + 1e9
    chunks = da.from_array(X, chunks=((7000, 0, 1, 5000, 7999), 3)).to_delayed().ravel()
    parts = db.from_delayed([delayed(list)([delayed(Moments.of)(chunk)]) for chunk in chunks])
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        total = client.compute(parts.fold(operator.add, split_every=2)).result(timeout=60)
    whole = Moments.of(X)
    assert total.count == len(X)
    assert_allclose(total.mean, whole.mean, rtol=np.finfo(float).eps)
    assert_allclose(total.covariance(), whole.covariance(), rtol=0, atol=1e-14)
