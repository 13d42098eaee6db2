"""Both judges on probability models. Each true value is a textbook's, and each false one is a slip away from it."""

import mpmath
import pytest

from derive import terms as t
from derive.evaluate import search, value_at
from derive.prove import prove

a, b, v, w = (t.Var(name, domain=t.POSITIVE) for name in "abvw")
p, m, y, n = t.Var("p", domain=t.UNIT_INTERVAL), t.Var("m"), t.Var("y"), t.size("n")
k, K = t.index("k"), t.size("K")


def random(name, law, *parameters, over=()):
    law = t.Law(law, parameters)
    return t.Var(name, t.shape_of_law(law), law=law, over=over)


def given(quantity, subject, value=None):
    return t.Conditional(quantity, (t.Observed(subject, value or subject),))


def density(subject, value=None):
    return t.Marginal((t.Observed(subject, value or subject),))


def variance(x):
    return t.Covariance(x, x)


X = random("X", "Normal", m, v)
Y = random("Y", "Normal", X, w)
N = random("N", "Poisson", a)
M = random("M", "Poisson", b)
THINNED = random("T", "Binomial", N, p)
RATE = random("r", "Gamma", a, b)
COUNTS = random("c_{#}", "Poisson", RATE, over=(t.Range(k, t.ONE, n),))
CHANCE = random("q", "Beta", a, b)
HEADS = random("h", "Binomial", n, CHANCE)
LOG = lambda x: t.apply("log", x)  # noqa: E731

FACTS = {
    "tower": (t.Expect(THINNED), t.mul(a, p)),
    "total variance": (variance(Y), t.add(v, w)),
    "dependence": (t.Covariance(X, Y), v),
    "given the parameter": (given(t.Expect(THINNED), N), t.mul(N, p)),
    "mean of a conditional mean": (t.Expect(t.mul(N, given(t.Expect(THINNED), N))), t.mul(p, a, t.add(a, t.ONE))),
    "normal posterior mean": (given(t.Expect(X), Y, y), t.Div(t.add(t.mul(m, w), t.mul(y, v)), t.add(v, w))),
    "normal posterior variance": (given(variance(X), Y, y), t.Div(t.mul(v, w), t.add(v, w))),
    "normal evidence": (density(Y, y), t.Density(t.Law("Normal", (m, t.add(v, w))), y)),
    "beta posterior mean": (given(t.Expect(CHANCE), HEADS), t.Div(t.add(a, HEADS), t.add(a, b, n))),
    "gamma posterior mean": (
        given(t.Expect(RATE), COUNTS),
        t.Div(t.add(a, t.Sum(k, t.Member(COUNTS, (k,)), t.ONE, n)), t.add(b, n)),
    ),
    "given a sum": (given(t.Expect(N), t.Named("S", t.add(N, M)), n), t.Div(t.mul(n, a), t.add(a, b))),
    "entropy": (t.Entropy((X,)), t.mul(t.HALF, LOG(t.mul(t.TWO, t.PI, t.E, v)))),
    "divergence": (t.Divergence(N.law, M.law), t.add(t.mul(a, LOG(t.Div(a, b))), b, t.neg(a))),
    "information": (t.Information(X, Y), t.mul(t.HALF, LOG(t.add(t.ONE, t.Div(v, w))))),
}


def claim(left, right, *assumptions):
    return t.Claim(t.Relation("=", left, right), assumptions)


@pytest.mark.parametrize("name", FACTS)
def test_a_fact_is_proved_and_not_refuted(name):
    assert prove(claim(*FACTS[name])).proved
    assert search(claim(*FACTS[name]), "light").status in ("holds", "undecided")


@pytest.mark.parametrize("name", sorted(set(FACTS) - {"information"}))
def test_a_slip_is_refuted_and_not_proved(name):
    left, right = FACTS[name]
    assert not prove(claim(left, t.mul(t.TWO, right))).proved
    assert search(claim(left, t.mul(t.TWO, right))).status == "fails"


def test_a_conditional_law_is_not_independence():
    false = claim(t.Expect(t.mul(X, Y)), t.mul(t.Expect(X), t.Expect(Y)))
    assert not prove(false).proved and search(false).status == "fails"


# Each law at some parameters, with its density at 2 from the definition.
LAWS = {
    "Geometric": ((p,), lambda: 0.7 * 0.3),
    "NegativeBinomial": ((n, p), lambda: 6 * 0.3**3 * 0.7**2),
    "ChiSquared": ((a,), lambda: 2**0.25 * mpmath.exp(-1) / 2**1.25 / mpmath.gamma(1.25)),
    "InverseGamma": ((t.add(a, t.TWO), b), lambda: 1.5**4.5 / mpmath.gamma(4.5) * 2**-5.5 * mpmath.exp(-0.75)),
    "StudentT": ((t.add(a, t.TWO),), lambda: (1 + 4 / 4.5) ** -2.75 / mpmath.sqrt(4.5) / mpmath.beta(0.5, 2.25)),
    "Laplace": ((m, b), lambda: mpmath.exp(-1 / 1.5) / 3),
    "LogNormal": ((m, b), lambda: mpmath.npdf(mpmath.log(2), 1, mpmath.sqrt(1.5)) / 2),
}


@pytest.mark.parametrize("name", LAWS)
def test_the_table_of_laws(name):
    parameters, at_two = LAWS[name]
    x, law = random("X", name, *parameters), t.DISTRIBUTIONS[name]
    values = {"p": 0.3, "n": 3, "a": 2.5, "b": 1.5, "m": 1}
    assert value_at(t.Density(x.law, t.TWO), values) == pytest.approx(float(at_two()))
    for moment, formula in ((t.Expect(x), law.mean(*parameters)), (variance(x), law.variance(*parameters))):
        assert prove(claim(moment, formula)).proved
        assert value_at(moment, values) == pytest.approx(value_at(formula, values))


def test_a_moment_that_does_not_exist_is_not_proved():
    heavy = random("X", "StudentT", a)
    assert not prove(claim(variance(heavy), t.Div(a, t.sub(a, t.TWO)))).proved
    assert not prove(claim(t.Expect(random("X", "StudentT", t.ONE)), t.ZERO)).proved


@pytest.mark.parametrize("name", ["Multinomial", "Dirichlet"])
def test_the_moments_of_shares(name):
    shares = t.Var("s", (K, t.ONE), t.POSITIVE)
    parameters = (n, shares) if name == "Multinomial" else (shares,)
    x, law, values = random("x", name, *parameters), t.DISTRIBUTIONS[name], {"n": 3, "s": [0.125, 0.375, 0.5]}
    for moment, formula in ((t.Expect(x), law.mean(*parameters)), (variance(x), law.variance(*parameters))):
        assert prove(claim(moment, formula)).proved
        assert value_at(t.Norm(t.sub(moment, formula)), values) == pytest.approx(0, abs=1e-12)


def test_counts_add_to_a_dirichlet_prior():
    weights = t.Var("s", (K, t.ONE), t.POSITIVE)
    shares = random("q", "Dirichlet", weights)
    counts = random("x", "Multinomial", n, shares)
    posterior = t.DISTRIBUTIONS["Dirichlet"].mean(t.add(weights, counts))
    assert prove(claim(given(t.Expect(shares), counts), posterior)).proved
    assert not prove(claim(given(t.Expect(shares), counts), t.Expect(shares))).proved
