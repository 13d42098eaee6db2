"""Expectations, named densities, unknown functions, and the densities p(· | ·) of one joint law."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from derive.meaning.building.binders import Measure
from derive.meaning.building.builder import Again, Builder, builds
from derive.meaning.building.names import call_arguments, function_name, index_slots, unknown_function
from derive.meaning.building.shapes import fit, promote
from derive.meaning.building.variables import declaration_of, law_of, learn_positive
from derive.meaning.errors import NEEDS_CONTEXT, ReadingError
from derive.meaning.forms import (
    PROBABILITY_LETTERS,
    form,
    is_capital,
    joined,
    key_of,
    name_of,
    number,
    operands,
    root_symbol,
    spell,
)
from derive.syntax import Node
from derive.syntax.vocabulary import COMPARISONS
from derive.terms import (
    ONE,
    ZERO,
    Call,
    Covariance,
    Density,
    Expect,
    Filled,
    Law,
    Term,
    div,
)

_DISCRETE = ("Bernoulli", "Binomial", "Poisson")
_MAX_SUMMED = 3


@contextmanager
def _under(build: Builder, measure: str, given: tuple[Node, ...]) -> Iterator[None]:
    if build.strict and given:
        raise ReadingError("a conditional expectation is not known")
    for part in operands(form("row", *given)):
        if part.kind == "symbol":
            build.guesses.learn("outside", key_of(part))
    measure = measure + "".join(r"\mid " + name_of(part) for part in given) or " "
    if build.measure not in (None, measure) and not build.strict:
        raise ReadingError("expectations under different laws are nested")
    build.guesses.learn("measure", value=measure)
    outer, build.measure = build.measure, measure
    try:
        yield
    finally:
        build.measure = outer


def _require_randomness(build: Builder) -> None:
    if not build.strict and not build.firm and not any(variable.law for variable in build.variables.values()):
        build.doubts.append(ReadingError("it is not clear which names are random", NEEDS_CONTEXT))


@builds("expect")
def expectation(build: Builder, node: Node) -> Term:
    with _under(build, node.text, node.children[1:]):
        body = build(node.children[0])
    _require_randomness(build)
    return Expect(body)


@builds("covariance")
def covariance(build: Builder, node: Node) -> Term:
    with _under(build, node.text, node.children[2:]):
        left = build(node.children[0])
        right = left if node.children[0] == node.children[1] else build(node.children[1])
    _require_randomness(build)
    return Covariance(left, right)


def normal_parameters(build: Builder, mean: Node, spread: Node) -> tuple[Term, Term]:
    learn_positive(build, spread)
    for part in operands(spread):
        if part.kind == "symbol" and is_capital(part.text) and _is_sole_matrix(part, spread):
            build.guesses.learn("covariance", key_of(part))
    centre, variance = build(mean), build(spread)
    if variance.shape and centre == ZERO:
        return Filled(ZERO, (variance.shape[0], ONE)), variance
    if variance.shape and not centre.shape and promote(build, mean):
        raise Again
    return centre, variance


def _is_sole_matrix(name: Node, spread: Node) -> bool:
    return all(part == name or not is_capital(part.text) for part in operands(spread) if part.kind == "symbol")


@builds("density")
def density(build: Builder, node: Node) -> Term:
    point, *parameters = node.children
    if node.text != "Normal":
        for parameter in parameters if node.text != "Uniform" else ():
            learn_positive(build, parameter)
        return Density(law_of(build, form("law", *parameters, text=node.text)), build(point))
    mean, variance = normal_parameters(build, *parameters)
    at, centre = fit(build, (point, parameters[0]))
    if mean.shape and not at.shape and promote(build, point):
        raise Again
    at = Filled(ZERO, mean.shape) if at == ZERO and mean.shape else at
    return Density(Law("Normal", (mean if mean.shape or not centre.shape else centre, variance)), at)


@builds("call")
def call(build: Builder, node: Node) -> Term:
    function, *arguments = node.children
    if (
        function.text in PROBABILITY_LETTERS
        and all(part.text in COMPARISONS for part in arguments)
        and (event := _event(build, node))
    ):
        return event
    if build.strict:
        if function.text.startswith((r"\operatorname", r"\math")):
            raise ReadingError(f"{function.text} is not a function that derive knows")
        raise ReadingError(f"the function {name_of(function)} is not declared", ill_formed=True)
    inner = arguments[0]
    if (
        len(arguments) == 1
        and inner.kind == "call"
        and len(inner.children) == 2
        and _are_inverses(function, inner.children[0])
    ):
        return build(inner.children[1])
    if (found := _density_of_law(build, node) or _joint_density(build, node)) is not None:
        return found
    name, parameters = function_name(build, function)
    template = f"{name}({joined('#' * len(arguments), node.text)})"
    values = (*parameters, *call_arguments(build, tuple(arguments)))
    return unknown_function(build, node, template, values, positive=function.text in PROBABILITY_LETTERS)


def _are_inverses(one: Node, other: Node) -> bool:
    return one.children == other.children and (one.text == other.text + "^{-1}" or other.text == one.text + "^{-1}")


def _event(build: Builder, node: Node) -> Term | None:
    """The probability of comparisons among variables whose laws a directive gives."""
    names = [build.scope.declared(part) for part in operands(node) if part.kind == "symbol"]
    if "|" in node.text or not any(found and found[0].firm and found[0].law for found in names):
        return None
    return build(form("expect", form("cases", form("row", number(1), *node.children[1:]), form("row", number(0)))))


def _density_of_law(build: Builder, node: Node) -> Term | None:
    """f_X(x) and P(X = x), where the notes have given X a law."""
    function, *arguments = node.children
    if len(arguments) != 1:
        return None
    point, owner = arguments[0], None
    if function.text in ("f", "p") and len(function.children) == 1 and function.children[0].children:
        owner = function.children[0].children[0]
    elif function.text in PROBABILITY_LETTERS and point.kind == "relation" and point.text == "=":
        owner, point = point.children
    found = declaration_of(build, owner) if owner is not None and owner.kind == "symbol" else None
    if not found or not (law := found[0].law).children or (arguments[0] != point and law.text not in _DISCRETE):
        return None
    return build(form("density", point, *law.children, text=law.text)) if build.option("laws") else None


def _joint_density(build: Builder, node: Node) -> Term | None:
    """p(a | b) is J(a, b) / J(b), for positive functions J that agree on the variables which the relation sums over."""
    function, *arguments = node.children
    owners = [script.text for script in function.children]
    by_owners = function.text in ("f", "p") and len(owners) == len(arguments) and all(map(is_capital, owners))
    if not by_owners and (function.text not in PROBABILITY_LETTERS or any(map(build.local, function.walk()))):
        return None
    roles = [owner.lower() for owner in owners] if by_owners else [_role(build, part) for part in arguments]
    if len(set(roles)) != len(roles) or "" in roles:
        return None
    law = function.text if by_owners else name_of(function)
    shown = tuple(part.children[1] if part.kind == "relation" and part.text == "=" else part for part in arguments)
    values = dict(zip(roles, call_arguments(build, shown), strict=True))
    for role, value in values.items():
        if value in build.measures:
            build.guesses.learn("summed", law, role, value=build.measures[value])
            known = build.guesses.facts.get(("summed roles", law), frozenset())
            build.guesses.facts["summed roles", law] = known | {role}
    summed = sorted(build.guesses.get("summed roles", law) or ())[:_MAX_SUMMED]
    marks = node.text.split()
    cut = next((place + 1 for place, mark in enumerate(marks) if mark in ("|", ";")), len(roles))
    build.guessed.add(law)
    build.notes[f"the densities {law} come from one joint law"] = None
    return div(
        _marginal(build, law, values, summed),
        _marginal(build, law, {role: values[role] for role in roles[cut:]}, summed),
    )


def _role(build: Builder, argument: Node) -> str:
    """Which variable of the joint law an argument gives the value of."""
    name = root_symbol(argument)
    name = root_symbol(build.arguments[name]) if name in build.arguments else name
    if name is None:
        return ""
    role = spell(name.text, name.children, index_slots(build, name))
    if argument.kind == "stack":
        return spell(name.text, name.children, range(len(name.children))) + r"\dots"
    return role.lower() if argument.kind == "relation" and len(name.text) == 1 else role


def _marginal(build: Builder, law: str, values: dict[str, Term], summed: list[str]) -> Term:
    for role in summed:
        if role not in values and isinstance(measure := build.guesses.get("summed", law, role), Measure):
            return measure.total(build, lambda point, role=role: _marginal(build, law, {**values, role: point}, summed))  # type: ignore[misc]
    roles = sorted(values)
    name = f"{law}_{{{', '.join(roles).replace('#', 'i')}}}"
    return Call(name, tuple(values[role] for role in roles), positive=True) if roles else ONE
