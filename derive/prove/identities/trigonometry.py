"""Identities between sines and cosines, and between their inverses."""

from __future__ import annotations

from fractions import Fraction
from math import gcd, lcm

from derive.prove.normal import functions, powers, rebuild, signs
from derive.prove.normal.factors import numerator, primitive
from derive.prove.normal.form import (
    HALF,
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    Rational,
    Wrap,
    descendants,
    from_factors,
    make,
    pi,
    single,
    total,
)
from derive.prove.normal.indices import is_visible
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire

_LARGEST_MULTIPLE = 24


def is_wave(atom: Atom) -> bool:
    return atom.kind == "apply" and atom.data in ("sin", "cos")


def _is_arc(atom: Atom) -> bool:
    return atom.kind == "apply" and atom.data in ("arcsin", "arctan")


def waves_cancel(p: Poly) -> bool:
    """Sines and cosines as complex exponentials."""
    if not any(map(is_wave, p.atoms())):
        return False
    unit = make("i")
    unit.wraps = Wrap(2, -ONE, lambda: -ONE)

    def turn(angle: Poly) -> Poly:
        return from_factors([(make("cis", None, (single(m),)), c) for m, c in angle.terms.items()])

    parts = []
    for monomial, coefficient in numerator(p).collect(is_wave).items():
        for atom, exponent in monomial:
            if type(exponent) is not int or exponent < 0:
                return False
            forward, back = turn(atom.args[0]), turn(-atom.args[0])
            value = forward + back if atom.data == "cos" else (back - forward) * unit.poly
            coefficient *= (value * HALF) ** exponent
        parts.append(coefficient)
    fire(Rule.TRIGONOMETRY)
    return not total(parts)


def angles_expanded(p: Poly) -> Poly:
    """By the addition formulas, in the sines and cosines of as few angles as will do: those of x/2, for x and 3x/2.

    Unlike `waves_cancel`, this reaches under roots and logarithms, and lets sin(2 arctan x) meet its inverse.
    """
    waves = [atom for atom in descendants(p) if is_wave(atom) and is_visible(atom)]
    multiples: dict[Monomial, list[Rational]] = {}
    for atom in waves:
        for monomial, coefficient in atom.args[0].terms.items():
            multiples.setdefault(monomial, []).append(coefficient)
    units = {m: _common_unit([*found, 1] if _has_inverse(m) else found) for m, found in multiples.items()}
    values = {}
    for atom in waves:
        sine, cosine = _expanded(atom.args[0], units)
        if (value := sine if atom.data == "sin" else cosine) != atom.poly:
            values[atom] = value
    if values:
        fire(Rule.TRIGONOMETRY)
    return rebuild.substitute(p, values) if values else p


def _has_inverse(monomial: Monomial) -> bool:
    return (atom := single(monomial).atom) is not None and _is_arc(atom)


def _common_unit(values: list[Rational]) -> Fraction:
    return Fraction(gcd(*[value.numerator for value in values]), lcm(*[value.denominator for value in values]))


def _expanded(angle: Poly, units: dict[Monomial, Fraction]) -> tuple[Poly, Poly]:
    """Its sine and its cosine."""
    sine, cosine = ZERO, ONE
    for monomial, coefficient in angle.terms.items():
        # A fraction of π is left whole, since `algebraic` knows its sine.
        count = 1 if single(monomial) == pi() else abs(int(coefficient / units[monomial]))
        if count > _LARGEST_MULTIPLE:
            raise Stuck
        step = single(monomial) * Fraction(coefficient, count)
        s, c = functions.sin(step), functions.cos(step)
        for _ in range(count):
            sine, cosine = sine * c + cosine * s, cosine * c - sine * s
    return sine, cosine


def cosines_as_roots(p: Poly) -> Poly:
    """|cos x| is √(1 - sin x) √(1 + sin x), which is the form that √(cos² x) takes."""
    sizes = [atom for atom in descendants(p) if atom.kind == "abs" and is_visible(atom)]
    values = {a: powers.sqrt(a.args[0] ** 2) for a in sizes if (inner := a.args[0].atom) and inner.data == "cos"}
    return rebuild.substitute(p, values) if values else p


def sine_of_arcs(p: Poly) -> Poly:
    """For a sum of inverse sines and tangents that lies between -π and π, a form that is zero just where it is."""
    arcs = [atom for atom in p.atoms() if _is_arc(atom)]
    if not arcs or not all(m == () or single(m).atom in (*arcs, pi().atom) for m in p.terms):
        raise Stuck
    whole = primitive(total([atom.poly * p.terms[((atom, 1),)] for atom in arcs]))[0]
    angle = p * (1 / Fraction(whole))
    if not (signs.positive(pi() - angle) and signs.positive(pi() + angle)):
        raise Stuck
    fire(Rule.TRIGONOMETRY)
    return angles_expanded(functions.sin(angle))
