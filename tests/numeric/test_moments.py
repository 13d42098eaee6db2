import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from numeric import Moments, covariance
from tests.numeric import reference


@pytest.mark.parametrize("d", [1, 2, 3, 5, 8, 16, 17, 70, 260])
@pytest.mark.parametrize("n", [2, 7, 2500])
def test_agrees_with_numpy(rng, n, d):
    X, weights = rng.normal(2, 1, (n, d)), rng.integers(1, 5, n)
    for counts in (None, weights):
        moments = Moments.of(X, counts)
        assert_allclose(moments.mean, np.average(X, axis=0, weights=counts), rtol=1e-12)
        assert_allclose(moments.covariance(1), np.cov(X.T, fweights=counts).reshape(d, d), atol=1e-13)
        assert_array_equal(moments.covariance(), moments.covariance().T)
        assert_array_equal(moments.variance(), moments.covariance().diagonal())


@pytest.mark.parametrize("offset", [1e9, 1e15])
@pytest.mark.parametrize("batches", [1, 100, 2000])
def test_an_offset_costs_no_digits(rng, offset, batches):
    X = rng.normal(size=(10_000, 3)) + offset
    total = sum(Moments.of(batch) for batch in np.array_split(X, batches))
    mean, want = reference.moments(X)
    assert reference.covariance_error(total.covariance(), want) < 1e-14
    assert_allclose(total.mean, reference.floats(mean).ravel(), rtol=3e-16)


def test_a_million_float32_samples(rng):
    X = rng.normal([0, 700], 1, (1_000_000, 2)).astype(np.float32)
    moments, (mean, want) = Moments.of(X), reference.moments(X)
    assert_allclose(moments.mean, reference.floats(mean).ravel(), rtol=1e-14)
    assert reference.covariance_error(moments.covariance(), want) < 1e-14


@pytest.mark.parametrize("d", [1, 2, 9, 20])
def test_periodic_data_do_not_drift(rng, d):
    rows = rng.normal(size=(4, d))
    assert reference.covariance_error(covariance(np.tile(rows, (100_000, 1))), reference.moments(rows)[1]) < 2e-14


def test_an_outlier_or_a_misleading_sample_costs_no_digits(rng):
    X = rng.normal(size=(20_000, 2))
    X[0] = 1e12
    assert reference.covariance_error(covariance(X), reference.moments(X)[1]) < 1e-14
    X, weights = rng.normal(size=(100, 2)), np.full(100, 1e-30)
    X[40:43] += 1e10
    weights[40:43] = 1
    assert reference.covariance_error(covariance(X, weights=weights), reference.moments(X, weights)[1]) < 1e-14


@pytest.mark.parametrize("value", [0.1, -1 / 3, 1e9 + 0.1, 1e-300, 1.7e308])
def test_constant_data_have_no_variance(rng, value):
    X, weights = np.full((1001, 2), value), rng.random(1001)
    X[:, 1] = rng.normal(size=1001)
    for moments in (Moments.of(X), Moments.of(X, weights), Moments.of(X[:7]) + Moments.of(X[7:], weights[7:])):
        assert moments.mean[0] == value
        assert_array_equal(moments.covariance()[0], 0)


def test_rows_without_weight_leave_no_trace():
    x, weights = np.full(50_000, 1e300), np.zeros(50_000)
    x[[40_001, 40_002]], weights[[40_001, 40_002]] = 0.1, [0.3, 0.7]
    assert Moments.of(x, weights).mean == 0.1
    assert Moments.of(x, weights).variance() == 0


@pytest.mark.parametrize("size", [1e-310, 1e-200, 1e300])
def test_the_size_of_the_weights_does_not_matter(size):
    total = Moments.of([0, 4e10], [2 * size, size]) + Moments.of([0], [size])
    assert_allclose(total.variance(), [3e20], rtol=1e-14)


@pytest.mark.parametrize("seed", range(10))
def test_merging_in_any_order_and_grouping(seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(200, 3)) * [1e-6, 1, 1e6] + [1, 1e9, 0], rng.integers(0, 4, 200)
    parts = [Moments.of(X[rows], weights[rows]) for rows in np.split(np.arange(200), np.sort(rng.integers(0, 200, 30)))]
    while len(parts) > 1:
        parts.append(parts.pop(rng.integers(len(parts))) + parts.pop(rng.integers(len(parts))))
    assert parts[0].count == weights.sum()
    assert reference.covariance_error(parts[0].covariance(1), reference.moments(X, weights.tolist(), 1)[1]) < 1e-14


@pytest.mark.parametrize("seed", range(5))
def test_moments_follow_an_affine_map(seed):
    rng = np.random.default_rng(seed)
    X, A, b = rng.normal(size=(50, 4)), rng.normal(size=(3, 4)), rng.normal(size=3)
    before, after = Moments.of(X), Moments.of(X @ A.T + b)
    assert_allclose(after.mean, A @ before.mean + b, atol=1e-13)
    assert_allclose(after.covariance(), A @ before.covariance() @ A.T, atol=1e-13)


def test_an_empty_batch_merges_as_nothing():
    some = Moments.of([[1, 2], [3, 8]])
    for empty in (Moments.of(np.empty((0, 2))), Moments.of([[5, 5]], weights=[0])):
        assert (empty + empty).count == 0
        assert_array_equal((empty + some + empty).covariance(), [[1, 3], [3, 9]])


@pytest.mark.parametrize("shape", [(6,), (4, 3), (40, 30, 35)])
def test_a_histogram_has_the_moments_of_its_samples(rng, shape):
    counts, axes = rng.integers(0, 4, shape), [rng.normal(size=length) for length in shape]
    cells = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(shape))
    X = np.repeat(cells, counts.ravel(), axis=0)
    moments = Moments.of_histogram(counts, *axes)
    assert moments.count == len(X)
    assert_allclose(moments.mean, X.mean(axis=0), atol=1e-12)
    assert_allclose(moments.covariance(ddof=1), np.atleast_2d(np.cov(X.T)), atol=1e-12)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).astype({0: bool, 1: "Int64"}),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        *(lambda X, kind=kind: X.astype(kind) for kind in (bool, np.uint8, np.float16, ">f8", np.longdouble, object)),
    ],
)
def test_every_kind_of_table_gives_the_same_float64_result(rng, convert):
    X = rng.integers(0, 2, (300, 3))
    got = covariance(convert(X))
    assert got.dtype == np.float64
    assert_allclose(got, np.cov(X.T, ddof=0), atol=1e-15)


def test_small_integers_do_not_wrap_round():
    assert covariance(np.array([-128, 126], np.int8), weights=np.array([200, 200], np.uint8)) == 127**2


def test_moments_are_immutable_and_picklable():
    X = np.array([[1.0, 2], [3, 8]])
    moments = pickle.loads(pickle.dumps(Moments.of(X)))
    X[:] = moments.mean[:] = moments.covariance()[:] = 0
    with pytest.raises(AttributeError):
        moments.count = 5
    assert_array_equal(moments.mean, [2, 5])
    assert_array_equal(moments.variance(), [1, 9])


@pytest.mark.parametrize(
    "moments",
    [
        Moments.of_histogram([1 / 20] * 20, np.arange(20)),
        Moments.of_histogram([3.2, 4.9, 1.9], [0.05, 0.15, 0.25]),
        Moments.of(np.arange(20), [1 / 20] * 20),
        Moments.of(np.arange(10), np.full(10, 0.1, np.float32)),
        Moments.of([1, 2, 4], [0.34, 0.34, 0.33]),
        Moments.of([1, 2], [0.5, 0.5]) + Moments.of([3, 7], [0.2, 0.8]) + Moments.of([1, 2, 3]),
        sum(Moments.of([x], [1 / 20]) for x in range(20)),
    ],
    ids=["histogram", "density", "weights", "float32", "rounded", "merged", "one by one"],
)
def test_probabilities_have_a_variance_but_no_number_of_samples(moments):
    assert moments.variance() > 0
    with pytest.raises(ValueError, match="counts.*probabilities"):
        moments.variance(ddof=1)


def test_frequencies_need_not_be_whole():
    assert_allclose(covariance([0, 4], 1, [1.5, 1.5]), 6)
    assert_allclose((Moments.of([0, 9], [1, 0]) + Moments.of([4], [1])).variance(1), 8)
    assert_allclose(Moments.of_histogram(np.array([0.1, 0.2, 0.7]) * 30 / 3, [0, 0, 1]).variance(1), 2.1 / 9)
    with pytest.raises(ValueError, match="too few samples"):
        covariance(np.arange(20), 2, np.full(20, 0.1))  # the sum is 2, but for rounding
