"""The characteristic equation that an exponential trial function leaves of a differential equation."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.elaborate.complex_numbers import UNIT
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason


def relation(elaborate: Elaborator, residue: f.Relation, left: Form, right: Form) -> t.Relation:
    """The author's equation is a multiple of what is left, by a factor that does not depend on the rate."""
    ours, theirs = elaborate(residue.left), elaborate(f.less(left, right))
    exponentials = (part for part in ours.walk() if isinstance(part, t.Apply) and part.function == "exp")
    rates = {name for part in exponentials for name in part.free & theirs.free} - {UNIT}
    if not rates or ours.shape or theirs.shape:
        raise ReadingError("it does not have the rate of the trial function", Reason.NEEDS_CONTEXT)
    other: dict[t.Var, t.Term] = {rate: replace(rate, name=rf"\check{{{rate.name}}}") for rate in rates}
    return t.Relation("=", t.mul(ours, t.substitute(theirs, other)), t.mul(t.substitute(ours, other), theirs))
