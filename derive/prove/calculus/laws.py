"""The named laws: valid parameters, densities, moments and supports."""

from __future__ import annotations

from fractions import Fraction
from functools import cache

from derive import terms as t
from derive.prove.normal import functions, powers, signs
from derive.prove.normal.extensions import extensions
from derive.prove.normal.form import ONE, ZERO, Poly, infinity, pi, total
from derive.prove.normal.grids import Grid
from derive.prove.normal.powers import HALF, divide, exp, general_power, power
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire

_MASKS = {">": signs.POSITIVE, ">=": signs.NONNEGATIVE, "<=": signs.NONNEGATIVE}
_POINT = t.Var("point")


@cache
def _law(name: str) -> t.Law:
    """With a plain variable for each parameter."""
    return t.Law(name, tuple(map(t.Var, t.LAWS[name])))


def _at(name: str, values: list[Poly], term: t.Term, point: Poly = ZERO) -> Poly:
    """A term from the table of laws, at these values of the parameters."""
    meanings = {t.Var(parameter): value for parameter, value in zip(t.LAWS[name], values, strict=True)}
    return extensions().conversion({**meanings, _POINT: point}).scalar(term)


DISCRETE = ("Categorical", "Multinomial") + tuple(
    name for name in t.LAWS if name not in t.OVER_CATEGORIES and t.support_of(_law(name)).integer
)


def requirements(name: str, values: list[Poly]) -> list[tuple[Poly, int]]:
    """The signs without which the density is undefined."""
    needs = t.DISTRIBUTIONS[name].requires(*_law(name).parameters)
    gaps = [t.sub(need.right, need.left) if need.op == "<=" else t.sub(need.left, need.right) for need in needs]
    return [(_at(name, values, gap), _MASKS[need.op]) for gap, need in zip(gaps, needs, strict=True)]


def support(name: str, values: list[Poly]) -> tuple[Poly, Poly]:
    domain = t.support_of(_law(name))
    low, high = (None if end is None else _at(name, values, end) for end in (domain.low, domain.high))
    return -infinity() if low is None else low, infinity() if high is None else high


def density(name: str, parameters: list[Grid], point: Grid) -> Poly:
    if name == "Normal":
        return _normal(point.plus(parameters[0], -1), parameters[1])
    values, x = [parameter.whole.cell for parameter in parameters], point.whole.cell
    low, high = support(name, values)
    gaps = ([x - low] if low != -infinity() else []) + ([high - x] if high != infinity() else [])
    inside = ONE
    for gap in gaps:
        inside *= ONE - functions.step(-gap)
    if not inside:
        return ZERO
    if name in DISCRETE and (inside != ONE or not signs.is_integer(x)):
        raise Stuck
    if t.support_of(_law(name)).low_open and not all(map(signs.positive, gaps)):
        raise Stuck
    return inside * _on_support(name, values, x)


def _normal(gap: Grid, spread: Grid) -> Poly:
    size = total([height or ONE for height in gap.heights])
    form = gap.transposed().times(spread.inverse()).times(gap).whole.cell
    return general_power(pi() * 2, size * -HALF) * power(spread.determinant(), -HALF) * exp(form * -HALF)


def _on_support(name: str, values: list[Poly], x: Poly) -> Poly:
    match name, values:
        case "Bernoulli", [p]:
            return p * x + (ONE - p) * (ONE - x) if not signs.positive(p * (ONE - p)) else _trials(ONE, p, x)
        case "Binomial", [n, p]:
            return functions.binomial(n, x) * _trials(n, p, x)
        case "Poisson", [rate]:
            return divide(general_power(rate, x) * exp(-rate), functions.gamma(x + 1))
    return _at(name, values, t.density_formula(_law(name), _POINT), x)


def _trials(n: Poly, p: Poly, successes: Poly) -> Poly:
    return general_power(p, successes) * general_power(ONE - p, n - successes)


@cache
def stirling(n: int, k: int) -> int:
    """The coefficient of the falling factorial of order k in the n-th power."""
    return int(n == k) if not n or not k else k * stirling(n - 1, k) + stirling(n - 1, k - 1)


def moment(name: str, values: list[Poly], order: int) -> Poly | None:
    """None where it takes the integral to tell, as when only some moments exist."""
    fire(Rule.MOMENTS)
    rising = functions.rising
    match name, values:
        case "Bernoulli", [p]:
            return p
        case "Binomial", [n, p]:
            return total([rising(n - k + 1, k) * p**k * stirling(order, k) for k in range(1, order + 1)])
        case "Poisson", [rate]:
            return total([rate**k * stirling(order, k) for k in range(1, order + 1)])
        case "Exponential", [rate]:
            return rising(ONE, order) * powers.power(rate, -order)
        case "Uniform", [low, high]:
            return total([low**k * high ** (order - k) for k in range(order + 1)]) * Fraction(1, order + 1)
        case "Gamma", [shape, rate]:
            return rising(shape, order) * powers.power(rate, -order)
        case "Beta", [a, b]:
            return divide(rising(a, order), rising(a + b, order))
    return None


def of_sum(name: str, values: list[Poly], count: Poly) -> tuple[str, list[Poly]]:
    """The law of the sum of `count` independent copies."""
    match name, values:
        case "Normal" | "Poisson" | "ChiSquared", _:
            return name, [value * count for value in values]
        case "Bernoulli", [p]:
            return "Binomial", [count, p]
        case "Exponential", [rate]:
            return "Gamma", [count, rate]
        case "Binomial" | "Gamma" | "NegativeBinomial", [first, second]:
            return name, [first * count, second]
    raise Stuck
