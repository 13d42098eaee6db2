"""Unknown functions, notation that we do not implement, and the densities p(· | ·) of one joint law."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derive.context import facts
from derive.context.facts import FactSource
from derive.elaborate import clues, complex_numbers, events, models, randomness
from derive.elaborate.elaborator import Elaborator, elaborates
from derive.elaborate.entries import index_places, index_values
from derive.elaborate.inference import Clue
from derive.elaborate.measures import EXHAUSTS, Measure, Partition
from derive.elaborate.shapes import guessed_shape
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import Flaw, ReadingError
from derive.forms.names import INVERSE, name
from derive.forms.notation.special import CUSTOMARY
from derive.forms.queries import all_names, find, head_symbol, joined, key_of, label_of, names_in, spell, subject_of
from derive.syntax.vocabulary import COMPARISONS
from derive.terms import ONE, ZERO, Call, Member, Term, Var, div

_DISCRETE = ("Bernoulli", "Binomial", "Poisson")
_MAX_SUMMED = 3
_SIGMA = f.symbol(r"\sigma")
_SUMMED = Clue[Measure | Partition]("by joint law and variable: what the relation sums that variable over")
_SUMMED_VARIABLES = Clue[frozenset[str]]("by joint law: the variables that are summed over")


def as_arguments(elaborate: Elaborator, forms: Sequence[Form]) -> tuple[Term, ...]:
    with elaborate.within(replace(elaborate.here, in_call=True)):
        return tuple(map(elaborate, forms))


@elaborates(f.Call)
def call(elaborate: Elaborator, form: f.Call) -> Term:
    function, is_probability = form.function, form.function.name in conventions.PROBABILITIES
    if found := models.of_call(elaborate, form):
        return found
    if is_probability and (event := _event(elaborate, form)):
        return event
    if not elaborate.infers:
        if function.name.latex.startswith((r"\operatorname", r"\math")):
            raise ReadingError(f"{function.name.latex} is not a function that derive knows")
        raise ReadingError(f"the function {spell(function)} is not declared", flaw=Flaw.UNDECLARED)
    if "*" in function.name.labels and not is_probability and complex_numbers.in_play(elaborate):  # x^*(t)
        plain = f.Symbol(function.name.with_labels(), function.scripts)
        elaborate.inference.note(clues.CONJUGATED, key_of(plain))
        return complex_numbers.conjugate(elaborate(replace(form, function=plain)))
    match form.arguments:
        case (f.Call(inner, (argument,)),) if _are_inverses(function, inner):
            return elaborate(argument)
    if (found := _density_of_law(elaborate, form)) or (
        is_probability and (found := events.probability(elaborate, form))
    ):
        return found
    if found := _joint_density(elaborate, form):
        return found
    if function == _SIGMA and len(form.arguments) == 1 and _is_logistic(elaborate, form):
        return elaborate(CUSTOMARY["sigmoid"](*form.arguments))
    places = index_places(elaborate, function)
    values = dict(zip(places, index_values(elaborate, function, places), strict=True))
    for place, script in enumerate(function.scripts):
        if place not in places and script.value and _varies(elaborate, script):
            values[place] = elaborate(script.value)
    label = f"{spell(function, values)}({joined('#' * len(form.arguments), form.separators)})"
    elaborate.record.guessed.add(label)
    is_conditional = function.name == conventions.PI and f.Separator.BAR in form.separators  # a policy
    arguments = (*(values[place] for place in sorted(values)), *as_arguments(elaborate, form.arguments))
    unknown = Call(label, arguments, guessed_shape(elaborate, form, label), is_probability or is_conditional)
    return complex_numbers.of_parts(unknown, elaborate.inference.shows(clues.CONJUGATED, key_of(function)))


def _is_logistic(elaborate: Elaborator, form: f.Call) -> bool:
    """Not if the text defines it, nor for the σ(X) that is a standard deviation."""
    is_defined = any(found.subject and head_symbol(found.subject) == _SIGMA for found in elaborate.scope.definitions)
    return not is_defined and names_in(form).isdisjoint(conventions.RANDOM) and elaborate.chooses(Choice.LOGISTIC)


def _varies(elaborate: Elaborator, script: f.Script) -> bool:
    """The θ of `p_θ(x)` is an argument, where it is bound or the relation differentiates by it."""
    varying = elaborate.inference.get(clues.VARYING) or ()
    return bool(script.value) and any(part in varying or elaborate.local(part) for part in script.walk())


def _are_inverses(one: f.Symbol, other: f.Symbol) -> bool:
    names = one.name == other.name.labelled(INVERSE) or other.name == one.name.labelled(INVERSE)
    return names and one.scripts == other.scripts


@elaborates(f.Opaque, f.Relation, f.Law, f.Optimum)
def opaque(elaborate: Elaborator, form: f.Opaque | f.Relation | f.Law | f.Optimum) -> Term:
    """Notation that we do not know is some function of what stands inside it."""
    match form:
        case f.Opaque(template, parts):
            pass
        case f.Relation(sign, left, right):
            template, parts = f"[# {sign} #]", (left, right)
        case f.Law(law, parts):
            template = rf"\operatorname{{{law}}}({', '.join('#' * len(parts))})"
        case f.Optimum(operator, _, body, under, constraints):
            if known := models.optimum(elaborate, form):
                return known
            template, parts = f"{operator}{under} #" + ", #" * len(constraints), (body, *constraints)
            elaborate.record.tentative = True  # it ignores much, such as a constant factor
    if not elaborate.infers:
        raise ReadingError(f"the meaning of {template.replace('#', '·')} is not known")
    words = template.replace("{", " ").replace("}", " ").split()
    locals_ = (*elaborate.here.bound.items(), *elaborate.here.parameters.items())
    bound = [term for letter, term in locals_ if label_of(letter) in words]
    label = template.replace("#", r"\cdot") if bound else template
    elaborate.record.guessed.add(label)
    return Call(label, (*as_arguments(elaborate, parts), *bound))


@elaborates(f.Conjugate)
def conjugate(elaborate: Elaborator, form: f.Conjugate) -> Term:
    """Away from complex numbers, a long bar may be a mean or a complement."""
    if all_names([form]).isdisjoint(conventions.IMAGINARY_UNITS):
        for symbol in find(f.Symbol, form.operand):
            elaborate.inference.note(clues.CONJUGATED, key_of(symbol))
    term = elaborate(form.operand)
    if complex_numbers.is_complex(term) or not term.free:
        return complex_numbers.conjugate(term)
    elaborate.record.tentative = True
    return opaque(elaborate, f.Opaque(r"\overline{#}", (form.operand,)))


def _event(elaborate: Elaborator, form: f.Call) -> Term | None:
    """The probability of comparisons among variables whose laws are given."""
    compares = all(isinstance(part, f.Relation) and part.sign in COMPARISONS for part in form.outcomes)
    laws = (fact for symbol in find(f.Symbol, form) for fact in elaborate.scope.about(symbol, facts.Random))
    if not compares or not (any(fact.source is FactSource.DIRECTIVE for fact in laws) or _has_law(elaborate, form)):
        return None
    chance = f.Expect(f.indicator(form.outcomes), form.arguments[len(form.outcomes) :])
    return models.conditional(elaborate, chance) if chance.given else elaborate(chance)


def _has_law(elaborate: Elaborator, form: f.Call) -> bool:
    """It compares one name, whose law the text gives, with numbers."""
    names = set(find(f.Symbol, *form.arguments))
    orders = all(isinstance(part, f.Relation) and part.sign != "=" for part in form.arguments)
    return elaborate.infers and orders and len(names) == 1 and bool(randomness.stated_law(elaborate, *names))


def _density_of_law(elaborate: Elaborator, form: f.Call) -> Term | None:
    """f_X(x) and P(X = x), where the notes have given X a law."""
    match form:
        case f.Call(f.Symbol(letter, (f.Script(_, f.Symbol() as owner),)), (point,)) if letter in conventions.DENSITIES:
            laws: Sequence[str] | None = None
        case f.Call(f.Symbol(letter), (f.Relation("=", f.Symbol() as owner, point),)) if (
            letter in conventions.PROBABILITIES
        ):
            laws = _DISCRETE
        case _:
            return None
    law = said.property.law if (said := randomness.stated_law(elaborate, owner)) else None
    return elaborate(f.Density(law, point)) if law and (laws is None or law.name in laws) else None


def _joint_density(elaborate: Elaborator, form: f.Call) -> Term | None:
    """p(a | b) is J(a, b) / J(b), for positive functions J that agree on the variables which the relation sums over."""
    function, arguments, inference = form.function, form.arguments, elaborate.inference
    owners = [script.letter.latex.lower() for script in function.scripts if script.letter and script.letter.is_capital]
    by_owners = function.name in conventions.DENSITIES and len(owners) == len(function.scripts) == len(arguments)
    if not by_owners and (function.name not in conventions.PROBABILITIES or any(map(elaborate.local, function.walk()))):
        return None
    # A subscript that varies is one more condition.
    parameters = [s.value for s in function.scripts if s.value and not by_owners and _varies(elaborate, s)]
    arguments = (*arguments, *parameters)
    roles = owners if by_owners else [_role(elaborate, argument) for argument in arguments]
    if len(set(roles)) != len(roles) or "" in roles:
        return None
    law = function.name.latex if by_owners else spell(function)
    law = "p" if f.symbol(law).name in conventions.PROBABILITIES and law != "q" else law  # P, Pr and p are one
    shown = [part.right if isinstance(part, f.Relation) and part.sign == "=" else part for part in arguments]
    values = dict(zip(roles, as_arguments(elaborate, shown), strict=True))
    for role, value in values.items():
        if measure := inference.peek(EXHAUSTS, value) or _partition(elaborate, form, value):
            inference.learn(_SUMMED, (law, role), measure)
            inference.collect(_SUMMED_VARIABLES, law, role)
    summed = sorted(inference.get(_SUMMED_VARIABLES, law) or ())[:_MAX_SUMMED]
    elaborate.record.guessed.add(law)
    elaborate.record.notes[f"the densities {law} come from one joint law"] = None
    given = {role: values[role] for role in roles[len(form.outcomes) :]}
    return div(_marginal(elaborate, law, summed, values), _marginal(elaborate, law, summed, given))


def _partition(elaborate: Elaborator, form: f.Call, value: Term) -> Partition | None:
    """In `\\sum_k p(x \\mid z = k) p(z = k)`. The x_i are data, and no cases."""
    counter = value.indices[0] if isinstance(value, Member) and len(value.indices) == 1 else value
    if not isinstance(counter, Var) or counter not in elaborate.limits or len(form.arguments) < 2:
        return None
    low, high = elaborate.limits[counter]
    is_data = (
        isinstance(value, Member)
        and name(value.family.name.partition("_")[0].partition("^")[0]).bare in conventions.DATA
    )
    is_whole = low in (ZERO, ONE) and isinstance(high, Var) and not is_data
    return Partition(counter, value, low, high) if is_whole and elaborate.chooses(Choice.PARTITION) else None


def _role(elaborate: Elaborator, argument: Form) -> str:
    """Which variable of the joint law an argument gives the value of."""
    symbol = subject_of(argument)
    symbol = subject_of(elaborate.here.arguments[symbol]) if symbol and symbol in elaborate.here.arguments else symbol
    if symbol is None:
        return ""
    if isinstance(argument, f.Stack):
        return spell(symbol, range(len(symbol.scripts))) + r"\dots"
    role = spell(symbol, index_places(elaborate, symbol))
    return role.lower() if isinstance(argument, f.Relation) and len(symbol.name.latex) == 1 else role


def _marginal(elaborate: Elaborator, law: str, summed: list[str], values: dict[str, Term]) -> Term:
    def at(role: str, point: Term) -> Term:
        return _marginal(elaborate, law, summed, {**values, role: point})

    for role in summed:
        if role not in values and (measure := elaborate.inference.get(_SUMMED, (law, role))):
            return measure.total(elaborate, partial(at, role))
    roles = sorted(values)
    label = f"{law}_{{{', '.join(roles).replace('#', 'i')}}}"
    return Call(label, tuple(values[role] for role in roles), positive=True) if roles else ONE
