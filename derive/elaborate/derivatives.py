"""Derivatives: by a name, by an entry, by a compound such as σ², and of a function at a point."""

from __future__ import annotations

from dataclasses import replace

from derive.context import facts
from derive.context.facts import Use
from derive.elaborate import clues, dependence
from derive.elaborate.elaborator import Elaborator, elaborates
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.notation.derivatives import FLOW_TIME, POSITION
from derive.forms.queries import all_names, find, is_matrix_like, is_plain, key_of, label_of
from derive.terms import (
    ONE,
    POSITIVE,
    At,
    Call,
    Derivative,
    Member,
    Named,
    Pow,
    Term,
    Var,
    apply,
    div,
    fresh,
    is_vector,
    mul,
    number,
    root_variable,
    substitute,
    transpose,
    variables,
)
from derive.terms.shapes import require_same


@elaborates(f.Derivative)
def derivative(elaborate: Elaborator, form: f.Derivative) -> Term:
    body = form.body
    match form.by:
        case (f.Symbol() as guess,) if form.primed and _may_be_function(elaborate, guess):
            raise ReadingError("it is not clear by which name the prime differentiates", Reason.AMBIGUOUS)
        case (f.Log(f.Symbol() as scale) | f.Apply("log", (f.Symbol() as scale,)) as log,) if log not in body.walk():
            return elaborate(f.Div(replace(form, by=(scale,)), f.Derivative(log, (scale,))))
    if isinstance(body, f.Symbol) and not elaborate.definition_of(body):  # a function, named without its arguments
        body = _with_arguments(elaborate, body)
    in_space = POSITION.name in all_names(elaborate.sides)
    by = [place or (POSITION if in_space else _implied_variable(body)) for place in form.by]
    elaborate.record.tentative |= None in form.by and isinstance(body, f.Symbol)  # ∇J does not say where it is taken
    elaborate.record.tentative |= FLOW_TIME in by  # the equations of the flow tie its rates together
    if POSITION in by:
        _note_fields(elaborate, body)
    dependence.observe(elaborate, body, [place for place in by if isinstance(place, f.Symbol)], form.partial)
    _note_ranks(elaborate, body, by)
    term = original = elaborate(body)
    for place in reversed(by):
        own = _by_argument(term, elaborate(place), form.partial) if isinstance(body, f.Symbol) else None
        term = own or _differentiate(elaborate, term, place, form)
    # A scalar's derivative by a row is a row; a vector's is the Jacobian either way.
    if form.by_row:
        return transpose(term) if is_vector(term) and not elaborate.chooses(Choice.PLAIN_LAYOUT) else term
    if len(by) > 1 or not term.shape or term.shape == original.shape and original.shape[1] == ONE:
        return term
    layout = Choice.TRANSPOSED_JACOBIANS if original.shape else Choice.ROW_GRADIENTS
    return (
        transpose(term) if (original.shape or is_vector(term)) and not in_space and elaborate.chooses(layout) else term
    )


def _may_be_function(elaborate: Elaborator, name: f.Symbol) -> bool:
    """As x is after `x = t²`, after `x(t)`, and in a sentence that differentiates "with respect to t"."""
    scope = elaborate.scope
    if named := scope.of_kind(facts.Differentiates):
        return all(name not in fact.property.by for fact in named)
    return dependence.is_dependent(elaborate, name) or scope.is_used_as(name, Use.FUNCTION)


def _note_ranks(elaborate: Elaborator, body: Form, by: list[Form]) -> None:
    """What is differentiated under a plain L is a number. Beside θ_j, the θ of `J(θ)` and `h_θ` is a vector."""
    if is_plain(body) and body.name in conventions.OBJECTIVES and not elaborate.definition_of(body):
        elaborate.inference.learn(clues.RANK, key_of(body), clues.Rank.SCALAR)
    calls = find(f.Call, body)
    shown = {part for call in calls for part in (*call.arguments, *(script.value for script in call.function.scripts))}
    for entry in (place for place in by if isinstance(place, f.Symbol) and len(place.scripts) == 1):
        if entry.scripts[0].letter in conventions.SURE_INDICES and (whole := f.Symbol(entry.name)) in shown:
            elaborate.inference.learn(clues.RANK, key_of(whole), clues.Rank.VECTOR)


def _note_fields(elaborate: Elaborator, body: Form) -> None:
    """Space has three dimensions, and a bold capital there is a vector."""
    elaborate.record.tentative = True  # the fields may be free of divergence or of curl
    for symbol in (symbol for symbol in find(f.Symbol, body) if symbol.name.is_bold):
        elaborate.inference.learn(clues.RANK, key_of(symbol), clues.Rank.VECTOR)
    require_same(elaborate(POSITION).shape, (number(3), ONE), "take for a point in space")


def _with_arguments(elaborate: Elaborator, function: f.Symbol) -> Form:
    """Its defined call, unless the relation differentiates it by another name, on which the arguments may depend."""
    derivatives = (found for found in find(f.Derivative, *elaborate.sides) if found.body == function)
    by = {place.name.unbolded for found in derivatives for place in find(f.Symbol, *filter(None, found.by))}
    for definition in elaborate.unfolded:
        head = definition.subject
        shown = {name.unbolded for name in all_names(filter(None, (head, definition.property.value)))}
        if isinstance(head, f.Call) and key_of(head.function) == key_of(function) and by <= shown:
            return head
    return function


def _implied_variable(body: Form) -> Form:
    """A bare ∇ is by the only argument of a function, or by the only vector in sight."""
    if isinstance(body, f.Call):
        candidates = list(body.outcomes)
    else:
        candidates = [symbol for symbol in dict.fromkeys(find(f.Symbol, body)) if symbol != body]
    vectors = [
        part for part in candidates if isinstance(part, f.Symbol) and part.name.is_bold and not part.name.is_capital
    ]
    if isinstance(body, f.Call) and (len(candidates) == 1 or candidates[0] in vectors):
        return candidates[0]
    if len(vectors) == 1:
        return vectors[0]
    coordinates = [part for part in candidates if isinstance(part, f.Symbol) and part.name in conventions.VARIABLES]
    if isinstance(body, f.Call) or (len(coordinates) > 1 and not is_matrix_like(body)):
        raise ReadingError("it is not clear by which variables ∇ differentiates")
    return f.Symbol(conventions.VARIABLES[0])


def _by_argument(function: Term, by: Term, partial: bool) -> Term | None:
    """With the other arguments held fixed. The result does not hold the function itself, so ẋ is no function of x."""
    if not isinstance(function, Call) or function.arguments.count(by) != 1:
        return None
    others = [argument for argument in function.arguments if argument != by]
    if isinstance(by, Member) or (not partial and any(by in argument.walk() for argument in others)):
        return None
    stand_in = fresh(Var("v", by.shape), function.free)
    arguments = tuple(stand_in if argument == by else argument for argument in function.arguments)
    return At(stand_in, Derivative(replace(function, arguments=arguments), stand_in), by)


def _differentiate(elaborate: Elaborator, body: Term, place: Form, whole: f.Derivative) -> Term:
    by = elaborate(place)
    target = by.base if isinstance(place, f.Pow) and place.exponent == f.TWO and isinstance(by, Pow) else by
    root = root_variable(target)
    present = root in variables(body) if root else target in set(body.walk())
    hidden = not present and elaborate.infers and bool(body.free) and not isinstance(body, Named)
    if hidden and (isinstance(whole.body, f.Symbol | f.Call) or not elaborate.chooses(Choice.CONSTANT_BODIES)):
        # The body depends on the variable in some way that the notes do not show.
        elaborate.record.guessed.add(
            label := rf"\frac{{\partial {label_of(whole.body)}}}{{\partial {label_of(place)}}}"
        )
        return Call(label.replace("#", ""), (body, by), Derivative(body, Var("t", by.shape)).shape)
    if root and target is by:
        return Derivative(body, by)
    if not present:
        raise ReadingError("a derivative is by something that is not a variable")
    stand_in = fresh(Var("v", by.shape, POSITIVE) if target is not by else Var("v", by.shape), body.free | by.free)
    inner = _replace(body, target, stand_in if target is by else apply("sqrt", stand_in))
    if root and root in inner.free:  # by the square of one member or entry
        return div(Derivative(body, target), mul(number(2), target))
    return At(stand_in, Derivative(inner, stand_in), by)


def _replace(term: Term, old: Term, new: Term) -> Term:
    if isinstance(old, Var):
        return substitute(term, {old: new})
    return new if term == old else term.map(lambda child: _replace(child, old, new))


@elaborates(f.Slope)
def slope(elaborate: Elaborator, form: f.Slope) -> Term:
    function = f.Symbol(form.call.function.name)
    is_plain_order = form.order <= conventions.MOST_PRIMES or function.name in elaborate.scope.declared
    if not is_plain_order and elaborate.infers and not elaborate.scope.is_used_as(function, Use.DIFFERENTIATED):
        raise ReadingError(f"({form.order}) may count derivatives or iterations", Reason.AMBIGUOUS)
    first, *others = form.call.arguments
    elaborate.record.tentative |= bool(others) and {*form.call.separators} == {f.Separator.COMMA}  # by which, or by all
    (point,) = elaborate.as_arguments((first,))
    taken = point.free | set(filter(None, elaborate.variables.values()))
    stand_in = elaborate.new_variable(fresh(Var("t", point.shape), taken))
    letter = f.symbol(stand_in.name + "?")
    written = elaborate.here.arguments
    with elaborate.within(replace(elaborate.here, arguments={**written, letter: written.get(first, first)})):
        term = elaborate.with_value(letter, stand_in, replace(form.call, arguments=(letter, *others)))
    for _ in range(form.order):
        term = Derivative(term, stand_in)
    return substitute(term, {stand_in: point})
