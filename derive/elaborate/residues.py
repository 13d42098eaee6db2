"""An equation that the text obtains from a problem. The author may have divided it by any constant factor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from dataclasses import replace

from derive import terms as t
from derive.context import facts
from derive.elaborate.complex_numbers import UNIT
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find


def characteristic(elaborate: Elaborator, residue: f.Relation, left: Form, right: Form) -> t.Relation:
    """What an exponential trial function leaves of a differential equation, as a function of its rate."""
    ours, theirs = elaborate(residue.left), elaborate(f.less(left, right))
    exponentials = (part for part in ours.walk() if isinstance(part, t.Apply) and part.function == "exp")
    return _proportional(ours, theirs, {name for part in exponentials for name in part.free & theirs.free} - {UNIT})


def of_motion(elaborate: Elaborator, residue: f.Relation, left: Form, right: Form) -> t.Relation:
    """Lagrange's equation, as a function of the accelerations."""
    scope, symbols = elaborate.scope, find(f.Symbol, residue)
    moving = {symbol.name.undifferentiated for symbol in symbols if symbol.name.order}
    for fixed in (symbol for symbol in symbols if symbol.name.undifferentiated not in moving):
        if any(scope.about(fixed, kind) for kind in (facts.Varies, facts.DependsOn)) or fixed.name in scope.functions:
            raise ReadingError(f"{fixed.name.latex} may change with time", Reason.NEEDS_CONTEXT)
    ours, theirs = elaborate(residue.left), elaborate(f.less(left, right))
    accelerations = (elaborate(symbol) for symbol in find(f.Symbol, left, right) if symbol.name.order == 2)
    return _proportional(ours, theirs, {name for term in accelerations for name in term.free})


def _proportional(ours: t.Term, theirs: t.Term, varying: Set[t.Var]) -> t.Relation:
    if ours.free.isdisjoint(varying) or ours.shape or theirs.shape:
        raise ReadingError("it is not about the names of the problem above", Reason.NEEDS_CONTEXT)
    return at_two_points(t.mul, ours, theirs, varying)


def at_two_points(join: Callable[..., t.Term], ours: t.Term, theirs: t.Term, varying: Iterable[t.Var]) -> t.Relation:
    """Their ratio, with `mul`, or their difference, with `add`, is the same at two values of these names."""
    other: dict[t.Var, t.Term] = {name: replace(name, name=rf"\check{{{name.name}}}") for name in varying}
    return t.Relation("=", join(ours, t.substitute(theirs, other)), join(t.substitute(ours, other), theirs))
