"""The estimates are compared with those that textbooks give, computed by NumPy."""

import numpy as np
import pytest

import derive

X, COUNTS, POINTS = np.array([1.5, 2.0, 4.5]), np.array([1, 2, 6]), np.array([[1.0, 2], [3, 1], [0, 0], [4, 7]])
CHANCE = r"let p \in (0, 1)"
VECTORS = r"let x, m \in \mathbb{R}^d"
DEFINITE = r"let S \in \mathbb{R}^{d \times d}, positive definite"


def positive(names):
    return rf"let {names} \in \mathbb{{R}}_{{>0}}"


MODELS = {
    "Poisson": (
        r"\frac{\lambda^x e^{-\lambda}}{x!}",
        [positive(r"\lambda"), r"let x \in \mathbb{Z}", r"assume x \ge 0"],
        {"x": COUNTS},
        {r"\lambda": 3},
    ),
    "exponential, by name": (r"\mathrm{Exponential}(x; r)", [positive("r")], {"x": X}, {"r": 1 / X.mean()}),
    "Bernoulli": ("p^x (1-p)^{1-x}", [CHANCE, r"let x \in \{0, 1\}"], {"x": [1, 0, 1, 1]}, {"p": 0.75}),
    "binomial, whose N is taken": (
        r"\binom{N}{x} p^x (1-p)^{N-x}",
        [CHANCE, r"let N \in \mathbb{N}", r"let x \in \mathbb{Z}", r"assume 0 \le x \le N"],
        {"x": COUNTS, "N": 10},
        {"p": 0.3},
    ),
    "Rayleigh": (r"\frac{x}{s^2} e^{-x^2/(2s^2)}", [positive("s, x")], {"x": X}, {"s": np.sqrt((X**2).mean() / 2)}),
    "Pareto": (
        r"\frac{a m^a}{x^{a+1}}",
        [positive("a, m"), r"assume x \ge m"],
        {"x": X, "m": 1.25},
        {"a": 1 / np.log(X / 1.25).mean()},
    ),
    "log-normal": (
        r"\frac{1}{x s \sqrt{2\pi}} \exp\left(-\frac{(\ln x - m)^2}{2s^2}\right)",
        [positive("s, x")],
        {"x": X},
        {"s^2": np.log(X).var(), "m": np.log(X).mean()},
    ),
    "Laplace": (r"\frac{1}{2b} e^{-|x-m|/b}", [positive("b")], {"x": X, "m": 2}, {"b": np.abs(X - 2).mean()}),
    "precision": (
        r"\mathcal{N}(x; m, S^{-1})",
        [VECTORS, DEFINITE],
        {"x": POINTS, "m": [0, 0]},
        {"S": np.linalg.inv(POINTS.T @ POINTS / 4)},
    ),
    "diagonal": (
        r"\mathcal{N}(x; m, S)",
        [VECTORS, DEFINITE + ", diagonal"],
        {"x": POINTS, "m": [0, 0]},
        {"S": np.diag((POINTS**2).mean(axis=0))},
    ),
}


@pytest.mark.parametrize("model", MODELS)
def test_estimates(model):
    density, given, values, expected = MODELS[model]
    derivation = derive.maximum_likelihood(density, "x", list(expected), given)
    assert derivation.proved
    assert derivation.is_maximum
    found = derivation.evaluate(values)
    assert list(found) == list(expected)
    for name, value in expected.items():
        np.testing.assert_allclose(found[name], value, rtol=1e-12)


def test_estimates_that_depend_on_each_other():
    derivation = derive.maximum_likelihood(r"\mathcal{N}(y; a + b x, 1)", ["x", "y"], ["b", "a"])
    found = derivation.evaluate({"x": X, "y": COUNTS})
    np.testing.assert_allclose([found["b"], found["a"]], np.polyfit(X, COUNTS, 1))


def test_the_positive_root_of_a_quadratic():
    derivation = derive.maximum_likelihood(r"\mathcal{N}(x; a, a)", "x", ["a"], [positive("a")])
    assert derivation.evaluate({"x": X})["a"] == pytest.approx(max(np.roots([1, 1, -(X**2).mean()])))


@pytest.mark.parametrize("function", [r"e^{(x - a)^2}", r"a^2 x e^{-a x}"], ids=["a minimum", "across a pole"])
def test_a_stationary_point_is_not_taken_for_a_maximum(function):
    derivation = derive.maximum_likelihood(function, "x", ["a"], [positive("x")])
    assert not derivation.is_maximum
    assert "not shown to be a maximum" in str(derivation)


@pytest.mark.parametrize(
    ("density", "given", "words"),
    [
        (r"\frac{x^{a-1} e^{-x}}{\Gamma(a)}", [positive("a, x")], "could not be solved"),
        (r"\frac{1}{a}", [positive("a"), r"let x \in [0, a]"], "bounds the data"),
        (r"\frac{2 a^2}{x^3}", [positive("a, x")], "on a boundary"),
        (r"\binom{a}{x} 2^{-a}", [r"let a, x \in \mathbb{N}"], "an integer"),
        (r"e^{a^T x}", [r"let x \in \mathbb{R}^d", r"let a \in \mathbb{R}^d, unit"], "constraint"),
    ],
)
def test_no_closed_form_is_said_plainly(density, given, words):
    with pytest.raises(derive.NoClosedForm, match=f"no closed form.*{words}"):
        derive.maximum_likelihood(density, "x", ["a"], given)


@pytest.mark.parametrize(
    ("data", "parameters", "words"),
    [("y", ["a"], "the data “y”"), ("x", ["b"], "the parameter “b”"), ("x", [], "at least one"), ("x", ["x"], "twice")],
)
def test_bad_input_names_its_cause(data, parameters, words):
    with pytest.raises(ValueError, match=words):
        derive.maximum_likelihood("a e^{-a x}", data, parameters, [positive("a")])


@pytest.mark.parametrize(
    ("density", "parameters", "given", "values", "words"),
    [
        (r"\mathrm{Poisson}(x; r)", ["r"], [positive("r")], {"x": [0, 0]}, "gives r = 0"),
        (r"\mathrm{Bernoulli}(x; p)", ["p"], [CHANCE], {"x": [1, 1]}, "gives p = 1"),
        (r"\mathcal{N}(x; m, 1)", ["m"], [positive("m")], {"x": [-1, -2]}, "gives m = -1.5"),
        (r"\mathcal{N}(x; m, 1)", ["m"], [r"assume m^2 \le 1"], {"x": [2, 4]}, "gives m = 3"),
        (r"\mathcal{N}(x; m, s^2)", ["m", "s^2"], ["assume s > 0"], {"x": [2, 2]}, "s = 0"),
        (r"\mathcal{N}(x; 0, s^2)", ["s^2"], [r"let s \in (0, 1)"], {"x": [2, -2]}, "s = 2"),
        (r"\mathcal{N}(x; m, S)", ["m", "S"], [VECTORS, DEFINITE], {"x": [[0.1, 0.7], [0.3, 0.2]]}, "no estimate"),
        (r"\mathcal{N}(x; m, 1)", ["m"], ["assume x^2 < 9"], {"x": [1, 5]}, "break the assumption"),
        ("r e^{-r x}", ["r"], [positive("r"), r"assume x \ge 0"], {"x": [3, -1]}, "declaration"),
        ("r e^{-r x}", ["r"], [], {"x": [-3, -1]}, "gives r = -0.5"),
    ],
)
def test_an_estimate_outside_its_range_or_from_impossible_data_is_refused(density, parameters, given, values, words):
    derivation = derive.maximum_likelihood(density, "x", parameters, given)
    with pytest.raises(ValueError, match=words):
        derivation.evaluate(values)


def test_a_prior_gives_the_mode_of_the_posterior():
    given = [r"let r, b \in \mathbb{R}_{>0}", "assume a > 1"]
    found = derive.maximum_likelihood(r"\mathrm{Poisson}(x; r)", "x", ["r"], given, prior=r"\mathrm{Gamma}(r; a, b)")
    assert found.is_maximum and "posterior" in found.conclusion
    assert found.evaluate({"x": [1, 4], "a": 3, "b": 2}) == {"r": pytest.approx(7 / 4)}  # the mode of Gamma(8, 4)


def test_the_shares_of_categories_are_their_frequencies():
    given = [r"let \theta \in \mathbb{R}_{>0}^K", r"let x \in \{1, \ldots, K\}"]
    found = derive.maximum_likelihood(r"\mathrm{Categorical}(x; \theta)", "x", [r"\theta"], given)
    assert found.is_maximum
    assert found.evaluate({"x": [1, 3, 3, 2], "K": 3})[r"\theta"] == pytest.approx([0.25, 0.25, 0.5])
