"""Integrals in closed form, with a bounded error: polynomials times the exponential of a quadratic."""

from __future__ import annotations

from flint import arb, fmpq

from derive.evaluate.analysis.averaging import gaussian_integral, is_quadratic
from derive.evaluate.arithmetic.failures import Diverges
from derive.evaluate.arithmetic.functions import divide, erf, exp, reciprocal, sqrt
from derive.evaluate.arithmetic.matrices import dims_of, zeros
from derive.evaluate.arithmetic.polynomials import Monomial, Variate, collect, exponent_of, is_exponential, terms_of
from derive.evaluate.arithmetic.values import HALF, Q0, Value, sign_of, tag_of, times, total_of


def _kernels(value: Value, tag: int) -> list[tuple[Value, dict[Monomial, Value]]]:
    """The value as a sum of exp(exponent) times the terms of a factor."""
    kernels: dict[Monomial, dict[Monomial, Value]] = {}
    for monomial, part in terms_of(value, tag).items():
        rest = tuple(atom for atom in monomial if not is_exponential(atom))
        kernels.setdefault(tuple(filter(is_exponential, monomial)), {})[rest] = part
    return [(exponent_of(kernel), factor) for kernel, factor in kernels.items()]


def over_space(value: Value, variates: list[Variate]) -> Value:
    """The integral of a sum of Gaussian kernels, each with any factor; None for anything else."""
    tag = variates[0].tag
    kernels = _kernels(value, tag)
    if not all(tag_of(exponent) == tag and is_quadratic(exponent) for exponent, _ in kernels):
        return None
    try:
        return total_of([gaussian_integral(variates, exponent, collect(tag, factor)) for exponent, factor in kernels])
    except Diverges:
        if len(kernels) > 1:  # they might cancel
            return None
        raise


def over_interval(value: Value, variate: Variate, low: Value, high: Value) -> Value:
    """By an antiderivative; None if there is none of this kind, or if it may be infinite."""
    results = []
    for exponent, factor in _kernels(value, variate.tag):
        powers = terms_of(exponent, variate.tag)
        if (
            any(atom is not variate for monomial in (*powers, *factor) for atom in monomial)
            or max(map(len, powers)) > 2
        ):
            return None
        nothing = zeros(dims_of(value))
        polynomial = [factor.get((variate,) * k, nothing) for k in range(max(map(len, factor)) + 1)]
        primitive = _Primitive(polynomial, [powers.get((variate,) * k, Q0) for k in range(max(map(len, powers)) + 1)])
        if not (primitive.reaches(low) and primitive.reaches(high)):
            return None
        results.append(primitive.between(low, high))
    return total_of(results)


class _Primitive:
    """The antiderivative of p exp(q) is r exp(q) plus a multiple of erf. Both are lists of coefficients."""

    def __init__(self, p: list[Value], q: list[Value]) -> None:
        self.p, self.q, self.degree = p, q, len(q) - 1
        self.leading_sign = sign_of(q[-1]) if self.degree else 0

    def reaches(self, end: Value) -> bool:
        if self.degree == 2:
            return self.leading_sign < 0
        if type(end) is float:
            return self.leading_sign * (1 if end > 0 else -1) < 0
        return self.degree == 0 or self.leading_sign != 0

    def _reduced(self) -> tuple[list[Value], Value]:
        """r and c with r' + q' r + c = p, from the highest power down."""
        p, q = list(self.p), self.q
        nothing = zeros(dims_of(p[0]))
        if self.degree == 0:
            return [nothing] + [times(fmpq(1, k + 1), part) for k, part in enumerate(p)], nothing
        r, scale = [nothing] * len(p), reciprocal(self.degree * q[-1])
        for k in reversed(range(len(p) - self.degree + 1)):
            r[k] = times(scale, p[k + self.degree - 1])
            if self.degree == 2:
                p[k] = p[k] - times(q[1], r[k])
            if k:
                p[k - 1] = p[k - 1] - times(fmpq(k), r[k])
        return r, p[0] if self.degree == 2 else nothing

    def between(self, low: Value, high: Value) -> Value:
        r, c = self._reduced()
        total = c if self.degree < 2 else times(self._gaussian_mass(low, high), c)
        for end, sign in ((high, 1), (low, -1)):
            if type(end) is not float:
                total = total + times(sign * exp(_horner(self.q, end)), _horner(r, end))
        return total

    def _gaussian_mass(self, low: Value, high: Value) -> Value:
        constant, slope, curvature = self.q
        centre, steepness = divide(-HALF * slope, curvature), sqrt(-curvature)
        ends = [fmpq(1 if x > 0 else -1) if type(x) is float else erf(steepness * (x - centre)) for x in (low, high)]
        return divide(exp(constant + HALF * slope * centre) * (ends[1] - ends[0]), steepness) * (
            arb.const_sqrt_pi() / 2
        )


def _horner(coefficients: list[Value], x: Value) -> Value:
    value = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        value = times(x, value) + coefficient
    return value
