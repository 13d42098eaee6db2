import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import base, datasets, decomposition
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline

from numeric import PCA, GaussianClassifier
from tests.numeric import reference

every_kind = pytest.mark.parametrize("kind", ["full", "shared", "diagonal"])


@pytest.fixture
def data(rng):
    y = rng.permutation(np.repeat([0, 1, 2], [10, 15, 25]))
    return rng.normal(size=(50, 3)) @ (np.eye(3) + 0.3) * (1 + y[:, None] / 2) + y[:, None], y


@every_kind
@pytest.mark.parametrize(
    ("scales", "offset", "gap", "epsilon"),
    [(1, 0, 0, 0), (1, 0, 0, 0.3), ([1e-8, 1, 1e8], 0, 0, 0), (1, 1e9, 0, 0), (1, 0, 1e8, 0)],
)
def test_posteriors_follow_bayes_rule(data, kind, scales, offset, gap, epsilon):
    X, y = data
    X = X * scales + offset + gap * (y[:, None] == 0)
    model = GaussianClassifier(kind, epsilon).fit(X, y)
    want = reference.log_posterior(X, y, X[:12], kind, epsilon)
    assert_allclose(model.predict_log_proba(X[:12]), want, rtol=1e-12)
    assert_array_equal(model.predict(X[:12]), want.argmax(axis=1))


@pytest.mark.parametrize(
    ("kind", "peer"), [("shared", LinearDiscriminantAnalysis(solver="lsqr")), ("diagonal", GaussianNB(var_smoothing=0))]
)
def test_agrees_with_scikit_learn_on_wine(kind, peer):
    X, y = datasets.load_wine(return_X_y=True)
    ours, many = GaussianClassifier(kind).fit(X, y), np.tile(X, (70, 1))
    peer.fit(X, y)
    assert_allclose(ours.predict_proba(many), peer.predict_proba(many), rtol=1e-7)
    assert ours.score(X, y) == peer.score(X, y)
    if kind == "shared":
        assert_allclose(ours.coef_, peer.coef_, rtol=1e-7)
        assert_allclose(ours.intercept_, peer.intercept_, rtol=1e-7)


@every_kind
def test_discriminants_are_log_joint_densities_without_the_constant(data, rng, kind):
    (X, y), priors, points = data, [0.5, 0.3, 0.2], rng.normal(size=(12_000, 3))
    own = [np.cov(X[y == c].T, ddof=0) for c in range(3)]
    pooled = np.average(own, axis=0, weights=np.bincount(y))
    chosen = {"full": own, "shared": [pooled] * 3, "diagonal": own * np.eye(3)}[kind]
    densities = [stats.multivariate_normal(X[y == c].mean(axis=0), chosen[c]).logpdf(points) for c in range(3)]
    want = np.transpose(densities) + np.log(priors) + 1.5 * np.log(2 * np.pi)
    model = GaussianClassifier(kind, priors=priors).fit(X, y)
    assert_allclose(model.discriminants(points), want, rtol=1e-11, atol=1e-13)
    assert_array_equal(model.predict(points), want.argmax(axis=1))


@pytest.mark.parametrize("kind", ["full", "shared"])
@pytest.mark.parametrize("seed", range(5))
def test_posteriors_are_invariant_under_affine_maps(data, kind, seed):
    (X, y), rng = data, np.random.default_rng(seed)
    Y = X @ (rng.normal(size=(3, 3)) + 3 * np.eye(3)) + rng.normal(size=3)
    model = GaussianClassifier(kind)
    assert_allclose(model.fit(Y, y).predict_proba(Y), model.fit(X, y).predict_proba(X), rtol=1e-8)


@every_kind
def test_far_points_and_points_without_a_value(data, kind):
    X, y = data
    model = GaussianClassifier(kind).fit(X, y)
    assert np.isfinite(model.predict_log_proba(X * 1e6)).all()
    assert_allclose(model.predict_proba(X * 1e6).sum(axis=1), 1, rtol=1e-15)
    want = model.predict_proba(X)
    X[3, 1], X[5, 0], want[[3, 5]] = np.nan, np.inf, np.nan
    assert_allclose(model.predict_proba(X), want, rtol=1e-14)
    assert_array_equal(model.discriminants(X)[[3, 5]], [[np.nan] * 3, [-np.inf] * 3])
    with pytest.raises(ValueError, match="row 3.*NaN"):
        model.predict(X)


@every_kind
@pytest.mark.parametrize("gap", [4, 1e4])
@pytest.mark.parametrize("shape", [[[0, 0], [2, 1], [1, 3], [1, 0]], [[0, 0], [2, 0], [0, 4], [2, 4]]])
def test_a_huge_coordinate_does_not_drown_the_gap_between_classes(kind, gap, shape):
    X, y = np.vstack([np.add(shape, [shift, 0]) for shift in (0, 2, gap)]), np.repeat([0, 1, 2], 4)
    points = [[1e20, 0], [-1e17, 1], [1.5, 1e7], [1.5, -1e9], [3, 1]]
    model, want = GaussianClassifier(kind).fit(X, y), reference.log_posterior(X, y, points, kind)
    assert_allclose(model.predict_log_proba(points), want, rtol=1e-11, atol=1e-15)
    assert_array_equal(model.predict(points), want.argmax(axis=1))


@every_kind
def test_far_points_among_classes_of_very_different_spreads(rng, kind):
    y = np.repeat([0, 1, 2], 4)
    X = np.vstack([[[0, 0], [2, 0], [0, 4], [2, 4]], rng.normal(size=(4, 2)) * 1e-6 + 3e3, rng.normal(size=(4, 2))])
    points = 3e3 + rng.normal(size=(8, 2)) * np.logspace(-4, 6, 8)[:, None]
    want = reference.log_posterior(X, y, points, kind)
    assert_allclose(GaussianClassifier(kind).fit(X, y).predict_log_proba(points), want, rtol=1e-11, atol=1e-15)


@every_kind
def test_a_class_with_no_prior_is_never_chosen(data, kind):
    X, y = data
    model = GaussianClassifier(kind, priors=[0, 0.5, 0.5]).fit(X, y)
    assert_array_equal(model.predict_proba(X)[:, 0], 0)
    assert 0 not in model.predict(X)


@every_kind
@pytest.mark.parametrize("labels", [["b", "a"], [True, False], [7, -1], [2.0, 0.5]])
@pytest.mark.parametrize("container", [list, pd.Series, pd.Categorical])
def test_labels_of_any_kind(kind, labels, container):
    model = GaussianClassifier(kind).fit([0, 1, 10, 11], container([labels[0]] * 2 + [labels[1]] * 2))
    assert model.classes_.tolist() == sorted(labels)
    assert model.predict([2, 9]).tolist() == labels
    assert model.predict([5.5])[0] == min(labels)
    assert model.predict_proba(np.empty((0, 1))).shape == (0, 2)


@every_kind
@pytest.mark.parametrize("classes", [1, 300])
def test_any_number_of_classes_with_one_sample_each(kind, classes):
    y = np.arange(classes)
    assert_array_equal(GaussianClassifier(kind, epsilon=0.1).fit(y, y).predict(y + 0.2), y)


def test_a_refused_fit_changes_nothing_and_a_new_one_replaces_all(data):
    X, y = data
    model = GaussianClassifier("shared").fit(X, y)
    want = model.predict_proba(X)
    with pytest.raises(ValueError, match="class 'pine'"):
        model.set_params(covariance="full").fit([0, 1, 5], ["oak", "oak", "pine"])
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), want)
    assert not hasattr(model.fit(X, y), "coef_")


def test_columns_must_keep_their_order(data):
    frame = pd.DataFrame(data[0], columns=["a", "b", "c"])
    with pytest.raises(ValueError, match="same order"):
        GaussianClassifier().fit(frame, data[1]).predict(frame[["b", "a", "c"]])


def test_grid_search_over_a_pipeline_matches_scikit_learn():
    X, y = datasets.load_wine(return_X_y=True, as_frame=True)
    pipeline = Pipeline([("pca", PCA(whiten=True)), ("bayes", GaussianClassifier())])
    grid = {"pca__n_components": [2, 6], "bayes__covariance": ["diagonal", "shared"]}
    search = GridSearchCV(pipeline, grid, cv=3, scoring="neg_log_loss", error_score="raise").fit(X, y)
    peers = {"diagonal": GaussianNB(var_smoothing=0), "shared": LinearDiscriminantAnalysis(solver="lsqr")}
    for params, score in zip(search.cv_results_["params"], search.cv_results_["mean_test_score"], strict=True):
        reduction = decomposition.PCA(params["pca__n_components"], whiten=True)
        peer = make_pipeline(reduction, peers[params["bayes__covariance"]])
        assert_allclose(score, cross_val_score(peer, X, y, cv=3, scoring="neg_log_loss").mean(), rtol=1e-7)
    assert search.best_estimator_.score(X, y) > 0.9


def test_clone_keeps_the_parameters_and_drops_the_fit(data):
    twin = base.clone(GaussianClassifier("shared", 0.5, [0.2, 0.3, 0.5]).fit(*data))
    assert twin.get_params() == {"covariance": "shared", "epsilon": 0.5, "priors": [0.2, 0.3, 0.5]}
    assert base.is_classifier(twin) and not hasattr(twin, "classes_")
