"""Integers beyond 2⁵³ give the result that they give with their offset removed, or are refused."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import decomposition

from numeric import (
    PCA,
    GaussianClassifier,
    Moments,
    MultivariateNormal,
    Normal,
    NormalInverseWishart,
    covariance,
    posterior_of_mean,
)

FAR = 2**60


@pytest.mark.parametrize("offset", [2**53 - 2, FAR, -(2**63), 2**63 - 5, 2**63 - 2, 2**64 - 5, 10**25])
@pytest.mark.parametrize("container", [list, pd.Series, lambda x: np.array(x, object), lambda x: list(map(Decimal, x))])
def test_consecutive_integers(offset, container):
    values = container([offset + i for i in range(5)])
    assert_allclose(covariance(values), 2, rtol=1e-15)
    assert Moments.of(values).mean == float(offset + 2)
    assert_allclose((Moments.of(values[:2]) + Moments.of(values[2:])).variance(), 2, rtol=1e-15)
    assert_allclose(Moments.of_histogram([1, 0, 0, 0, 3], values).variance(), 3, rtol=1e-15)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.astype({"time": "Int64"}),
        lambda frame: frame.astype({"time": "category"}),
        lambda frame: frame.astype({"time": np.uint64, "x": np.int8}),
        lambda frame: frame.astype(object),
        lambda frame: [list(row) for row in frame.itertuples(index=False)],
    ],
)
def test_integers_beside_columns_of_other_types(rng, convert):
    small, weights = rng.integers(0, 100, (30, 2)), rng.integers(0, 3, 30)
    frame = pd.DataFrame({"time": FAR + small[:, 0], "x": small[:, 1].astype(float)})
    assert_allclose(covariance(convert(frame), 1, weights), np.cov(small.T, fweights=weights), rtol=1e-13)


def test_constant_integers_have_no_variance(rng):
    assert covariance(np.full(99, FAR + 77), weights=rng.random(99)) == 0
    assert Moments.of([FAR + 1], [0]).count == 0


def test_the_two_axes_of_a_histogram():
    moments = Moments.of_histogram(np.eye(2), [FAR + 1, FAR + 3], [0.0, 4.0])
    assert_allclose(moments.covariance(), [[1, 2], [2, 4]])


@pytest.mark.parametrize("shape", [(50, 3), (3, 5)])
def test_principal_components(rng, shape):
    small = rng.integers(0, 100, shape)
    assert_allclose(PCA(2).fit_transform(small + FAR), decomposition.PCA(2).fit_transform(small), atol=1e-10)


@pytest.mark.parametrize("kind", ["full", "shared", "diagonal"])
def test_classes(rng, kind):
    y = np.arange(60) % 3
    small, model = rng.integers(0, 50, (60, 2)) + 10 * y[:, None], GaussianClassifier(kind)
    want = model.fit(small, y).predict_log_proba(small)
    assert_allclose(model.fit(small + FAR, y).predict_log_proba(small + FAR), want, rtol=1e-11)


def test_class_labels_stay_distinct():
    classes = [1, 2**63, 2**63 + 1]
    assert GaussianClassifier(epsilon=1).fit([0, 5, 10], classes).predict([0, 5, 10]).tolist() == classes


def test_points_beside_a_mean_that_float64_holds():
    small, line = np.array([[1, -2], [3, 0]]), Normal(FAR, 1)
    law, prior = MultivariateNormal([FAR, FAR], np.eye(2)), NormalInverseWishart([FAR, FAR], 1, np.eye(2), 3)
    assert_allclose(law.logpdf(small + FAR), stats.norm.logpdf(small).sum(axis=1))
    assert_allclose(law.logpdf([FAR + 1, FAR - 2]), stats.norm.logpdf(small[0]).sum())
    assert_array_equal(law.whiten(small + FAR), small)
    assert_allclose(prior.predictive_logpdf(small + FAR), stats.multivariate_t([0, 0], df=2).logpdf(small))
    assert_allclose(line.pdf(small + FAR), stats.norm.pdf(small))
    assert_allclose(line.cdf(FAR + 1), stats.norm.cdf(1))
    assert_allclose(line.probability(float(FAR), FAR + 1), stats.norm.cdf(1) - 0.5)


def test_a_missing_time_spoils_no_other():
    times = pd.array([FAR + 3, None], dtype="Int64")
    for points in (pd.DataFrame({"time": times}), np.ma.array([[FAR + 3], [0]], mask=[[0], [1]])):
        assert_array_equal(MultivariateNormal([FAR], [[1]]).mahalanobis_squared(points), [9, np.nan])


@pytest.mark.parametrize(
    "call",
    [
        lambda x: Normal(x[1], 2),
        lambda x: Normal.fit(x),
        lambda x: Normal(0, 1e36).probability(x[0], x[1]),
        lambda x: MultivariateNormal(x, np.eye(5)),
        lambda x: MultivariateNormal.fit(x),
        lambda x: MultivariateNormal([-FAR], [[1]]).affine([[1]], x[1]),
        lambda x: NormalInverseWishart(x, 1, np.eye(5), 6),
        lambda x: NormalInverseWishart([FAR], 1, [[1]], 3).update(x),
        lambda x: posterior_of_mean(Normal(FAR, 1), x, 1),
    ],
)
def test_a_law_that_float64_cannot_hold_is_refused(call):
    with pytest.raises(ValueError, match=r"beyond 2\*\*53"):
        call(FAR + np.arange(5))


def test_a_year_of_times_in_nanoseconds_has_a_law(rng):
    elapsed = rng.integers(0, 365 * 86_400 * 10**9, 100)
    times = 1_700_000_000 * 10**9 + elapsed
    want = stats.norm(elapsed.mean(), elapsed.std()).logpdf(elapsed)
    assert_allclose(Normal.fit(times).logpdf(times), want, rtol=1e-14)
    assert_allclose(MultivariateNormal.fit(times).logpdf(times[:, None]), want, rtol=1e-14)
