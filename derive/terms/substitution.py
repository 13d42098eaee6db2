"""Substitution that never captures, and equality up to the names of bound variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import count

from derive.terms.analysis import At, Binder, Derivative, root_variable
from derive.terms.atoms import Named, Var
from derive.terms.base import Term, map_terms, terms_in


def fresh(like: Var, avoid: Iterable[Var]) -> Var:
    """A variable declared as `like` is, whose name is none of those to avoid."""
    taken = {variable.name for variable in avoid}
    name = next(name for name in _names(like) if name not in taken)
    return like if name == like.name else replace(like, name=name)


def _names(like: Var) -> Iterator[str]:
    yield like.name
    if not like.over:
        yield from "ijklmnrs" if like.domain.integer else "tuvwz"
    for suffix in count(1):
        yield f"{{{like.name}}}_{{{suffix}}}"


def substitute(term: Term, values: Mapping[Var, Term]) -> Term:
    """Replace free variables, all at once. Declarations are left alone: see `instantiate`."""
    values = {variable: value for variable, value in values.items() if variable in term.free and value != variable}
    if not values:
        return term
    match term:
        case Var():
            return values[term]
        case Named(_, value):
            return substitute(value, values)
        case Binder():
            return _substitute_in_binder(term, values)
        case Derivative():
            return _substitute_in_derivative(term, values)
    return term.map(lambda child: substitute(child, values))


def _substitute_in_binder(term: Binder, values: dict[Var, Term]) -> Term:
    variable = term.variable
    inner = {old: new for old, new in values.items() if old != variable and old in term.body.free}
    incoming = frozenset().union(*[value.free for value in inner.values()])
    if any(other.name == variable.name for other in incoming):
        variable = inner[term.variable] = fresh(variable, incoming | term.body.free)
    rest = map_terms(term._fields[2:], lambda child: substitute(child, values))
    return type(term)(variable, substitute(term.body, inner), *rest)


def _substitute_in_derivative(term: Derivative, values: dict[Var, Term]) -> Term:
    """The derivative is taken first: a value for its variable, or one that mentions it, goes in afterwards."""
    variable = root_variable(term.by)
    assert variable is not None
    incoming = frozenset().union(*[value.free for value in values.values()])
    if variable not in values and variable not in incoming:
        return term.map(lambda child: substitute(child, values))
    point = values.get(variable, variable)
    others = frozenset().union(*[value.free for old, value in values.items() if old != variable])
    if isinstance(point, Var) and point not in (term.free - {variable}) | others:
        return term.map(lambda child: substitute(child, values))
    stand_in = fresh(variable, term.free | incoming)
    inner = term.map(lambda child: substitute(child, {**values, variable: stand_in}))
    return At(stand_in, inner, point)


def unshadowed(term: Term, enclosing: frozenset[Var] = frozenset()) -> Term:
    """With each bound variable renamed whose name is in use around it. Nobody writes Σ_{i=1}^i 1/i."""
    if isinstance(term, Named):
        return term
    if not isinstance(term, Binder):
        return term.map(lambda child: unshadowed(child, enclosing))
    variable, body = term.variable, term.body
    around = body.free - {variable} if isinstance(term, At) else term.free | enclosing
    if any(other.name == variable.name for other in around):
        inner = [part.variable for part in body.walk() if isinstance(part, Binder)]
        variable = fresh(variable, [*term.free, *enclosing, *inner])
        body = substitute(body, {term.variable: variable})
    return type(term)(variable, unshadowed(body, enclosing | {variable}), *term._fields[2:])


def instantiate(term: Term, values: Mapping[Var, Term]) -> Term:
    """Replace variables everywhere, declarations included, as in setting d = 3. Values must not clash with binders."""
    if isinstance(term, Var):
        if term in values:
            return values[term]
        return Var(*map_terms(term._fields, lambda part: instantiate(part, values)))
    return term.map(lambda child: instantiate(child, values))


def unfold(term: Term) -> Term:
    """The term with each defined name replaced by its value."""
    return unfold(term.value) if isinstance(term, Named) else term.map(unfold)


def variables(*terms: Term) -> list[Var]:
    """The free variables, and those that their declarations use: each after all that it depends on."""
    free = sorted(frozenset().union(*[term.free for term in terms]), key=lambda variable: variable.name)
    return list(dict.fromkeys(found for variable in free for found in _with_dependencies(variable)))


@lru_cache(maxsize=4096)
def _with_dependencies(variable: Var) -> tuple[Var, ...]:
    used = frozenset().union(*[part.free for part in terms_in(variable._fields)])
    return (*variables(*used - {axis.index for axis in variable.over}), variable)


def canonical(term: Term, depth: int = 0) -> Term:
    """The term without defined names, and with its bound variables named by their depth."""
    if isinstance(term, Named):
        return canonical(term.value, depth)
    if isinstance(term, Binder):
        variable = replace(term.variable, name=f"?{depth}" + "#" * len(term.variable.over))
        body = canonical(substitute(term.body, {term.variable: variable}), depth + 1)
        return type(term)(variable, body, *map_terms(term._fields[2:], lambda child: canonical(child, depth)))
    return term.map(lambda child: canonical(child, depth))


def alpha_equal(a: Term, b: Term) -> bool:
    return a == b or canonical(a) == canonical(b)
