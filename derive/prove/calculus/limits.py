"""Limits, from expansions in a variable t that falls to zero."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import factorial
from typing import NamedTuple

from derive.prove.calculus import continuity, derivatives
from derive.prove.normal import functions, indices, powers, rebuild, signs
from derive.prove.normal.factors import cancelled
from derive.prove.normal.form import ONE, ZERO, Atom, Monomial, Poly, Rational, infinite_side, infinity, pi, total
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire

_EXACT = 10**6
_BARELY = Fraction(1, 10**9)  # stands for an order that is only known to be positive


class _Imprecise(Stuck):
    """The terms that were kept have cancelled."""


class Expansion(NamedTuple):
    """exp(scale) (terms + O(t^error)), up to powers of log t in the error."""

    terms: Poly
    error: Rational = _EXACT
    scale: Poly = ZERO


def limit(p: Poly, x: Atom, point: Poly, sides: list[int]) -> Poly:
    """The limit from each of the sides (1: from above), which must agree. It may be infinite."""
    if x not in p.free:
        return p
    fire(Rule.LIMIT)
    if not infinite_side(point) and continuity.is_continuous(p, x, at=point):
        return rebuild.substitute(p, {x: point})
    values = [_one_sided(p, x, point, side) for side in sides]
    if cancelled(values[0] - values[-1]):
        raise Stuck
    return values[0]


def leading_coefficient(p: Poly, x: Atom, point: Poly, side: int) -> Poly:
    """Unless it is zero, it has the sign that `p` ends with on that side of the point."""
    return _expanded(p, x, point, side, _Expander.coefficient)


def _one_sided(p: Poly, x: Atom, point: Poly, side: int) -> Poly:
    return _expanded(p, x, point, side, _Expander.value)


def _expanded(p: Poly, x: Atom, point: Poly, side: int, read: Callable[[_Expander, Expansion], Poly]) -> Poly:
    small = indices.fresh_small()
    near = powers.power(small.poly, -1) * -side if infinite_side(point) else point + small.poly * side
    p = rebuild.substitute(p, {x: near})
    for order in (2, 4, 8):
        try:
            expander = _Expander(small, order)
            return read(expander, expander.poly(p))
        except _Imprecise:
            continue
    raise Stuck


class _Expander:
    def __init__(self, small: Atom, order: int) -> None:
        self.t, self.order = small, order
        (self.log,) = powers.log(small.poly).atoms()

    def _rank(self, monomial: Monomial) -> tuple[Rational, Rational]:
        """Lower for a larger term."""
        exponents = dict(monomial)
        return exponents.get(self.t, 0), -exponents.get(self.log, 0)

    def lead(self, terms: Poly) -> tuple[Rational, Rational, Poly]:
        """The powers of t and log t in the largest term, and its coefficient."""
        groups = terms.collect(lambda atom: self.t in atom.free)
        largest = min(groups, key=self._rank)
        order, logs = self._rank(largest)
        return order, -logs, groups[largest]

    def _low(self, e: Expansion) -> Rational:
        return self.lead(e.terms)[0] if e.terms else e.error

    def coefficient(self, e: Expansion) -> Poly:
        """That of the largest term, with the sign that log t brings."""
        if not e.terms:
            raise _Imprecise
        _, logs, coefficient = self.lead(e.terms)
        if type(logs) is not int:
            raise Stuck
        return -coefficient if logs % 2 else coefficient

    def _direction(self, terms: Poly) -> int:
        mask = signs.sign(self.coefficient(Expansion(terms)))
        if mask not in (signs.POSITIVE, signs.NEGATIVE):
            raise Stuck
        return 1 if mask == signs.POSITIVE else -1

    def _cut(self, terms: Poly, error: Rational, scale: Poly = ZERO) -> Expansion:
        return Expansion(Poly({m: c for m, c in terms.terms.items() if self._rank(m)[0] < error}), error, scale)

    def _growth(self, scale: Poly, order: Rational) -> int:
        """1 if exp(scale) t^order outgrows every power of log t, and -1 if it falls faster."""
        return self._direction(scale + self.log.poly * order)

    def value(self, e: Expansion) -> Poly:
        low = self._low(e)
        if e.scale + self.log.poly * low and self._growth(e.scale, low) < 0:
            return ZERO
        if not e.terms:
            raise _Imprecise
        _, logs, coefficient = self.lead(e.terms)
        if e.scale or low < 0 or logs > 0:
            return infinity() * self._direction(e.terms)
        return ZERO if logs else coefficient

    def times(self, a: Expansion, b: Expansion) -> Expansion:
        error = min(a.error + self._low(b), b.error + self._low(a), _EXACT)
        return self._cut(a.terms * b.terms, error, a.scale + b.scale)

    def plus(self, a: Expansion, b: Expansion) -> Expansion:
        if a.scale == b.scale:
            return self._cut(a.terms + b.terms, min(a.error, b.error), a.scale)
        if self._growth(b.scale - a.scale, self._low(b) - self._low(a)) > 0:
            a, b = b, a
        flat = self.lead(b.scale - a.scale)[0] < 0
        return self._cut(a.terms, min(a.error, self._low(a) + (self.order if flat else _BARELY)), a.scale)

    def poly(self, p: Poly) -> Expansion:
        result = None
        for monomial, coefficient in p.collect(lambda atom: self.t in atom.free).items():
            term = Expansion(coefficient)
            if exponent := powers.exponent_of(monomial):
                term = self.times(term, self._exp(self._plain(exponent)))
            for atom, power in monomial:
                if atom is self.t or atom is self.log:
                    term = self.times(term, Expansion(Poly({((atom, power),): 1})))
                elif atom.kind != "exp":
                    term = self.times(term, self._power(self._atom(atom), power))
            result = term if result is None else self.plus(result, term)
        return result or Expansion(ZERO)

    def _plain(self, p: Poly) -> Expansion:
        """An expansion without an exponential scale."""
        e = self.poly(p)
        if e.scale and self._growth(e.scale, self._low(e)) > 0:
            raise Stuck
        return Expansion(ZERO, self.order if self.lead(e.scale)[0] < 0 else _BARELY) if e.scale else e

    def _series(self, small: Expansion, coefficient: Callable[[int], Poly]) -> Expansion:
        low = self._low(small)
        if low <= 0:
            raise Stuck if small.terms else _Imprecise
        terms, power = coefficient(0), Expansion(ONE)
        error = min(small.error, low * self.order, _EXACT)
        for k in range(1, self.order):
            power = self._cut(power.terms * small.terms, error)
            terms += power.terms * coefficient(k)
        return self._cut(terms, error)

    def _exp(self, e: Expansion) -> Expansion:
        if e.error <= 0:
            raise _Imprecise
        large = Poly({m: c for m, c in e.terms.terms.items() if self._rank(m) < (0, 0)})
        fixed = Poly({m: c for m, c in e.terms.terms.items() if self._rank(m) == (0, 0)})
        order = large.terms.get(((self.log, 1),), 0)
        series = self._series(Expansion(e.terms - large - fixed, e.error), lambda k: ONE * Fraction(1, factorial(k)))
        front = powers.exp(fixed) * powers.power(self.t.poly, order)
        return self.times(Expansion(front, scale=large - self.log.poly * order), series)

    def _unit(self, e: Expansion) -> tuple[Poly, Expansion]:
        """The largest term, and what the others add to 1 once it is divided out."""
        if not e.terms:
            raise _Imprecise
        order, logs, coefficient = self.lead(e.terms)
        if not signs.nonzero(coefficient):
            raise Stuck
        front = coefficient * powers.power(self.t.poly, order) * powers.power(self.log.poly, logs)
        groups = e.terms.collect(lambda atom: self.t in atom.free)
        rest = total([Poly({m: 1}) * c for m, c in groups.items() if self._rank(m) != (order, -logs)])
        return front, Expansion(powers.divide(rest, front), e.error - order)

    def _power(self, e: Expansion, exponent: Rational) -> Expansion:
        if type(exponent) is int and exponent > 0:
            return e if exponent == 1 else self.times(e, self._power(e, exponent - 1))
        front, rest = self._unit(e)
        if type(exponent) is not int and self.log in front.atoms():
            raise Stuck
        series = self._series(rest, lambda k: functions.binomial(ONE * exponent, ONE * k))
        return self.times(Expansion(powers.power(front, exponent), scale=e.scale * exponent), series)

    def _atom(self, atom: Atom) -> Expansion:
        if atom.kind == "base":
            return self.poly(atom.args[0])
        if atom.kind in ("abs", "step"):
            e = self.poly(atom.args[0])
            if not e.terms:
                raise _Imprecise
            side = self._direction(e.terms)
            return e._replace(terms=e.terms * side) if atom.kind == "abs" else Expansion(ONE if side > 0 else ZERO)
        if atom.kind == "log":
            e = self.poly(atom.args[0])
            front, rest = self._unit(e)
            if self.log in front.atoms():
                raise Stuck
            series = self._series(rest, lambda k: ONE * Fraction((-1) ** (k + 1), k) if k else ZERO)
            return self._cut(series.terms + powers.log(front) + e.scale, series.error)
        if atom.kind in ("apply", "call", "power"):
            return self._function(atom)
        raise Stuck

    def _function(self, atom: Atom) -> Expansion:
        varying = [arg for arg in atom.args if arg is not None and self.t in arg.free]
        if len(varying) != 1 or not isinstance(varying[0], Poly):
            raise Stuck
        try:
            point = self.value(self.poly(varying[0]))
        except Stuck as failure:
            if isinstance(failure, _Imprecise) or atom.data not in ("sin", "cos"):
                raise
            return Expansion(ZERO, 0)  # sin(a x) is bounded, whatever the sign of a
        if side := infinite_side(point):
            return self._far_out(atom, side)
        x = indices.fresh_real()
        args = tuple(x.poly if arg is varying[0] else arg for arg in atom.args)
        if atom.kind != "call":
            slopes = [functions.apply(atom.data or "power", args)]
        else:
            slopes = [functions.call(atom.data, args[: atom.data.count], args[atom.data.count :])]
        if not continuity.is_continuous(slopes[0], x, True, point):
            raise Stuck
        for k in range(1, self.order):
            slopes.append(derivatives.by(slopes[-1], x) * Fraction(1, k))
        return self._series(self._plain(varying[0] - point), lambda k: rebuild.substitute(slopes[k], {x: point}))

    def _far_out(self, atom: Atom, side: int) -> Expansion:
        argument = atom.args[0]
        if atom.data in ("sin", "cos"):
            return Expansion(ZERO, 0)
        if atom.data == "erf":
            e = self.poly(argument)
            return Expansion(ONE * side, self.order if not e.scale and self._low(e) < 0 else _BARELY)
        if atom.data == "arctan":
            small = self._plain(powers.power(argument, -1))
            series = self._series(small, lambda k: ONE * Fraction((-1) ** (k // 2 + 1), k) if k % 2 else ZERO)
            return series._replace(terms=series.terms + pi() * Fraction(side, 2))
        raise Stuck
