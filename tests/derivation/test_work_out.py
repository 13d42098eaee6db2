import math

import mpmath
import numpy as np
import pytest
import sympy

import derive

POSITIVE_A = [r"let a \in \mathbb{R}_{>0}"]
QUADRATIC = [r"let x \in \mathbb{R}^d", r"let A \in \mathbb{R}^{d \times d}"]


@pytest.mark.parametrize(
    ("expression", "given", "values", "expected"),
    [
        (r"\int_0^\infty x^2 e^{-ax} dx", POSITIVE_A, {"a": 2}, 0.25),
        (r"\int_0^\pi x \sin x \, dx", [], {}, math.pi),
        (r"\int_0^1 x^{a-1} (1-x)^2 dx", ["assume a > 0"], {"a": 1.5}, float(mpmath.beta(1.5, 3))),
        (r"\int_{-\infty}^\infty e^{-ax^2 + bx} dx", POSITIVE_A, {"a": 1, "b": 2}, math.e * math.sqrt(math.pi)),
        (r"\frac{d}{dx} x^3 \sin x", [], {"x": 2}, 12 * math.sin(2) + 8 * math.cos(2)),
        (r"\nabla_x x^T A x", QUADRATIC, {"x": [1, 2], "A": [[1, 2], [3, 4]]}, [12, 21]),
        (r"E[X^3]", [*POSITIVE_A, r"let X \sim \mathrm{Poisson}(a)"], {"a": 2}, 22),
        (r"\det \begin{pmatrix} a & 1 & 0 \\ 1 & a & 1 \\ 0 & 1 & a \end{pmatrix}", [], {"a": 3}, 21),
        (r"\sum_{k=1}^n k^2", [r"let n \in \mathbb{N}"], {"n": 4}, 30),
        ("a + 1", [], {"a": 2}, 3),
    ],
)
def test_closed_forms(expression, given, values, expected):
    derivation = derive.work_out(expression, given)
    assert derivation.steps
    assert derivation.proved
    np.testing.assert_allclose(derivation.evaluate(values), expected, rtol=1e-13)


def test_an_integral_shows_its_antiderivative():
    first, last = derive.work_out(r"\int_1^2 \frac{1}{x^2} dx").steps
    assert r"antiderivative $-\frac{1}{x}$" in first.reason
    assert last.right == r"\frac{1}{2}"


def test_the_forms_of_a_result():
    derivation = derive.work_out(r"\int_0^\infty x^2 e^{-ax} dx", POSITIVE_A)
    (a,) = derivation.to_sympy().free_symbols
    assert sympy.simplify(derivation.to_sympy() - 2 / a**3) == 0
    for shown in (repr(derivation), derivation.to_latex(), derivation._repr_markdown_()):
        assert r"\frac{2}{a^{3}}" in shown


def test_the_latex_passes_the_checker(tmp_path):
    path = tmp_path / "steps.tex"
    path.write_text(derive.work_out(r"\int_0^\infty x e^{-ax} dx", POSITIVE_A).to_latex())
    assert {finding.verdict for finding in derive.check_file(path)} == {"proved"}


@pytest.mark.parametrize(
    ("expression", "words"),
    [(r"\int_0^1 x^x dx", "no closed form"), (r"\int_1^\infty \frac{1}{x} dx", "it diverges")],
)
def test_no_closed_form_is_said_plainly(expression, words):
    with pytest.raises(derive.NoClosedForm, match=words):
        derive.work_out(expression)


@pytest.mark.parametrize(
    ("expression", "given", "words"),
    [("x +", [], "cannot read “x \\+”"), ("x = 1", [], "not one expression"), ("x", ["let x be real"], "directive")],
)
def test_bad_input_names_its_cause(expression, given, words):
    with pytest.raises(ValueError, match=words):
        derive.work_out(expression, given)


@pytest.mark.parametrize(("values", "words"), [({}, "no value is given for a"), ({"a": -1}, "declaration")])
def test_values_are_checked(values, words):
    with pytest.raises(ValueError, match=words):
        derive.work_out(r"\int_0^\infty e^{-ax} dx", POSITIVE_A).evaluate(values)


def test_a_value_may_be_given_for_a_square():
    derivation = derive.work_out(
        "E[X^4]", [r"let \sigma^2 \in \mathbb{R}_{>0}", r"let X \sim \mathcal{N}(0, \sigma^2)"]
    )
    assert derivation.evaluate({r"\sigma^2": 4}) == derivation.evaluate({"sigma": 2}) == 48
