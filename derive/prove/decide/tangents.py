"""A convex function is its tangent plus something that is not negative: Jensen's and Gibbs' inequalities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from derive import terms as t
from derive.prove.convert import Converter
from derive.prove.normal import signs
from derive.prove.normal.form import Atom, Poly, descendants, single
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire

_SLACK = "?slack"
# A function's value at u, from the point m of contact and the slack s.
Tangent = Callable[[t.Term, t.Term, t.Term], t.Term]
_TANGENTS: list[tuple[str, Tangent]] = [
    ("log", lambda u, m, s: t.add(t.apply("log", m), t.Div(u, m), t.MINUS_ONE, t.neg(s))),
    ("log", lambda u, m, s: t.add(t.apply("log", m), t.ONE, t.neg(t.Div(m, u)), s)),
    ("exp", lambda u, m, s: t.add(t.mul(t.apply("exp", m), t.add(t.ONE, u, t.neg(m))), s)),
    ("abs", lambda u, m, s: t.add(t.mul(t.apply("sign", m), u), s)),
]


def _argument(term: t.Term, name: str) -> t.Term | None:
    if name == "exp" and isinstance(term, t.Pow) and term.base == t.E:
        return term.exponent
    return term.arguments[0] if isinstance(term, t.Apply) and term.function == name else None


def _contacts(term: t.Term, name: str) -> Iterator[t.Term]:
    """The arguments of the function outside all binders, and the point where it is simplest."""
    if (argument := _argument(term, name)) is not None:
        yield argument
        if name == "log":
            yield t.Div(t.ONE, argument)
    elif isinstance(term, t.Add | t.Mul | t.Div):
        for child in term.children:
            yield from _contacts(child, name)


def _replaced(term: t.Term, name: str, tangent: Tangent, contact: t.Term, bound: bool) -> t.Term:
    """Each use under a binder, where it enters linearly."""
    if bound and (argument := _argument(term, name)) is not None:
        return tangent(argument, contact, t.Call(_SLACK, (argument,), positive=True))
    if isinstance(term, t.Sum | t.Integral | t.Expect):
        if isinstance(term, t.Binder) and term.variable in contact.free:
            raise Stuck
        return term.map(lambda child: _replaced(child, name, tangent, contact, True) if child is term.body else child)
    if isinstance(term, t.Add | t.Mul):
        return term.map(partial(_replaced, name=name, tangent=tangent, contact=contact, bound=bound))
    if isinstance(term, t.Div):
        return t.Div(_replaced(term.numerator, name, tangent, contact, bound), term.denominator)
    return term


def _is_slack(atom: Atom) -> bool:
    return any(inner.kind == "call" and inner.data.name == _SLACK for inner in descendants(atom))


def _is_random(term: t.Term) -> bool:
    if isinstance(term, t.Expect | t.Covariance):
        return False
    return term.law is not None if isinstance(term, t.Var) else any(map(_is_random, term.children))


def lower_bounds(term: t.Term) -> Iterator[Poly]:
    term = t.unfold(term)
    for name, tangent in _TANGENTS:
        for contact in dict.fromkeys([*_contacts(term, name), t.ZERO if name == "exp" else t.ONE]):
            try:
                changed = term if _is_random(contact) else _replaced(term, name, tangent, contact, False)
                groups = Converter(sure=False).scalar(changed).collect(_is_slack) if changed != term else {}
            except Stuck:
                continue
            slack = [single(monomial) * scale for monomial, scale in groups.items() if monomial]
            if slack and all(map(signs.nonnegative, slack)):
                fire(Rule.TANGENT)
                yield groups.get((), Poly({}))
