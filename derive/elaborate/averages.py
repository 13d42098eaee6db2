"""Expectations as sums against one joint law. That reads nested ones, and those that are set beside a density."""

from __future__ import annotations

from dataclasses import replace

from derive.context import facts
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, free_names, has, is_plain, names_in, rewrite

Average = f.Expect | f.Covariance
_P, _DENSITY = f.symbol("p"), f.symbol("f").name
_WHOLE_LINE = (f.Neg(f.INFINITY), f.INFINITY)


def as_sums(elaborate: Elaborator, form: Average) -> Form | None:
    """If the relation has a density or a condition, and this reading takes expectations so."""
    averages: list[Average] = [*find(f.Expect, *elaborate.sides), *find(f.Covariance, *elaborate.sides)]
    densities = [call for call in find(f.Call, *elaborate.sides) if _is_density(call, averages)]
    if not (densities or any(average.given for average in averages)) or names_in(form).isdisjoint(conventions.RANDOM):
        return None
    return _expanded(elaborate, form, densities) if elaborate.chooses(Choice.EXPECTATIONS_AS_INTEGRALS) else None


def _is_density(call: f.Call, averages: list[Average]) -> bool:
    is_averaged = any(_DENSITY in names_in(average) for average in averages)
    return call.function.name in conventions.PROBABILITIES or (call.function.name == _DENSITY and not is_averaged)


def _expanded(elaborate: Elaborator, form: Form, densities: list[f.Call]) -> Form:
    """The innermost first, so that each leaves only its conditions to the one around it."""
    if isinstance(form, f.Covariance):
        left, right = (f.Expect(side, form.given, form.measure) for side in (form.left, form.right))
        form = f.less(replace(left, body=f.Mul((form.left, form.right))), f.Mul((left, right)))
    if not isinstance(form, f.Expect):
        return form.map(lambda child: _expanded(elaborate, child, densities))
    given = dict(map(_condition, form.given))
    body = rewrite(_expanded(elaborate, form.body, densities), given.get)
    random = _random_in(elaborate, body, {*given.values()})
    values = {name: _value_of(name) for name in random}
    is_captured = any(value.name in free_names(form) for value in values.values())
    if is_captured or (form.measure and sorted(form.measure.split(",")) != sorted(name.name.latex for name in random)):
        raise ReadingError("it is not clear over which names an expectation runs", Reason.NEEDS_CONTEXT)
    body = rewrite(body, dict[Form, Form](values.items()).get)
    if values:
        body = f.Mul((_weight(list(values.values()), given, densities), body))
    for value in values.values():
        body = _total(elaborate, value, body)
    return body


def _value_of(name: f.Symbol) -> f.Symbol:
    return f.symbol(name.name.latex.lower())


def _condition(form: Form) -> tuple[Form, Form]:
    name, value = form.children if isinstance(form, f.Relation) and form.sign == "=" else (form, form)
    if not is_plain(name) or name.name not in conventions.RANDOM:
        raise ReadingError("the condition of an expectation is not the value of one random name")
    return name, value


def _random_in(elaborate: Elaborator, body: Form, fixed: set[Form]) -> list[f.Symbol]:
    """Every other name must surely be a constant."""
    free = [name for name in dict.fromkeys(find(f.Symbol, body)) if name.name in free_names(body) and name not in fixed]
    random = [name for name in free if is_plain(name) and name.name in conventions.RANDOM]
    for name in set(free) - set(random):
        values = [found.property.value for found in elaborate.scope.definitions if found.subject == name]
        moves = any(names_in(value) & conventions.RANDOM and not isinstance(value, Average) for value in values)
        is_constant = name.name in conventions.COEFFICIENTS or name.name.latex in "xyzuvw" or elaborate.local(name)
        if moves or not is_constant or elaborate.said(name, facts.Random):
            raise ReadingError("it is not clear which names are random", Reason.NEEDS_CONTEXT)
    return random


def _weight(values: list[f.Symbol], given: dict[Form, Form], densities: list[f.Call]) -> Form:
    own = [call for call in densities if call.function.name == _DENSITY and list(call.arguments) == values]
    if own and not given:
        return own[0]
    conditions = [f.Relation("=", _value_of(name), value) for name, value in given.items() if is_plain(name)]
    marks = [f.Separator.COMMA] * (len(values) + len(conditions) - 1)
    marks[len(values) - 1 : len(values)] = [f.Separator.BAR] * bool(conditions)
    return f.Call(_P, (*values, *conditions), tuple(marks))


def _total(elaborate: Elaborator, value: f.Symbol, body: Form) -> Form:
    """As the relation itself runs over all the values of that letter."""
    for binder in find(f.Integral, *elaborate.sides):
        if binder.variable == value and (binder.low, binder.high) == _WHOLE_LINE:
            return replace(binder, body=body)
    return (f.Integral if any(has(side, f.Integral) for side in elaborate.sides) else f.Sum)(value, body)
