"""The built-in functions other than powers, and unknown functions."""

from __future__ import annotations

from fractions import Fraction
from math import factorial, floor
from typing import NamedTuple

from derive.prove.normal import indices, powers, signs
from derive.prove.normal.factors import cancelled, primitive
from derive.prove.normal.form import HALF, ONE, ZERO, Atom, Poly, Rational, Wrap, constant, make, pi, product_of, total
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, Undefined, fire

_LONGEST_SHIFT = 40


class Unknown(NamedTuple):
    """The data of a `call` atom. Its args are the arguments, then two slots for its entry and two for each partial."""

    name: str
    positive: bool
    count: int  # type: ignore[assignment]
    partials: tuple[int, ...] = ()  # the arguments by which it is differentiated


def call(unknown: Unknown, arguments: tuple[Poly | Atom, ...], slots: tuple[Poly | None, ...] = (None, None)) -> Poly:
    pairs = [(place, slots[2 * k + 2 : 2 * k + 4]) for k, place in enumerate(unknown.partials)]
    pairs.sort(key=lambda pair: (pair[0], [0 if slot is None else slot.key for slot in pair[1]]))
    ordered = unknown._replace(partials=tuple(place for place, _ in pairs))
    tidy = [cancelled(argument) if isinstance(argument, Poly) else argument for argument in arguments]
    return make("call", ordered, (*tidy, *slots[:2], *[slot for _, pair in pairs for slot in pair])).poly


def _indicator(kind: str, p: Poly) -> Poly:
    atom = make(kind, None, (p,))
    atom.wraps = Wrap(0, atom.poly)
    return atom.poly


def delta(p: Poly) -> Poly:
    """1 where `p` is zero, else 0."""
    if signs.sign(p) == signs.NIL:
        return ONE
    return ZERO if signs.nonzero(p) else _indicator("delta", primitive(p)[1])


def step(p: Poly) -> Poly:
    """1 where `p` is positive, else 0."""
    mask = signs.sign(p)
    if mask == signs.POSITIVE or not mask & signs.POSITIVE:
        return ONE if mask == signs.POSITIVE else ZERO
    if not mask & signs.NEGATIVE:
        return ONE - delta(p)
    scale, form = primitive(p)
    return _indicator("step", form) if scale > 0 else ONE - _indicator("step", form) - delta(form)


def _opaque(name: str, *arguments: Poly) -> Poly:
    return make("apply", name, tuple(map(cancelled, arguments))).poly


def rising(start: Poly, count: int) -> Poly:
    return product_of([start + k for k in range(count)])


def _lowest_shift(p: Poly) -> int:
    """How far the argument of Gamma can be lowered while it stays positive. Sums shift their own indices."""
    if any(map(indices.is_index, p.free)) or not signs.positive(p):
        return 0
    steps = 0
    while p.offset - steps >= 1 and signs.positive(p - steps - 1):
        steps += 1
        if steps > _LONGEST_SHIFT:
            return 0
    return steps


def gamma(p: Poly) -> Poly:
    value = p.number
    if value is not None and value.denominator == 1:
        if value <= 0:
            raise Undefined
        if value <= 2000:
            return constant(factorial(int(value) - 1))
    if value == HALF:
        return powers.sqrt(pi())
    if value is not None and -_LONGEST_SHIFT < value < 0:
        return powers.divide(gamma(p + 1), p)
    if steps := _lowest_shift(p):
        fire(Rule.GAMMA)
        return gamma(p - steps) * rising(p - steps, steps)
    return _opaque("gamma", p)


def _digamma(p: Poly) -> Poly:
    steps = _lowest_shift(p)
    return _lowest_digamma(p - steps) + total([powers.power(p - k, -1) for k in range(1, steps + 1)])


def _lowest_digamma(p: Poly) -> Poly:
    """By Gauss's theorem, for the fractions whose sines are plain roots."""
    r = p.number
    if r is None or not 0 < r < 1 or (q := r.denominator) not in (2, 3, 4, 6):
        return _opaque("digamma", p)
    logs = [cos(pi() * (2 * n * r)) * powers.log(sin(pi() * Fraction(n, q))) for n in range(1, (q + 1) // 2)]
    cotangent = powers.divide(cos(pi() * r), sin(pi() * r))
    return _opaque("digamma", ONE) - powers.log(constant(2 * q)) - pi() * cotangent * HALF + total(logs) * 2


def _trigamma(p: Poly) -> Poly:
    steps = _lowest_shift(p)
    known = {ONE: Fraction(1, 6), constant(HALF): HALF}.get(p - steps)
    lowest = pi() ** 2 * known if known else _opaque("trigamma", p - steps)
    return lowest - total([powers.power(p - k, -2) for k in range(1, steps + 1)])


def beta(a: Poly, b: Poly) -> Poly:
    return powers.divide(gamma(a) * gamma(b), gamma(a + b))


def binomial(n: Poly, k: Poly) -> Poly:
    for lower in (k, n - k) if signs.nonnegative(n) else (k,):
        count = lower.number
        if type(count) is int and count <= _LONGEST_SHIFT:
            return rising(n - count + 1, count) * Fraction(1, factorial(count)) if count >= 0 else ZERO
    if not signs.positive(n + 1):
        return _opaque("binomial", n, k)
    # Outside 0..n the reciprocal of Gamma is zero, as the coefficient is.
    return gamma(n + 1) * powers.power(gamma(k + 1), -1) * powers.power(gamma(n - k + 1), -1)


def _half_turns(p: Poly) -> Rational:
    return p.terms.get(((make("pi"), 1),), 0)


def _whole_half_turns(p: Poly) -> Poly:
    """n, for x + nπ."""
    counts = [powers.divide(part, pi()) for part in p.parts() if make("pi") in part.atoms()]
    return total(filter(signs.is_integer, counts))


def sin(p: Poly) -> Poly:
    return _wave(p, 0)


def cos(p: Poly) -> Poly:
    return _wave(p, 1)


def _wave(p: Poly, quarters: int) -> Poly:
    """sin(p + quarters π/2)."""
    extra = floor(2 * _half_turns(p))
    p, quarters = p - pi() * Fraction(extra, 2), (quarters + extra) % 4
    if quarters > 1:
        return -_wave(p, quarters - 2)
    turns = _half_turns(p)
    rest = p - pi() * turns
    if turns and rest:
        return _wave(rest, quarters) * cos(pi() * turns) + _wave(rest, quarters + 1) * sin(pi() * turns)
    if not rest and (twelfths := 12 * (HALF - turns if quarters else turns)) in (0, 2, 3, 4, 6):
        return powers.sqrt(constant({0: 0, 2: 1, 3: 2, 4: 3, 6: 4}[int(twelfths)])) * HALF
    if signs.is_integer(count := powers.divide(p, pi())):
        return powers.general_power(-ONE, count) if quarters else ZERO
    if len(p.terms) > 1 and (whole := _whole_half_turns(p)):
        return powers.general_power(-ONE, whole) * _wave(p - whole * pi(), quarters)
    if p.lead < 0:
        return _wave(-p, 1) if quarters else -_wave(-p, 0)
    if (inner := p.atom) and inner.kind == "apply" and inner.data in ("arcsin", "arccos", "arctan"):
        x = inner.args[0]
        if inner.data == "arctan":
            return powers.divide(ONE if quarters else x, powers.sqrt(x * x + 1))
        return x if (inner.data == "arccos") == bool(quarters) else powers.sqrt(ONE - x * x)
    if not quarters:
        return _opaque("sin", p)
    atom = make("apply", "cos", (cancelled(p),))
    atom.wraps = Wrap(2, ONE - _opaque("sin", p) ** 2)
    return atom.poly


def _angle_undone(name: str, p: Poly) -> Poly | None:
    """arcsin(sin u) or arctan(tan u), where u is known to lie on one branch."""
    angles = {atom.args[0] for atom in p.atoms() if atom.kind == "apply" and atom.data in ("sin", "cos")}
    if len(angles) != 1 or len(p.terms) != 1:
        return None
    u = angles.pop()
    for quarters in range(-4, 5):
        angle = u + pi() * Fraction(quarters, 2)
        if signs.nonnegative(pi() * HALF - angle) and signs.nonnegative(pi() * HALF + angle):
            undone = p if name == "arcsin" else p * cos(angle)
            if sin(angle) in (undone, -undone) and (name == "arcsin" or signs.nonzero(cos(angle))):
                return angle if sin(angle) == undone else -angle
    return None


def _odd(name: str, p: Poly) -> Poly:
    if not (p := cancelled(p)):
        return ZERO
    if signs.nonpositive(p) or (not signs.nonnegative(p) and p.lead < 0):
        return -_odd(name, -p)
    if name != "erf" and (angle := _angle_undone(name, p)) is not None:
        fire(Rule.TRIGONOMETRY)
        return angle
    if name != "erf" and signs.positive(p):
        square = (p * p).number
        angles: dict[Rational | None, int] = {1: 2, HALF: 4, Fraction(1, 4): 6, Fraction(3, 4): 3}
        if name == "arctan":
            angles = {1: 4, 3: 3, Fraction(1, 3): 6}
        if square in angles:
            return pi() * Fraction(1, angles[square])
    if name == "arctan" and signs.positive(p) and p.key < (reverse := cancelled(powers.power(p, -1))).key:
        fire(Rule.TRIGONOMETRY)
        return pi() * HALF - _opaque(name, reverse)
    return _opaque(name, p)


def _floor(p: Poly) -> Poly:
    whole = total([part for part in p.parts() if part.free and signs.is_integer(part)]) + floor(p.offset)
    return whole if (p - whole).number is not None else whole + _opaque("floor", p - whole)


def _extreme(arguments: tuple[Poly, ...], side: int) -> Poly:
    result = arguments[0]
    for other in arguments[1:]:
        result = (result + other + powers.absolute(result - other) * side) * HALF
    return result


def apply(name: str, arguments: tuple[Poly, ...]) -> Poly:
    x = arguments[0]
    match name:
        case "exp":
            return powers.exp(x)
        case "log":
            return powers.log(x)
        case "sqrt":
            return powers.sqrt(x)
        case "abs":
            return powers.absolute(x)
        case "power":
            return powers.general_power(*arguments)
        case "sign":
            return powers.divide(powers.absolute(x), x) if signs.nonzero(x) else step(x) - step(-x)
        case "floor" | "ceil":
            return _floor(x) if name == "floor" else -_floor(-x)
        case "sin" | "cos":
            return sin(x) if name == "sin" else cos(x)
        case "tan":
            return powers.divide(sin(x), cos(x))
        case "sinh" | "cosh":
            return (powers.exp(x) + powers.exp(-x) * (1 if name == "cosh" else -1)) * HALF
        case "tanh":
            return ONE - powers.power(powers.exp(x * 2) + 1, -1) * 2
        case "erf" | "arctan" | "arcsin":
            return _odd(name, x)
        case "arccos":
            return pi() * HALF - _odd("arcsin", x)
        case "gamma" | "factorial":
            return gamma(x if name == "gamma" else x + 1)
        case "digamma":
            return _digamma(x)
        case "trigamma":
            return _trigamma(x)
        case "beta":
            return beta(*arguments)
        case "binomial":
            return binomial(*arguments)
        case "delta":
            return delta(x - arguments[1])
        case "max" | "min":
            return _extreme(arguments, 1 if name == "max" else -1)
    raise Stuck
