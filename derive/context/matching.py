"""Whether a fact is about a form, and what its indices and parameters then stand for."""

from __future__ import annotations

from functools import lru_cache

from derive.context.facts import Equals, Fact, FactSource
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent, Name
from derive.forms.queries import all_names, has, head_symbol, is_plain, key_of, label_of, names_in, operands, subject_of

Definition = Fact[Equals]
Arguments = dict[Form, Form]
_SUBSCRIPTS = conventions.INDICES | {*conventions.SIZES}


def index_places(fact: Fact, use: f.Symbol) -> tuple[int, ...] | None:
    """If the fact is about this symbol, the places of its scripts that are indices of the family."""
    subject = fact.subject
    if not isinstance(subject, f.Symbol) or subject.name != use.name or len(subject.scripts) != len(use.scripts):
        return None
    places = []
    for place, (own, used) in enumerate(zip(subject.scripts, use.scripts, strict=True)):
        varies = own.letter in fact.indices
        if own.raised != used.raised or (own.text != used.text and not (varies and used.value)):
            return None
        places += [place] * varies
    return tuple(places)


def bind(definition: Definition, use: Form, bound: frozenset[Name] = conventions.INDICES) -> Arguments | None:
    """What the parameters stand for in a use, or None if the use is of something else."""
    if definition.source is FactSource.CONVENTION:  # it was made for one use
        return {} if use == definition.subject else None
    match definition.subject, use:
        case f.Symbol() as head, f.Symbol():
            return _bind_scripts(definition, head, use, bound)
        case f.Call() as head, f.Call():
            return _bind_call(definition, head, use, bound)
        case f.Slope(head, order), f.Slope(call, used_order) if order == used_order:
            return _bind_call(definition, head, call, bound)
    return {} if definition.subject == use else None


def _bind_scripts(definition: Definition, head: f.Symbol, use: f.Symbol, bound: frozenset[Name]) -> Arguments | None:
    if head.name != use.name or len(head.scripts) != len(use.scripts):
        return None
    values: Arguments = {}
    # A recurrence replaces one member at a time: see `recurrences.py`.
    recurs = bool(head.scripts) and head is definition.subject and bool(members_in(definition.property.value, head))
    for own, used in zip(head.scripts, use.scripts, strict=True):
        general = not recurs and own.letter in conventions.INDICES & names_in(definition.property.value)
        varies = own.letter in definition.indices or (
            general and not (bound | {own.letter}).isdisjoint(names_in(used)) and (own != used or own.letter in bound)
        )
        if varies and own.raised == used.raised and own.value and used.value:
            if values.setdefault(own.value, used.value) != used.value:
                return None  # P_{t|t} says nothing of P_{t|t-1}
        elif own != used:
            return None
    kept = all_names(own for own, used in zip(head.scripts, use.scripts, strict=True) if own == used)
    return (
        values if all(kept.isdisjoint(names_in(index)) or value == index for index, value in values.items()) else None
    )


def _bind_call(definition: Definition, head: f.Call, use: f.Call, bound: frozenset[Name]) -> Arguments | None:
    values = _bind_scripts(definition, head.function, use.function, bound)
    if values is None or len(head.arguments) != len(use.arguments):
        return None
    # The p of p(x) is another function than that of p(y).
    density = not conventions.PROBABILITIES.isdisjoint((head.function.name, head.function.name.bare))
    density &= definition.source is not FactSource.DIRECTIVE
    has_bar = any(f.Separator.BAR in call.separators for call in (head, use))  # H(y | x) is not H(y, x)
    if (density or (has_bar and definition.source is FactSource.TEXT)) and len(head.outcomes) != len(use.outcomes):
        return None
    pairs = zip(head.arguments, use.arguments, strict=True)
    return values if all(_bind_argument(definition, *pair, density, values) for pair in pairs) else None


def _bind_argument(definition: Definition, parameter: Form, argument: Form, density: bool, values: Arguments) -> bool:
    match parameter, argument:
        case f.Relation(sign, left, right), f.Relation(used_sign, used_left, used_right):
            same = (sign, left) == (used_sign, used_left)
            return same and _bind_argument(definition, right, used_right, False, values)
        case f.Relation() | f.Stack(), _:
            return parameter == argument
    name, used = subject_of(parameter), subject_of(argument)
    if name is None or not (definition.source is FactSource.DIRECTIVE or name in _symbols(definition.property.value)):
        return parameter == argument
    is_point = Accent.BAR in name.name.accents and not definition.property.stipulated  # R(ȳ) is one value of R
    if is_point and definition.source is FactSource.TEXT:
        return parameter == argument
    is_same = used is not None and used.name.letter == name.name.letter and not isinstance(argument, f.Relation)
    if density and not is_same and not _is_point_of(name, argument):
        return False
    if isinstance(parameter, f.Pow):  # a function of \sigma^2
        if isinstance(argument, f.Pow) and argument.exponent == parameter.exponent:
            argument = argument.base
        elif parameter.exponent == f.TWO:
            argument = f.apply("sqrt", argument)
        else:
            return False
    return values.setdefault(name, argument) == argument


def _is_point_of(parameter: f.Symbol, argument: Form) -> bool:
    """p(2) and p(x + 1) are values of p(x), where p(y) is another density. A function of time is no density at all."""
    if not parameter.name.latex.islower() or has(argument, f.Relation, f.Opaque):
        return False
    return parameter.name.latex == "t" or names_in(argument) <= {parameter.name}


@lru_cache(maxsize=1024)
def _symbols(value: Form) -> frozenset[Form]:
    """Those that an argument can replace. The ε of θ_ε only labels another name."""
    if isinstance(value, f.Symbol):
        inner = (part for script in value.scripts for part in script.walk() if isinstance(part, f.Symbol))
        labels = {script.value for script in value.scripts if not script.raised}
        return frozenset({value, *(part for part in inner if part not in labels or part.name in _SUBSCRIPTS)})
    return frozenset().union(*map(_symbols, value.children))


@lru_cache(maxsize=1024)
def members_in(value: Form, head: Form) -> tuple[Form, ...]:
    """The other members of the head's sequence, or calls of its function, by which a recurrence gives it."""
    alike = (part for part in operands(value) if type(part) is type(head) and part != head)
    return tuple(part for part in dict.fromkeys(alike) if filed_under(part) == filed_under(head))


def defining(head: Form, value: Form) -> tuple[Form, Form] | None:
    """The name that `head = value` defines, with its value: the head is a name, or its square, inverse or logarithm."""
    match head:
        case f.Symbol() | f.Call() | f.Slope():
            return head, value
        case f.Pow(f.Symbol() | f.Call() as name, f.TWO):
            return name, f.apply("sqrt", value)
        case f.Pow(f.Symbol() as name, f.MINUS_ONE):
            return name, f.Pow(value, f.MINUS_ONE)
        case f.Div(f.ONE, f.Symbol() | f.Pow(f.Symbol(), f.TWO) as inverted):
            return defining(inverted, f.Div(f.ONE, value))
        case f.Log(f.Symbol() | f.Call() as name, False) | f.Apply("log", (f.Symbol() | f.Call() as name,)):
            return name, f.apply("exp", value)
    return None


def scaled(head: Form, value: Form) -> Form:
    """The value of `head` where it is proportional to `value`."""
    return f.Mul((f.Opaque(rf"C_{{{label_of(head)}}}", ()), value))


def by_moments(spread: f.Covariance) -> Form:
    """`E[XY] - E[X] E[Y]`, of which a text may have given each part."""
    left, right = spread.left, spread.right
    both = f.Pow(left, f.TWO) if left == right else f.Mul((left, right))
    joint, *means = (f.Expect(body, spread.given, spread.measure) for body in (both, left, right))
    return f.less(joint, f.Mul(tuple(means)))


def marginals(call: f.Call) -> list[f.Call]:
    """P(A) and P(B), of P(A ∩ B)."""
    are_events = all(is_plain(event) and event.name.is_capital for event in call.arguments)
    is_joint = (
        call.function.name in conventions.PROBABILITIES and call.outcomes == call.arguments and call.arguments[1:]
    )
    return [f.Call(call.function, (event,)) for event in call.arguments] if is_joint and are_events else []


def filed_under(head: Form) -> object:
    """What a definition shares with every use of it."""
    symbol = head_symbol(head)
    return (type(head), key_of(symbol)) if symbol else head
