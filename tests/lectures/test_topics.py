import mpmath
import numpy as np
import pytest
import sympy
from scipy.stats import chi2

from derive import work_out
from derive.derivation.reading import read
from derive.derivation.values import evaluate
from derive.elaborate import read_claim
from derive.lectures import LECTURES, TOPICS


@pytest.mark.parametrize("name", TOPICS)
def test_every_step_is_proved_and_reads_back(name):
    for derivation in TOPICS[name].derivations:
        assert derivation.steps
        assert derivation.results
        assert derivation.citation.lecture in LECTURES
        assert [(step.latex, step.verdict) for step in derivation.steps if step.verdict != "proved"] == []
        for relation in (*derivation.steps, *derivation.results):
            read_claim(relation.latex, derivation.given)


@pytest.mark.parametrize("name", TOPICS)
def test_the_example_agrees_with_its_exact_value(name):
    example = TOPICS[name].example
    exact = evaluate(read(example.exact_latex, [])[0], {})
    for value in (example.numeric, exact):
        np.testing.assert_allclose(value, example.exact, rtol=1e-13)


def test_each_estimate_is_shown_to_be_a_maximum():
    derived = TOPICS["estimation"].by_name
    assert all(derived[name].is_maximum for name in derived if name not in ("posterior", "predictive"))


@pytest.mark.parametrize(
    ("topic", "name", "values", "expected"),
    [
        ("normalisation", "gaussian_integral", {}, lambda: mpmath.quad(lambda z: mpmath.exp(-z * z / 2), [-20, 0, 20])),
        ("normalisation", "mean", {r"\mu": 3}, lambda: 3),
        ("normalisation", "variance", {r"\sigma": 3}, lambda: 9),
        (
            "normalisation",
            "interval",
            {"a": 1, "b": 4, r"\mu": 2, r"\sigma": 3},
            lambda: mpmath.ncdf(4, 2, 3) - mpmath.ncdf(1, 2, 3),
        ),
        ("bias", "biased_variance", {"M": 4, r"\sigma": 2}, lambda: 3),
        ("central-limit", "convolution", {"x": 1, "a": 2, "b": 3, "u": 4, "v": 5}, lambda: mpmath.npdf(1, 5, 3)),
        ("estimation", "predictive", {"x": 1, "m_N": 2, "v_N": 5, r"\sigma": 2}, lambda: mpmath.npdf(1, 2, 3)),
        ("projection", "along_eigenvector", {r"\lambda": 7}, lambda: 7),
    ],
)
def test_sympy_and_mpmath_give_the_known_value(topic, name, values, expected):
    derivation = TOPICS[topic].by_name[name]
    formula = derivation.to_sympy()
    symbols = sorted(formula.free_symbols, key=str)
    with mpmath.workdps(30):
        value = sympy.lambdify(symbols, formula, "mpmath", dummify=True)(*[mpmath.mpf(values[s.name]) for s in symbols])
        assert mpmath.almosteq(value, expected(), 1e-25)
    assert derivation.evaluate(values) == pytest.approx(float(value), rel=1e-14)


def test_sympy_gives_the_estimates_of_samples():
    samples = {"x": [1, 2, 6]}
    for key, formula in TOPICS["estimation"].by_name["univariate"].to_sympy().items():
        written_out = formula.subs(next(s for s in formula.free_symbols if s.name == "N"), 3).doit()
        value = written_out.subs({x: samples["x"][x.indices[0] - 1] for x in written_out.atoms(sympy.Indexed)})
        assert value == {r"\mu": 3, r"\sigma^2": sympy.Rational(14, 3)}[key]


def test_a_determinant_of_another_size():
    matrix = np.random.default_rng(0).integers(-5, 6, (5, 5))
    rows = r" \\ ".join(" & ".join(f"a_{{{row}{column}}}" for column in range(1, 6)) for row in range(1, 6))
    derivation = work_out(rf"\det \begin{{pmatrix}} {rows} \end{{pmatrix}}")
    values = {f"a_{{{row + 1}{column + 1}}}": entry for (row, column), entry in np.ndenumerate(matrix)}
    assert derivation.proved
    assert derivation.evaluate(values) == int(sympy.Matrix(matrix).det())


def test_the_rms_error():
    values = TOPICS["bias"].by_name["rms_error"].evaluate({"M": 5, r"\sigma": 2})
    assert values == pytest.approx({"variance": 128 / 25, "error": 12 / 5})


def test_the_squared_distance_is_chi_squared():
    found = TOPICS["mahalanobis"].by_name["ellipsoid"].evaluate({"d": 5, "s": 3})
    assert found["density"] == pytest.approx(chi2.pdf(3, 5))


@pytest.mark.parametrize("dimension", range(1, 8))
def test_the_mass_inside_the_ellipsoid_follows_in_every_dimension(dimension):
    within = TOPICS["mahalanobis"].by_name["within"]
    first = within.evaluate({"c": 1.5, "d": 1})["line" if dimension % 2 else "plane"]
    losses = [within.evaluate({"c": 1.5, "d": d})["loss"] for d in range(2 - dimension % 2, dimension, 2)]
    assert first - sum(losses) == pytest.approx(chi2.cdf(1.5**2, dimension))
