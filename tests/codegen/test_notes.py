"""Formulas that come from a document, are pasted whole, or were derived; and `derive code`."""

import inspect
import subprocess
import sys

import numpy as np
import pytest
from scipy import special

import derive

NOTES = r"""\documentclass{article}
\newcommand{\R}{\mathbb{R}}
\newcommand{\T}{^\top}
\newcommand{\vb}{\boldsymbol{\beta}}
\newcommand{\vx}{\mathbf{x}}
\begin{document}
\section{Least squares}
Let $A \in \R^{m \times p}$, $t \in \R^m$ and $\vb \in \R^p$. We observe $t = A \vb + \epsilon$, and pay
\begin{equation} C(\vb) = \|t - A \vb\|^2. \label{eq:cost} \end{equation}
The normal equations
\begin{equation} A\T A \vb = A\T t \label{eq:normal} \end{equation}
have the solution
\begin{equation} \hat{\vb} = (A\T A)^{-1} A\T t, \label{eq:fit} \end{equation}
which predicts
\begin{equation} \hat{t} = A \hat{\vb}. \label{eq:7} \end{equation}
\section{Moments}
The points $\vx_1, \dots, \vx_N \in \R^d$ have the mean $\bar{\vx} = \frac1N \sum_{i=1}^N \vx_i$ and the spread
\begin{align}
  V &= \frac1N \sum_{i=1}^N \vx_i \vx_i\T - \bar{\vx} \bar{\vx}\T \\
    &= \frac1N \sum_{i=1}^N (\vx_i - \bar{\vx}) (\vx_i - \bar{\vx})\T. \label{eq:spread}
\end{align}
\begin{equation} q_k = \frac{e^{a_k}}{\sum_{j=1}^K e^{a_j}} \label{eq:shares} \end{equation}
\begin{equation} G(c) = \int_0^1 e^{c u^u} du \label{eq:hard} \end{equation}
\end{document}
"""
A, T = np.array([[1.0, 0], [1, 1], [1, 3]]), np.array([1.0, 2, 2])
FIT = np.linalg.lstsq(A, T)[0]


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.tex"
    path.write_text(NOTES, encoding="utf-8")
    return path


def written(tmp_path, text, name="page.md"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def parameters(function):
    return list(inspect.signature(function).parameters)


@pytest.mark.parametrize("latex", ["eq:fit", r"\label{eq:fit}", r"\eqref{eq:fit}", r"(A\T A)^{-1} A\T t"])
def test_a_label_or_a_formula_in_the_authors_macros(notes, latex):
    np.testing.assert_allclose(derive.function(latex, file=notes)(A, T), FIT)


def test_args_say_which_definitions_are_unfolded(notes):
    np.testing.assert_allclose(derive.function("eq:7", ["A", "t"], file=notes)(A, T), A @ FIT)
    assert derive.function("eq:7", ["A", r"\hat{\vb}"], file=notes)(A, [1, 0]).tolist() == [1, 1, 1]
    np.testing.assert_allclose(derive.function("eq:spread", file=notes)(1e8 + A), np.cov(A.T, bias=True))
    about_zero = derive.function("eq:spread", ["x", r"\bar{\vx}"], file=notes)(A, [0, 0])
    np.testing.assert_allclose(about_zero, A.T @ A / 3)


def test_a_derivative_sees_through_definitions_and_holds_the_data_fixed(notes):
    gradient = derive.function(r"\nabla_{\vb} C(\vb)", file=notes)
    np.testing.assert_allclose(gradient(t=T, A=A, beta=[1, 1]), 2 * A.T @ (A @ [1, 1] - T))


def test_a_name_that_may_or_may_not_vary_is_asked_about(tmp_path):
    page = written(tmp_path, "Let $z = a x$.\n")
    with pytest.raises(ValueError, match="not clear whether z is held fixed"):
        derive.function(r"\frac{d}{dx} (z x)", file=page)
    assert derive.function(r"\frac{d}{dx} (z x)", ["a", "x"], file=page)(3, 5) == 30
    assert derive.function(r"\frac{d}{dx} (z x)", ["z", "x"], file=page)(3, 5) == 3
    assert derive.function(r"\frac{d}{dx} z^2", file=page)(a=3, x=5) == 90


def test_an_expectation_takes_the_law_that_the_text_states(tmp_path):
    page = written(tmp_path, r"Let $Z \sim \mathcal{N}(m, s^2)$ with $s > 0$, and put $W = 2 Z + 1$.")
    assert derive.function(r"E[W^2]", ["m", "s"], file=page)(1, 2) == pytest.approx(3**2 + 4**2)


def test_given_adds_to_the_document_in_its_macros(notes):
    with pytest.raises(ValueError, match="P was taken for a number"):
        derive.function("P Q", file=notes)(np.eye(2), np.eye(2))
    product = derive.function("P Q", given=[r"let P, Q \in \R^{r \times r}"], file=notes)
    assert product([[0, 1], [0, 0]], [[0, 0], [1, 0]]).tolist() == [[1, 0], [0, 0]]


def test_markdown_with_the_settings_of_its_folder(tmp_path):
    written(tmp_path, r"\newcommand{\half}{\frac{1}{2}}", "macros.tex")
    written(tmp_path, "preamble = 'macros.tex'\ndirectives = ['let v \\in \\mathbb{R}^3']\n", "derive.toml")
    page = written(tmp_path, "$$ K = \\half m \\|v\\|^2 $$ {#eq-kinetic-energy}\n", "page.qmd")
    energy = derive.function("eq-kinetic-energy", file=page)
    assert (energy.__name__, energy(2, [1, 2, 2])) == ("kinetic_energy", 9)


def test_work_out_and_assert_agrees_take_a_file(notes):
    gradient = derive.work_out(r"\nabla_{\vb} C(\vb)", file=notes)
    assert gradient.proved
    np.testing.assert_allclose(gradient.evaluate({"A": A, "t": T, r"\beta": FIT}), 0, atol=1e-12)
    derive.assert_agrees(lambda x: np.cov(x.T, bias=True), "eq:spread", [r"\vx"], file=notes)
    with pytest.raises(AssertionError, match="the formula gives"):
        derive.assert_agrees(lambda x: x.T @ x / len(x), "eq:spread", [r"\vx"], file=notes)


@pytest.mark.parametrize(
    "latex",
    [
        r"f(a, b) = (a + b)^2",
        r"$$f(a, b) := (a + b)^2,$$",
        r"\begin{equation} f(a, b) = (b + a)^2. \label{eq:f} \end{equation}",
        r"\begin{align} f(a, b) &= (a + b)^2 \\ &= a^2 + 2 a b \\ &\quad + b^2 \end{align}",
    ],
)
def test_a_pasted_equation_is_taken_for_its_right_side(latex):
    function = derive.function(latex)
    assert (function.__name__, parameters(function), function(1, 2)) == ("f", ["a", "b"], 9)
    derive.assert_agrees(lambda a, b: (a + b) ** 2, latex, ["a", "b"])
    assert derive.work_out(latex).evaluate({"a": 1, "b": 2}) == 9


def test_a_name_that_is_written_as_an_array_is_one():
    np.testing.assert_allclose(derive.function(r"(X^T X)^{-1} X^T y")(A, T), FIT)
    assert derive.function(r"\sum_{s=1}^S (z_s - z_{s-1})^2")([1, 2, 4]) == 5


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        ("eq:fitt", "no equation with the label eq:fitt; did you mean eq:fit"),
        (r"\|t\| \le 1", "does not give a value"),
        (r"t^T t - 1 = 0", "does not give a value"),
        (r"\log c + \text{const}", "up to a constant"),
    ],
)
def test_what_gives_no_value_is_refused(notes, latex, message):
    with pytest.raises(ValueError, match=message):
        derive.function(latex, file=notes)


def test_a_derivation_becomes_a_function():
    fit = derive.maximum_likelihood(r"\mathcal{N}(x; m, v)", "x", ["m", "v"], ["assume v > 0"])
    assert derive.function(fit)(T) == pytest.approx({"m": T.mean(), "v": T.var()})
    assert derive.function(derive.work_out(r"\int_0^b x^2 dx"))(3) == pytest.approx(9)


def run(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "derive", "code", *map(str, arguments)], capture_output=True, encoding="utf-8"
    )


def test_the_command_writes_what_it_can_and_says_what_it_cannot(notes):
    done, module = run(notes), {}
    exec(done.stdout, module)
    names = [name for name, value in module.items() if inspect.isfunction(value)]
    assert names == ["cost", "fit", "t_hat", "spread", "shares"]
    assert module["cost"]([0, 0], T, A) == 9
    np.testing.assert_allclose(module["shares"](T), special.softmax(T))
    assert done.returncode == 1
    assert "notes.tex:23: no code for eq:hard: no closed form was found" in done.stderr


def test_the_command_takes_labels(notes):
    done = run(notes, "eq:fit", "eq:cost")
    assert (done.returncode, done.stderr, done.stdout.count("\ndef ")) == (0, "", 2)


def test_wrong_calls_of_the_command(notes, tmp_path):
    calls = {
        "did you mean eq:fit": (notes, "eq:fitt"),
        "No such file": (tmp_path / "missing.tex",),
        "no labelled equation": (written(tmp_path, "$$a = b$$"),),
        "cannot read the directive": (notes, "--given", "let"),
    }
    for message, arguments in calls.items():
        done = run(*arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr
