"""Minimisers and maximisers, against SciPy's numerical search."""

import numpy as np
import pytest
from scipy.optimize import minimize

import derive

POSITIVE = r"let a, b, c \in \mathbb{R}_{>0}"
VECTORS = [r"let x, z, w \in \mathbb{R}^d", r"let S \in \mathbb{R}^{d \times d}, positive definite"]
SHARES = [r"let q_k, s_k \in \mathbb{R}_{>0} for k = 1..K"]
a, b, c = 1.5, 0.75, 2.0
z, w, s = np.array([1.0, -2.0]), np.array([0.5, 2.0]), np.array([1.0, 2.0, 4.0])
S = np.array([[2.0, 0.5], [0.5, 1.0]])
VALUES = {"a": a, "b": b, "c": c, "z": z, "w": w, "S": S, "s": s}

# The question, its directives, the function to minimise, the size of its argument, and any constraint.
CASES = [
    (r"\arg\min_t a e^{-t} + b e^t", [], lambda t: a * np.exp(-t[0]) + b * np.exp(t[0]), 1, None),
    (r"\arg\max_t t^a (1 - t)^b", [r"let t \in (0, 1)"], lambda t: -(t[0] ** a) * abs(1 - t[0]) ** b, 1, None),
    (r"\arg\min_x (x - z)^\top S (x - z) + a \|x\|^2", VECTORS, lambda x: (x - z) @ S @ (x - z) + a * x @ x, 2, None),
    (
        r"\arg\min_x x^\top S x \text{ subject to } w^\top x = c",
        [*VECTORS, r"assume w^\top w > 0"],
        lambda x: x @ S @ x,
        2,
        lambda x: w @ x - c,
    ),
    (
        r"\arg\min_q \sum_{k=1}^K s_k / q_k \text{ subject to } \sum_{k=1}^K q_k = 1",
        SHARES,
        lambda q: (s / abs(q)).sum(),
        3,
        lambda q: q.sum() - 1,
    ),
    (
        r"\arg\max_{u, v} u v \text{ subject to } a u + v = c",
        [],
        lambda p: -p[0] * p[1],
        2,
        lambda p: a * p[0] + p[1] - c,
    ),
]


@pytest.mark.parametrize(("latex", "given", "function", "size", "constraint"), CASES, ids=[case[0] for case in CASES])
def test_the_point_is_the_one_that_a_search_finds(latex, given, function, size, constraint):
    derivation = derive.work_out(latex, [POSITIVE, *given])
    constraints = [{"type": "eq", "fun": constraint}] if constraint else []
    bounds = [(0.01, 1)] * size if given == SHARES else None
    found = minimize(function, np.full(size, 0.4), method="SLSQP", bounds=bounds, constraints=constraints, tol=1e-13)
    assert derivation.proved
    np.testing.assert_allclose(np.ravel(derivation.evaluate(VALUES)), found.x, atol=1e-4)


def test_the_least_value():
    derivation = derive.work_out(r"\min_t a t + b / t + c", [POSITIVE, r"let t \in \mathbb{R}_{>0}"])
    assert derivation.evaluate(VALUES) == pytest.approx(2 * np.sqrt(a * b) + c)


@pytest.mark.parametrize(
    ("latex", "given"),
    [
        (r"\arg\max_t t^2", []),
        (r"\arg\min_t t^3", []),
        (r"\arg\min_t t^3 - 3 t", []),
        (r"\arg\min_t (t + 1)^2", ["assume t > 0"]),
        (r"\arg\min_t (t + a)^2", [r"let t \in \mathbb{R}_{>0}"]),
        (r"\arg\max_t \log t + a t", []),
        (r"\arg\min_t t^2 + 1 / t", []),
        (r"\arg\min_t (t - a)^2", [r"let t \in \mathbb{Z}"]),
        (r"\arg\min_t t^2 \text{ subject to } t \ge a", []),
        (r"\arg\min_{u, v} u^2 - v^2", []),
        (r"\min_{u, v} u v \text{ subject to } u + v = c", []),
    ],
)
def test_a_stationary_point_that_is_not_the_optimum_is_no_answer(latex, given):
    with pytest.raises(derive.NoClosedForm):
        derive.work_out(latex, [POSITIVE, *given])


def test_a_point_that_may_be_out_of_range_says_so():
    derivation = derive.work_out(r"\arg\min_t (t - m)^2", [r"let t \in \mathbb{R}_{>0}"])
    assert "provided that" in derivation.conclusion and derivation.evaluate({"m": 2}) == 2
    with pytest.raises(ValueError, match="assumption"):
        derivation.evaluate({"m": -2})


def test_the_nearest_point_of_a_sphere():
    given = [r"let x, y \in \mathbb{R}^d", r"let r \in \mathbb{R}_{>0}", r"assume y^\top y > 0"]
    found = derive.work_out(r"\arg\min_x \|x - y\|^2 \text{ subject to } \|x\|^2 = r^2", given)
    assert found.evaluate({"y": [3, 4], "r": 10}) == pytest.approx([6, 8])


def test_an_optimiser_is_read_under_the_prose_of_a_file(tmp_path):
    (notes := tmp_path / "notes.md").write_text(r"$$m = \arg\min_c \sum_{i=1}^n (x_i - c)^2 \label{eq:centre}$$")
    assert derive.work_out("eq:centre", file=notes).evaluate({"x": [1, 2, 6]}) == pytest.approx(3)


@pytest.mark.parametrize(
    ("latex", "strict", "verdict"),
    [
        (r"\arg\min_c \sum_{i=1}^n (x_i - c)^2 = \frac{1}{n} \sum_{i=1}^n x_i", False, "proved"),
        (r"\min_x a/x + b x = 2 \sqrt{a b}", True, "proved"),
        (r"\min_x a/x + b x = \sqrt{a b}", True, "refuted"),
        (r"\min_t (t - 3)^2 = 4", False, "unchecked"),  # the words around it may confine t to [0, 1]
    ],
)
def test_the_checker_judges_a_stated_optimum(latex, strict, verdict):
    given = [r"let a, b, x \in \mathbb{R}_{>0}"] * strict
    assert derive.check(latex, given, strict=strict).verdict == verdict
