"""Expectations as sums against one joint law. That reads nested ones, and those that are set beside a density."""

from __future__ import annotations

from dataclasses import replace

from derive.context import facts
from derive.elaborate.densities import is_policy
from derive.elaborate.elaborator import Elaborator, elaborates
from derive.elaborate.laws import law_of, normal_shape
from derive.elaborate.randomness import is_averaged_alone
from derive.elaborate.shifts import WHOLE_LINE
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import names
from derive.forms.queries import (
    all_names,
    find,
    free_names,
    has,
    is_plain,
    label_of,
    names_in,
    operands,
    rewrite,
    spell,
)
from derive.terms import Expect, Term, Var

Moment = f.Expect | f.Covariance
_COEFFICIENTS = conventions.COEFFICIENTS - names("N e")  # these are often a count and an error
_P, _DENSITY = f.symbol("p"), f.symbol("f").name


def as_sums(elaborate: Elaborator, form: Moment) -> Form | None:
    """If the relation has a density or a condition, and this reading takes expectations so."""
    averages: list[Moment] = [*find(f.Expect, *elaborate.sides), *find(f.Covariance, *elaborate.sides)]
    densities = [call for call in find(f.Call, *elaborate.sides) if _is_density(call, averages)]
    has_capitals = not names_in(form).isdisjoint(conventions.RANDOM)
    meets_density = (densities and has_capitals) or _outcomes_named(form, densities)
    if not meets_density and not any(average.given for average in averages):
        return None
    if not elaborate.chooses(Choice.EXPECTATIONS_AS_INTEGRALS):
        return None
    named = rewrite(form, _as_name)
    elaborate.record.tentative |= named != form  # outside the expectations, Y(1) is still a function
    return _expanded(elaborate, named, densities)


def _outcomes_named(form: Moment, densities: list[f.Call]) -> list[f.Symbol]:
    """The x of `E_p[g(x)]`, where p(x) is the relation's only density."""
    if form.measure != spell(_P) or len({*densities}) != 1 or densities[0].function != _P or form.given:
        return []
    return list(filter(is_plain, densities[0].arguments)) if densities[0].outcomes == densities[0].arguments else []


def _as_name(part: Form) -> Form | None:
    """The potential outcome Y(1) is a random name of its own, to be summed over as any other."""
    if not isinstance(part, f.Call) or part.function.name not in conventions.PROCESSES:
        return None
    if not all(isinstance(argument, f.Number) for argument in part.arguments):
        raise ReadingError("a random function has no density to be summed against")
    return replace(part.function, name=part.function.name.labelled(f"({', '.join(map(label_of, part.arguments))})"))


def _is_density(call: f.Call, averages: list[Moment]) -> bool:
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
    named = _outcomes_named(form, densities)
    random = named or _random_in(elaborate, body, {*given.values()})
    values = {name: _value_of(name) for name in random}
    is_captured = any(value != name and value.name in free_names(form) for name, value in values.items())
    measures = {one.measure for side in elaborate.sides for one in operands(side) if isinstance(one, Moment)}
    names_them = sorted(form.measure.split(",")) == sorted(name.name.latex for name in random)
    names_them |= bool(named)
    if is_captured or (form.measure and not names_them and (len(measures) > 1 or len(form.measure.split(",")[0]) == 1)):
        raise ReadingError("it is not clear over which names an expectation runs", Reason.NEEDS_CONTEXT)
    body = rewrite(body, dict[Form, Form](values.items()).get)
    if values:
        body = f.Mul((_weight(list(values.values()), given, densities), body))
    for value in values.values():
        body = _total(elaborate, value, body)
    return body


def _value_of(name: f.Symbol) -> f.Symbol:
    """x for X, as the relation's own sums have it. Any other name stands for its own values."""
    is_letter = len(name.name.latex) == 1 and not name.scripts and name.name.latex.lower() not in "ijklmntc"
    return f.symbol(name.name.latex.lower()) if is_letter else name


def _condition(form: Form) -> tuple[Form, Form]:
    name, value = form.children if isinstance(form, f.Relation) and form.sign == "=" else (form, form)
    if not isinstance(name, f.Symbol):
        raise ReadingError("the condition of an expectation is not the value of a name")
    return name, value


def _random_in(elaborate: Elaborator, body: Form, fixed: set[Form]) -> list[f.Symbol]:
    """A name is a constant if it is a usual coefficient or stands outside too, and nothing says that it is random."""
    bound = {binder.variable for binder in find(f.Binder, body)}
    marks = {test.left for test in find(f.Relation, body)} - {test.right for test in find(f.Relation, body)}
    free = [name for name in dict.fromkeys(find(f.Symbol, body)) if name not in {*fixed, *bound, *marks}]
    outside = find(f.Symbol, *(rewrite(side, _without_average) for side in elaborate.sides))
    conditions = {
        _condition(part)[0]
        for side in elaborate.sides
        for one in operands(side)
        if isinstance(one, Moment)
        for part in one.given
    }

    def is_random(name: f.Symbol) -> bool:
        if elaborate.local(name) is not None or _is_constant(name):
            return False
        definitions = [found.property.value for found in elaborate.scope.definitions if found.subject == name]
        moves = any(names_in(value) & conventions.RANDOM and not isinstance(value, Moment) for value in definitions)
        is_said = name.name in conventions.RANDOM or name in conditions or elaborate.said(name, facts.Random)
        is_alone = is_averaged_alone(elaborate, name)
        is_statistic = is_alone and bool(name.name.accents)  # or E[Ŷ | W] = Ŷ would pass
        is_coefficient = name.name in _COEFFICIENTS and not is_alone
        return bool(moves or is_said or is_statistic) or not (name in outside or is_coefficient)

    return list(filter(is_random, free))


def _is_constant(symbol: f.Symbol) -> bool:
    """The residual e_i is none, and I_n is one."""
    return symbol.name in conventions.CONSTANTS and (
        not symbol.scripts or symbol.name.is_bold or symbol.name.is_capital
    )


def _without_average(form: Form) -> Form | None:
    return f.ZERO if isinstance(form, Moment) else None


def _weight(values: list[f.Symbol], given: dict[Form, Form], densities: list[f.Call]) -> Form:
    own = [call for call in densities if call.function.name == _DENSITY and list(call.arguments) == values]
    if own and not given:
        return own[0]
    conditions = [
        f.Relation("=", _value_of(name), value) for name, value in given.items() if isinstance(name, f.Symbol)
    ]
    marks = [f.Separator.COMMA] * (len(values) + len(conditions) - 1)
    marks[len(values) - 1 : len(values)] = [f.Separator.BAR] * bool(conditions)
    return f.Call(_P, (*(f.Relation("=", value, value) for value in values), *conditions), tuple(marks))


@elaborates(f.Average)
def average(elaborate: Elaborator, form: f.Average) -> Term:
    assert isinstance(letter := form.variable, f.Symbol)
    body = form.body
    match body:
        case f.Mul((f.Density(law), value)) if not has(value, f.Average, f.Expect, f.Covariance):
            drawn = law_of(elaborate, law)
            dims = normal_shape(drawn) if law.name == "Normal" else ()
            variable = elaborate.new_variable(Var(spell(letter) + "^*", dims, law=drawn))
            return Expect(elaborate.with_value(letter, variable, value))
        case f.Mul((f.Call() as density, value)):
            body = f.Mul((_in_full(elaborate, density) if form.is_bare else _normalised(density), value))
    elaborate.record.tentative = True  # its names may depend on each other in ways that they do not show
    return elaborate(_total(elaborate, letter, body))


def _in_full(elaborate: Elaborator, density: f.Call) -> f.Call:
    """After `a ∼ π`, the π(a | s) that the relation has."""
    law, calls = density.function, {*find(f.Call, *elaborate.sides)} - {density}
    calls = {call for call in calls if call.outcomes == density.arguments}
    alike = {call for call in calls if call.function == law}
    if not alike and law.name not in conventions.PROBABILITIES:  # the P(τ | θ) of τ ∼ π_θ
        chances = (call for call in calls if call.function.name in conventions.PROBABILITIES)
        alike = {call for call in chances if not names_in(law).isdisjoint(all_names(call.arguments[1:]))}
    return _normalised(alike.pop() if len(alike) == 1 else density)


def _normalised(density: f.Call) -> f.Call:
    """A law such as 𝒟 or μ_θ has a density, which depends on its parameters."""
    function = density.function
    if function.name in conventions.PROBABILITIES or is_policy(density):
        return density
    parameters = (f.Script(spell(part), part) for part in function.walk() if is_plain(part) and part != function)
    return replace(density, function=f.Symbol(_P.name, (f.Script(spell(function), None), *parameters)))


def _total(elaborate: Elaborator, value: f.Symbol, body: Form) -> Form:
    """As the relation itself runs over all the values of that letter."""
    for binder in find(f.Integral, *elaborate.sides):
        if binder.variable == value and (binder.low, binder.high) == WHOLE_LINE:
            return replace(binder, body=body)
    is_summed = any(binder.variable == value for binder in find(f.Sum, *elaborate.sides))
    return (f.Sum if is_summed else f.Integral)(value, body)
