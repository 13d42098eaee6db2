"""Common denominators and irreducible factors."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from math import gcd, lcm

from flint import fmpz_mpoly_ctx

from derive.prove.normal.form import (
    ONE,
    Atom,
    Poly,
    Rational,
    Wrap,
    exact,
    from_factors,
    make,
    quotient,
    rational_power,
    reciprocal_of_term,
    total,
)
from derive.prove.scope import Undefined, current, spend

Powers = dict[Atom, Rational]
_MOST_TERMS, _HIGHEST_DEGREE = 400, 24


def base_atom(inside: Poly) -> Atom:
    """Holds a polynomial whole, so that it can have a negative or fractional exponent."""
    atom = make("base", None, (inside,))
    atom.wraps = Wrap(1, inside, partial(reciprocal_of_term, inside) if len(inside.terms) == 1 else None)
    return atom


def content(p: Poly) -> tuple[Powers, Poly]:
    """The least power of each atom, and what is left: a polynomial without denominators or a common atom."""
    common: Powers = {}
    for _ in range(6):  # a root that is multiplied out can bring new denominators
        rows = [dict(monomial) for monomial in p.terms]
        least = {atom: low for atom in p.atoms() if (low := min([row.get(atom, 0) for row in rows]))}
        if not least:
            break
        spend(len(rows))
        for row in rows:
            for atom, exponent in least.items():
                row[atom] = row.get(atom, 0) - exponent
        p = total([from_factors(row.items()) * c for row, c in zip(rows, p.terms.values(), strict=True)])
        for atom, exponent in least.items():
            common[atom] = exact(common.get(atom, 0) + exponent)
    return common, p


def numerator(p: Poly) -> Poly:
    """A polynomial without denominators that is zero only where `p` is."""
    common, rest = content(p)
    return rest * from_factors([(atom, power) for atom, power in common.items() if power > 0 and atom.kind != "exp"])


def primitive(p: Poly) -> tuple[Rational, Poly]:
    """A number, and a polynomial with coprime whole coefficients that is the same for every multiple of `p`."""
    values = p.terms.values()
    scale = quotient(gcd(*[c.numerator for c in values]), lcm(*[c.denominator for c in values]))
    scale = scale if p.lead > 0 else -scale
    return scale, p * quotient(1, scale)


def split(p: Poly) -> tuple[Rational, Powers]:
    """A number and powers of atoms whose product is `p`. Each irreducible sum is a `base` atom."""
    if len(p.terms) == 1:
        ((monomial, coefficient),) = p.terms.items()
        return coefficient, dict(monomial)
    lasting = current().lasting
    if (split, p) not in lasting:
        lasting[split, p] = _split(p)
    return lasting[split, p]


def _split(p: Poly) -> tuple[Rational, Powers]:
    powers, rest = content(p)
    if not rest:
        return 0, {}
    scale, rest = primitive(rest)
    for factor, count in _irreducible(rest):
        found: Powers
        if len(factor.terms) == 1:
            unit, found = split(factor)
        else:
            unit, factor = primitive(factor)
            found = {base_atom(factor): 1}
            # The same sum may already stand in a denominator with its signs reversed.
            if (reverse := base_atom(-factor)) in powers:
                unit, found = -unit, {reverse: 1}
        scale *= rational_power(unit, count)
        for atom, exponent in found.items():
            powers[atom] = exact(powers.get(atom, 0) + exponent * count)
    return exact(scale), {atom: exponent for atom, exponent in powers.items() if exponent}


def _irreducible(p: Poly) -> list[tuple[Poly, int]]:
    exponents: dict[Atom, list[Rational]] = {}
    for monomial in p.terms:
        for atom, exponent in monomial:
            exponents.setdefault(atom, []).append(exponent)
    negative = any(power < 0 for powers in exponents.values() for power in powers)
    if not exponents or negative or len(p.terms) > _MOST_TERMS or any(powers == [1] for powers in exponents.values()):
        return [(p, 1)]
    units = {atom: _unit(powers) for atom, powers in exponents.items()}
    if any(max(exponents[atom]) > _HIGHEST_DEGREE * unit for atom, unit in units.items()):
        return [(p, 1)]
    return _factor_with_flint(p, units)


def _unit(powers: list[Rational]) -> Rational:
    """The power of an atom that serves as the polynomial's variable."""
    unit = quotient(1, lcm(*[power.denominator for power in powers]))
    return unit * gcd(*[int(power / unit) for power in powers]) if max(powers) > _HIGHEST_DEGREE * unit else unit


def _factor_with_flint(p: Poly, units: Powers) -> list[tuple[Poly, int]]:
    spend(10 * len(p.terms))
    ring = fmpz_mpoly_ctx.get(("x", len(units)), "lex")
    rows = {}
    for monomial, coefficient in p.terms.items():
        powers = dict(monomial)
        rows[tuple([int(quotient(powers.get(atom, 0), unit)) for atom, unit in units.items()])] = int(coefficient)
    try:
        scale, factors = ring.from_dict(rows).factor()
    except OverflowError:  # python-flint 0.9 cannot sort factors whose coefficients differ by more than a C int
        return [(p, 1)]
    found = [(ONE * int(scale), 1)]
    for factor, count in factors:
        parts = (
            from_factors([(atom, int(k) * unit) for (atom, unit), k in zip(units.items(), row, strict=True)]) * int(c)
            for row, c in factor.to_dict().items()
        )
        found.append((total(parts), int(count)))
    return found


def cancelled(p: Poly) -> Poly:
    """One fraction in lowest terms, so that equal rational functions look alike."""
    if len(p.terms) < 2 or not any(atom.kind == "base" and e < 0 for monomial in p.terms for atom, e in monomial):
        return p
    scale, powers = split(p)
    return from_factors(powers.items()) * scale


def prime_powers(value: Rational) -> dict[int, int]:
    """Of the absolute value. A large factor with no small divisor counts as a prime."""
    if not value:
        raise Undefined
    found: dict[int, int] = {}
    fraction = abs(Fraction(value))
    for rest, direction in ((fraction.numerator, 1), (fraction.denominator, -1)):
        divisor = 2
        while divisor * divisor <= rest and divisor < 2000:
            while rest % divisor == 0:
                found[divisor] = found.get(divisor, 0) + direction
                rest //= divisor
            divisor += 1
        if rest > 1:
            found[rest] = found.get(rest, 0) + direction
    return found
