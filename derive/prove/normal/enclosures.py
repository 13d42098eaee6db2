"""The sign of a constant, by ball arithmetic."""

from __future__ import annotations

from typing import Any

from flint import arb, ctx

from derive.prove.normal import signs
from derive.prove.normal.form import Atom, Poly, Rational
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire, spend

_METHODS = {"arctan": "atan", "arcsin": "asin", "arccos": "acos"}
_METHODS |= {name: name for name in ("sin", "cos", "erf", "gamma", "digamma", "floor")}


def sign(p: Poly) -> int:
    for bits in (64, 1024):
        with ctx.workprec(bits):
            try:
                ball = _of_poly(p)
            except Stuck:
                break
            if ball.is_finite() and (ball > 0 or ball < 0):
                fire(Rule.ENCLOSURE)
                return signs.POSITIVE if ball > 0 else signs.NEGATIVE
    return signs.ANY


def is_below(p: Poly, bits: int) -> bool:
    """Whether the size of a constant is shown to be less than 2^-bits."""
    with ctx.workprec(2 * bits + 200):
        ball = _of_poly(p)
        return bool(ball.is_finite() and abs(ball) < arb(2) ** -bits)


def estimate(p: Poly) -> float:
    """The value of a constant of moderate size, roughly. It may guide a search, and shows nothing."""
    with ctx.workprec(64):
        ball = _of_poly(p)
    if not abs(ball) < 10**9:
        raise Stuck
    return float(ball.mid())


def _of_number(value: Rational) -> Any:
    return arb(value.numerator) / value.denominator


def _of_poly(p: Poly) -> Any:
    spend(len(p.terms))
    result = _of_number(0)
    for monomial, coefficient in p.terms.items():
        term = _of_number(coefficient)
        for atom, exponent in monomial:
            ball = _of_atom(atom)
            term *= ball**exponent if type(exponent) is int else abs(ball) ** _of_number(exponent)
        result += term
    return result


def _of_atom(atom: Atom) -> Any:
    match atom.kind:
        case "pi":
            return arb.pi()
        case "base":
            return _of_poly(atom.args[0])
        case "abs":
            return abs(_of_poly(atom.args[0]))
        case "exp":
            return _of_poly(atom.args[0]).exp()
        case "log":
            return abs(_of_poly(atom.args[0])).log()
        case "apply" if atom.data in _METHODS:
            return getattr(_of_poly(atom.args[0]), _METHODS[atom.data])()
    raise Stuck
