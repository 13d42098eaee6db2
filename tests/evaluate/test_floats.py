"""`value_at` against NumPy and mpmath, and the points of `sample_points`."""

import random

import mpmath
import numpy as np
import pytest

from derive import terms as t
from derive.evaluate import sample_points, value_at

x, a, k, n, d = t.Var("x"), t.Var("a", domain=t.POSITIVE), t.index("k"), t.size("n"), t.size("d")
S = t.Var("S", (d, d), traits=("positive definite",))
data = t.Var("x_{#}", (d, t.ONE), over=(t.Range(k, t.ONE, n),))
mean = t.div(t.Sum(k, t.Member(data, (k,)), t.ONE, n), n)


def test_matrix_formulas_agree_with_numpy_at_rising_sizes():
    points = list(sample_points([S, data]))
    assert points == list(sample_points([S, data]))
    assert points[0]["d"] == 1 and max(point["d"] for point in points) >= 5
    for point in points:
        matrix, rows = np.array(point["S"]), np.array(point["x_{#}"])
        assert np.linalg.eigvalsh(matrix).min() > 0 and np.linalg.cond(matrix) < 300
        solved = value_at(t.mul(t.inverse(S), mean), {"S": matrix, "x_{#}": rows})
        np.testing.assert_allclose(solved, np.linalg.solve(matrix, rows.mean(axis=0)), rtol=1e-9)


def test_sampled_points_meet_the_assumptions():
    weights = t.Var("w_{#}", domain=t.POSITIVE, over=(t.Range(k, t.ONE, n),))
    total = t.Sum(k, t.Member(weights, (k,)), t.ONE, n)
    points = list(sample_points([weights], [t.Relation("=", total, t.ONE), t.Relation(">=", n, t.number(3))]))
    assert len(points) == 12
    for point in points:
        assert len(point["w_{#}"]) == point["n"] >= 3 and sum(point["w_{#}"]) == pytest.approx(1)


@pytest.mark.parametrize("name", sorted(name for name, arity in t.FUNCTIONS.items() if arity == 1))
def test_functions_and_their_derivatives_agree_with_mpmath(name):
    reference = getattr(mpmath, name.replace("arc", "a").replace("abs", "fabs"))
    term = t.apply(name, x)
    for order in range(4):
        assert value_at(term, {"x": 0.375}) == pytest.approx(float(mpmath.diff(reference, 0.375, order)), rel=1e-12)
        term = t.Derivative(term, x)


@pytest.mark.parametrize("order", [0.125, 1, 2.5, 40])
def test_an_integral_without_closed_form_agrees_with_a_bessel_function(order):
    body = t.mul(t.power(x, t.sub(a, t.ONE)), t.apply("exp", t.neg(t.add(x, t.inverse(x)))))
    expected = float(2 * mpmath.besselk(order, 2))
    assert value_at(t.Integral(x, body, t.ZERO, t.INFINITY), {"a": order}) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize(
    ("term", "values", "message"),
    [
        (t.add(x, a), {"x": 1}, "no value is given for a"),
        (a, {"a": -1}, "declaration"),
        (x, {"x": float("nan")}, "finite number"),
        (t.inverse(x), {"x": 0}, r"x \\ne 0"),
        (t.Det(S), {"S": [[1, 0, 0], [0, 1, 0]]}, "2 × 2 matrix"),
        (t.Det(S), {"S": [[1, 2], [2, 1]]}, "declaration"),
        (mean, {"x_{#}": [[1], [2]], "n": 3}, "2 members"),
        (t.Integral(x, x, t.ZERO, t.INFINITY), {}, "diverges"),
        (t.Call("f", (x,)), {"x": 1}, "unknown function"),
    ],
)
def test_bad_values_get_a_clear_message(term, values, message):
    with pytest.raises(ValueError, match=message):
        value_at(term, values)


@pytest.mark.parametrize("seed", range(12))
def test_closed_forms_of_kernels_agree_with_mpmath(seed):
    rng = random.Random(seed)
    factor = [rng.randint(-3, 3) or 1 for _ in range(rng.randint(1, 6))]
    exponent = [-rng.randint(1, 2), rng.randint(-2, 2), 1][2 - seed % 3 :]
    exponent[0] = -abs(exponent[0]) or -1
    low, high = rng.randint(-2, 2), mpmath.inf if seed % 3 and seed % 2 else rng.randint(-3, 3)

    def polynomial(coefficients):
        return t.add(*[t.mul(t.number(c), t.power(x, k)) for k, c in enumerate(reversed(coefficients))])

    def at(coefficients, u):
        return sum(c * u**k for k, c in enumerate(reversed(coefficients)))

    body = t.mul(polynomial(factor), t.apply("exp", polynomial(exponent)))
    integral = t.Integral(x, body, t.number(low), t.INFINITY if high == mpmath.inf else t.number(high))
    expected = mpmath.quad(lambda u: at(factor, u) * mpmath.exp(at(exponent, u)), [low, high])
    assert value_at(integral, {}) == pytest.approx(float(expected), rel=1e-9)
