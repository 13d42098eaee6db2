"""Powers, roots, absolute values, exponentials and logarithms.

A root or logarithm is kept as that of the absolute value, which splits over products whatever the signs of the factors.
The two agree wherever the real one is defined, and `domains` sees to it that a claim's are.
"""

from __future__ import annotations

from derive.prove.normal import functions, rebuild, signs, sums
from derive.prove.normal.factors import Powers, base_atom, prime_powers, split
from derive.prove.normal.form import (
    HALF,
    ONE,
    PLUS_OR_MINUS_ONE,
    ZERO,
    Atom,
    Poly,
    Rational,
    Wrap,
    constant,
    exact,
    from_factors,
    make,
    product_of,
    rational_power,
    single,
    total,
)
from derive.prove.rules import Rule
from derive.prove.scope import Undefined, fire, remembered


def inside(atom: Atom) -> Poly:
    return atom.args[0] if atom.kind == "base" else atom.poly


@remembered
def factored(p: Poly) -> tuple[Rational, Powers]:
    """As `split`, with each sum turned so that it is positive, where its sign is known."""
    scale, raw = split(p)
    powers: Powers = {}
    for atom, exponent in raw.items():
        if atom.kind == "base" and type(exponent) is int and signs.nonpositive(atom.args[0]):
            atom, scale = base_atom(-atom.args[0]), -scale if exponent % 2 else scale
        powers[atom] = exact(powers.get(atom, 0) + exponent)
    return scale, powers


def power(p: Poly, exponent: Rational) -> Poly:
    """A fractional power is that of the absolute value."""
    exponent = exact(exponent)
    if type(exponent) is not int:
        return absolute_power(p, exponent)
    if exponent >= 0:
        return p**exponent
    scale, powers = factored(p)
    if not scale:
        raise Undefined
    return from_factors([(atom, own * exponent) for atom, own in powers.items()]) * rational_power(scale, exponent)


def divide(a: Poly, b: Poly) -> Poly:
    return a * power(b, -1)


def sqrt(p: Poly) -> Poly:
    return absolute_power(p, HALF)


def absolute(p: Poly) -> Poly:
    return p if signs.nonnegative(p) else -p if signs.nonpositive(p) else absolute_power(p, 1)


@remembered
def absolute_power(p: Poly, exponent: Rational) -> Poly:
    scale, powers = factored(p)
    if not scale:
        if exponent < 0:
            raise Undefined
        return ZERO
    fire(Rule.POWERS)
    parts = [from_factors([(base_atom(constant(q)), count * exponent)]) for q, count in prime_powers(scale).items()]
    for atom, own in powers.items():
        if atom.wraps and (atom.wraps.period, atom.wraps.value) == (2, ONE):  # 1 or -1
            continue
        parts.append(from_factors([(atom if type(own) is not int else _magnitude(atom), own * exponent)]))
    return product_of(parts)


def _magnitude(atom: Atom) -> Atom:
    value = inside(atom)
    if signs.nonnegative(value) and (atom.wraps is None or atom.kind in ("base", "abs") or not atom.wraps.period):
        return atom
    if signs.nonnegative(value) or signs.nonpositive(value):
        return base_atom(value if signs.nonnegative(value) else -value)
    magnitude = make("abs", None, (value,))
    magnitude.wraps = Wrap(2, value * value, lambda: power(value, -2))
    return magnitude


def exp(p: Poly) -> Poly:
    plain, rest = [], []
    for monomial, coefficient in p.terms.items():
        if len(monomial) == 1 and monomial[0][0].kind == "log" and monomial[0][1] == 1:
            rest.append(absolute_power(monomial[0][0].args[0], coefficient))
        else:
            plain.append((make("exp", None, (single(monomial),)), coefficient))
    return product_of([from_factors(plain), *rest])


@remembered
def log(p: Poly) -> Poly:
    scale, powers = factored(p)
    parts = [make("log", None, (constant(prime),)).poly * count for prime, count in prime_powers(scale).items()]
    parts += [_log_of_atom(atom) * exponent for atom, exponent in powers.items()]
    if len(parts) > 1 or any(exponent != 1 for exponent in powers.values()):
        fire(Rule.LOGARITHM)
    return total(parts)


def _log_of_atom(atom: Atom) -> Poly:
    if atom.kind == "exp":
        return atom.args[0]
    if is_power(atom):
        return atom.args[1] * log(atom.args[0])
    if atom.kind == "abs" or (atom.kind == "base" and len(atom.args[0].terms) == 1):
        return log(atom.args[0])
    if atom.kind == "product":
        fire(Rule.LOGARITHM)
        body, bounds = rebuild.opened(atom)
        return sums.sum_over(bounds, log(body))
    if atom.kind == "det" and atom.wraps:  # of an orthogonal matrix
        return ZERO
    return make("log", None, (inside(atom),)).poly


def is_power(atom: Atom) -> bool:
    """Whether its args are a base that may not be positive, and a symbolic exponent."""
    return atom.kind == "power" or is_unsplit_power(atom)


def is_unsplit_power(atom: Atom) -> bool:
    return atom.kind == "apply" and atom.data == "power"


def _unsplit(base: Poly, exponent: Poly) -> Poly:
    return make("apply", "power", (base, exponent)).poly


def general_power(base: Poly, exponent: Poly) -> Poly:
    """Any exponent. 0^0 is 1, and 0 to any other symbolic power is 0, so that n x^(n-1) is right at n = 0 too."""
    value = exponent.number
    if value is not None and (value.denominator == 1 or value.denominator % 2 == 0 or signs.nonnegative(base)):
        return power(base, value)
    if signs.positive(base):
        fire(Rule.POWERS)
        return exp(exponent * log(base))
    if signs.sign(base) == signs.NIL:
        return functions.delta(exponent)
    whole = signs.is_integer(exponent)
    if not whole and not signs.nonnegative(base):
        shift = exponent.offset if type(exponent.offset) is int and signs.nonzero(base) else 0
        return _unsplit(base, exponent - shift) * power(base, shift)
    fire(Rule.POWERS)
    scale, powers = factored(base)
    if not scale:
        return general_power(ZERO, exponent)
    if not whole and (scale < 0 or not all(signs.nonnegative(inside(atom)) for atom in powers)):
        return _split_exponent(base, exponent)
    parts = [exp(exponent * log(constant(scale))), _split_exponent(-ONE, exponent) if scale < 0 else ONE]
    for atom, own in powers.items():
        factor = inside(atom)
        if signs.negative(factor):
            parts.append(_split_exponent(-ONE, exponent * own))
        known = signs.positive(factor) or signs.negative(factor)
        parts.append(exp(exponent * own * log(factor)) if known else _split_exponent(factor, exponent * own))
    return product_of(parts)


def _split_exponent(base: Poly, exponent: Poly) -> Poly:
    """b^(m + n) = b^m b^n, for a base that is not negative or for whole m and n."""
    if not signs.nonzero(base) and not _splits_at_zero(exponent):
        return _unsplit(base, exponent)
    factors = []
    for monomial, coefficient in exponent.terms.items():
        if monomial:
            atom = make("power", None, (base, single(monomial)))
            if base == -ONE:
                atom.wraps = PLUS_OR_MINUS_ONE
            factors.append((atom, coefficient))
    return from_factors(factors) * power(base, exponent.offset)


def _splits_at_zero(exponent: Poly) -> bool:
    """No part may cancel another: at k = 1, 0^(k - 1) is 1, and not 0^k / 0."""
    return exponent.lead > 0 if len(exponent.terms) == 1 else all(map(signs.nonnegative, exponent.parts()))


def exponent_of(monomial: tuple[tuple[Atom, Rational], ...]) -> Poly:
    """The sum of the exponents of a monomial's exponentials."""
    return total([atom.args[0] * exponent for atom, exponent in monomial if atom.kind == "exp"])
