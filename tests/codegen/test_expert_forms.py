"""What the code computes on the way: no inverse, no large matrix that the result does not need, and no loop."""

import ast
import tracemalloc

import numpy as np
import pytest

import derive

GIVEN = [
    r"let X \in \mathbb{R}^{n \times d}",
    r"let y, w \in \mathbb{R}^n",
    r"let u, v \in \mathbb{R}^d",
    r"let A, B \in \mathbb{R}^{d \times d}",
    r"let S \in \mathbb{R}^{d \times d}, positive definite",
    r"let c \in \mathbb{R}_{>0}",
]
N, D = 1500, 4
inv, eye = np.linalg.inv, np.eye

# Each with what it says, word for word.
FORMULAS = {
    r"X (X^T X)^{-1} X^T y": lambda X, y: X @ inv(X.T @ X) @ X.T @ y,
    r"(I - X (X^T X + c I)^{-1} X^T) y": lambda X, c, y: (eye(N) - X @ inv(X.T @ X + c * eye(D)) @ X.T) @ y,
    r"\operatorname{tr}(X S^{-1} X^T)": lambda X, S: np.trace(X @ inv(S) @ X.T),
    r"\operatorname{diag}(X A^{-1} X^T)": lambda X, A: np.diag(X @ inv(A) @ X.T),
    r"X^T \operatorname{diag}(w)^{-1} X": lambda X, w: X.T @ inv(np.diag(w)) @ X,
    r"X^T (I - \frac{1}{n} \mathbf{1} \mathbf{1}^T) X": lambda X: X.T @ (eye(N) - 1 / N) @ X,
    r"y w^T X u": lambda y, w, X, u: np.outer(y, w) @ X @ u,
    r"(c I + X X^T) y": lambda c, X, y: (c * eye(N) + X @ X.T) @ y,
    r"\sum_{i=1}^n \sum_{j=1}^n y_i w_j": lambda y, w: np.outer(y, w).sum(),
    r"\sum_{i=1}^n y_i \sum_{j=1}^{i-1} w_j": lambda y, w: np.tril(np.outer(y, w), -1).sum(),
    r"\nabla_u \|X u - y\|^2": lambda X, u, y: 2 * X.T @ X @ u - 2 * X.T @ y,
    r"u^T A^{-1} B A^{-T} v": lambda u, A, B, v: u @ inv(A) @ B @ inv(A).T @ v,
    r"B A^T (A S A^T + c I)^{-1}": lambda B, A, S, c: B @ A.T @ inv(A @ S @ A.T + c * eye(D)),
    r"\operatorname{diag}(S^{-1})": lambda S: np.diag(inv(S)),
    r"\operatorname{tr}(A^{-1} B)": lambda A, B: np.trace(inv(A) @ B),
}


@pytest.fixture(scope="module")
def values():
    rng = np.random.default_rng(5)
    shapes = {"X": (N, D), "y": N, "w": N, "u": D, "v": D, "A": (D, D), "B": (D, D)}
    drawn = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    return drawn | {"S": np.cov(drawn["X"].T), "c": 0.7}


@pytest.mark.parametrize("latex", FORMULAS)
def test_the_value_is_reached_the_cheap_way(latex, values):
    literal = FORMULAS[latex]
    arguments = {name: values[name] for name in literal.__code__.co_varnames}
    function = derive.function(latex, list(arguments), GIVEN)
    tracemalloc.start()
    got = function(**arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(got, literal(**arguments), rtol=1e-7, atol=1e-9)
    assert peak < N * N  # an n × n matrix would take eight times that
    assert "inv(" not in function.source
    assert not [node for node in ast.walk(ast.parse(function.source)) if isinstance(node, ast.For | ast.comprehension)]


def test_a_matrix_is_factored_once():
    source = derive.function(r"\log \det S + u^T S^{-1} u + v^T S^{-1} u", given=GIVEN).source
    assert source.count("cholesky(") == 1
    assert derive.function(r"A^{-1} u + A^{-T} v", given=GIVEN).source.count("lu_factor(") == 1


def test_an_inverse_times_ones_is_a_solve(values):
    function = derive.function(r"\frac{S^{-1} \mathbf{1}}{\mathbf{1}^T S^{-1} \mathbf{1}}", given=GIVEN)
    np.testing.assert_allclose(function(values["S"]), inv(values["S"]).sum(axis=1) / inv(values["S"]).sum())
    assert "eye" not in function.source


def test_cholesky_is_kept_for_what_is_known_to_be_definite():
    assert "cholesky" in derive.function(r"(X^T X + c I)^{-1} u", given=GIVEN).source
    indefinite = derive.function(r"(X^T X - c I)^{-1} u", ["X", "c", "u"], GIVEN)
    assert indefinite([[1, 0], [0, 2]], 2, [1, 1]).tolist() == [-1, 0.5]


def test_a_shared_part_is_computed_once_under_the_authors_name():
    given = [*GIVEN, r"let \hat{y} = X u"]
    source = derive.function(r"\hat{y}^T w + \|y - \hat{y}\|^2", given=given).source
    assert "y_hat = X @ u" in source
    assert source.count("X @ u") == 1


def test_a_posterior_mean_is_solved_for_the_features_and_not_for_the_samples():
    model = [r"let X \in \mathbb{R}^{n \times d}", r"let w \in \mathbb{R}^d", r"let w \sim \mathcal{N}(0, 4 I)"]
    mean = derive.function(r"E[w \mid y]", ["X", "y"], [*model, r"let y \mid w \sim \mathcal{N}(X w, I)"])
    X, y = np.arange(10.0).reshape(5, 2), np.arange(5.0) ** 2
    assert "np.eye(d)" in mean.source and "np.eye(n)" not in mean.source
    np.testing.assert_allclose(mean(X, y), 4 * X.T @ inv(4 * X @ X.T + eye(5)) @ y)


def test_a_residual_is_not_multiplied_out_for_a_small_gain():
    given = [
        r"let X \in \mathbb{R}^{n \times p}",
        r"let Y \in \mathbb{R}^{n \times k}",
        r"let W \in \mathbb{R}^{p \times k}",
    ]
    assert "(Y - X @ W)" in derive.function(r"\nabla_W \|Y - X W\|_F^2", given=given).source


def test_a_constant_factor_leaves_a_sum_over_samples():
    log_likelihood = derive.function(r"\sum_{i=1}^n (\log c - c x_i)", ["x", "c"])
    assert "np.sum(x)" in log_likelihood.source
    assert log_likelihood([1, 2], np.e) == pytest.approx(2 - 3 * np.e)
