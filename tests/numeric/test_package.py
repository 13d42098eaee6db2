import doctest
import inspect
import subprocess
import sys

import numpy as np
import pytest

import numeric


@pytest.mark.parametrize("name", numeric.__all__)
def test_every_public_docstring_has_an_example_that_holds(name):
    item = getattr(numeric, name)
    members = vars(item) if inspect.isclass(item) else {}
    methods = [getattr(item, member) for member in members if not member.startswith("_")]
    namespace = {"np": np} | {public: getattr(numeric, public) for public in numeric.__all__}
    for documented in [item, *filter(callable, methods)]:
        example = doctest.DocTestParser().get_doctest(documented.__doc__, namespace, documented.__qualname__, None, 0)
        results = doctest.DocTestRunner(verbose=False).run(example)
        assert results.attempted and not results.failed, documented.__qualname__


def test_ordinary_use_loads_numpy_alone():
    script = """
import sys
from numeric import *
X = MultivariateNormal([0, 0], [[2, 1], [1, 2]]).sample(50, 0)
MultivariateNormal.fit(X).logpdf(X), Normal(0, 1).pdf(X), PCA().fit(X), GaussianClassifier().fit(X, X[:, 0] > 0)
print(sorted({"scipy", "sklearn", "sympy", "derive", "pandas", "dask"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_inputs_are_never_written_to(rng):
    X, y, weights, covariance = rng.normal(size=(20, 2)), np.arange(20) % 2, rng.random(20), np.eye(2) + 1e-12
    inputs = (X, y, weights, covariance)
    copies = [array.copy() for array in inputs]
    numeric.covariance(X, weights=weights)
    numeric.principal_axes(covariance)
    numeric.convolution_power(weights, 2)
    numeric.Normal(0, 1).logpdf(X)
    numeric.MultivariateNormal(X[0], covariance).whiten(X)
    numeric.MultivariateNormal.fit(X, epsilon=1).pdf(X)
    numeric.NormalInverseWishart(X[0], 1, covariance, 3).update(X)
    numeric.PCA(whiten=True).fit(X).inverse_transform(X)
    numeric.GaussianClassifier("diagonal").fit(X, y).predict_proba(X)
    for array, copy in zip(inputs, copies, strict=True):
        np.testing.assert_array_equal(array, copy)
        assert array.flags.writeable
