"""Expectations and covariances. Under a condition each random name is another variable, so none is ever dropped."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.context import facts
from derive.context.facts import Fact, Force
from derive.elaborate import averages, clues, events, models
from derive.elaborate.elaborator import Averaging, Elaborator, Surroundings, elaborates
from derive.elaborate.laws import law_of, normal_shape
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, has, key_of, label_of, names_in, operands, spell, subject_of
from derive.terms import Covariance, Expect, Term, Var, add, div, mul

_LETTER = re.compile(r"\\(?:mathbf|boldsymbol|vec)\{[^{}]+\}|\\[a-zA-Z]+|[a-zA-Z]")


def _under(elaborate: Elaborator, form: f.Expect | f.Covariance) -> Surroundings:
    declared = (symbol for symbol in find(f.Symbol, form) if elaborate.scope.declaration(symbol))
    if form.given and (not elaborate.infers or any(elaborate.said(symbol, facts.Random) for symbol in declared)):
        raise ReadingError("a conditional expectation is not known")
    moving = (
        spell(place)
        for rate in find(f.Derivative, *elaborate.sides)
        if form in operands(rate.body)
        for place in find(f.Symbol, *filter(None, rate.by))
    )
    if form.measure and not {*moving}.isdisjoint(_LETTER.findall(form.measure)):
        raise ReadingError("the law of an expectation changes with the variable of a derivative")
    fixed, values = set(), dict[Form, Term]()
    for condition in form.given:
        match condition:
            case f.Symbol():
                fixed.add(key_of(condition))
                elaborate.inference.note(clues.CONDITIONED, key_of(condition))
            case f.Relation("=", f.Symbol() as symbol, value):
                values[symbol] = elaborate(value)
    conditions = (*find(f.Symbol, *form.given), *map(f.symbol, _LETTER.findall(form.measure)))
    points = (elaborate.local(symbol) for symbol in conditions if symbol not in values)
    label = "".join(r"\mid " + label_of(part) for part in form.given)
    averaging = Averaging(form.measure, label, frozenset(fixed), tuple(filter(None, points)))
    if elaborate.here.averaging not in (None, averaging) and elaborate.infers:
        raise ReadingError("expectations under different laws are nested")
    if not form.given:
        elaborate.inference.learn(clues.USUAL_MEASURE, None, form.measure)
    return replace(elaborate.binding(values), averaging=averaging)


def _by_conditional_law(elaborate: Elaborator, form: f.Expect | f.Covariance) -> dict[Form, Term]:
    """The values of the names inside `E[g(θ) | y]`, where the text gives θ a law under just that condition."""
    subjects = [subject_of(condition) for condition in form.given]
    if not subjects or not all(subjects) or form.measure or elaborate.here.averaging or elaborate.here.bound:
        return {}
    letters = {subject.name.letter.lower() for subject in filter(None, subjects)}
    inside = (form.body,) if isinstance(form, f.Expect) else (form.left, form.right)
    symbols = dict.fromkeys(symbol for symbol in find(f.Symbol, *inside) if symbol not in subjects)
    laws = {symbol: found for symbol in symbols if (found := _law_given(elaborate, symbol, letters))}
    if len(laws) != 1 or any(has(part, f.Expect, f.Covariance) for part in inside):
        return {}
    ((symbol, fact),) = laws.items()
    assert (law := fact.property.law)
    constants = names_in(law) | conventions.COEFFICIENTS | conventions.CONSTANTS | {symbol.name}
    others = (other for other in (*symbols, *find(f.Symbol, law)) if other != symbol and other not in subjects)
    # A parameter with a law of its own would have to be averaged over.
    if any(other.name not in constants or elaborate.said(other, facts.Random) for other in others):
        return {}
    equations = [part for part in form.given if isinstance(part, f.Relation)]
    if any(names_in(part).isdisjoint(names_in(law)) for part in equations) or not elaborate.chooses(Choice.LAWS):
        return {}  # the law may be that for another value
    elaborate.use(fact)
    values = {part.left: elaborate(part.right) for part in equations}
    elaborate.record.tentative |= fact.force < Force.CURRENT
    with elaborate.within(elaborate.binding(values)):
        made = law_of(elaborate, law)
    elaborate.record.guessed.add(label := rf"{spell(symbol)} \mid {', '.join(map(label_of, form.given))}")
    return values | {symbol: Var(label, normal_shape(made) if law.name == "Normal" else (), law=made)}


def _law_given(elaborate: Elaborator, symbol: f.Symbol, letters: set[str]) -> Fact[facts.Random] | None:
    said = (fact for fact in elaborate.said(symbol, facts.Random) if fact.property.law and fact.subject == symbol)
    return next((fact for fact in said if {name.letter.lower() for name in fact.property.given} == letters), None)


def _require_randomness(elaborate: Elaborator) -> None:
    if not elaborate.record.firm and not any(variable and variable.law for variable in elaborate.variables.values()):
        elaborate.record.doubts.append(ReadingError("it is not clear which names are random", Reason.NEEDS_CONTEXT))


@elaborates(f.Expect)
def expectation(elaborate: Elaborator, form: f.Expect) -> Term:
    if found := models.conditional(elaborate, form):
        return found
    if values := _by_conditional_law(elaborate, form):
        with elaborate.within(elaborate.binding(values)):
            return Expect(elaborate(form.body))
    if not form.measure and not elaborate.here.averaging and (cases := events.by_cases(elaborate, form.given)):
        means = (mul(weight, _mean(elaborate, replace(form, given=given))) for weight, given in cases)
        return div(add(*means), add(*(weight for weight, _ in cases)))
    if total := averages.as_sums(elaborate, form):
        return elaborate(total)
    return _mean(elaborate, form)


def _mean(elaborate: Elaborator, form: f.Expect) -> Term:
    with elaborate.within(_under(elaborate, form)):
        body = elaborate(form.body)
    _require_randomness(elaborate)
    return Expect(body)


@elaborates(f.Covariance)
def covariance(elaborate: Elaborator, form: f.Covariance) -> Term:
    if found := models.conditional(elaborate, form):
        return found
    if values := _by_conditional_law(elaborate, form):
        with elaborate.within(elaborate.binding(values)):
            return Covariance(elaborate(form.left), elaborate(form.right))
    if total := averages.as_sums(elaborate, form):
        return elaborate(total)
    with elaborate.within(_under(elaborate, form)):
        left = elaborate(form.left)
        right = left if form.left == form.right else elaborate(form.right)
    _require_randomness(elaborate)
    return Covariance(left, right)
