"""The estimators as scikit-learn's own checks and tools see them."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import base, datasets, decomposition
from sklearn.compose import make_column_transformer
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from numeric import PCA, GaussianClassifier
from tests.numeric import reference

KINDS = ["full", "shared", "diagonal"]
ESTIMATORS = [PCA(), PCA(2, whiten=True), *(GaussianClassifier(kind, eps) for kind in KINDS for eps in (0.0, 1e-3))]


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_check_estimator(estimator):
    results = estimator_checks.check_estimator(estimator, on_fail=None)
    failures = {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}
    assert len(results) > 50
    del failures["check_fit1d"]  # a 1-D array is n samples
    if getattr(estimator, "epsilon", None) == 0:  # the data of these checks have singular classes, which are refused
        for name in ("weights_shape", "weights_not_overwritten", "weight_equivalence_on_dense_data"):
            assert "singular" in str(failures.pop(f"check_sample_{name}"))
    assert failures == {}


@pytest.mark.parametrize(
    "name",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_set_output_transform_polars",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
    ],
)
def test_the_checks_of_named_output(name):
    getattr(estimator_checks, name)("PCA", PCA())


def test_frames_pass_through_a_cloned_pipeline():
    X = datasets.load_iris(as_frame=True).data[::-3]
    ours, theirs = (
        base.clone(make_column_transformer((pca, [0, 1, 2]), remainder="passthrough").set_output(transform="pandas"))
        for pca in (PCA(2), decomposition.PCA(2))
    )
    pd.testing.assert_frame_equal(ours.fit_transform(X), theirs.fit_transform(X))
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
    model = PCA().set_output(transform="pandas")
    assert_allclose(model.inverse_transform(model.fit_transform(X).iloc[:, [1, 2, 3, 0]]), X)


@pytest.mark.parametrize("shape", [(40, 5), (6, 30)])
@pytest.mark.parametrize("count", [2, None])
def test_the_ratios_are_shares_of_all_the_variance(rng, shape, count):
    X = rng.normal(size=shape)
    ours, theirs = PCA(count).fit(X), decomposition.PCA(count).fit(X)
    assert ours.n_components_ == theirs.n_components_
    assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_, atol=1e-14)
    assert_array_equal(PCA(2).fit(np.ones(shape)).explained_variance_ratio_, 0)


@pytest.mark.parametrize(("shape", "decades"), [((40, 4), 0), ((40, 4), 3), ((8, 30), 0)])
@pytest.mark.parametrize("whiten", [False, True])
def test_weighted_components_are_those_of_repeated_rows(rng, shape, decades, whiten):
    X, weights = rng.normal(size=shape) * np.logspace(0, decades, shape[1]), np.arange(shape[0]) % 4
    ours, theirs = PCA(4, whiten), decomposition.PCA(4, whiten=whiten, svd_solver="full").fit(X.repeat(weights, axis=0))
    assert_allclose(ours.fit_transform(X, sample_weight=weights), theirs.transform(X), atol=1e-9)
    assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_weighted_classes_are_those_of_repeated_rows(rng, kind, unit):
    y = np.arange(60) % 4
    X, weights = rng.normal(size=(60, 2)) + y[:, None], rng.integers(0, 4, 60) * (y != 1)
    model = GaussianClassifier(kind, epsilon=0.1).fit(X, y, sample_weight=weights * unit)
    rows, labels = X.repeat(weights, axis=0), y.repeat(weights)
    assert model.classes_.tolist() == [0, 2, 3]
    assert_allclose(model.predict_log_proba(X[:5]), reference.log_posterior(rows, labels, X[:5], kind, 0.1), rtol=1e-12)
    assert_allclose(model.score(X, y, weights * unit), np.mean(model.predict(rows) == labels))


def test_weights_are_routed_and_never_dropped(rng):
    X, y = datasets.load_wine(return_X_y=True)
    weights = {"sample_weight": rng.random(len(y))}
    with sklearn.config_context(enable_metadata_routing=True):
        scores = [
            cross_val_score(
                model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True), X, y, params=weights
            )
            for model in (GaussianClassifier("diagonal"), GaussianNB(var_smoothing=0))
        ]
        assert_allclose(*scores)
        scaler = StandardScaler().set_fit_request(sample_weight=True)
        for last in (GaussianClassifier(), PCA()):
            with pytest.raises(UnsetMetadataPassedError):
                make_pipeline(scaler, last).fit(X, y, **weights)
        pipeline = make_pipeline(PCA(2).set_fit_request(sample_weight=True), scaler).fit(X, **weights)
    assert_allclose(pipeline[0].mean_, np.average(X, axis=0, weights=weights["sample_weight"]))
