"""Unknown functions under an integral to infinity. The author takes them to vanish far away, and so do we."""

from __future__ import annotations

from derive import terms as t
from derive.elaborate import complex_numbers
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import find, has, has_exponential

_INFINITE = (f.INFINITY, f.Neg(f.INFINITY))


def damped(elaborate: Elaborator, function: f.Symbol, unknown: t.Call, value: t.Term) -> t.Term:
    """Any smooth function is some other one times exp(-x²), so nothing is lost by writing it so."""
    if not _is_integrated_far(elaborate, function) or any(argument.shape for argument in unknown.arguments):
        return value
    if complex_numbers.is_complex(unknown) or not elaborate.chooses(Choice.VANISHING):
        return value
    elaborate.record.tentative = True
    squares = t.add(*(t.power(argument, t.TWO) for argument in unknown.arguments))
    return t.mul(value, t.apply("exp", t.neg(squares)))


def _is_integrated_far(elaborate: Elaborator, function: f.Symbol) -> bool:
    """Not a capital: a distribution function does not vanish. Nested integrals would take too long."""
    integrals = find(f.Integral, *elaborate.sides)
    if not integrals or function.name.is_capital or Choice.FINITE_SUMS in elaborate.record.presumed | elaborate.choices:
        return False
    if any(has(found.body, f.Binder) or not found.high for found in integrals):
        return False
    far = [found.body for found in integrals if found.low in _INFINITE or found.high in _INFINITE]
    is_defined = bool(elaborate.scope.definitions_headed_by(function))
    is_there = any(call.function == function for call in find(f.Call, *far))
    return is_there and not is_defined and not any(map(_shows_far_value, far))


def _shows_far_value(integrand: Form) -> bool:
    """The integral of f' is f(∞) - f(0), and f may well level off. Beside a second function, one of them decays."""
    functions = {call.function for call in find(f.Call, integrand)}
    return has(integrand, f.Slope, f.Derivative) and len(functions) == 1 and not has_exponential(integrand)
