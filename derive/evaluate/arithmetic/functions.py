"""The functions of scalars, on every kind of value: exact where the result is rational."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from flint import arb, fmpq, fmpz

from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Imprecise, Undefined, Vanishing
from derive.evaluate.arithmetic.polynomials import Kind, Poly, as_exponential, image
from derive.evaluate.arithmetic.values import (
    EXACT_BITS,
    HALF,
    Q0,
    Q1,
    Dual,
    Layer,
    Value,
    as_integer,
    ball,
    is_zero,
    primal,
    sign_of,
    tag_of,
    times,
)

Function = Callable[[Value], Value]
SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
NONZERO, POSITIVE, NONNEGATIVE = r"# \ne 0", "# > 0", r"# \ge 0"
_LARGEST_EXPANSION = 40
_LARGEST_FACTORIAL = 400


def _extended(
    plain: Function, slope: Function, kind: Kind = Kind.SMOOTH, of_exponential: Callable[..., Value] | None = None
) -> Function:
    """A function of plain scalars, extended to layers. `of_exponential(c, q)` is its value at c exp(q)."""

    def function(x: Value) -> Value:
        if not isinstance(x, Layer):
            return plain(x)
        if isinstance(x, Dual):
            return Dual(x.tag, function(x.value), slope(x.value) * x.tangent)
        assert isinstance(x, Poly)
        parts = of_exponential and as_exponential(x)
        return of_exponential(*parts) if of_exponential and parts else image(kind, function, x)

    return function


def _from_arb(name: str, at_zero: fmpq) -> Function:
    method = getattr(arb, name)
    return lambda x: method(x) if type(x) is arb else method(arb(x)) if x else at_zero


def _reciprocal(x: Value) -> Value:
    if x != 0:
        return 1 / x
    raise Undefined(NONZERO) if x == 0 else Vanishing() if abs(x) < 1 else Imprecise()


def _log(x: Value) -> Value:
    if sign_of(x) <= 0:
        raise Undefined(POSITIVE)
    return Q0 if x == 1 else ball(x).log()


def _sqrt(x: Value) -> Value:
    if sign_of(x) < 0:
        raise Undefined(NONNEGATIVE)
    if type(x) is fmpq and x.q.is_square() and x.p.is_square():
        return x.sqrt()
    return ball(x).sqrt()


def _within_one(name: str, root: int) -> Function:
    def function(x: Value) -> Value:
        if sign_of(abs(x) - 1) > 0:
            raise Undefined(r"-1 \le # \le 1")
        return Q0 if x == root else getattr(ball(x), name)()

    return function


def _off_poles(x: Value) -> int | None:
    whole = as_integer(x)
    if whole is not None and whole <= 0:
        raise Undefined(r"# \text{ is not a pole of } \Gamma")
    meter.spend(6)
    return whole


def _gamma(x: Value) -> Value:
    whole = _off_poles(x)
    return fmpq(fmpz.fac_ui(whole - 1)) if whole and whole <= _LARGEST_FACTORIAL else ball(x).gamma()


def _polygamma(order: int) -> Function:
    def plain(x: Value) -> Value:
        _off_poles(x)
        meter.spend(40)
        if not order:
            return ball(x).digamma()
        return (-1) ** (order + 1) * fmpz.fac_ui(order) * arb(order + 1).zeta(ball(x))

    return _extended(plain, lambda x: _polygamma(order + 1)(x), Kind.POLE)


reciprocal: Function = _extended(
    _reciprocal, lambda x: -square(reciprocal(x)), Kind.POLE, lambda c, q: reciprocal(c) * exp(-q)
)
exp: Function = _extended(_from_arb("exp", Q1), lambda x: exp(x), Kind.EXP)
log: Function = _extended(_log, reciprocal, Kind.POLE, lambda c, q: log(c) + q)
sqrt: Function = _extended(_sqrt, lambda x: HALF * reciprocal(sqrt(x)), Kind.POLE, lambda c, q: sqrt(c) * exp(HALF * q))
absolute: Function = _extended(abs, lambda x: sign(x) * _off_boundary(x), Kind.KINK)
sin: Function = _extended(_from_arb("sin", Q0), lambda x: cos(x), Kind.WAVE)
cos: Function = _extended(_from_arb("cos", Q1), lambda x: -sin(x), Kind.WAVE)
sinh: Function = _extended(_from_arb("sinh", Q0), lambda x: cosh(x))
cosh: Function = _extended(_from_arb("cosh", Q1), sinh)
tanh: Function = _extended(_from_arb("tanh", Q0), lambda x: square(reciprocal(cosh(x))))
arcsin = _extended(_within_one("asin", 0), lambda x: reciprocal(sqrt(1 - square(x))))
arccos = _extended(_within_one("acos", 1), lambda x: -reciprocal(sqrt(1 - square(x))))
arctan = _extended(_from_arb("atan", Q0), lambda x: reciprocal(1 + square(x)))
erf = _extended(_from_arb("erf", Q0), lambda x: 2 / arb.const_sqrt_pi() * exp(-square(x)))
digamma = _polygamma(0)
gamma: Function = _extended(_gamma, lambda x: gamma(x) * digamma(x), Kind.POLE)


def square(x: Value) -> Value:
    return x * x


def divide(numerator: Value, denominator: Value) -> Value:
    return times(numerator, reciprocal(denominator))


def _off_boundary(x: Value) -> Value:
    """1, for an argument at which a piecewise function can be differentiated."""
    while type(x) is Dual:
        x = x.value
    if is_zero(x):
        raise Undefined(NONZERO)
    return Q1


def indicator(op: str, difference: Value) -> Value:
    """1 where `difference op 0`, else 0."""
    while type(difference) is Dual:
        _off_boundary(difference)
        difference = difference.value
    if type(difference) is Poly:
        return image(Kind.JUMP, partial(indicator, op), difference)
    return Q1 if sign_of(difference) in SIGNS[op] else Q0


def complement(gate: Value) -> Value:
    """1 - gate as a single factor, so that it still shields what it multiplies."""
    return image(Kind.SMOOTH, complement, gate) if type(gate) is Poly else 1 - gate


def sign(x: Value) -> Value:
    return indicator(">", x) - indicator("<", x)


def floor(x: Value) -> Value:
    if type(x) is Dual:
        whole = floor(x.value)
        return whole * _off_boundary(x.value - whole)
    if type(x) is Poly:
        return image(Kind.STAIRS, floor, x)
    whole = x.floor() if type(x) is fmpq else x.floor().unique_fmpz() if abs(x) < 2**1000 else None
    if whole is None:
        raise Imprecise
    return fmpq(whole)


def maximum(a: Value, b: Value) -> Value:
    if isinstance(a, Layer) or isinstance(b, Layer):
        return _positive_part(a - b) + b
    return a if a >= b else b if b >= a else ball(a).max(ball(b))


def _positive_part(x: Value) -> Value:
    if type(x) is Poly:
        return image(Kind.KINK, _positive_part, x)
    return indicator(">", x) * x if type(x) is Dual else maximum(x, Q0)


def whole_power(base: Value, exponent: int) -> Value:
    """By repeated squaring, for a positive exponent: it serves matrices and layers alike."""
    if exponent == 1:
        return base
    half = whole_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def power(base: Value, exponent: Value) -> Value:
    whole = as_integer(exponent)
    if whole == 0:
        return Q1
    if isinstance(base, Layer) or isinstance(exponent, Layer):
        return _layered_power(base, exponent, whole)
    if whole is not None:
        if whole < 0:
            base, whole = _reciprocal(base), -whole
        if type(base) is fmpq:
            if base.height_bits() <= 1:
                return base if whole % 2 else abs(base)
            if base.height_bits() * whole <= EXACT_BITS:
                return base**whole
        meter.spend(whole.bit_length() // 4)
        return ball(base) ** whole
    base_sign = sign_of(base)
    if base_sign > 0:
        if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= 12:
            root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
            if root ** int(exponent.q) == base:
                return power(root, fmpq(exponent.p))
        meter.spend(3)
        return ball(base) ** ball(exponent)
    if base_sign == 0 and sign_of(exponent) > 0:
        return Q0
    if base_sign and type(exponent) is arb and exponent.contains_integer():
        raise Imprecise
    raise Undefined(POSITIVE)


def _layered_power(base: Value, exponent: Value, whole: int | None) -> Value:
    tag = max(tag_of(base), tag_of(exponent))
    if type(base if tag_of(base) == tag else exponent) is Dual:
        b, e = (x.value if tag_of(x) == tag else x for x in (base, exponent))
        value, tangent = power(b, e), Q0
        if tag_of(base) == tag:
            tangent = e * power(b, e - 1) * base.tangent
        if tag_of(exponent) == tag:
            tangent = tangent + value * log(b) * exponent.tangent
        return Dual(tag, value, tangent)
    if whole is not None and 0 < whole <= _LARGEST_EXPANSION:
        return whole_power(base, whole)
    if tag_of(base) != tag:
        if tag_of(base) == 0 and base > 0 or type(base) is Dual and primal(base) > 0:
            return exp(exponent * log(base))
    elif parts := as_exponential(base):
        return power(parts[0], exponent) * exp(parts[1] * exponent)
    return image(Kind.POLE, power, base, exponent)


def binomial(n: Value, k: Value) -> Value:
    if type(max(n, k, key=tag_of)) is Poly:
        return image(Kind.SMOOTH, binomial, n, k)
    top, bottom = as_integer(n), as_integer(k)
    if bottom is not None:
        if bottom < 0 or (top is not None and 0 <= top < bottom):
            return Q0
        if top is not None and top >= 0:
            bottom = min(bottom, top - bottom)
        if bottom <= _LARGEST_FACTORIAL and (type(n) is not fmpq or n.height_bits() * bottom <= EXACT_BITS):
            meter.spend(3 * bottom)
            return reduce(lambda product, j: product * (n - j) * fmpq(1, j + 1), range(bottom), Q1)
        if not isinstance(n, Layer) and n < 0:
            return (-1) ** (bottom % 2) * binomial(k - n - 1, k)
    return divide(gamma(n + 1), gamma(k + 1) * gamma(n - k + 1))


def beta(a: Value, b: Value) -> Value:
    return divide(gamma(a) * gamma(b), gamma(a + b))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "exp": exp,
    "log": log,
    "sqrt": sqrt,
    "abs": absolute,
    "sign": sign,
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "sin": sin,
    "cos": cos,
    "tan": lambda x: divide(sin(x), cos(x)),
    "arcsin": arcsin,
    "arccos": arccos,
    "arctan": arctan,
    "sinh": sinh,
    "cosh": cosh,
    "tanh": tanh,
    "gamma": gamma,
    "digamma": digamma,
    "factorial": lambda x: gamma(x + 1),
    "erf": erf,
    "beta": beta,
    "binomial": binomial,
    "delta": lambda a, b: indicator("=", a - b),
    "max": lambda *values: reduce(maximum, values),
    "min": lambda *values: -reduce(maximum, [-value for value in values]),
}
