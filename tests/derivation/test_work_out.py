import math
import re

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
    assert (first.reason, first.right) == ("find an antiderivative", r"\left[-\frac{1}{x}\right]_{x=1}^{2}")
    assert last.right == r"\frac{1}{2}"


def test_the_forms_of_a_result():
    derivation = derive.work_out(r"\int_0^\infty x^2 e^{-ax} dx", POSITIVE_A)
    (a,) = derivation.to_sympy().free_symbols
    assert sympy.simplify(derivation.to_sympy() - 2 / a**3) == 0
    for shown in (repr(derivation), derivation.to_latex(), derivation._repr_markdown_()):
        assert r"\frac{2}{a^{3}}" in shown


def test_the_latex_passes_the_checker(tmp_path):
    path = tmp_path / "steps.tex"
    path.write_text(derive.work_out(r"\int_0^\infty x e^{-ax} dx", POSITIVE_A).to_latex(), encoding="utf-8")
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
    [("x +", [], "cannot read “x \\+”"), ("x < 1", [], "does not give a value"), ("x", ["let x be real"], "directive")],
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


@pytest.mark.parametrize(
    ("expression", "given"),
    [
        (r"E[\log X]", [r"let X \sim \mathcal{N}(0, 1)"]),
        (r"\operatorname{Var}(\sqrt{U})", [r"let U \sim \mathrm{Uniform}(-1, 3)"]),
        (r"\int_{-1}^1 \sqrt{x} dx", []),
        (r"\sum_{k=-2}^2 k \sqrt{k}", []),
        (r"\sqrt{a - b - 1} \sqrt{b - a}", []),
    ],
)
def test_what_has_no_value_gets_none(expression, given):
    with pytest.raises(derive.NoClosedForm, match="it is undefined"):
        derive.work_out(expression, given)


def test_a_root_that_needs_a_condition_asks_for_it():
    with pytest.raises(derive.NoClosedForm, match="such as b > 0"):
        derive.work_out(r"\int_0^b \sqrt{x} dx")
    assert derive.work_out(r"\int_0^b \sqrt{x} dx", ["assume b > 0"]).evaluate({"b": 9}) == 18


@pytest.mark.parametrize(
    ("expression", "given", "allowed", "expected", "refused", "words"),
    [
        (r"\int_0^\infty e^{-ax} dx", ["assume a > 0"], {"a": 4}, 0.25, {"a": -1}, "a > 0|declaration"),
        (r"\int_0^\infty a e^{-ax} dx", POSITIVE_A, {}, 1, {"a": -1}, "declaration"),
        (r"\int_0^\infty e^{(a-b)x} dx", ["assume a < b"], {"a": 1, "b": 3}, 0.5, {"a": 3, "b": 1}, "a < b"),
        (
            "a + b + c",
            ["assume a + b = 0.3"],
            {"a": 0.1, "b": 0.2, "c": 1},
            1.3,
            {"a": 1, "b": 1, "c": 1},
            "assumption",
        ),
        (
            r"\sum_{k=5}^n k",
            [r"let n \in \mathbb{N}", r"assume n \ge 5"],
            {"n": 6},
            11,
            {"n": 2},
            r"n \\ge 5|declaration",
        ),
        (r"\frac{d}{dx} \ln x", [], {"x": 2}, 0.5, {"x": -2}, "x > 0"),
        ("E[X^2]", [r"let v \in \mathbb{R}", r"let X \sim \mathcal{N}(0, v)"], {"v": 2}, 2, {"v": -2}, "variance"),
        ("u^T u", [r"let u \in \mathbb{R}^d, unit"], {"u": [0.6, 0.8]}, 1, {"u": [1, 1]}, "declaration"),
        (
            r"\operatorname{tr}(S)",
            [r"let S \in \mathbb{R}^{d \times d}, positive semidefinite"],
            {"S": [[0.1, 0.3], [0.3, 0.9]]},
            1,
            {"S": [[1, 2], [2, 1]]},
            "declaration",
        ),
    ],
)
def test_values_that_the_derivation_does_not_cover_are_refused(expression, given, allowed, expected, refused, words):
    derivation = derive.work_out(expression, given)
    assert derivation.evaluate(allowed) == pytest.approx(expected)
    with pytest.raises(ValueError, match=words):
        derivation.evaluate(refused)


@pytest.mark.parametrize(
    ("sign", "values"), [(r"\sum", {2: 0, 4: 0, 6: 11}), (r"\prod", {2: 1, 4: 1, 6: 30})], ids=["sum", "product"]
)
def test_an_empty_range_is_empty_in_sympy(sign, values):
    formula = derive.work_out(sign + "_{k=5}^n k", [r"let n \in \mathbb{N}"]).to_sympy()
    (n,) = formula.free_symbols
    assert {size: formula.subs(n, size).doit() for size in values} == values
    assert {size: formula.doit().subs(n, size) for size in values} == values


def test_nested_sums_keep_their_indices_apart():
    derivation = derive.work_out(r"\sum_{a=1}^n \sum_{b=1}^a \sum_{c=1}^b \frac{1}{c}", [r"let n \in \mathbb{N}"])
    assert len(set(re.findall(r"\\sum_\{(\w)=", derivation.steps[-1].right))) == 3
    (n,) = derivation.to_sympy().free_symbols
    assert sympy.lambdify(n, derivation.to_sympy(), "math")(2) == 3.5


def test_a_term_that_is_never_defined_is_not_blamed_on_a_rare_cause():
    with pytest.raises(derive.NoClosedForm, match="it is undefined") as refusal:
        derive.work_out(r"E[\log X]", [r"let X \sim \mathcal{N}(\mu, \sigma^2)"])
    assert "variance" not in str(refusal.value)


def test_the_gradient_of_a_mean_under_a_softmax():
    given = [r"let z, r \in \mathbb{R}^K", r"let p_k = \frac{e^{z_k}}{\sum_{j=1}^K e^{z_j}} for k = 1..K"]
    z, r = np.array([0.3, -1, 2]), np.array([1, 4, -2])
    p = np.exp(z) / np.exp(z).sum()
    found = derive.work_out(r"\nabla_z \sum_{k=1}^K p_k r_k", given)
    assert found.proved and found.evaluate({"z": z, "r": r}) == pytest.approx(p * (r - p @ r))


@pytest.mark.parametrize("integral", [r"\int_0^\infty x e^{-ax} dx", r"\int_0^1 e^{ax} \cos x \, dx"])
def test_an_exponential_beside_another_factor_is_taken_by_parts(integral):
    assert "by parts" in derive.work_out(integral, POSITIVE_A).steps[0].reason


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (r"\operatorname{Var}(2 X + 3)", r"4 \operatorname{Var}(X)"),
        (r"\operatorname{Cov}(X + Y, X - Y)", r"\operatorname{Var}(X) - \operatorname{Var}(Y)"),
    ],
)
def test_the_variance_of_an_unknown_law_is_left_as_it_is(question, answer):
    assert derive.work_out(question, [r"let X, Y \in \mathbb{R}, random"]).results[0].latex.endswith(f"= {answer}")
