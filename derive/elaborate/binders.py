"""Sums, products, integrals and limits."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.context import facts
from derive.context.facts import FactSource
from derive.context.matching import index_places
from derive.elaborate import clues, dependence, shifts, signals
from derive.elaborate.clues import Rank
from derive.elaborate.domains import whole_number
from derive.elaborate.elaborator import Elaborator, elaborates
from derive.elaborate.limits import counts_steps
from derive.elaborate.measures import EXHAUSTS, Measure, as_member, size_of_set
from derive.elaborate.variables import as_if_free
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.queries import all_names, bound_by, find, free_names, has, key_of, label_of, spell, variables_of
from derive.terms import (
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    ONE,
    POSITIVE,
    REALS,
    TWO,
    ZERO,
    Cases,
    Domain,
    Integral,
    Limit,
    Member,
    Num,
    Product,
    Relation,
    Sum,
    Term,
    Var,
    add,
    apply,
    index,
    matrix_shape,
    mul,
    neg,
    power,
    sub,
    to_latex,
)
from derive.terms.models import at_end
from derive.terms.shapes import require_same, require_scalar

Limits = tuple[Term, Term]
_SUPPORTS = ((MINUS_INFINITY, INFINITY), (ZERO, INFINITY), (ZERO, ONE))


def _letter(variable: Form | None, of: str) -> f.Symbol:
    if not isinstance(variable, f.Symbol):
        raise ReadingError(f"the variable of {of} is not a name")
    return variable


@elaborates(f.Sum, f.Product)
def sum_or_product(elaborate: Elaborator, form: f.Sum | f.Product) -> Term:
    body, kind = form.body, Sum if isinstance(form, f.Sum) else Product
    if isinstance(form.variable, f.Table) and form.region and elaborate.infers:
        return _over_pairs(elaborate, form, form.region.text, kind)
    letter = _letter(form.variable, "a sum")
    elaborate.record.tentative |= bool(form.region and form.region.is_unclear)
    if simpler := signals.sifted(elaborate, form) or dependence.by_chain_rule(elaborate, form):
        return elaborate(simpler)
    match form.region.members if form.region else ():
        case (f.Stack() as run,) if run.variable == run.body:  # {1, ..., n}
            form = replace(form, low=run.low, high=run.high, region=None)
        case (_, *_) as members:
            terms = [elaborate.with_value(letter, elaborate(member), body) for member in members]
            return add(*terms) if kind is Sum else mul(*terms)
    if form.low and form.high:
        low, high = _stated_limits(elaborate, form, form.low, form.high)
        if (form.low, form.high) == shifts.WHOLE_LINE and kind is Sum and high != INFINITY:
            body = shifts.centred(elaborate, form)
    elif not form.region and (declared := _declared_range(elaborate, letter, body)):
        low, high = elaborate(form.low or declared[0]), elaborate(declared[1])
    elif not elaborate.infers:
        raise ReadingError("a sum has no limits")
    elif isinstance(extent := _implied_range(elaborate, letter, form), Measure):
        return extent.total(elaborate, lambda point: elaborate.with_value(letter, point, body), kind)
    else:
        low, high = extent
    counter = elaborate.new_variable(index(spell(letter)))
    elaborate.limits[counter] = (low, high)
    value = elaborate.with_value(letter, counter, body)
    subset = _proper_subset(elaborate, form.region, letter) or ""
    return kind(counter, as_member(elaborate, subset, counter, value, kind), low, high)


def _over_pairs(elaborate: Elaborator, form: f.Binder, where: str, kind: type[Sum | Product]) -> Term:
    """In `(x, y) \\in D` the letters vary together."""
    counter, values = elaborate.new_variable(index("k")), dict[Form, Term]()
    for place, part in enumerate(bound_by(form), 1):
        like = as_if_free(elaborate, _letter(part, "a sum"))
        points = Measure.over(elaborate, f"{where}, {place}", like, weighted=False, is_everything=False).points
        values[part] = Member(points, (counter,))
    with elaborate.within(elaborate.binding(values)):
        return kind(counter, elaborate(form.body), ONE, size_of_set(elaborate, where))


def _may_stand_in(elaborate: Elaborator, form: f.Binder) -> bool:
    """Whether a closed integral or series converges is ours to find out, and not to assume."""
    is_closed = not variables_of(form) and not has(form, f.Call)
    return elaborate.infers and not is_closed


def _stated_limits(elaborate: Elaborator, form: f.Binder, first: Form, last: Form) -> Limits:
    low, high = whole_number(elaborate, first, INTEGERS), whole_number(elaborate, last)
    elaborate.record.tentative |= isinstance(last, f.Div | f.Add) and has(last, f.Div) and not has(last, f.Apply)  # N/2
    if not (low.free | high.free) & elaborate.limits.keys():
        elaborate.inference.learn(clues.LIMITS, form.variable, (low, high))
    is_bottomless = first == shifts.WHOLE_LINE[0] and last in (f.INFINITY, f.MINUS_ONE, f.ZERO)
    if (high == INFINITY or is_bottomless) and _may_stand_in(elaborate, form) and _is_truncated(elaborate, form):
        elaborate.record.presumed.add(Choice.FINITE_SUMS)
        end = elaborate.inference.size(INFINITY, "K_0")
        if is_bottomless:
            elaborate.record.tentative = True  # the signals may vanish before 0
            return neg(end), end if high == INFINITY else high
        return shifts.aligned(form, low, end) if Choice.SHIFTED in elaborate.choices else (low, end)
    return low, high


def _declared_range(elaborate: Elaborator, letter: f.Symbol, body: Form) -> tuple[Form, Form] | None:
    """The range that a directive gives to the place where the body uses this index."""
    for symbol in find(f.Symbol, body):
        for place in (place for place, script in enumerate(symbol.scripts) if script.value == letter):
            for fact in elaborate.scope.about(symbol, facts.Numbered):
                if fact.source is FactSource.DIRECTIVE and place in (index_places(fact, symbol) or ()):
                    assert isinstance(fact.subject, f.Symbol)
                    own = fact.subject.scripts[place].value
                    return next((low, high) for counter, low, high in fact.property.ranges if counter == own)
            whole = elaborate.scope.declaration(f.Symbol(symbol.name))
            if whole and len(whole.property.forms) > place:
                return f.ONE, whole.property.forms[place]
    return None


def _proper_subset(elaborate: Elaborator, region: f.Region | None, letter: f.Symbol) -> str | None:
    """The name of a region, unless it is all that its variable can be, as 𝒳 is for x."""
    if region is None or region.is_whole_space:
        return None
    own = re.sub("[a-z]", lambda initial: initial[0].upper(), letter.name.letter, count=1)  # X for x, and Θ for θ
    said = elaborate.scope.about(f.symbol(region.text), facts.Unmodelled)
    is_part = any(fact.property.gap is facts.Gap.PROPERTY for fact in said)  # "a credible region"
    is_all = region.text in (spell(letter), own, rf"\mathcal{{{own}}}", r"\Omega") and not is_part
    return None if is_all else region.text


def _implied_range(elaborate: Elaborator, letter: f.Symbol, form: f.Binder) -> Measure | Limits:
    """A sum without limits runs as another over the same letter does, or over a finite set of any size."""
    inference, subset = elaborate.inference, _proper_subset(elaborate, form.region, letter)
    # Indices in one place of one letter, as in x_i x_j, run over the same set.
    for symbol in find(f.Symbol, form.body):
        for place in (place for place, script in enumerate(symbol.scripts) if script.value == letter):
            inference.learn(clues.INDEX_OF, (symbol.name, place), letter)
            if (other := inference.get(clues.INDEX_OF, (symbol.name, place))) and other != letter:
                inference.learn(clues.RUNS_AS, letter, other)
    like = _letter(inference.get(clues.RUNS_AS, letter) or letter, "a sum")
    limits = None if subset else inference.get(clues.LIMITS, letter) or inference.get(clues.LIMITS, like)
    if subset:
        inference.learn(clues.REGION, letter, subset)
    elif (named := inference.get(clues.REGION, like)) and elaborate.chooses(Choice.ONE_REGION):
        subset = named
    where = subset or spell(like)
    in_script = letter.name in all_names(part for part in form.body.walk() if isinstance(part, f.Script))
    if not limits and letter.name not in conventions.INDICES and not in_script:
        if form.low and form.low not in (f.ZERO, f.ONE):  # `x = g(y)` below the sign picks some values of x
            subset = where = f"{where} = {label_of(form.low)}"
        return Measure.over(elaborate, where, as_if_free(elaborate, letter), weighted=False, is_everything=not subset)
    low, high = limits or (ONE, size_of_set(elaborate, where))
    is_reindexed = any(other.variable != letter for other in find(f.Sum, *elaborate.sides))
    elaborate.record.tentative |= not limits and not in_script and is_reindexed  # its values show, and we guess them
    return (whole_number(elaborate, form.low, INTEGERS) if form.low else low), high


@elaborates(f.Integral)
def integral(elaborate: Elaborator, form: f.Integral) -> Term:
    if simpler := signals.sifted(elaborate, form):
        return elaborate(simpler)
    match form:
        case f.Integral(f.Pow(f.Symbol() as root, f.TWO), region=None) if _takes_all_variances(elaborate, form):
            return _over_variances(elaborate, form, root)
        case f.Integral(f.Pow(f.Symbol() as root, f.TWO), body, Form() as first, Form() as last):
            square = elaborate.new_variable(Var("v"))
            inside = elaborate.with_value(root, apply("sqrt", square), body)
            return Integral(square, inside, elaborate(first), elaborate(last))
    letter = _letter(form.variable, "an integral")
    elaborate.inference.learn(clues.INTEGRATED, None, letter)
    elaborate.inference.collect(clues.VARYING, None, letter)
    like = as_if_free(elaborate, letter)
    dims = _stated_space(elaborate, letter, like, form.region)
    low, high = (elaborate(form.low), elaborate(form.high)) if form.low and form.high else (MINUS_INFINITY, INFINITY)
    for end in (low, high):
        require_scalar(end, "a limit of an integral")
    is_bounded = bool(form.high or (form.region and form.region.is_whole_space))
    if not is_bounded and not elaborate.infers:
        raise ReadingError("an integral has no limits")
    subset = None if is_bounded else _proper_subset(elaborate, form.region, letter) or (form.low and repr(form.low))
    # Limits that change with a bound name, or with the variable of a derivative, add terms of their own.
    ends = low.free | high.free
    varying = {spell(name) for name in elaborate.inference.get(clues.VARYING) or ()}
    moves = any(part.free & ends for part in elaborate.here.bound.values()) or any(end.name in varying for end in ends)
    is_whole = (
        is_bounded and (low, high) in _SUPPORTS and _is_over_density(form) and elaborate.chooses(Choice.PARTITION)
    )
    if is_bounded:
        stands_in = not moves and _may_stand_in(elaborate, form) and (is_whole or _is_truncated(elaborate, form))
    else:
        stands_in = bool(subset) or not elaborate.chooses(Choice.WHOLE_SPACE)
    adjoins = is_bounded and not dims and _meets_other_ranges(elaborate) and elaborate.chooses(Choice.ADJACENT_RANGES)
    elaborate.record.tentative |= _is_worked_out_over_region(elaborate, form)
    if stands_in:
        elaborate.record.presumed.add(Choice.FINITE_SUMS)
        # Two variables may be tied by a substitution that we missed.
        elaborate.record.tentative |= _changes_variable(elaborate) or bool(form.region and form.region.is_unclear)
        elaborate.record.tentative |= not form.low and any(letter.name in free_names(side) for side in elaborate.sides)
        if adjoins:
            return _over_part_of_line(elaborate, form, letter, like, (low, high))
        measure = _stand_in(elaborate, like, (low, high) if is_bounded and not is_whole else None, subset or None)
        body = shifts.centred(elaborate, form) if (form.low, form.high) == shifts.WHOLE_LINE else form.body
        return measure.total(elaborate, lambda point: elaborate.with_value(letter, point, body))
    if dims and (dims[1] != ONE or (low, high) != (MINUS_INFINITY, INFINITY)):
        require_same(dims, (dims[0], ONE) if dims[1] != ONE else (), "integrate over an interval")
    bound = elaborate.new_variable(Var(spell(letter), dims))
    return Integral(bound, elaborate.with_value(letter, bound, form.body), low, high)


def _takes_all_variances(elaborate: Elaborator, form: f.Integral) -> bool:
    if (form.low, form.high) != (f.ZERO, f.INFINITY):
        return not form.high and elaborate.infers
    is_marginal = _is_over_density(form) and elaborate.chooses(Choice.PARTITION)
    return _may_stand_in(elaborate, form) and (is_marginal or _is_truncated(elaborate, form))


def _over_variances(elaborate: Elaborator, form: f.Integral, root: f.Symbol) -> Term:
    elaborate.record.presumed.add(Choice.FINITE_SUMS)
    elaborate.record.tentative |= _changes_variable(elaborate)
    elaborate.inference.collect(clues.VARYING, None, root)
    like = Var(f"{spell(root)}^2", domain=POSITIVE)
    measure = Measure.over(elaborate, like.name, like, weighted=True, is_everything=True)

    def at(point: Term) -> Term:
        elaborate.inference.learn(EXHAUSTS, power(apply("sqrt", point), TWO), measure)
        return elaborate.with_value(root, apply("sqrt", point), form.body)

    return measure.total(elaborate, at)


def _meets_other_ranges(elaborate: Elaborator) -> bool:
    """The ends must be letters or 0: few of the points that are tried would fall between 100 and 101."""
    ranges = {(part.low, part.high) for part in find(f.Integral, *elaborate.sides)}
    ends = {end.operand if isinstance(end, f.Neg) else end for pair in ranges for end in pair}
    return len(ranges) > 1 and f.INFINITY in ends and all(isinstance(end, f.Symbol) or end == f.ZERO for end in ends)


def _over_part_of_line(elaborate: Elaborator, form: f.Integral, letter: f.Symbol, like: Var, ends: Limits) -> Term:
    elaborate.record.tentative = True

    def is_below(point: Term, end: Term) -> Term:
        if end in (MINUS_INFINITY, INFINITY):
            return ONE if end == INFINITY else ZERO
        return Cases(((Relation("<", point, end),), ()), (ONE, ZERO))

    def at(point: Term) -> Term:
        inside = sub(is_below(point, ends[1]), is_below(point, ends[0]))
        return mul(inside, elaborate.with_value(letter, point, form.body))

    return _stand_in(elaborate, replace(like, domain=REALS), (MINUS_INFINITY, INFINITY), None).total(elaborate, at)


def _is_over_density(form: f.Binder) -> bool:
    densities = conventions.PROBABILITIES | conventions.DENSITIES | {conventions.PI}
    return any(call.function.name.with_labels() in densities and call.arguments[1:] for call in find(f.Call, form.body))


def _is_truncated(elaborate: Elaborator, form: f.Binder) -> bool:
    """Whether a finite sum stands in for it. Some other choices need that."""
    needing = {
        Choice.EXPECTATIONS_AS_INTEGRALS,
        Choice.PARTITION,
        Choice.SHIFTED,
        Choice.SIGNALS,
        Choice.ADJACENT_RANGES,
    }
    if shifts.offset(form) is not None:
        elaborate.chooses(Choice.SHIFTED)
    return bool(needing & elaborate.choices) or elaborate.chooses(Choice.FINITE_SUMS)


def _is_worked_out_over_region(elaborate: Elaborator, form: f.Integral) -> bool:
    """The author knows which set D is, and has used that on the side that no longer names it."""
    regions = ({part.region for part in find(f.Integral, side)} for side in elaborate.sides)
    is_chance = not all_names([form.body]).isdisjoint(conventions.PROBABILITIES)
    is_named = form.region and form.region.text and not form.region.is_whole_space
    return bool(is_named) and not is_chance and any(form.region not in found for found in regions)


def _changes_variable(elaborate: Elaborator) -> bool:
    left, right = ({part.variable for part in find(f.Integral, side)} for side in elaborate.sides)
    return bool(left and right) and left.isdisjoint(right)


def _stated_space(elaborate: Elaborator, letter: f.Symbol, like: Var, region: f.Region | None) -> tuple[Term, ...]:
    if not region or not region.dimension:
        return like.dims
    stated = matrix_shape(whole_number(elaborate, region.dimension), ONE)
    if not elaborate.infers and not elaborate.scope.declaration(letter):
        return stated
    if stated and not like.dims and elaborate.infers:
        elaborate.inference.get(clues.RANK, key_of(letter))
        elaborate.inference.learn(clues.RANK, key_of(letter), Rank.VECTOR)
    require_same(like.dims, stated, "match")
    return like.dims


def _stand_in(elaborate: Elaborator, like: Var, limits: Limits | None, subset: str | None) -> Measure:
    """Integrals share their points if they have the same limits or region, or neither and the same variable."""
    if limits and like.domain == REALS:
        low, high = (end if isinstance(end, Num) else None for end in limits)
        like = replace(like, domain=Domain(False, low, high, True, True))
    where = ", ".join(map(to_latex, limits)) if limits else subset or like.name
    is_everything = limits == (MINUS_INFINITY, INFINITY) if limits else not subset
    return Measure.over(elaborate, where, like, weighted=True, is_everything=is_everything)


@elaborates(f.Limit)
def limit(elaborate: Elaborator, form: f.Limit) -> Term:
    match form.variable:
        case f.Pow(f.Symbol() as root, f.TWO):
            square, target = elaborate.new_variable(Var("v")), elaborate(form.point)
            inside = elaborate.with_value(root, apply("sqrt", square), form.body)
            return Limit(square, inside, target, "+" if form.point == f.ZERO else form.side)
    letter, target = _letter(form.variable, "a limit"), elaborate(form.point)
    bound = elaborate.new_variable(
        Var(spell(letter), domain=INTEGERS if target == INFINITY and counts_steps(form) else REALS)
    )
    elaborate.inference.collect(clues.VARYING, None, letter)
    value = elaborate.with_value(letter, bound, form.body)
    if bound not in value.free and elaborate.infers:
        raise ReadingError("a limit is taken of something that does not show its variable")
    return Limit(bound, value, target, form.side)


@elaborates(f.Evaluated)
def evaluated(elaborate: Elaborator, form: f.Evaluated) -> Term:
    integrals = find(f.Integral, *elaborate.sides, *elaborate.rows_above)
    integrated = [found.variable for found in integrals if (found.low, found.high) == (form.low, form.high)]
    usual = (elaborate.inference.get(clues.INTEGRATED), *integrated, *map(f.Symbol, conventions.VARIABLES))
    # The u of [u u_x] beside ∫ u u_{xx} dx is a function of x.
    integrands = find(f.Symbol, *(found.body for found in integrals if found.variable in integrated))
    shown = set(find(f.Symbol, form.body)) - ({*integrands} - {*integrated})
    free = {name for name in shown if variables_of(name)} - {*find(f.Symbol, *filter(None, (form.low, form.high)))}
    only = next(iter(free)) if len(free) == 1 and form.high else None
    letter = form.variable or next((name for name in usual if name in shown), only)
    if not isinstance(letter, f.Symbol):
        raise ReadingError("it is not clear which variable takes the values at the bracket")
    bound = elaborate.new_variable(Var(spell(letter), as_if_free(elaborate, letter).dims))
    value = elaborate.with_value(letter, bound, form.body)

    sides = ((form.high, "-"), (form.low, "+" if form.high else ""))
    ends = [at_end(bound, value, elaborate(end), side) for end, side in sides if end]
    return sub(*ends) if len(ends) == 2 else ends[0]
