"""Labelled data in any order give the result that plain arrays give in the right order, or are refused."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

from numeric import (
    PCA,
    GaussianClassifier,
    Moments,
    MultivariateNormal,
    Normal,
    NormalInverseWishart,
    convolution_power,
    covariance,
    posterior_of_mean,
    predictive,
    principal_axes,
)

TURN = [2, 0, 1]  # not its own inverse, so that a permutation applied backwards shows
NAMES = {
    "text": ["height", "weight", "age"],
    "numbering": range(3),
    "years": [2021, 1999, 2005],
    "mixed": ["a", 7, np.nan],
    "levels": pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
}


@pytest.fixture
def X(rng):
    return rng.normal(size=(40, 3)) @ [[10, 2, 1], [0, 5, 1], [0, 0, 2]] + [170, 65, 30]


@pytest.fixture(params=NAMES)
def frame(X, request):
    return pd.DataFrame(X, columns=NAMES[request.param])


@pytest.fixture
def people(X):
    return pd.DataFrame(X, columns=NAMES["text"])


def test_points_are_matched_by_label(X, frame):
    law, turned = pickle.loads(pickle.dumps(MultivariateNormal.fit(frame))), frame.iloc[:, TURN]
    want = stats.multivariate_normal(X.mean(axis=0), np.cov(X.T, ddof=0)).logpdf(X)
    assert_allclose(law.logpdf(turned), want)
    assert_allclose(law.pdf(turned), np.exp(want))
    assert_allclose(law.logpdf(turned.iloc[0]), want[0])
    assert_allclose(law.logpdf([turned.iloc[0], turned.iloc[1]]), want[:2])
    assert_allclose(law.logpdf([turned, turned]), [want, want])
    assert_allclose(law.mahalanobis_squared(turned), law.mahalanobis_squared(X))
    assert_allclose(law.whiten(turned), law.whiten(X))


def test_a_mean_and_both_axes_of_a_covariance_are_matched(X, frame):
    want, shuffled = np.cov(X.T), frame.cov().iloc[[1, 2, 0], TURN]
    law = MultivariateNormal(frame.mean(), shuffled)
    assert_allclose(law.covariance, want)
    assert_allclose(law.logpdf(frame.iloc[:, TURN]), stats.multivariate_normal(X.mean(axis=0), want).logpdf(X))
    assert_allclose(NormalInverseWishart(frame.mean(), 1, shuffled, 4).scale, want)
    assert_allclose(principal_axes(shuffled)[0], np.linalg.eigvalsh(want)[::-1])


def test_labels_may_come_from_any_argument(X, people):
    mean, matrix = people.mean(), people.cov()
    want = stats.multivariate_normal(mean, matrix).logpdf(X)
    for law in (
        MultivariateNormal(mean, matrix.to_numpy()),
        MultivariateNormal(mean.to_numpy(), matrix),
        MultivariateNormal(mean.reset_index(drop=True), matrix),
        MultivariateNormal(mean, people.groupby(np.zeros(40)).cov()),
        MultivariateNormal(mean.iloc[TURN], matrix.to_numpy(), labels=people.columns),
    ):
        assert law.labels == ("height", "weight", "age")
        assert_allclose(law.logpdf(people.iloc[:, TURN]), want)
        assert_allclose(law.logpdf(pd.DataFrame(X)), want)


def test_merged_moments_have_the_order_of_the_first(X, frame):
    total = sum([Moments.of(frame[:9]), Moments.of(X[9:20]), Moments.of(frame.iloc[20:, TURN])])
    assert total.labels == Moments.of(frame).labels
    assert_allclose(total.mean, X.mean(axis=0))
    assert_allclose(total.covariance(1), np.cov(X.T))
    total = Moments.of(X[:9]) + Moments.of(frame[9:20]) + Moments.of(frame.iloc[20:, TURN])
    assert_allclose(total.covariance(1), np.cov(X.T))


def test_maps_are_matched_and_name_their_image(X, frame, rng):
    law, A, b = MultivariateNormal.fit(frame), rng.normal(size=(2, 3)), np.array([5, -5])
    matrix, Y = pd.DataFrame(A, ["u", "v"], frame.columns).iloc[:, TURN], X @ A.T
    assert_allclose(law.project(matrix.iloc[0]).variance, Y[:, 0].var())
    assert_allclose(law.project(matrix.T).covariance, np.cov(Y.T, ddof=0))
    image = law.affine(matrix, pd.Series({"v": -5, "u": 5}))
    assert_allclose(image.mean, Y.mean(axis=0) + b)
    assert image.labels == law.project(matrix.T).labels == ("u", "v")
    assert_allclose(law.affine(np.eye(3), -frame.mean().iloc[TURN]).mean, 0, atol=1e-12)


def test_a_conjugate_prior_keeps_the_labels_of_its_first_data(X, frame):
    prior, turned = NormalInverseWishart([170, 65, 30], 1, np.eye(3), 4), frame.iloc[:, TURN]
    got, want = prior.update(frame[:20]).update(turned[20:]), prior.update(X)
    assert_allclose(got.scale, want.scale)
    assert_allclose(got.predictive_logpdf(turned), want.predictive_logpdf(X))
    assert_allclose(got.mode().logpdf(turned), want.mode().logpdf(X))
    assert prior.labels is None


def test_estimators_refuse_another_order(frame):
    for method in (PCA().fit(frame).transform, GaussianClassifier().fit(frame, np.arange(40) % 2).predict):
        assert_array_equal(method(frame), method(frame.to_numpy()))
        with pytest.raises(ValueError, match="same order"):
            method(frame.iloc[:, TURN])


def test_components_are_matched_by_label(X):
    model = PCA().fit(X)
    assert_allclose(model.inverse_transform(pd.DataFrame(model.transform(X))[TURN]), X)


def test_labels_that_cannot_be_matched_are_refused(people):
    law, other = MultivariateNormal.fit(people), people.rename(columns={"age": "shoe"})
    for call in (
        lambda: law.logpdf(other),
        lambda: law.project(other.mean()),
        lambda: Moments.of(people) + Moments.of(other),
        lambda: MultivariateNormal(people.mean(), other.cov()),
        lambda: PCA().fit(people).transform(other),
    ):
        with pytest.raises(ValueError, match="labels.*age.*shoe"):
            call()
    with pytest.raises(ValueError, match="rows of x"):
        law.logpdf([people.iloc[0], people.iloc[1, TURN]])
    twins = people.set_axis(["a", "a", "b"], axis=1)
    assert_allclose(MultivariateNormal.fit(twins).logpdf(twins), law.logpdf(people))
    with pytest.raises(ValueError, match="repeats a label"):
        MultivariateNormal.fit(twins).logpdf(twins.iloc[:, TURN])


def test_a_univariate_law_refuses_labels_that_disagree(X, frame):
    mean, variance, turned = frame.mean(), frame.var(), frame.iloc[:, TURN]
    law = Normal(mean, variance)
    assert_allclose(law.logpdf(frame), stats.norm(X.mean(axis=0), X.std(axis=0, ddof=1)).logpdf(X))
    for call in (
        lambda: Normal(mean, variance.iloc[TURN]),
        lambda: law.pdf(turned),
        lambda: law.cdf(turned.iloc[0]),
        lambda: Normal(0, variance).logpdf(turned),
        lambda: Normal(0, 1).probability(frame, frame[::-1] + 1000),
        lambda: predictive(posterior_of_mean(law, [1, 2], 1), 1).pdf(turned),
    ):
        with pytest.raises(ValueError, match="another order"):
            call()


def test_a_lagged_series_pairs_by_position():
    edges = pd.Series([-1.0, 0, 2])
    assert_allclose(Normal(0, 1).probability(edges[:-1], edges[1:]), np.diff(stats.norm.cdf(edges)))


@pytest.mark.parametrize("index", [range(40), [f"row {n}" for n in range(40)], pd.date_range("2020", periods=40)])
def test_rows_in_another_order_are_refused(X, index):
    frame, y = pd.DataFrame(X, index), pd.Series(np.arange(40) % 3 + 1, index)
    model, shuffled = GaussianClassifier().fit(frame, y), frame.sort_values(0)
    assert_allclose(covariance(frame, 1, y), np.cov(X.T, fweights=y))
    for call in (
        lambda: covariance(shuffled, weights=y),
        lambda: covariance(shuffled[0], weights=y),
        lambda: model.fit(shuffled, y),
        lambda: model.fit(frame, y, sample_weight=y[::-1]),
        lambda: model.score(shuffled, y),
    ):
        with pytest.raises(ValueError, match="same labels in another order"):
            call()


def test_rows_that_were_renumbered_pair_by_position(X, rng):
    y = pd.Series(np.arange(40) % 2, rng.permutation(100)[:40])
    scores = [cross_val_score(model, pd.DataFrame(X), y) for model in (GaussianClassifier("diagonal"), GaussianNB())]
    assert_allclose(*scores)


@pytest.mark.parametrize("classes", [["z", "a", "m"], [2, 0, 1], [30, 10, 20], [2.0, 0.0, 1.0]])
def test_priors_are_matched_by_label(X, classes):
    y = pd.Series(np.repeat(classes, [20, 12, 8]))
    want, shares = GaussianNB(var_smoothing=0).fit(X, y).predict_proba(X), y.value_counts(normalize=True)
    unused = y.astype("category").cat.add_categories(99).value_counts(normalize=True)
    for priors in (shares, shares.to_dict(), unused, shares.sort_index().reset_index(drop=True)):
        assert_allclose(GaussianClassifier("diagonal", priors=priors).fit(X, y).predict_proba(X), want)
    with pytest.raises(ValueError, match="priors must name each class"):
        GaussianClassifier(priors=shares.rename({classes[0]: 99})).fit(X, y)


def test_a_score_refuses_labels_that_no_class_could_equal(X):
    y = np.arange(40) % 2
    model = GaussianClassifier().fit(X, y)
    assert model.score(X, y.astype(float)) == model.score(X, y.astype(bool)) == np.mean(model.predict(X) == y)
    for wrong, cause in [(y.astype(str), "kind"), (np.ma.masked_equal(y, 0), "masked"), ([None, *y[1:]], "missing")]:
        with pytest.raises(ValueError, match=f"y .*{cause}"):
            model.score(X, wrong)


def test_counts_by_label_in_a_histogram():
    rolls = pd.Series([6, 6, 6, 1, 3, 3])
    counts = rolls.value_counts()
    table = counts.rename_axis("roll").reset_index().sort_values("roll")
    for arguments in [(counts, counts.index), (counts.sort_index(), [1, 3, 6]), (table["count"], table["roll"])]:
        assert_allclose(Moments.of_histogram(*arguments).variance(1), rolls.var())
    for arguments in [
        (counts, [1, 3, 6]),
        (counts.sort_index(), rolls.unique()),
        (table["count"], table["roll"].sort_index()),
        (pd.cut(rolls, [0, 2, 4, 6]).value_counts(), [1, 3, 5]),
        (pd.crosstab(rolls, rolls > 2).iloc[:, ::-1], [1, 3, 6], [0, 1]),
    ]:
        with pytest.raises(ValueError, match="another order"):
            Moments.of_histogram(*arguments)


def test_counts_by_label_in_a_convolution():
    draws = pd.Series([2, 2, 2, 0, 1, 1])
    assert_allclose(convolution_power(draws.value_counts(), 2), np.array([1, 4, 10, 12, 9]) / 36)
    for pmf in ((2 * draws).value_counts().sort_index(), pd.cut(draws, 3).value_counts()):
        with pytest.raises(ValueError, match="pmf must have .*labels"):
            convolution_power(pmf, 2)


@pytest.mark.parametrize("library", ["polars", "pyarrow", "xarray", "dask.dataframe"])
def test_the_tables_of_other_libraries(X, people, library):
    module = pytest.importorskip(library, exc_type=ImportError)
    convert = {
        "polars": lambda table: module.DataFrame(table.to_dict("list")),
        "pyarrow": lambda table: module.table(table.to_dict("list")),
        "xarray": lambda table: module.DataArray(table),
        "dask.dataframe": lambda table: module.from_pandas(table, npartitions=3),
    }[library]
    turned = convert(people.iloc[:, TURN])
    assert_allclose(MultivariateNormal.fit(convert(people)).logpdf(turned), MultivariateNormal.fit(X).logpdf(X))
    assert_allclose((Moments.of(convert(people)) + Moments.of(turned)).covariance(), np.cov(X.T, ddof=0))
    if library != "xarray":  # which has one type for all columns
        mixed = pd.DataFrame({"time": 2**60 + np.arange(5), "x": np.arange(5) / 2})
        assert_allclose(covariance(convert(mixed)), [[2, 1], [1, 0.5]])
