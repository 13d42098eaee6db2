"""Names that are functions of others, though they are written without arguments."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

from derive.context import facts
from derive.context.facts import Force
from derive.context.matching import Definition, bind
from derive.elaborate import clues
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.inference import Clue
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Name, names
from derive.forms.notation.derivatives import POSITION
from derive.forms.queries import (
    find,
    free_names,
    has,
    head_symbol,
    key_of,
    names_in,
    operands,
    rewrite,
    spell,
    variables_of,
)


class Rate(NamedTuple):
    name: f.Symbol
    by: f.Symbol
    partial: bool


_RATES = Clue[frozenset[Rate]]("the derivatives of bare names")
_INSIDE = Clue[frozenset[Rate]]("the names within the other derivatives")
_PATH, _DIFFERENTIALS = f.symbol(r"\mathrm{\tau}"), names(r"d \mathrm{d} \delta")

_CHANGE, _VARIATION = f.symbol(r"\Delta"), f.symbol(r"\delta")

Graph = dict[f.Symbol, set[f.Symbol]]  # what each name depends on


def latest_definition(elaborate: Elaborator, form: f.Symbol) -> Definition | None:
    current = (found for found in elaborate.scope.definitions if found.force >= Force.CURRENT)
    return next((found for found in current if bind(found, form) is not None), None)


def observe(elaborate: Elaborator, body: Form, by: list[f.Symbol], partial: bool) -> None:
    """Note what a derivative shows."""
    is_bare = isinstance(body, f.Symbol) and not elaborate.definition_of(body)
    for place in by:
        elaborate.inference.collect(clues.VARYING, None, place)
        calls = (call for call in find(f.Call, body) if partial and place in call.arguments)
        fixed = {argument for call in calls for argument in call.arguments}  # as y is in ∂f(x, y)/∂x
        for name in (name for name in find(f.Symbol, body) if elaborate.local(name) is None and name not in fixed):
            for clue in [_RATES] * (is_bare and name.name != place.name) + [_INSIDE] * (
                not is_bare or len(set(by)) > 1
            ):
                elaborate.inference.collect(clue, None, Rate(name, place, partial))


def varies(elaborate: Elaborator, script: f.Script) -> bool:
    """The θ of `p_θ(x)` is an argument, where it is bound or the relation differentiates by it or by its entries."""
    varying = elaborate.inference.get(clues.VARYING) or frozenset()
    letters = {symbol.name.unbolded for symbol in varying} - conventions.INDICES
    symbols = find(f.Symbol, script.value) if script.value else []
    return any(s in varying or elaborate.local(s) or (not s.scripts and s.name.unbolded in letters) for s in symbols)


def arguments_of(elaborate: Elaborator, form: f.Symbol) -> list[f.Symbol]:
    """What the name is a function of, as far as the relation differentiates or integrates by that."""
    varying = elaborate.inference.get(clues.VARYING) or frozenset()
    if varying and (shown := _shown_arguments(elaborate, form)):
        return sorted(shown, key=spell)
    if not varying or form in varying:
        return []
    if all(name.name.bare in conventions.FITTED for name in varying) and _is_observed(elaborate, form):
        elaborate.record.notes[f"the data {spell(form)} are held fixed"] = None
        return []
    if not elaborate.definition_of(form) and elaborate.believes(form, facts.Varies, Force.CURRENT):
        elaborate.record.tentative = True  # it may vary with something else
        return sorted(varying, key=spell)
    own = set(map(key_of, _defined_by(elaborate, form, {form})))
    arguments = sorted((name for name in varying if key_of(name) in own), key=spell)
    return arguments if arguments and not elaborate.chooses(Choice.HELD_FIXED) else []


def _is_observed(elaborate: Elaborator, form: f.Symbol) -> bool:
    """`y = Xβ + ε` is a model of the data, which stay as they are while β is fitted."""
    model = latest_definition(elaborate, form) if form.name.bare in conventions.RESPONSES else None
    terms = model.property.value.children if model and isinstance(model.property.value, f.Add) else ()
    has_noise = any(isinstance(term, f.Symbol) and term.name.bare in conventions.NOISES for term in terms)
    is_plain_name = not form.name.accents
    return has_noise and is_plain_name and all(rate.name != form for rate in elaborate.inference.get(_RATES) or ())


def _defined_by(elaborate: Elaborator, form: f.Symbol, seen: set[f.Symbol]) -> Iterator[f.Symbol]:
    """After `y = x^2`, y depends on x."""
    for fact in elaborate.said(form, facts.DependsOn, Force.CURRENT):
        yield from fact.property.variables
    for bare in (found for found in elaborate.scope.definitions_of(form) if found.property.implied):
        if isinstance(call := bare.property.value, f.Call) and call.function == form:  # and so it does after y(x) = x^2
            elaborate.record.tentative = True
            yield from find(f.Symbol, *call.arguments)
    if (definition := latest_definition(elaborate, form)) and not definition.property.special:
        value = definition.property.value
        for used in find(f.Symbol, value):
            if used not in seen and used.name in free_names(value):
                seen.add(used)
                yield used
                yield from _defined_by(elaborate, used, seen)


def is_dependent(elaborate: Elaborator, name: f.Symbol) -> bool:
    return any(map(variables_of, _defined_by(elaborate, name, {name})))


def _graph(elaborate: Elaborator) -> Graph:
    """Empty unless the relation applies a rule of calculus. In a differential equation each derivative is a number."""
    rates, inside = (elaborate.inference.get(clue) or frozenset() for clue in (_RATES, _INSIDE))
    graph: Graph = {}
    if implicit_slopes(elaborate.sides):
        return graph
    for rate in rates:
        graph.setdefault(rate.name, set()).add(rate.by)
    for middle in {rate.by for rate in rates}:  # after z = Wx + b, a derivative by x passes through z
        sources = set(_defined_by(elaborate, middle, {middle}))
        if earlier := {rate.by for rate in rates if rate.by in sources and middle in graph[rate.name]}:
            graph.setdefault(middle, set()).update(earlier)
    is_chained = any(_reached(graph, middle) & own for own in graph.values() for middle in own)
    if not rates or not (inside or is_chained) or any(name in _reached(graph, name) for name in graph):
        return {}
    coordinates, functions = {rate.by for rate in rates | inside}, set(graph)
    for rate in inside:
        varies = rate.name in functions or elaborate.said(rate.name, facts.Varies, Force.CURRENT)
        if rate.name not in coordinates and (varies or not _is_constant(rate, rates)):
            graph.setdefault(rate.name, set()).add(rate.by)
    return graph


@functools.lru_cache(maxsize=64)
def implicit_slopes(sides: tuple[Form, ...]) -> dict[f.Derivative, Form]:
    """dy/dx with its value where F(x, y) is constant, if the relation divides ∂F/∂x by ∂F/∂y.

    The ∂F do not cancel, since each holds the other variable fixed.
    """
    rates = [rate for rate in find(f.Derivative, *sides) if len(rate.by) == 1]
    divisors = [part.denominator for part in find(f.Div, *sides)]
    divisors += [part.base for part in find(f.Pow, *sides) if part.exponent == f.MINUS_ONE]
    return {
        slope: f.Neg(f.Mul((f.Pow(below, f.MINUS_ONE), above)))
        for below in rates
        if below.partial and below in divisors
        for slope, above in product(rates, rates)
        if (slope.body,) == below.by and above == replace(below, by=slope.by)
    }


def _is_constant(silent: Rate, rates: frozenset[Rate]) -> bool:
    """With too many constants, a product rule that has lost a term would pass."""
    name = silent.name.name
    if silent.by != POSITION and name.bare in conventions.LINEAR_MAPS:
        return not any(rate.name.name.is_capital and rate.name.name not in conventions.OBJECTIVES for rate in rates)
    is_coordinate = silent.partial and silent.by != POSITION and name.bare in conventions.VARIABLES
    return name in conventions.COEFFICIENTS | conventions.CONSTANTS or (
        is_coordinate and name not in conventions.FIELDS
    )


def _reached(graph: Graph, name: f.Symbol) -> set[f.Symbol]:
    found = set(graph.get(name, ()))
    while more := {further for near in found for further in graph.get(near, ())} - found:
        found |= more
    return found


def _shown_arguments(elaborate: Elaborator, form: f.Symbol) -> set[f.Symbol]:
    """In `dy/dx = dy/du du/dx`, y depends on x through u alone, unless its definition or a ∂ shows more."""
    graph, rates = _graph(elaborate), elaborate.inference.peek(_RATES) or frozenset()
    if form not in graph:
        return set()
    own = graph[form]
    middle = {name for name in own if _reached(graph, name) & own}
    direct = {by for by in own if {Rate(form, by, True), Rate(form, by, False)} <= rates}
    if latest_definition(elaborate, form) or not middle.isdisjoint(_defined_by(elaborate, form, {form})):
        direct |= own.intersection(_defined_by(elaborate, form, {form, *middle}))
    if any(middle & listed and not listed <= own for listed in _listed_arguments(elaborate, form)):
        direct |= own  # its other arguments may change too
    arguments = own.difference(*(_reached(graph, name) for name in middle)) | direct
    how = "varies" if arguments == {_PATH} else f"is a function of {', '.join(sorted(map(spell, arguments)))} alone"
    elaborate.record.notes[f"{spell(form)} {how}"] = None
    # Whether a name whose own derivative does not show is a constant is only a guess.
    silent = {rate.name for rate in elaborate.inference.peek(_INSIDE) or ()}.difference(*(rate[:2] for rate in rates))
    elaborate.record.tentative |= any(name.name not in conventions.COEFFICIENTS for name in silent)
    return arguments


def _listed_arguments(elaborate: Elaborator, form: f.Symbol) -> Iterator[Set[Form]]:
    heads = (found.subject for found in elaborate.scope.definitions)
    yield from ({*head.arguments} for head in heads if isinstance(head, f.Call) and head.function == form)
    for value in (found.property.value for found in elaborate.scope.definitions_of(form)):  # w = f(x(t), y(t))
        yield {*filter(None, map(head_symbol, value.arguments))} if isinstance(value, f.Call) else set()
    yield from ({*fact.property.variables} for fact in elaborate.said(form, facts.DependsOn, Force.CURRENT))
    for earlier in elaborate.scope.definitions:  # a chain rule with several paths shows them too
        if isinstance(paths := earlier.property.value, f.Add) and earlier.force >= Force.CURRENT:
            yield {by for rate in find(f.Derivative, paths) if rate.body == form for by in rate.by if by}


def along_path(elaborate: Elaborator, left: Form, right: Form) -> tuple[Form, Form]:
    """`du = 2x dx` holds if the rates agree along any path."""
    if _CHANGE.name in (present := names_in(left) | names_in(right)):
        changes = (
            rewrite(left, functools.partial(_as_change, present)),
            rewrite(right, functools.partial(_as_change, present)),
        )
        has_steps = any(name.letter.startswith(r"\Delta ") for name in present)
        if changes != (left, right) and has_steps and elaborate.infers:
            elaborate.record.presumed.add(Choice.DIFFERENCES)
            elaborate.record.tentative = True
            return changes
    if not all(map(_has_differential, (left, right))):
        return left, right
    if _VARIATION.name in present and _VARIATION not in find(f.Symbol, left, right):
        return left, right  # it has a bracket wherever it stands, as an impulse does
    sides = rewrite(left, _as_rate), rewrite(right, _as_rate)
    both = sides[0] != left and sides[1] != right and not any(has(side, f.Integral) for side in sides)
    if both and elaborate.scope.speaks_of(facts.Topic.RANDOM_CHANGES):
        raise ReadingError("its differentials may be random, and then obey no chain rule", Reason.UNMODELLED)
    elaborate.record.tentative |= both and _VARIATION.name in present  # δh may as well be a gradient
    is_of_formula = isinstance(sides[0], f.Derivative) and elaborate.definition_of(sides[0].body)  # dF, for F = U - TS
    if both and elaborate.infers and (is_of_formula or any(map(_is_of_product, operands(left, right)))):
        elaborate.record.presumed.add(Choice.DIFFERENTIALS)
        return sides
    return sides if both and elaborate.chooses(Choice.DIFFERENTIALS) else (left, right)


def _is_of_product(form: Form) -> bool:
    """`d(PV)`: nobody sets a product in brackets after the number d."""
    match form:
        case f.Call(f.Symbol(mark, ()), (f.Mul(),)) | f.Mul((f.Symbol(mark, ()), f.Mul())):
            return mark in _DIFFERENTIALS
    return False


def _as_change(present: Set[Name], form: Form) -> Form | None:
    """`Δ(xy)` is (x + Δx)(y + Δy) - xy."""

    def changed(part: Form) -> Form | None:
        if not isinstance(part, f.Symbol):
            return None
        step = f.Symbol(part.name.with_letter(rf"\Delta {part.name.letter}"), part.scripts)
        is_constant = part.name.bare in conventions.COEFFICIENTS | conventions.CONSTANTS and step.name not in present
        return part if is_constant else f.Add((part, step))

    match form:
        case f.Call(mark, (inside,)) if mark == _CHANGE and not has(inside, f.Call, f.Binder):
            return f.less(rewrite(inside, changed), inside)
        case f.Mul((*before, mark, f.Add() | f.Mul() | f.Div() as inside)) if mark == _CHANGE:
            return f.product((*before, _as_change(present, f.Call(_CHANGE, (inside,))) or f.Mul((mark, inside))))
    return None


def by_chain_rule(elaborate: Elaborator, form: f.Binder) -> Form | None:
    """`Σ_j ∂L/∂y_j ∂y_j/∂x` is ∂L/∂x."""
    factors = form.body.factors if isinstance(form.body, f.Mul) and isinstance(form, f.Sum) else ()
    summed = [factor for factor in factors if not names_in(form.variable).isdisjoint(names_in(factor))]
    is_complete = form.low in (None, f.ONE, f.ZERO) and not isinstance(form.high, f.Number | f.Add)
    if len(summed) < 2 or not is_complete or any(name.is_bold for name in names_in(form.body)):
        return None
    whole = _end_to_end(summed) or _end_to_end(summed[::-1])
    if not whole or not names_in(form.variable).isdisjoint(names_in(whole)) or not elaborate.infers:
        return None
    rest = [whole if one is summed[0] else one for one in factors if one is summed[0] or one not in summed]
    rest = [one for one in rest if not isinstance(one, f.Times)]
    value = _end_to_end(rest) or f.product(rest)
    if value not in elaborate.sides and not elaborate.chooses(Choice.CHAIN_RULE):
        return None
    elaborate.record.presumed.add(Choice.CHAIN_RULE)
    elaborate.record.tentative = True
    return value


def _end_to_end(factors: Sequence[Form]) -> Form | None:
    """The one derivative that a row of them comes to, if each is by the name which the next differentiates."""
    rates = [factor for factor in factors if isinstance(factor, f.Derivative) and len(factor.by) == 1]
    are_linked = all(outer.by == (inner.body,) and isinstance(inner.body, f.Symbol) for outer, inner in pairwise(rates))
    is_row = len(rates) == len(factors) and are_linked
    return f.Derivative(rates[0].body, rates[-1].by, partial=rates[-1].partial) if is_row else None


def _has_differential(side: Form) -> bool:
    return any(name in _DIFFERENTIALS or name.letter.startswith(r"\mathrm{d} ") for name in names_in(side))


def _as_rate(form: Form) -> Form | None:
    match form:
        case f.Call(f.Symbol(mark, ()), (inside,)) if mark in _DIFFERENTIALS:
            return f.Derivative(inside, (_PATH,), partial=False)
        case f.Symbol(name, scripts) if name.letter.startswith(r"\mathrm{d} "):
            return f.Derivative(
                f.Symbol(name.with_letter(name.letter.partition(" ")[2]), scripts), (_PATH,), partial=False
            )
        case f.Mul((*before, f.Symbol(mark, ()) as d, last)) if mark in _DIFFERENTIALS:
            return f.product((*before, rewrite(f.Call(d, (last,)), _as_rate)))
    return None
