"""Expectations and covariances. Under a condition each random name is another variable, so none is ever dropped."""

from __future__ import annotations

from dataclasses import replace

from derive.context import facts
from derive.elaborate import averages, clues, models
from derive.elaborate.elaborator import Averaging, Elaborator, Surroundings, elaborates
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, key_of, label_of
from derive.terms import Covariance, Expect, Term


def _under(elaborate: Elaborator, form: f.Expect | f.Covariance) -> Surroundings:
    declared = (symbol for symbol in find(f.Symbol, form) if elaborate.scope.declaration(symbol))
    if form.given and (not elaborate.infers or any(elaborate.said(symbol, facts.Random) for symbol in declared)):
        raise ReadingError("a conditional expectation is not known")
    fixed, values = set(), dict[Form, Term]()
    for condition in form.given:
        match condition:
            case f.Symbol():
                fixed.add(key_of(condition))
                elaborate.inference.note(clues.CONDITIONED, key_of(condition))
            case f.Relation("=", f.Symbol() as symbol, value):
                values[symbol] = elaborate(value)
    points = (elaborate.local(symbol) for symbol in find(f.Symbol, *form.given) if symbol not in values)
    label = "".join(r"\mid " + label_of(part) for part in form.given)
    averaging = Averaging(form.measure, label, frozenset(fixed), tuple(filter(None, points)))
    if elaborate.here.averaging not in (None, averaging) and elaborate.infers:
        raise ReadingError("expectations under different laws are nested")
    if not form.given:
        elaborate.inference.learn(clues.USUAL_MEASURE, None, form.measure)
    return replace(elaborate.binding(values), averaging=averaging)


def _require_randomness(elaborate: Elaborator) -> None:
    if not elaborate.record.firm and not any(variable and variable.law for variable in elaborate.variables.values()):
        elaborate.record.doubts.append(ReadingError("it is not clear which names are random", Reason.NEEDS_CONTEXT))


@elaborates(f.Expect)
def expectation(elaborate: Elaborator, form: f.Expect) -> Term:
    if found := models.conditional(elaborate, form):
        return found
    if total := averages.as_sums(elaborate, form):
        return elaborate(total)
    with elaborate.within(_under(elaborate, form)):
        body = elaborate(form.body)
    _require_randomness(elaborate)
    return Expect(body)


@elaborates(f.Covariance)
def covariance(elaborate: Elaborator, form: f.Covariance) -> Term:
    if found := models.conditional(elaborate, form):
        return found
    if total := averages.as_sums(elaborate, form):
        return elaborate(total)
    with elaborate.within(_under(elaborate, form)):
        left = elaborate(form.left)
        right = left if form.left == form.right else elaborate(form.right)
    _require_randomness(elaborate)
    return Covariance(left, right)
