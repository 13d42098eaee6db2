"""Derivatives: by a name, by an entry, by a compound such as σ², and of a function at a point."""

from __future__ import annotations

from derive.meaning.building.builder import Builder, builds
from derive.meaning.building.names import call_arguments
from derive.meaning.errors import ReadingError
from derive.meaning.forms import TWO, form, is_bold, is_capital, key_of, name_of, operands
from derive.syntax import Node
from derive.terms import (
    POSITIVE,
    At,
    Call,
    Derivative,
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


@builds("derivative")
def derivative(build: Builder, node: Node) -> Term:
    body, *by = node.children
    if body.kind == "symbol" and not build.definition_of(body):  # the name of a function, without its arguments
        body = next((found.head for found in build.unfolded.get(key_of(body) + "()", ())), body)
    by = [place or _implied_variable(body) for place in by]
    for place in by:
        build.guesses.learn("varies", place.text)
    term = build(body)
    for place in reversed(by):
        term = _differentiate(build, term, place, node)
    # A scalar's derivative by a row is a row; a vector's is the Jacobian either way.
    by_row = node.text == "by a transpose" and is_vector(term) and not build.option("plain layout")
    return transpose(term) if by_row else term


def _implied_variable(body: Node) -> Node:
    """A bare ∇ is by the first argument of a function, or by the only vector in sight."""
    if body.kind == "call":
        return body.children[1]
    vectors = {
        part for part in operands(body) if part.kind == "symbol" and is_bold(part.text) and not is_capital(part.text)
    }
    return vectors.pop() if len(vectors) == 1 and body.kind != "symbol" else Node("symbol", "x")


def _differentiate(build: Builder, body: Term, place: Node, whole: Node) -> Term:
    squared = place.kind == "pow" and place.children[1] == TWO
    by = build(place)
    target = by.base if squared and isinstance(by, Pow) else by
    root = root_variable(target)
    present = root in variables(body) if root else target in set(body.walk())
    hidden = not present and not build.strict and bool(body.free) and not isinstance(body, Named)
    if hidden and whole.children[0].kind not in ("symbol", "call") and build.option("constant bodies"):
        build.tentative = True
    elif hidden:
        # The body depends on the variable in some way that the notes do not show.
        build.guessed.add(name := rf"\frac{{\partial {name_of(whole.children[0])}}}{{\partial {name_of(place)}}}")
        return Call(name.replace("#", ""), (body, by), Derivative(body, Var("t", by.shape)).shape)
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


@builds("slope")
def slope(build: Builder, node: Node) -> Term:
    """f'(a), or ∇f(a)."""
    call = node.children[0]
    function, first, *others = call.children
    (point,) = call_arguments(build, (first,))
    stand_in = build.new_variable(fresh(Var("t", point.shape), point.free | set(build.variables.values())))
    letter = Node("symbol", stand_in.name + "?")
    with build.binding({letter: stand_in}):
        term = build(form("call", function, letter, *others, text=call.text))
    for _ in range(int(node.text)):
        term = Derivative(term, stand_in)
    return substitute(term, {stand_in: point})
