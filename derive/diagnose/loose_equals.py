"""Numbers that differ, and that authors rightly join by `=` all the same."""

from __future__ import annotations

import re
from math import isclose, pi, remainder

from derive.context.facts import Topic
from derive.context.links import Link
from derive.elaborate.numbers import figure_of
from derive.elaborate.recipes import Reading
from derive.evaluate import value_at
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import find, has, is_plain, names_in, operands, variables_of
from derive.judgement import seems_to_hold
from derive.terms import ZERO, Claim, Relation, substitute

_UNITS = (60, 100, 1000, 1024, 3600, 10**4, 10**6, 10**9, 10**12)  # how many of one make another
_NEAR = 0.02
_CYCLES = re.compile(r"(?:\(\d{2,}\))+")
_CONSTANT = f.symbol("C")


def looseness_of(link: Link, reading: Reading) -> str | None:
    """The sense in which a failing relation holds."""
    left, right = link.sides()
    if link.claimed or link.sign not in ("=", r"\approx"):
        return None
    if all(map(_is_list_of_figures, (left, right))):
        return "its lists may be equal up to scale, or stand for a divisor"
    if not variables_of(left) and _ends_in_unit(right):
        return "its last letter may be a unit"
    if all(_CYCLES.fullmatch("".join(side)) for side in (link.left, link.right)):
        return "its brackets may be the cycles of permutations"
    is_approximated = isinstance(left, f.Integral | f.Slope | f.Derivative | f.Call) and not variables_of(right)
    if is_approximated and link.scope.speaks_of(Topic.NUMERICAL_METHODS):
        return "it may be what a numerical method gives"
    if _absorbs_factor(left, right, reading):
        return "it holds if its constant absorbs a factor"
    relation = reading.claim.relation
    if relation.free or relation.left.shape:
        return None
    try:
        ours, theirs = (value_at(side, {}) for side in relation.children)
    except ValueError:
        return None
    ratios = (pair for factor in _UNITS for pair in ((ours * factor, theirs), (ours, theirs * factor)))
    if link.has_unit and any(isclose(*pair, rel_tol=_NEAR) for pair in ratios):
        return "it holds if its two sides are in different units"
    if isinstance(left, f.Integral) and _is_weighted_sum(right) and isclose(ours, theirs, rel_tol=_NEAR):
        return "it holds as a rule of quadrature does"
    if all(map(_is_angle, (left, right))) and abs(remainder(ours - theirs, 2 * pi)) < 1e-9:
        return "it holds but for whole turns"
    return None


def _absorbs_factor(left: Form, right: Form, reading: Reading) -> bool:
    """`2(x + C) = 2x + C`. Among other capitals, C is just one more name."""
    capitals = {symbol for symbol in find(f.Symbol, left, right) if symbol.name.is_capital}
    if not isinstance(right, f.Add) or capitals != {_CONSTANT} or right.terms[-1] != _CONSTANT:
        return False
    constants = {name: ZERO for name in reading.claim.relation.left.free if name.name == "C" and not name.dims}
    sides = (substitute(side, constants) for side in reading.claim.relation.children)
    return bool(constants) and seems_to_hold(Claim(Relation("=", *sides)))


def _is_list_of_figures(side: Form) -> bool:
    """Nothing in it is worked out, so nothing can have slipped."""
    return isinstance(side, f.Table) and all(
        isinstance(part, f.Table | f.Row | f.Number | f.Neg | f.Div) for part in operands(side)
    )


def _ends_in_unit(side: Form) -> bool:
    match side:
        case f.Mul((figure, letter)):
            return bool(figure_of(figure)) and is_plain(letter) and letter.name in conventions.UNITS
    return False


def _is_weighted_sum(side: Form) -> bool:
    return isinstance(side, f.Mul) and isinstance(side.factors[-1], f.Add) and len(side.factors[-1].terms) > 2


def _is_angle(side: Form) -> bool:
    if figure_of(side):
        return any(part.unit == f.DEGREE for part in find(f.InUnit, side))
    return (
        names_in(side) == {conventions.PI}
        and not has(side, f.Add, f.Times, f.Pow, f.Apply, f.Binder, f.Evaluated)
        and (sum(isinstance(part, f.Number) for part in operands(side)) <= 2)
    )
