"""Where a scalar lies: as stated, or as its use shows."""

from __future__ import annotations

from dataclasses import replace

from derive.context import facts
from derive.context.facts import FactSource, Force
from derive.elaborate import clues
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.shapes import is_covariance, is_usual
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import all_names, find, is_plain, key_of, variables_of
from derive.terms import COUNTS, INTEGERS, NATURALS, ONE, POSITIVE, REALS, ZERO, Domain, Named, Term


def whole_number(elaborate: Elaborator, form: Form, domain: Domain = NATURALS) -> Term:
    """A form that is used as a size, a limit or an index, which shows its names to be integers."""
    for symbol in find(f.Symbol, form):
        if elaborate.local(symbol) is None:
            elaborate.inference.learn(clues.INTEGER, key_of(symbol), domain)
    term = elaborate(form)
    for part in term.walk() if elaborate.infers else ():
        if isinstance(part, Named) and not all(name.domain.integer for name in part.free):
            raise ReadingError(f"by its definition, {part.name} need not be a whole number", Reason.NEEDS_CONTEXT)
    return term


def learn_positive(elaborate: Elaborator, form: Form) -> None:
    """A name that stands alone under a logarithm or a root is positive; in `1 - p` there, p is below 1."""
    match form:
        case f.Symbol(name) if not name.is_capital or not elaborate.inference.peek(clues.MATRICES):
            elaborate.inference.note(clues.POSITIVE, key_of(form))
        case f.Add((f.ONE, f.Neg(f.Symbol() as symbol))):
            elaborate.inference.note(clues.BELOW_ONE, key_of(symbol))


def learn_harmonics(elaborate: Elaborator, angle: Form) -> None:
    """Nobody says that the n of `sin(nπ) = 0` is whole."""
    if conventions.PI not in all_names(elaborate.sides):
        return
    for count in find(f.Symbol, angle):
        is_free = is_plain(count) and count.name in conventions.HARMONICS and elaborate.local(count) is None
        is_open = is_free and not elaborate.scope.about(count, facts.Bounded) and not elaborate.definition_of(count)
        if is_open and elaborate.scope.is_used_as(count, facts.Use.SPOKEN):
            elaborate.record.tentative = True  # as "the wavenumber k" or "for n odd"
        elif is_open and elaborate.chooses(Choice.HARMONICS):
            elaborate.inference.learn(clues.INTEGER, key_of(count), NATURALS)
            elaborate.record.tentative |= not variables_of(elaborate.sides[1])  # cos(nπ) = 1 may be solved for n


def stated_domain(elaborate: Elaborator, symbol: f.Symbol) -> Domain:
    """One fact may say that it is whole, and another where it lies."""
    domain = REALS
    for fact in elaborate.said(symbol, facts.Bounded, Force.CURRENT):
        said = elaborate.use(fact)
        shows_integers = said.integer and fact.source is not FactSource.DIRECTIVE
        low, high = (
            end and (whole_number(elaborate, end) if shows_integers else elaborate(end))
            for end in (said.low, said.high)
        )
        if low and domain.low is None:
            domain = replace(domain, low=low, low_open=said.low_open)
        if high and domain.high is None:
            domain = replace(domain, high=high, high_open=said.high_open)
        domain = replace(domain, integer=domain.integer or said.integer)
    return domain


def unstated_domain(elaborate: Elaborator, symbol: f.Symbol) -> Domain:
    """The stated domain, narrowed by use and convention where it is silent."""
    key, domain, inference = key_of(symbol), stated_domain(elaborate, symbol), elaborate.inference
    if inference.shows(clues.COUNT, key) and (domain == INTEGERS or not domain.integer):
        return NATURALS if domain == POSITIVE else COUNTS
    if domain.integer:
        return domain
    is_scale = symbol.name.bare in conventions.SCALES and len({script.text for script in symbol.scripts}) < 2
    by_convention = (is_scale and is_usual(elaborate, symbol)) or is_covariance(elaborate, symbol)
    is_any_real = any(fact.property == facts.Bounded() for fact in elaborate.said(symbol, facts.Bounded, Force.CURRENT))
    if domain == REALS and is_any_real:
        return POSITIVE if elaborate.chooses(Choice.POSITIVE) else domain
    if domain == REALS and (
        by_convention or inference.shows(clues.POSITIVE, key) or elaborate.chooses(Choice.POSITIVE)
    ):
        domain = POSITIVE
    if domain.high is None and domain.low in (None, ZERO) and inference.shows(clues.BELOW_ONE, key):
        domain = replace(domain, high=ONE, high_open=True)
    return domain
