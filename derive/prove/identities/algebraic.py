"""Whether a constant made of roots, and of sines of fractions of π, is exactly zero.

Such a number is U / L for algebraic integers U and L. If U is not zero, the product of its conjugates is at least 1 in
size. So with at most D conjugates, each at most u, and |L| ≤ l, the number is at least 1 / (l u^(D-1)), and a ball
below that proves it zero. The bounds are those of Burnikel, Funke, Mehlhorn, Schirra and Schmitt (2001).
"""

from __future__ import annotations

from math import lcm, prod
from typing import NamedTuple

from derive.prove.normal import enclosures
from derive.prove.normal.form import Atom, Poly, Rational, descendants, pi
from derive.prove.rules import Rule
from derive.prove.scope import fire, spend

_MOST_BITS = 40_000


class _Height(NamedTuple):
    """Bounds on the conjugates of U and of L, in bits."""

    above: int
    below: int


def is_zero(p: Poly) -> bool:
    """Whether each coefficient is, with `p` taken as a polynomial in its other atoms."""
    if not any(map(_is_algebraic, p.atoms())):
        return False
    fire(Rule.ALGEBRAIC)
    return all(map(_vanishes, p.collect(lambda atom: not _is_algebraic(atom)).values()))


def _half_turns(atom: Atom) -> Rational | None:
    """r, for sin(rπ) or cos(rπ)."""
    if atom.kind == "apply" and atom.data in ("sin", "cos") and atom.args[0].terms.keys() == pi().terms.keys():
        return atom.args[0].lead
    return None


def _is_algebraic(atom: Atom) -> bool:
    if atom.kind in ("base", "abs"):
        return not atom.free and all(map(_is_algebraic, atom.args[0].atoms()))
    return _half_turns(atom) is not None


def _vanishes(p: Poly) -> bool:
    if not enclosures.is_below(p, 20):
        return False
    height = _height(p)
    bits = height.below + height.above * (_degree(p) - 1)
    if bits > _MOST_BITS:
        return False
    spend(bits // 50)
    return enclosures.is_below(p, bits)


def _degree(p: Poly) -> int:
    """Of a field that holds every atom. All the waves lie in that of cos(π/N), whose degree is at most N."""
    atoms = descendants(p)
    roots: dict[Atom, int] = {}
    for poly in [p, *[atom.args[0] for atom in atoms if atom.kind in ("base", "abs")]]:
        for monomial in poly.terms:
            for atom, exponent in monomial:
                roots[atom] = lcm(roots.get(atom, 1), exponent.denominator)
    turns = [r.denominator for r in map(_half_turns, atoms) if r is not None]
    return prod(roots.values()) * (lcm(2, *turns) if turns else 1)


def _height(p: Poly) -> _Height:
    terms = []
    for monomial, coefficient in p.terms.items():
        factors = [_Height(coefficient.numerator.bit_length(), coefficient.denominator.bit_length())]
        factors += [_of_power(atom, exponent) for atom, exponent in monomial]
        terms.append(_Height(sum(f.above for f in factors), sum(f.below for f in factors)))
    common = sum(term.below for term in terms)
    return _Height(max(common - term.below + term.above for term in terms) + len(terms).bit_length(), common)


def _of_power(atom: Atom, exponent: Rational) -> _Height:
    # Twice a sine is a sum of two roots of unity.
    above, below = _height(atom.args[0]) if atom.kind in ("base", "abs") else _Height(1, 1)
    if exponent.denominator > 1:  # the k-th root of U / L is that of U L^(k-1), over L
        above = max(above, below)
    count = abs(exponent.numerator)
    return _Height(above * count, below * count) if exponent > 0 else _Height(below * count, above * count)
