"""The named laws, each in one place: its parameters, where it lives, its density, and its first two moments."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.terms.algebra import Det, Diag, Div, Entry, Pow, Relation
from derive.terms.analysis import Product, Sum
from derive.terms.atoms import (
    COUNTS,
    HALF,
    NATURALS,
    NONNEGATIVE,
    ONE,
    PI,
    POSITIVE,
    REALS,
    TWO,
    UNIT_INTERVAL,
    ZERO,
    Domain,
    Law,
    Var,
)
from derive.terms.base import Term
from derive.terms.build import add, apply, div, index, inverse, mul, neg, number, power, sub, transpose, zeros
from derive.terms.substitution import fresh


@dataclass(frozen=True)
class Distribution:
    """Each function takes the parameters in order. `density` takes the point first, and holds on the support."""

    words: str
    parameters: tuple[str, ...]
    support: Callable[..., Domain]  # of each entry
    requires: Callable[..., list[Relation]]
    density: Callable[..., Term]
    mean: Callable[..., Term]
    variance: Callable[..., Term]
    total: Callable[..., Term] | None = None  # what the entries of a vector add up to
    of_sum: Callable[..., Law] | None = None  # the law of the sum of independent copies. It takes their number first


def support_of(law: Law) -> Domain:
    return DISTRIBUTIONS[law.name].support(*law.parameters)


def density_formula(law: Law, point: Term) -> Term:
    return DISTRIBUTIONS[law.name].density(point, *law.parameters)


def over_entries(kind: type[Sum | Product], body: Callable[..., Term], *vectors: Term) -> Term:
    """The sum or product of `body` at the vectors' first entries, at their second, and so on."""
    place = _place(*vectors)
    return kind(place, body(*[Entry(vector, (place,)) for vector in vectors]), ONE, vectors[0].shape[0])


def _place(*terms: Term) -> Var:
    return fresh(index("k"), [variable for term in terms for variable in term.free])


def _total(vector: Term) -> Term:
    return over_entries(Sum, lambda entry: entry, vector)


def _positive(*terms: Term) -> list[Relation]:
    return [Relation(">", term, ZERO) for term in terms if not term.shape]


def _chance(p: Term, least: str = ">=") -> list[Relation]:
    return [Relation(least, p, ZERO), Relation("<=", p, ONE)]


def _shares(theta: Term) -> list[Relation]:
    return [Relation("=", _total(theta), ONE)]


def _rest(p: Term) -> Term:
    return sub(ONE, p)


def _decay(exponent: Term) -> Term:
    return apply("exp", neg(exponent))


def _gamma(argument: Term) -> Term:
    return apply("gamma", argument)


def _gap(x: Term, centre: Term) -> Term:
    return x if centre == zeros(centre.shape) else sub(x, centre)


def _normal(x: Term, mean: Term, spread: Term) -> Term:
    gap = _gap(x, mean)
    if not gap.shape:
        return Div(_decay(Div(power(gap, 2), mul(TWO, spread))), apply("sqrt", mul(TWO, PI, spread)))
    volume = mul(Pow(mul(TWO, PI), Div(gap.shape[0], TWO)), apply("sqrt", Det(spread)))
    return Div(_decay(mul(HALF, transpose(gap), inverse(spread), gap)), volume)


def _student(x: Term, nu: Term) -> Term:
    order = Div(add(nu, ONE), TWO)
    front = Div(_gamma(order), mul(apply("sqrt", mul(nu, PI)), _gamma(div(nu, TWO))))
    return mul(front, Pow(add(ONE, Div(power(x, 2), nu)), neg(order)))


def _chi_squared(x: Term, k: Term) -> Term:
    half = div(k, TWO)
    return Div(mul(Pow(x, sub(half, ONE)), _decay(Div(x, TWO))), mul(Pow(TWO, half), _gamma(half)))


def _category_moment(theta: Term, order: int) -> Term:
    place = _place(theta)
    return Sum(place, mul(power(place, order), Entry(theta, (place,))), ONE, theta.shape[0])


def _spread_of_shares(theta: Term) -> Term:
    return sub(Diag(theta), mul(theta, transpose(theta)))


DISTRIBUTIONS = {
    "Normal": Distribution(
        "normal",
        ("mean", "variance"),  # or a mean vector and a covariance
        lambda mean, spread: REALS,
        lambda mean, spread: _positive(spread),
        _normal,
        lambda mean, spread: mean,
        lambda mean, spread: spread,
        of_sum=lambda count, mean, spread: Law("Normal", (mul(count, mean), mul(count, spread))),
    ),
    "Bernoulli": Distribution(
        "Bernoulli",
        ("p",),
        lambda p: Domain(True, ZERO, ONE),
        _chance,
        lambda x, p: mul(Pow(p, x), Pow(_rest(p), _rest(x))),
        lambda p: p,
        lambda p: mul(p, _rest(p)),
        of_sum=lambda count, p: Law("Binomial", (count, p)),
    ),
    "Binomial": Distribution(
        "binomial",
        ("n", "p"),
        lambda n, p: Domain(True, ZERO, n),
        lambda n, p: [Relation(">=", n, ZERO), *_chance(p)],
        lambda x, n, p: mul(apply("binomial", n, x), Pow(p, x), Pow(_rest(p), sub(n, x))),
        mul,
        lambda n, p: mul(n, p, _rest(p)),
        of_sum=lambda count, n, p: Law("Binomial", (mul(count, n), p)),
    ),
    "Poisson": Distribution(
        "Poisson",
        ("rate",),
        lambda rate: COUNTS,
        lambda rate: [Relation(">=", rate, ZERO)],
        lambda x, rate: Div(mul(Pow(rate, x), _decay(rate)), apply("factorial", x)),
        lambda rate: rate,
        lambda rate: rate,
        of_sum=lambda count, rate: Law("Poisson", (mul(count, rate),)),
    ),
    "Geometric": Distribution(  # it counts the trials up to the first success, and that one too
        "geometric",
        ("p",),
        lambda p: NATURALS,
        lambda p: _chance(p, ">"),
        lambda x, p: mul(Pow(_rest(p), sub(x, ONE)), p),
        lambda p: div(ONE, p),
        lambda p: Div(_rest(p), power(p, 2)),
    ),
    "NegativeBinomial": Distribution(  # it counts the failures before the r-th success
        "negative binomial",
        ("r", "p"),
        lambda r, p: COUNTS,
        lambda r, p: [*_positive(r), *_chance(p, ">")],
        lambda x, r, p: mul(apply("binomial", sub(add(x, r), ONE), x), Pow(p, r), Pow(_rest(p), x)),
        lambda r, p: Div(mul(r, _rest(p)), p),
        lambda r, p: Div(mul(r, _rest(p)), power(p, 2)),
    ),
    "Exponential": Distribution(
        "exponential",
        ("rate",),
        lambda rate: NONNEGATIVE,
        _positive,
        lambda x, rate: mul(rate, _decay(mul(rate, x))),
        lambda rate: div(ONE, rate),
        lambda rate: Div(ONE, power(rate, 2)),
        of_sum=lambda count, rate: Law("Gamma", (count, rate)),
    ),
    "Uniform": Distribution(
        "uniform",
        ("low", "high"),
        lambda low, high: Domain(False, low, high),
        lambda low, high: _positive(_gap(high, low)),
        lambda x, low, high: div(ONE, _gap(high, low)),
        lambda low, high: Div(add(low, high), TWO),
        lambda low, high: Div(power(_gap(high, low), 2), number(12)),
    ),
    "Gamma": Distribution(
        "Gamma",
        ("shape", "rate"),
        lambda a, b: POSITIVE,
        _positive,
        lambda x, a, b: mul(Div(Pow(b, a), _gamma(a)), Pow(x, sub(a, ONE)), _decay(mul(b, x))),
        div,
        lambda a, b: Div(a, power(b, 2)),
        of_sum=lambda count, a, b: Law("Gamma", (mul(count, a), b)),
    ),
    "ChiSquared": Distribution(
        "chi-squared", ("k",), lambda k: POSITIVE, _positive, _chi_squared, lambda k: k, lambda k: mul(TWO, k)
    ),
    "InverseGamma": Distribution(
        "inverse Gamma",
        ("shape", "scale"),
        lambda a, b: POSITIVE,
        _positive,
        lambda x, a, b: mul(Div(Pow(b, a), _gamma(a)), Pow(x, sub(neg(a), ONE)), _decay(Div(b, x))),
        lambda a, b: Div(b, sub(a, ONE)),  # for a > 1
        lambda a, b: Div(power(b, 2), mul(power(sub(a, ONE), 2), sub(a, TWO))),  # for a > 2
    ),
    "Beta": Distribution(
        "Beta",
        ("a", "b"),
        lambda a, b: UNIT_INTERVAL,
        _positive,
        lambda x, a, b: Div(mul(Pow(x, sub(a, ONE)), Pow(_rest(x), sub(b, ONE))), apply("beta", a, b)),
        lambda a, b: Div(a, add(a, b)),
        lambda a, b: Div(mul(a, b), mul(power(add(a, b), 2), add(a, b, ONE))),
    ),
    "StudentT": Distribution(
        "Student's t",
        ("nu",),
        lambda nu: REALS,
        _positive,
        _student,
        lambda nu: ZERO,  # for nu > 1
        lambda nu: Div(nu, sub(nu, TWO)),  # for nu > 2
    ),
    "Laplace": Distribution(
        "Laplace",
        ("mean", "scale"),
        lambda mean, b: REALS,
        lambda mean, b: _positive(b),
        lambda x, mean, b: Div(_decay(div(apply("abs", _gap(x, mean)), b)), mul(TWO, b)),
        lambda mean, b: mean,
        lambda mean, b: mul(TWO, power(b, 2)),
    ),
    "LogNormal": Distribution(
        "log-normal",
        ("mean", "variance"),  # of the logarithm
        lambda mean, spread: POSITIVE,
        lambda mean, spread: _positive(spread),
        lambda x, mean, spread: Div(_normal(apply("log", x), mean, spread), x),
        lambda mean, spread: apply("exp", add(mean, div(spread, TWO))),
        lambda mean, spread: mul(sub(apply("exp", spread), ONE), apply("exp", add(mul(TWO, mean), spread))),
    ),
    "Categorical": Distribution(  # the categories count from 1
        "categorical",
        ("shares",),
        lambda theta: Domain(True, ONE, theta.shape[0]),
        _shares,
        lambda x, theta: Entry(theta, (x,)),
        lambda theta: _category_moment(theta, 1),
        lambda theta: sub(_category_moment(theta, 2), power(_category_moment(theta, 1), 2)),
    ),
    "Multinomial": Distribution(
        "multinomial",
        ("n", "shares"),
        lambda n, theta: Domain(True, ZERO, n),
        lambda n, theta: [Relation(">=", n, ZERO), *_shares(theta)],
        lambda x, n, theta: mul(
            apply("factorial", n), over_entries(Product, lambda k, p: Div(Pow(p, k), apply("factorial", k)), x, theta)
        ),
        mul,
        lambda n, theta: mul(n, _spread_of_shares(theta)),
        total=lambda n, theta: n,
    ),
    "Dirichlet": Distribution(
        "Dirichlet",
        ("weights",),
        lambda alpha: Domain(False, ZERO, ONE, low_open=True),
        lambda alpha: [],
        lambda x, alpha: mul(
            _gamma(_total(alpha)), over_entries(Product, lambda p, a: Div(Pow(p, sub(a, ONE)), _gamma(a)), x, alpha)
        ),
        lambda alpha: Div(alpha, _total(alpha)),
        lambda alpha: Div(_spread_of_shares(Div(alpha, _total(alpha))), add(_total(alpha), ONE)),
        total=lambda alpha: ONE,
    ),
}
# The parameters of each named law, in order.
LAWS = {name: distribution.parameters for name, distribution in DISTRIBUTIONS.items()}
# The laws whose last parameter is a vector with an entry for each category.
OVER_CATEGORIES = ("Categorical", "Multinomial", "Dirichlet")
