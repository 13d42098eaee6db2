"""Probabilities of events: unions and complements, and comparisons of one random name with a threshold."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from derive.context import facts
from derive.context.facts import Equals, Fact, FactSource
from derive.context.matching import Definition, marginals
from derive.context.scope import Scope
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.inference import Clue
from derive.elaborate.numbers import figure_of
from derive.elaborate.randomness import are_all_independent
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import PRIME, Accent
from derive.forms.queries import all_names, find, has, is_plain, label_of, names_in, signed_terms, spell
from derive.syntax.vocabulary import LESS, ORDERS
from derive.terms import ONE, TWO, ZERO, Call, Cases, Relation, Term, add, apply, div, mul, neg, sub

_EVENTS = Clue[frozenset[Form]]("the events of the relation's probabilities, complements and unions among them")
_MOST_SIMPLE = 4  # events: the outcomes double with each
_OPERATIONS = {rf"(# \{word} #)": word for word in ("cup", "cap", "setminus")}
_NEGATED = {">": r"\le", r"\ge": "<", r"\ne": "="}
_COMPLEMENTS, _Z = (f.symbol("c"), f.symbol("C")), f.symbol("Z")
_NOT, _F, _POINT = f.symbol(r"\neg"), f.symbol("F"), f.symbol("x?")

Outcome = dict[Form, bool]  # whether each simple event happens


def probability(elaborate: Elaborator, form: f.Call) -> Term | None:
    if form.function.scripts or any(map(elaborate.local, find(f.Symbol, *form.arguments))):
        return None
    if simpler := _without_modulus(form) or _without_threshold_condition(form):
        return elaborate(simpler)
    if found := _by_threshold(elaborate, form):
        return found
    if not (outcomes := _outcomes(elaborate, form.arguments)):
        return None
    simple = outcomes(())[0]
    is_free = all(map(is_plain, simple)) and are_all_independent(elaborate, {label_of(one).lower() for one in simple})
    weight = _weight_if_independent if is_free else _weight
    both, given = (
        add(*map(weight, outcomes(events))) for events in (form.arguments, form.arguments[len(form.outcomes) :])
    )
    return div(both, given)


def complements(scope: Scope, sides: Sequence[Form]) -> Iterator[Definition]:
    """P(Aᶜ | B), where the text gives P(A | B) alone."""
    stated = {found.subject for found in scope.definitions}
    for call in dict.fromkeys(find(f.Call, *sides)):
        match call.outcomes if call.function.name in conventions.PROBABILITIES and call not in stated else ():
            case (f.Pow(event, mark),) if mark in _COMPLEMENTS:
                if (other := replace(call, arguments=(event, *call.arguments[1:]))) in stated:
                    said = Equals(f.less(f.ONE, other), in_words="a superscript c marks the complement")
                    yield Fact(call, said, FactSource.CONVENTION)


def independent_events(scope: Scope, sides: Sequence[Form]) -> Iterator[Definition]:
    """P(A ∩ B), where the text gives P(A) and P(B) and calls the events independent."""
    stated = {found.subject for found in scope.definitions}
    said = (fact for fact in scope.of_kind(facts.Independent) if fact.force >= facts.Force.CURRENT)
    groups = [{*fact.property.group} for fact in said]
    for call in dict.fromkeys(find(f.Call, *sides)) if groups and not scope.speaks_of(facts.Topic.DEPENDENCE) else ():
        is_known = call not in stated and (factors := marginals(call)) and stated.issuperset(factors)
        if is_known and any(all_names(call.arguments) <= group for group in groups):
            product_of = Equals(f.Mul(tuple(factors)), in_words=Choice.INDEPENDENCE.value)
            yield Fact(call, product_of, FactSource.CONVENTION)


def size(elaborate: Elaborator, form: f.Bars) -> Term | None:
    """The sizes of finite sets add up as probabilities do."""
    sets = [part.operand for part in find(f.Bars, *elaborate.sides)]
    are_combined = elaborate.infers and any(isinstance(part, f.Opaque) and _operands(part) for part in sets)
    if not are_combined or not (outcomes := _outcomes(elaborate, [form.operand])):
        return None
    return add(*map(_weight, outcomes([form.operand])))


def by_cases(elaborate: Elaborator, given: Sequence[Form]) -> list[tuple[Term, tuple[Form, ...]]]:
    """The weight and the events of each outcome that meets a condition, where the relation has their probabilities."""
    chances = (call for call in find(f.Call, *elaborate.sides) if call.function.name in conventions.PROBABILITIES)
    if not any(chances) or not elaborate.chooses(Choice.CASES) or not (outcomes := _outcomes(elaborate, given)):
        return []
    elaborate.record.tentative = True
    return [
        (_weight(one), tuple(event if happens else _negated(event) for event, happens in one.items()))
        for one in outcomes(given)
    ]


def _negated(event: Form) -> Form:
    is_label = isinstance(event, f.Relation) and event.sign == "=" and event.right == f.ONE
    return f.Relation("=", event.children[0], f.ZERO) if is_label else f.Call(_NOT, (event,))


def _without_modulus(form: f.Call) -> Form | None:
    """`|X - m| < c` is an interval."""
    match form.arguments:
        case (f.Relation("<" | r"\le" as sign, f.Bars(inside), bound),) if _is_threshold(inside, bound):
            tests = f.Relation(sign, f.Neg(bound), inside), f.Relation(sign, inside, bound)
            return f.Call(form.function, tests, (f.Separator.COMMA,))
        case (f.Relation(">" | r"\ge" as sign, f.Bars(inside) as size, bound),) if _is_threshold(inside, bound):
            return f.less(f.ONE, f.Call(form.function, (f.Relation(_NEGATED[sign], size, bound),)))
    return None


def _is_threshold(value: Form, bound: Form) -> bool:
    random = _random_in(value)
    return len(random) == 1 and not _random_in(bound) and _is_affine(value, *random)


def _without_threshold_condition(form: f.Call) -> Form | None:
    """`P(X > b | X > a)` is a ratio, so that its denominator is that of `P(X > a)`."""
    conditions = form.arguments[len(form.outcomes) :]
    are_orders = all(isinstance(part, f.Relation) and part.sign in ORDERS for part in form.arguments)
    if not are_orders or len(conditions) != 1 or len(form.outcomes) != 1 or len(_random_in(*form.arguments)) != 1:
        return None
    return f.Div(f.Call(form.function, form.arguments, (f.Separator.COMMA,)), f.Call(form.function, conditions))


def _random_in(*forms: Form) -> set[f.Symbol]:
    return {s for s in find(f.Symbol, *forms) if s.name.is_capital and s.name not in conventions.SCALARS}


def _outcomes(elaborate: Elaborator, shown: Sequence[Form]) -> Callable[[Sequence[Form]], list[Outcome]] | None:
    """Gives the ways in which the simple events can turn out so that some events happen. Each has a positive weight."""
    for event in (part for argument in shown for part in _parts(argument)):
        elaborate.inference.collect(_EVENTS, None, event)
    events = elaborate.inference.get(_EVENTS) or frozenset()
    opposite = {event: other for event in events if (other := _opposite(event, events))}
    simple = sorted({opposite.get(event, event) for event in events if not _operands(event)}, key=repr)
    combines = any(map(_operands, events)) or not events.isdisjoint(opposite.values())
    if not combines or len(simple) > _MOST_SIMPLE or not all(map(_is_simple, simple)):
        return None
    for event in (event for event in opposite if isinstance(event, f.Relation) and event.sign == "="):
        if _has_other_values(elaborate, event.left):
            return None
        elaborate.record.notes[f"{label_of(event.left)} is 0 or 1"] = None
    elaborate.record.tentative |= any(isinstance(event, f.Relation) for event in simple)  # these may exclude each other

    def happens(event: Form, outcome: Outcome) -> bool:
        parts = [happens(part, outcome) for part in _operands(event)]
        if not parts:
            return outcome[event] if event in outcome else not outcome[opposite[event]]
        if isinstance(event, f.Opaque):
            return {"cup": any(parts), "cap": all(parts), "setminus": parts[0] > parts[1]}[_OPERATIONS[event.template]]
        return not parts[0]

    def meeting(required: Sequence[Form]) -> list[Outcome]:
        outcomes = (dict(zip(simple, values, strict=True)) for values in product((True, False), repeat=len(simple)))
        return [one for one in outcomes if all(happens(event, one) for event in required)]

    elaborate.record.guessed.add("P")
    return meeting


def _weight(outcome: Outcome) -> Term:
    listed = ", ".join(r"\neg " * (not happens) + label_of(event) for event, happens in outcome.items())
    return Call(f"w_{{{listed}}}", (ONE,), positive=True)


def _weight_if_independent(outcome: Outcome) -> Term:
    return mul(*(_weight({event: happens}) for event, happens in outcome.items()))


def _operands(event: Form) -> tuple[Form, ...]:
    if isinstance(event, f.Opaque) and event.template in _OPERATIONS:
        return event.parts
    return (event.base,) if isinstance(event, f.Pow) and event.exponent in _COMPLEMENTS else ()


def _parts(event: Form) -> Iterator[Form]:
    yield event
    for part in _operands(event):
        yield from _parts(part)


def _is_simple(event: Form) -> bool:
    return isinstance(event, f.Symbol | f.Relation) and event.children[:1] != (f.symbol(r"\emptyset"),)


def _opposite(event: Form, events: frozenset[Form]) -> Form | None:
    """The event of which this is the complement. A bar or a prime marks one only beside the plain letter."""
    match event:
        case f.Relation(sign, left, right) if sign in _NEGATED:
            return f.Relation(_NEGATED[sign], left, right)
        case f.Relation("=", f.Symbol() as name, f.ZERO):
            values = {other.right for other in events if isinstance(other, f.Relation) and other.left == name}
            return f.Relation("=", name, f.ONE) if values == {f.ZERO, f.ONE} else None
        case f.Symbol(name, scripts) if name.is_capital and name.labels in ((r"\mathrm{c}",), (r"\mathrm{C}",)):
            return f.Symbol(name.with_labels(), scripts)
        case f.Symbol(name, scripts) if name.is_capital and (name.labels == (PRIME,) or name.accents == (Accent.BAR,)):
            return plain if (plain := f.Symbol(name.bare, scripts)) in events else None
    return None


def _has_other_values(elaborate: Elaborator, name: Form) -> bool:
    """Only a name that the relation conditions on, or that is conditioned, is taken for a label without being told."""
    assert isinstance(name, f.Symbol)
    laws = {fact.property.law.name for fact in elaborate.said(name, facts.Random) if fact.property.law}
    highest = {fact.property.high for fact in elaborate.said(name, facts.Bounded)}
    conditions = any(len(call.outcomes) < len(call.arguments) for call in find(f.Call, *elaborate.sides))
    conditions |= any(mean.given for mean in find(f.Expect, *elaborate.sides))
    return bool(laws - {"Bernoulli"} or highest - {f.ONE}) or not (laws or highest or conditions)


def _by_threshold(elaborate: Elaborator, form: f.Call) -> Term | None:
    """`P(2X + 1 \\le y)` is F((y - 1) / 2), for some function F."""
    tests = [test for test in form.arguments if isinstance(test, f.Relation) and test.sign in ORDERS]
    random = _random_in(*tests)
    is_interval = len(tests) == 2 and tests[0].right == tests[1].left and _encloses(*tests)
    if len(form.outcomes) != len(form.arguments) or tuple(tests) != form.arguments or len(random) != 1:
        return None
    (name,) = random
    if not (len(tests) == 1 or is_interval) or not all(_is_affine(f.less(*test.children), name) for test in tests):
        return None
    if elaborate.definition_of(name):
        return None
    elaborate.record.tentative = True  # the law may be continuous, or symmetric
    chances = [_chance(elaborate, test, name) for test in tests]
    if is_interval:
        elaborate.record.notes["the interval is not empty"] = None
    return sub(add(*chances), ONE) if is_interval else chances[0]


def _encloses(first: f.Relation, second: f.Relation) -> bool:
    """The random name stands in the middle, or at both ends alike, as in `X - c < m < X + c`."""
    ends = [{term for term in signed_terms(end) if _random_in(term[1])} for end in (first.left, second.right)]
    rises = [test.sign in LESS for test in (first, second)]
    return rises[0] == rises[1] and ends[0] == ends[1] and bool(ends[0]) != bool(_random_in(first.right))


def _is_affine(form: Form, name: f.Symbol) -> bool:
    holding = [part for part in form.children if name.name in names_in(part)]
    linear = isinstance(form, f.Add | f.Neg) or (isinstance(form, f.Mul) and len(holding) == 1)
    linear |= isinstance(form, f.Div) and holding == [form.numerator]
    return form == name or (linear and not has(form, f.Transpose) and all(_is_affine(part, name) for part in holding))


def _chance(elaborate: Elaborator, test: f.Relation, name: f.Symbol) -> Term:
    gap = f.less(test.left, test.right) if test.sign in LESS else f.less(test.right, test.left)
    at_zero, at_one = (elaborate.with_value(name, value, gap) for value in (ZERO, ONE))
    slope, strict = sub(at_one, at_zero), test.sign in ("<", ">")
    threshold = div(neg(at_zero), slope)

    def below(strictly: bool) -> Term:
        if name == _Z and _is_standard_normal(elaborate):
            return div(add(ONE, apply("erf", div(threshold, apply("sqrt", TWO)))), TWO)
        if not strictly and (function := _distribution_function(elaborate, name)):
            return elaborate.with_value(_POINT, threshold, f.Call(function, (_POINT,)))
        elaborate.record.guessed.add(label := f"F_{spell(name)}(#{'^-' * strictly})")
        return Call(label, (threshold,))

    rises, falls = below(strict), sub(ONE, below(not strict))
    return Cases(((Relation(">", slope, ZERO),), (Relation("<", slope, ZERO),)), (rises, falls))


def _is_standard_normal(elaborate: Elaborator) -> bool:
    """Of no other Z is a probability given as a number."""
    is_alone = elaborate.infers and all_names(elaborate.sides) - conventions.PROBABILITIES == {_Z.name}
    if is_alone and any(map(figure_of, elaborate.sides)) and not elaborate.said(_Z, facts.Random):
        elaborate.record.presumed.add(Choice.STANDARD_NORMAL)
        return True
    return elaborate.chooses(Choice.STANDARD_NORMAL)


def _distribution_function(elaborate: Elaborator, name: f.Symbol) -> f.Symbol | None:
    """The relation's F_X, or its F if X is its only random name. A convention can't confirm `P(X ≤ x) = F(x)`."""
    calls = [call for call in find(f.Call, *elaborate.sides) if call.function.name == _F.name and not call.separators]
    is_only = _random_in(*find(f.Relation, *elaborate.sides)) == {name}
    own = (f.Symbol(_F.name, (f.Script(spell(name), name),)), *[_F] * is_only)
    function = next((call.function for call in calls if call.function in own), None)
    tests = find(f.Relation, *elaborate.sides)
    introduces = all(isinstance(side, f.Call) for side in elaborate.sides) and all(t.left == name for t in tests)
    return function if function and not introduces and elaborate.chooses(Choice.DISTRIBUTION_FUNCTIONS) else None
