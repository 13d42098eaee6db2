"""Series of a rational function, with or without alternating signs: by partial fractions and the digamma function.

The fractions may each diverge, as in Σ 1/(k (2k + 1)). Then they are summed together, and their infinite parts cancel.
"""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from derive.prove.calculus import derivatives
from derive.prove.normal import functions, powers, rebuild, signs
from derive.prove.normal.factors import cancelled, numerator
from derive.prove.normal.form import HALF, ONE, ZERO, Atom, Poly, total
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire


class _Fraction(NamedTuple):
    """weight / (k + shift)^order."""

    weight: Poly
    shift: Fraction
    order: int


def series(k: Atom, p: Poly) -> Poly:
    """The sum from the lower limit of k on."""
    low, flip = k.args[0], powers.general_power(-ONE, k.poly)
    steady, alternating, *_ = [*(p.coefficients(flip.atoms()[0]) or [p]), ZERO]
    fractions = _partial_fractions(k, steady)
    if total([fraction.weight for fraction in fractions if fraction.order == 1]):
        raise Stuck
    parts = [weight * _tail(low + shift, order) for weight, shift, order in fractions]
    for weight, shift, order in _partial_fractions(k, alternating):
        even, odd = (_tail((low + shift + step) * HALF, order) for step in (0, 1))
        parts.append(weight * powers.general_power(-ONE, low) * (even - odd) * HALF**order)
    fire(Rule.SERIES)
    return total(parts)


def _tail(start: Poly, order: int) -> Poly:
    """Σ 1 / (start + j)^order from j = 0. For order 1, less an infinite part that does not depend on the start."""
    if not signs.positive(start):
        raise Stuck
    return -functions.apply("digamma", (start,)) if order == 1 else functions.apply("trigamma", (start,))


def _partial_fractions(k: Atom, p: Poly) -> list[_Fraction]:
    found = []
    for atom, exponent in powers.factored(p)[1].items():
        if k in atom.free and exponent < 0:
            match powers.inside(atom).coefficients(k):
                case [fixed, slope] if exponent in (-1, -2) and fixed.number is not None and slope.number:
                    shift = Fraction(fixed.number, slope.number)
                case _:
                    raise Stuck
            rest = cancelled(p * (k.poly + shift) ** int(-exponent))
            for order in range(int(-exponent), 0, -1):
                found.append(_Fraction(rebuild.substitute(rest, {k: ONE * -shift}), shift, order))
                rest = derivatives.by(rest, k)
    if numerator(p - total([weight * powers.power(k.poly + shift, -order) for weight, shift, order in found])):
        raise Stuck
    return found
