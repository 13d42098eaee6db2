"""Unknown functions, and notation that we do not implement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.context import facts
from derive.context.facts import FactSource
from derive.elaborate import (
    clues,
    complex_numbers,
    decay,
    densities,
    dependence,
    entrywise,
    events,
    models,
    operations,
    randomness,
    signals,
)
from derive.elaborate.elaborator import Elaborator, elaborates
from derive.elaborate.entries import index_places, index_values
from derive.elaborate.shapes import guessed_shape
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import Flaw, ReadingError
from derive.forms.names import INVERSE, names
from derive.forms.notation.special import CUSTOMARY
from derive.forms.queries import all_names, find, joined, key_of, label_of, names_in, spell
from derive.syntax.vocabulary import COMPARISONS
from derive.terms import Call, Norm, Term, div, is_vector

_DISCRETE = ("Bernoulli", "Binomial", "Poisson")
_POINT, _OUTCOME = f.symbol("x?"), f.symbol(r"\mathrm{\omega}")
_OF_THE_SUBSTANCE = names(r"a b k n N R \gamma") | conventions.CONSTANTS  # these stay as they are
_CONNECTIVES = [rf"(# \{word} #)" for word in ("wedge", "vee", "land", "lor")]
_ALIASES = {r"\sigma": "sigmoid", "expit": "sigmoid", "logit-1": "sigmoid", r"\sigma-1": "logit"}
_ALIASES |= dict.fromkeys((r"\phi", r"\varphi"), "normal density")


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
    if found := densities.joint(elaborate, form):
        return found
    if len(form.arguments) == 1 and (meaning := _customary(elaborate, form)):
        return meaning
    if function.name == conventions.RANK:
        elaborate.inference.note(clues.MATRICES)
    places = index_places(elaborate, function)
    values = dict(zip(places, index_values(elaborate, function, places), strict=True))
    for place, script in enumerate(function.scripts):
        if place not in places and script.value and dependence.varies(elaborate, script):
            values[place] = elaborate(script.value)
    label = f"{spell(function, values)}({joined('#' * len(form.arguments), form.separators)})"
    elaborate.record.guessed.add(label)
    elaborate.record.tentative |= function.name in conventions.DISCRETE_FUNCTIONS
    is_conditional = function.name == conventions.PI and f.Separator.BAR in form.separators  # a policy
    arguments = (*(values[place] for place in sorted(values)), *elaborate.as_arguments(form.arguments))
    if _is_random_process(elaborate, form):
        elaborate.record.tentative = True
        elaborate.record.guessed.add(label := label + "(#)")
        arguments = (*arguments, _outcome(elaborate, form))
    unknown = Call(label, arguments, guessed_shape(elaborate, form, label), is_probability or is_conditional)
    value = complex_numbers.of_parts(unknown, elaborate.inference.shows(clues.CONJUGATED, key_of(function)))
    return decay.damped(elaborate, function, unknown, value)


def _is_random_process(elaborate: Elaborator, form: f.Call) -> bool:
    """In an expectation, X(t) and the potential outcome Y(1) are random, whatever their arguments are."""
    averaging = elaborate.here.averaging
    if not averaging or form.function.name not in conventions.PROCESSES or elaborate.scope.declaration(form.function):
        return False
    return label_of(form) not in averaging.condition


def _outcome(elaborate: Elaborator, process: f.Call) -> Term:
    """The hidden argument that makes it random. The author never wrote that, so the verdict speaks of the process."""
    outcome = elaborate(_OUTCOME)
    for variable in outcome.free:
        elaborate.record.spellings[variable.name] = spell(process.function)
    return outcome


def _customary(elaborate: Elaborator, form: f.Call) -> Term | None:
    """Not if the text defines it, nor for the σ(X) that is a standard deviation."""
    function, (argument,) = form.function, form.arguments
    word = _ALIASES.get(spelling := function.name.letter.lower() + "".join(function.name.labels), spelling)
    if word == "normal density" and all(found.function != "erf" for found in find(f.Apply, *elaborate.sides)):
        return None  # only beside Φ
    if word not in (*CUSTOMARY, "softmax") or function.scripts or function.name.is_capital or function.name.accents:
        return None
    is_defined = bool(elaborate.scope.definitions_headed_by(function))
    is_defined |= any(fact.property.gap is facts.Gap.ALGEBRA for fact in elaborate.said(function, facts.Unmodelled))
    if is_defined or names_in(argument) & conventions.RANDOM or not elaborate.chooses(Choice.USUAL_FUNCTIONS):
        return None
    elaborate.record.tentative |= word == "normal density"  # they may be a potential and its field
    point, is_softmax = elaborate(argument), word == "softmax"
    if is_softmax and not is_vector(point):
        return None
    meaning = f.apply("exp", _POINT) if is_softmax else CUSTOMARY[word](_POINT)

    def at(value: Term) -> Term:
        return elaborate.with_value(_POINT, value, meaning)

    value = entrywise.each(at, point) if point.shape else at(point)
    return div(value, Norm(value, "1")) if is_softmax else value


def _are_inverses(one: f.Symbol, other: f.Symbol) -> bool:
    names = one.name == other.name.labelled(INVERSE) or other.name == one.name.labelled(INVERSE)
    return names and one.scripts == other.scripts


@elaborates(f.Opaque, f.Relation, f.Law, f.Optimum)
def opaque(elaborate: Elaborator, form: f.Opaque | f.Relation | f.Law | f.Optimum) -> Term:
    """Notation that we do not know is some function of what stands inside it."""
    match form:
        case f.Opaque(template, (f.Derivative(f.Symbol()) as rate,)) if _shows_fixed(elaborate, template, rate):
            return elaborate(rate)
        case f.Opaque(template, parts):
            if integral := signals.convolution(elaborate, form):
                return elaborate(integral)
            elaborate.record.tentative |= template in _CONNECTIVES and any(map(_ends_in_number, parts))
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
    operations.note_matrices(elaborate, template, parts)
    operands = elaborate.as_arguments(parts)
    usual = operations.usual_meaning(elaborate, template, operands)
    return usual or Call(label, (*operands, *bound), operations.shape_of(elaborate, template, operands))


def _shows_fixed(elaborate: Elaborator, template: str, rate: f.Derivative) -> bool:
    """`(∂V/∂T)_P` is the plain derivative of a formula for V in T and P alone. In H = U + PV, U moves too."""
    found = elaborate.definition_of(rate.body) if template.startswith("(#)_{") else None
    if not found:
        return False
    held = {*template.removeprefix("(#)_{").removesuffix("}").split(","), *map(label_of, filter(None, rate.by))}
    moving = (symbol for symbol in find(f.Symbol, found[0].property.value) if symbol.name not in _OF_THE_SUBSTANCE)
    return set(map(spell, moving)) <= held


def _ends_in_number(operand: Form) -> bool:
    """As in `a = 0 ∧ b = 1`, where the sign joins two relations."""
    return isinstance(operand.children[-1] if isinstance(operand, f.Mul) else operand, f.Number)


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
    """It compares one name, whose law the text gives, with what is not random."""
    names = set(find(f.Symbol, *form.arguments))
    names = {found for found in names if found.name.is_capital or elaborate.said(found, facts.Random)} or names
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
