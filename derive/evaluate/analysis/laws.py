"""The named laws: their densities, and each as an affine function of independent variates with known moments."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import comb, inf, prod

from flint import arb, fmpq, fmpz

from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Inconclusive, Undefined
from derive.evaluate.arithmetic.functions import (
    beta,
    binomial,
    divide,
    exp,
    floor,
    gamma,
    indicator,
    power,
    reciprocal,
    sqrt,
)
from derive.evaluate.arithmetic.polynomials import Poly
from derive.evaluate.arithmetic.values import (
    HALF,
    Q0,
    Q1,
    Dual,
    Value,
    as_integer,
    constant,
    is_zero,
    primal,
    sign_of,
    times,
)
from derive.terms import OVER_CATEGORIES


class Measure:
    """The law of a variate: a density from `low` to `high`, or masses."""

    low: Value = -inf
    high: Value = inf

    def moment(self, order: int) -> Value:
        raise NotImplementedError

    def density(self, x: Value) -> Value:
        raise NotImplementedError


class Lebesgue(Measure):
    """Not a law: the variable of an ordinary integral."""


@dataclass
class Gaussian(Measure):
    """With mean 0. It keeps its variance, so that moments need no square root."""

    variance: Value

    def moment(self, order: int) -> Value:
        return Q0 if order % 2 else prod(range(1, order, 2)) * power(self.variance, fmpq(order // 2))

    def density(self, x: Value) -> Value:
        return normal_density(x, Q0, self.variance)


@dataclass
class Gamma(Measure):
    """With rate 1."""

    shape: Value
    low = Q0

    def moment(self, order: int) -> Value:
        return _rising(self.shape, order)

    def density(self, x: Value) -> Value:
        return _gamma(x, self.shape, Q1)


@dataclass
class Beta(Measure):
    a: Value
    b: Value
    low, high = Q0, Q1

    def moment(self, order: int) -> Value:
        return divide(_rising(self.a, order), _rising(self.a + self.b, order))

    def density(self, x: Value) -> Value:
        return _beta(x, self.a, self.b)


@dataclass
class Poisson(Measure):
    rate: Value

    def moment(self, order: int) -> Value:
        moments = [Q1]
        for n in range(order):
            moments.append(self.rate * sum([comb(n, k) * moments[k] for k in range(n + 1)], Q0))
        return moments[order]

    def density(self, x: Value) -> Value:
        return _poisson(x, self.rate)


@dataclass
class Failures(Measure):
    """Before the r-th success, in trials with the chance p."""

    r: Value
    p: Value

    def moment(self, order: int) -> Value:
        odds, weights = divide(1 - self.p, self.p), [1]  # of the falling factorials: Stirling's numbers
        for _ in range(order):
            weights = [
                k * same + lower for k, (same, lower) in enumerate(zip([*weights, 0], [0, *weights], strict=True))
            ]
        return sum([w * _rising(self.r, k) * power(odds, fmpq(k)) for k, w in enumerate(weights) if w], Q0)

    def density(self, x: Value) -> Value:
        return _within(_is_count(x), lambda: binomial(x + self.r - 1, x) * power(self.p, self.r) * power(1 - self.p, x))


@dataclass
class Table(Measure):
    values: list[Value]
    weights: list[Value]

    def moment(self, order: int) -> Value:
        meter.spend(4 * len(self.values))
        return sum([w * power(x, fmpq(order)) for x, w in zip(self.values, self.weights, strict=True)], Q0)


def _rising(x: Value, order: int) -> Value:
    return prod([x + step for step in range(order)], start=Q1)


def _constraints(name: str, parameters: list[Value]) -> tuple[list[Value], list[Value]]:
    """What must be positive, and what must not be negative."""
    first, last = parameters[0], parameters[-1]
    match name:
        case "Normal":
            return [], []
        case "Bernoulli" | "Binomial":
            return [], [first, last, 1 - last]
        case "Uniform":
            return [last - first], []
        case "Geometric" | "NegativeBinomial":
            return parameters, [1 - last]
        case "Laplace" | "LogNormal":
            return [last], []
        case "Dirichlet":
            return matrices.entries(last), []
        case "Categorical" | "Multinomial":
            excess = sum(matrices.entries(last), -Q1)
            return [], [*parameters[:-1], *matrices.entries(last), excess, -excess]
    return parameters, []


def _is_decided(value: Value) -> bool:
    while type(value) is Dual:
        value = value.value
    return type(value) is not Poly


def require_valid(name: str, parameters: list[Value]) -> None:
    if name not in OVER_CATEGORIES and any(map(matrices.dims_of, parameters)):
        raise Inconclusive(f"the {name} law has a matrix for a parameter")
    positive, nonnegative = (filter(_is_decided, group) for group in _constraints(name, parameters))
    valid = all(sign_of(value) > 0 for value in positive) and all(sign_of(value) >= 0 for value in nonnegative)
    if not valid or (name == "Binomial" and _is_decided(parameters[0]) and as_integer(primal(parameters[0])) is None):
        raise Undefined(rf"\text{{the {name} law has valid parameters}}")


def _within(gate: Value, value: Callable[[], Value]) -> Value:
    return Q0 if is_zero(gate) else gate * value()


def _is_count(x: Value) -> Value:
    return indicator(">=", x) * indicator("=", x - floor(x))


def normal_density(x: Value, mean: Value, spread: Value) -> Value:
    gap, dims = x - mean, matrices.dims_of(spread)
    try:
        if not dims:
            precision = reciprocal(spread)
            return sqrt(precision * (HALF / arb.pi())) * exp(gap * gap * (precision * -HALF))
        if _is_decided(spread):
            matrices.require_definite(spread)
    except Undefined:
        raise Undefined(matrices.DEFINITE if dims else "# > 0") from None
    distance = matrices.entry(matrices.transpose(gap) * (matrices.inverse(spread) * gap), 0, 0)
    return reciprocal(sqrt((2 * arb.pi()) ** dims[0] * matrices.det(spread))) * exp(distance * -HALF)


def _binomial(x: Value, n: Value, p: Value) -> Value:
    gate = _is_count(x) * indicator("<=", x - n)
    return _within(gate, lambda: binomial(n, x) * power(p, x) * power(1 - p, n - x))


def _poisson(x: Value, rate: Value) -> Value:
    return _within(_is_count(x), lambda: divide(power(rate, x) * exp(-rate), gamma(x + 1)))


def _gamma(x: Value, shape: Value, rate: Value) -> Value:
    return _within(
        indicator(">=", x), lambda: divide(power(rate, shape), gamma(shape)) * power(x, shape - 1) * exp(-rate * x)
    )


def _beta(x: Value, a: Value, b: Value) -> Value:
    gate = indicator(">=", x) * indicator("<=", x - 1)
    return _within(gate, lambda: divide(power(x, a - 1) * power(1 - x, b - 1), beta(a, b)))


DENSITIES: dict[str, Callable[..., Value]] = {
    "Bernoulli": lambda x, p: _binomial(x, Q1, p),
    "Binomial": _binomial,
    "Poisson": _poisson,
    "Exponential": lambda x, rate: _gamma(x, Q1, rate),
    "Uniform": lambda x, a, b: divide(indicator(">=", x - a) * indicator("<=", x - b), b - a),
    "Gamma": _gamma,
    "Beta": _beta,
}


def random_value(name: str, parameters: list[Value], variate: Callable[[Measure], Value]) -> Value:
    """A variable of this law, made of fresh variates."""
    if name == "Normal":
        return _random_normal(parameters[0], parameters[1], variate)
    for parameter in parameters:
        primal(parameter)  # a random parameter has to be fixed first
    require_valid(name, parameters)
    first, last = parameters[0], parameters[-1]
    match name:
        case "Bernoulli" | "Binomial":
            n = Q1 if name == "Bernoulli" else constant(first)
            meter.spend(30 * (as_integer(n) or 0))
            counts = [fmpq(k) for k in range(fmpz(as_integer(n)) + 1)]
            return variate(Table(counts, [_binomial(k, n, last) for k in counts]))
        case "Poisson":
            return variate(Poisson(first))
        case "Exponential" | "Gamma":
            return divide(variate(Gamma(first if name == "Gamma" else Q1)), last)
        case "Uniform":
            return first + (last - first) * variate(Beta(Q1, Q1))
        case "Geometric":
            return 1 + variate(Failures(Q1, first))
        case "NegativeBinomial":
            return variate(Failures(first, last))
        case "ChiSquared":
            return 2 * variate(Gamma(first * HALF))
        case "InverseGamma":
            return divide(last, variate(Gamma(first)))
        case "StudentT":
            return divide(variate(Gaussian(first * HALF)), sqrt(variate(Gamma(first * HALF))))
        case "Laplace":
            return first + last * variate(Table([-Q1, Q1], [HALF, HALF])) * variate(Gamma(Q1))
        case "LogNormal":
            return exp(first + variate(Gaussian(last)))
        case "Categorical" | "Multinomial" | "Dirichlet":
            return _over_categories(name, first, matrices.entries(last), variate)
    return variate(Beta(first, last))


def _over_categories(name: str, trials: Value, shares: list[Value], variate: Callable[[Measure], Value]) -> Value:
    categories = [fmpq(k + 1) for k in range(len(shares))]
    if name == "Categorical":
        return variate(Table(categories, shares))
    if name == "Multinomial":
        meter.spend(30 * len(shares) * (as_integer(constant(trials)) or 0))
        draws = [variate(Table(categories, shares)) for _ in range(fmpz(as_integer(constant(trials))))]
        parts = [sum([indicator("=", draw - category) for draw in draws], Q0) for category in categories]
    else:  # each part breaks a share off what is left of a stick
        parts, left = [], Q1
        for place, weight in enumerate(shares[:-1]):
            parts.append(left * variate(Beta(weight, sum(shares[place + 1 :], Q0))))
            left = left - parts[-1]
        parts.append(left)
    return matrices.assemble(len(parts), 1, parts)


def _random_normal(mean: Value, spread: Value, variate: Callable[[Measure], Value]) -> Value:
    dims = matrices.dims_of(mean)
    if not matrices.dims_of(spread):
        if sign_of(spread) <= 0:
            raise Undefined(r"\text{the variance is positive}")
        if not dims:
            return mean + variate(Gaussian(spread))
        spread = times(spread, matrices.identity(dims[0]))
    if not matrices.is_symmetric(primal(spread)):
        raise Undefined(r"\text{the covariance is symmetric}")
    for variance, column in matrices.factor_semidefinite(times(HALF, spread + matrices.transpose(spread))):
        mean = mean + times(variate(Gaussian(variance)), matrices.assemble(len(column), 1, column))
    return mean
