"""The claim that a stated solution meets its conditions, once it is put back into them."""

from __future__ import annotations

from collections.abc import Sequence

from derive import terms as t
from derive.context import facts
from derive.context.premises import as_unknowns, unknown_of
from derive.context.solutions import MULTIPLIERS
from derive.elaborate.domains import whole_number
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.shapes import fit
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, has, head_symbol, is_plain, names_in, rewrite, variables_of
from derive.terms.polynomials import degree

_NOT_PUT_BACK = "it could not be put back into the equation above"


def evolution(elaborate: Elaborator, conditions: f.Relation, left: Form, right: Form) -> t.Relation:
    """The sides of `conditions` are rows: a differential equation or a recurrence, and then its first values."""
    head = head_symbol(left)
    if not head or head.scripts[1:] or not (variable := _variable(conditions, left, right)):
        raise ReadingError(_NOT_PUT_BACK, Reason.NEEDS_CONTEXT)
    is_sequence = bool(head.scripts) and head.scripts[0].value == variable
    if is_sequence or not _has_rates(conditions):
        whole_number(elaborate, variable, t.COUNTS)
    if not isinstance(point := elaborate(variable), t.Var):
        raise ReadingError(_NOT_PUT_BACK, Reason.NEEDS_CONTEXT)
    known: dict[Form, t.Term] = {variable: point} if is_sequence else {}  # so that a coefficient b_t moves with it
    with elaborate.within(elaborate.binding(known)):
        value = fit(elaborate, (left, right))[1] if elaborate.scope.about(head, facts.Shaped) else elaborate(right)

    def named_anew(use: Form) -> Form | None:
        if not (found := _use_of(use, head, variable, is_sequence)):
            return None
        rate = value
        for _ in range(found[1]):
            rate = t.Derivative(rate, point)
        known[stand_in := f.symbol(f"u{len(known)}?")] = t.substitute(rate, {point: elaborate(found[0])})
        return stand_in

    rows = [tuple(rewrite(side, named_anew) for side in pair) for pair in _pairs(conditions)]
    # A solution such as `c^k e_0` names its own first value.
    firsts = (first for first in find(f.Symbol, right) if is_sequence and first.name == head.name)
    rows += [(rewrite(first, named_anew), first) for first in firsts]
    starts = (f.Call(head, (f.ZERO,)), f.Symbol(head.name, (f.Script("0", f.ZERO),)))
    for start in (start for start in starts if not is_sequence and start in right.walk()):
        rows.append((rewrite(starts[0], named_anew), start))
    with elaborate.within(elaborate.binding(known)):
        return all_of([fit(elaborate, row) for row in rows])


def _has_rates(conditions: f.Relation) -> bool:
    return has(conditions, f.Derivative, f.Slope) or any(name.order for name in names_in(conditions))


def _variable(conditions: f.Relation, left: Form, right: Form) -> f.Symbol | None:
    match left:
        case f.Call(_, (f.Symbol() as variable,)):
            return variable
        case f.Symbol(_, (f.Script(_, f.Symbol() as index),)) if index.name in conventions.INDICES:
            return index
    by = [place for found in find(f.Derivative, conditions) for place in found.by if is_plain(place)]
    usual = [f.Symbol(name) for name in conventions.VARIABLES if name in variables_of(right) - names_in(left)]
    return next(iter(by or usual), None)


def _use_of(form: Form, head: f.Symbol, variable: f.Symbol, is_sequence: bool) -> tuple[Form, int] | None:
    """The point and the order of the derivative, if the form is the solution's name in some guise."""
    match form:
        case f.Symbol(name, (f.Script(_, Form() as index),)) if is_sequence and name == head.name:
            return index, 0
        case f.Symbol(name, scripts) if (name.undifferentiated, scripts) == (head.name, head.scripts):
            return variable, name.order
        case f.Call(function, (point,)) if not is_sequence and (inner := _use_of(function, head, variable, False)):
            return point, inner[1]
        case f.Slope(call, order) if inner := _use_of(call, head, variable, is_sequence):
            return inner[0], inner[1] + order
        case f.Derivative(body, by) if set(by) == {variable} and (inner := _use_of(body, head, variable, is_sequence)):
            return inner[0], inner[1] + len(by)
    return None


def joint(elaborate: Elaborator, conditions: f.Relation, left: Form, right: Form) -> t.Relation:
    """The rows of `conditions` end with those that give the other unknowns their values."""
    pairs = list(_pairs(conditions))
    count = next(
        place for place in range(len(pairs), -1, -1) if not isinstance(pairs[place - 1][0], f.Symbol) or not place
    )
    problem = f.Row(tuple(side for pair in pairs[:count] for side in pair))
    gaps = [t.sub(*fit(elaborate, pair)) for pair in pairs[:count]]
    solved = {}
    for name, value in (*pairs[count:], (left, right)):
        unknown = elaborate(unknown_of(name)) if isinstance(name, f.Symbol) else None
        if not isinstance(unknown, t.Var) or not gaps:
            raise ReadingError(_NOT_PUT_BACK, Reason.NEEDS_CONTEXT)
        solved[unknown] = fit(elaborate, (as_unknowns(name, problem), as_unknowns(value, problem)))[1]
    for _ in solved:  # one value may be given in terms of another
        gaps = [t.substitute(gap, solved) for gap in gaps]
    letters = {name.latex for name in MULTIPLIERS}
    multipliers = [name for name in t.variables(*gaps) if name.name in letters and not name.dims]
    spare = [name for name in multipliers if all(name not in value.free for value in solved.values())]
    if any(not gap.free.isdisjoint(solved) for gap in gaps):
        raise ReadingError(_NOT_PUT_BACK, Reason.NEEDS_CONTEXT)
    return all_of([(gap, t.zeros(gap.shape)) for gap in (_without(gaps, spare[0]) if spare else gaps)])


def _without(gaps: Sequence[t.Term], multiplier: t.Var) -> list[t.Term]:
    """Each equation `A + λB = 0` must give the same λ as the first that has it."""
    linear = [gap for gap in gaps if multiplier in gap.free and degree(gap, frozenset({multiplier})) == 1]
    parts = [tuple(t.substitute(gap, {multiplier: value}) for value in (t.ZERO, t.ONE)) for gap in linear]
    if len(linear) < 2 or any(gap.shape for gap in linear):
        raise ReadingError(_NOT_PUT_BACK, Reason.NEEDS_CONTEXT)
    (first, second), *others = parts
    agreed = [t.sub(t.mul(first, at_one), t.mul(at_zero, second)) for at_zero, at_one in others]
    return [*agreed, *(gap for gap in gaps if gap not in linear)]


def _pairs(conditions: f.Relation) -> list[tuple[Form, Form]]:
    return list(zip(conditions.left.children, conditions.right.children, strict=True))


def all_of(equations: Sequence[Sequence[t.Term]]) -> t.Relation:
    if len(equations) == 1:
        return t.Relation("=", *equations[0])
    left, right = (t.Block(tuple((equation[side],) for equation in equations)) for side in (0, 1))
    return t.Relation("=", left, right)
