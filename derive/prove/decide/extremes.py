"""The least value of a function of one variable, from the sign of its derivative."""

from __future__ import annotations

from collections.abc import Callable

from derive.prove.calculus import continuity, derivatives, limits
from derive.prove.normal import indices, powers, rebuild, signs
from derive.prove.normal.factors import cancelled, numerator
from derive.prove.normal.form import ONE, ZERO, Atom, Poly, descendants, infinite_side, infinity
from derive.prove.rules import Rule
from derive.prove.scope import fire, succeeds

Shows = Callable[[Poly, bool, int], bool]


def by_derivative(shows: Shows, p: Poly, strict: bool, depth: int) -> bool:
    atoms = [atom for atom in descendants(p) if indices.is_visible(atom)]
    curved = frozenset().union(*[atom.free for atom in atoms if atom.kind in ("log", "exp", "apply", "base")])
    variables = [a for a in atoms if (a.kind == "symbol" and not a.args) or (a.kind == "bound" and not a.data[1])]
    if curved:
        variables = [atom for atom in variables if not atom.free.isdisjoint(curved)]
    return len(variables) <= 4 and any(succeeds(_in_variable, shows, p, x, strict, depth) for x in variables[:3])


def _between(low: Poly, high: Poly) -> Atom:
    return indices.fresh_real(*[None if infinite_side(end) else end for end in (low, high)])


def _in_variable(shows: Shows, p: Poly, variable: Atom, strict: bool, depth: int) -> bool:
    ends = {bound.side: bound for bound in reversed(signs.bounds(variable))}
    low, high = (ends[side].value if side in ends else infinity() * -side for side in (1, -1))
    x = _between(low, high)
    f = rebuild.substitute(p, {variable: x.poly})
    if not variable.free.isdisjoint(f.free) or not continuity.is_continuous(f, x, True):
        return False
    for end in [bound.value for bound in ends.values() if not bound.strict]:
        # On the open interval a delta or a case may have vanished that still counts at a closed end.
        jump = numerator(rebuild.substitute(p, {variable: end}) - rebuild.substitute(f, {x: end}))
        if jump or not continuity.is_continuous(f, x, at=end):
            return False
    slope = cancelled(derivatives.by(f, x))
    fire(Rule.MONOTONE)

    def rises(start: Poly, stop: Poly, direction: int, strictly: bool = False) -> bool:
        return shows(rebuild.renamed(slope, x, _between(start, stop)) * direction, strictly, depth)

    for point in _stationary(slope, x, low, high):
        if shows(rebuild.substitute(f, {x: point}), strict, depth) and rises(low, point, -1) and rises(point, high, 1):
            return True
    for end, side in ((low, 1), (high, -1)):
        is_open = side not in ends or ends[side].strict
        if succeeds(_from_end, shows, f, x, end, side, strict and not is_open, depth) and rises(
            low, high, side, strict and is_open
        ):
            return True
    return False


def _from_end(shows: Shows, f: Poly, x: Atom, end: Poly, side: int, strict: bool, depth: int) -> bool:
    value = limits.limit(f, x, end, [side])
    return not infinite_side(value) and shows(value, strict, depth)


def _stationary(slope: Poly, x: Atom, low: Poly, high: Poly) -> list[Poly]:
    """Points inside the range at which the slope is zero."""
    others = [a.poly for a in descendants(slope) if a.kind == "symbol" and not a.args]
    points = [ZERO, ONE, *others[:3]]
    logs = [c for m, c in slope.collect(lambda atom: atom.kind == "log" and x in atom.free).items() if m and c.number]
    vanishing = powers.exp(powers.divide(slope, logs[0])) - 1 if logs else slope
    for atom, exponent in powers.factored(vanishing)[1].items():
        match powers.inside(atom).coefficients(x):
            case [rest, factor] if exponent > 0 and x not in rest.free | factor.free and signs.nonzero(factor):
                points.insert(0, -powers.divide(rest, factor))
    inside = [
        point
        for point in dict.fromkeys(points)
        if (infinite_side(low) or signs.positive(point - low)) and (infinite_side(high) or signs.positive(high - point))
    ]
    return [point for point in inside if not numerator(rebuild.substitute(slope, {x: point}))]
