"""Sums, products, integrals and limits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.meaning import forms
from derive.meaning.building.builder import Builder, builds
from derive.meaning.building.variables import variable, whole_number
from derive.meaning.errors import ReadingError
from derive.meaning.forms import INDEX_LETTERS, key_of, letters_in, name_of, operands
from derive.syntax import Node
from derive.terms import (
    INFINITY,
    INTEGERS,
    MINUS_INFINITY,
    ONE,
    POSITIVE,
    REALS,
    Domain,
    Integral,
    Limit,
    Member,
    Num,
    Product,
    Range,
    Sum,
    Term,
    Var,
    add,
    apply,
    index,
    matrix_shape,
    mul,
    sub,
    substitute,
    to_latex,
)
from derive.terms.shapes import require_same

_FAMILY = (Range(index("i_1")),)


@dataclass(frozen=True)
class Measure:
    """Finitely many points, perhaps weighted. It stands for a set that is only named, or for an integral's range:
    what holds for every such sum needs only linearity, so it holds for the real thing."""

    size: Term
    points: Var
    weights: Var | None = None

    def total(self, build: Builder, body: Callable[[Term], Term], kind: type[Sum | Product] = Sum) -> Term:
        counter = build.new_variable(index("k"))
        with build.binding({Node("symbol", f"?{len(build.bound)}"): counter}):
            value = body(Member(self.points, (counter,)))
        if self.weights:
            value = mul(Member(self.weights, (counter,)), value)
        return kind(counter, value, ONE, self.size)


def _over_measure(build: Builder, letter: Node, measure: Measure, body: Node, kind: type[Sum | Product] = Sum) -> Term:
    def at(point: Term) -> Term:
        build.measures[point] = measure
        with build.binding({letter: point}):
            return build(body)

    return measure.total(build, at, kind)


def _like(build: Builder, letter: Node) -> Var:
    """What the letter would be if it were free: a bound variable has that shape."""
    found = build.scope.declared(letter)
    if build.strict and not found:
        return Var(name_of(letter))
    outer, build.in_call = build.in_call, True
    like = variable(build, letter, found[1] if found and found[0].firm else ())
    build.in_call = outer
    if like.dims and not letter.children:
        build.guesses.learn("whole", forms.unbolded(letter.text), value=letter.text)
    return like


@builds("sum", "prod")
def sum_or_product(build: Builder, node: Node) -> Term:
    letter, first, last, body = node.children
    kind = Sum if node.kind == "sum" else Product
    members = first.children if first.kind == "set" else ()
    if len(members) == 1 and members[0].kind == "stack" and members[0].children[0] == members[0].children[3]:
        first, last = members[0].children[1:3]  # {1, ..., n}
    elif members:
        return (add if kind is Sum else mul)(*(_at(build, letter, build(member), body) for member in members))
    if first.kind != "set" and last:
        low, high = _stated_limits(build, letter, first, last)
    elif declared := first.kind != "set" and _declared_range(build, letter, body):
        low, high = build(first or declared[0]), build(declared[1])
    elif build.strict:
        raise ReadingError("a sum has no limits")
    elif isinstance(extent := _implied_range(build, letter, first, body), Measure):
        return _over_measure(build, letter, extent, body, kind)
    else:
        low, high = extent
    counter = build.new_variable(index(name_of(letter)))
    build.limits[counter] = (low, high)
    with build.binding({letter: counter}):
        return kind(counter, build(body), low, high)


def _stated_limits(build: Builder, letter: Node, first: Node, last: Node) -> tuple[Term, Term]:
    low, high = _limit(build, first, INTEGERS), _limit(build, last)
    if not (low.free | high.free) & build.limits.keys():
        build.guesses.learn("limits", name_of(letter), value=(low, high))
    if high == INFINITY and not build.strict and build.option("formal"):
        build.formal, high = True, build.guesses.size("series", "K_0")
    return low, high


def _declared_range(build: Builder, letter: Node, body: Node) -> tuple[Node, Node] | None:
    """The range that a directive gives to the place where the body uses this index."""
    for name in (part for part in operands(body) if part.kind == "symbol"):
        places = [place for place, script in enumerate(name.children) if script.text == letter.text]
        family, whole = build.scope.declared(name), build.scope.declared(forms.symbol(name.text))
        if places and family and family[0].firm and places[0] in family[1]:
            own = family[0].head.children[places[0]].text
            return next((low, high) for counter, low, high in family[0].ranges if counter.text == own)
        if places and whole and whole[0].firm and len(whole[0].dims or ()) > places[0]:
            return forms.ONE, (whole[0].dims or ())[places[0]]
    return None


def _implied_range(build: Builder, letter: Node, first: Node, body: Node) -> Measure | tuple[Term, Term]:
    """A sum without limits runs as another over the same letter does, or over a finite set of any size."""
    name, over_set = name_of(letter), first.kind == "set"
    if over_set:
        build.guesses.learn("set", name, value=first.text)
    limits = None if over_set else build.guesses.get("limits", name)
    # Indices in one place of one letter, as in x_i x_j, run over the same set.
    places = (
        f"{part.text}_{place}"
        for part in operands(body)
        for place, script in enumerate(part.children if part.kind == "symbol" else ())
        if script.text == name
    )
    for place in places:
        build.guesses.learn("index of", place, value=name)
        if (other := build.guesses.get("index of", place)) not in (None, name):
            build.guesses.learn("runs as", name, value=other)
    name = build.guesses.get("runs as", name) or name
    limits = limits or (None if over_set else build.guesses.get("limits", name))
    where = first.text if over_set else build.guesses.get("set", name) or name
    count = build.guesses.size(("set", where), f"|{where}|")
    in_script = any(letter.text in letters_in(part) for part in body.walk() if part.kind in ("sub", "sup"))
    if not limits and letter.text not in INDEX_LETTERS and not in_script:
        like = _like(build, letter)
        return Measure(count, Var(f"({where})_{{#}}", like.dims, like.domain, over=_FAMILY))
    low, high = limits or (ONE, count)
    return (whole_number(build, first, INTEGERS) if first and not over_set else low), high


def _limit(build: Builder, node: Node, *domain: Domain) -> Term:
    return build(node) if build.strict else whole_number(build, node, *domain)


def _at(build: Builder, letter: Node, value: Term, body: Node) -> Term:
    with build.binding({letter: value}):
        return build(body)


@builds("integral")
def integral(build: Builder, node: Node) -> Term:
    letter, first, last, body = node.children
    if letter.kind == "pow" and letter.children[0].kind == "symbol" and letter.children[1] == forms.TWO and last:
        square = build.new_variable(Var("v"))
        return Integral(square, _at(build, letter.children[0], apply("sqrt", square), body), build(first), build(last))
    if letter.kind != "symbol":
        raise ReadingError("the variable of an integral is not a name")
    build.guesses.learn("integrated", value=letter)
    like = _like(build, letter)
    dims = like.dims
    whole_space = first.text == r"\mathbb{R}" and bool(first.children)
    if whole_space and first.children[0]:
        stated = matrix_shape(_limit(build, first.children[0]), ONE)
        dims = stated if build.strict and not build.scope.declared(letter) else dims
        if stated and not dims and not build.strict:
            build.guesses.learn("kind", key_of(letter), value="vector")
            build.guesses.get("kind", key_of(letter))
        require_same(dims, stated, "match")
    low, high = (build(first), build(last)) if last else (MINUS_INFINITY, INFINITY)
    bounded = bool(last) or whole_space
    if build.strict and not bounded:
        raise ReadingError("an integral has no limits")
    nested_limits = any(part.free & (low.free | high.free) for part in build.bound.values())
    as_sum = not build.strict and not nested_limits
    if as_sum and (build.option("formal") if bounded else not build.option("whole space")):
        build.formal = True
        return _over_measure(build, letter, _as_measure(build, like, (low, high) if bounded else None), body)
    if dims and (dims[1] != ONE or (low, high) != (MINUS_INFINITY, INFINITY)):
        require_same(dims, (dims[0], ONE) if dims[1] != ONE else (), "integrate over an interval")
    bound = build.new_variable(Var(name_of(letter), dims))
    return Integral(bound, _at(build, letter, bound, body), low, high)


def _as_measure(build: Builder, like: Var, limits: tuple[Term, Term] | None) -> Measure:
    """Integrals share their points if they have the same limits, or no limits and the same variable."""
    where, domain = like.name, like.domain
    if limits:
        where = ", ".join(map(to_latex, limits))
        low, high = (end if isinstance(end, Num) else None for end in limits)
        domain = Domain(False, low, high, True, True) if domain == REALS else domain
    points = Var(f"({where})_{{#}}", like.dims, domain, like.traits, over=_FAMILY)
    weights = Var(f"w({where})_{{#}}", domain=POSITIVE, over=_FAMILY)
    return Measure(build.guesses.size(("set", where), f"|{where}|"), points, weights)


@builds("limit")
def limit(build: Builder, node: Node) -> Term:
    letter, point, body = node.children
    if letter.kind != "symbol":
        raise ReadingError("the variable of a limit is not a name")
    target = build(point)
    counts = target == INFINITY and any(
        letter.text in letters_in(part.children[2] if part.kind in ("sum", "prod") else part)
        for part in body.walk()
        if part.kind in ("sum", "prod", "sub") or part.text in ("factorial", "binomial")
    )
    bound = build.new_variable(Var(name_of(letter), domain=INTEGERS if counts else REALS))
    value = _at(build, letter, bound, body)
    if bound not in value.free and not build.strict:
        raise ReadingError("a limit is taken of something that does not show its variable")
    return Limit(bound, value, target, node.text)


@builds("evaluated")
def evaluated(build: Builder, node: Node) -> Term:
    body, lower, upper, letter = node.children
    names = {part for part in operands(body) if part.kind == "symbol"}
    if not letter:
        usual = (build.guesses.get("integrated"), *map(forms.symbol, "xtuyz"))
        letter = next((name for name in usual if name in names), letter)
    if letter.kind != "symbol":
        raise ReadingError("it is not clear which variable takes the values at the bracket")
    bound = build.new_variable(Var(name_of(letter), _like(build, letter).dims))
    value = _at(build, letter, bound, body)

    def at(point: Node) -> Term:
        target = build(point)
        infinite = target in (INFINITY, MINUS_INFINITY)
        return Limit(bound, value, target) if infinite else substitute(value, {bound: target})

    return sub(at(upper), at(lower)) if upper and lower else at(upper or lower)
