"""Integrals without limits that are antiderivatives. Two sides with them agree if their derivatives do."""

from __future__ import annotations

from derive.elaborate import clues
from derive.elaborate.dependence import latest_definition
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.shapes import fit
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import find, free_names, has, is_plain, names_in, signed_terms
from derive.terms import Derivative, Relation, Term, Var, add, mul


def relation(elaborate: Elaborator, left: Form, right: Form) -> Relation | None:
    if not find(f.Integral, left, right):
        return None
    (ours, our_rest), (theirs, their_rest) = _parted(left), _parted(right)
    letters = list(dict.fromkeys(letter for letter, _ in (*ours, *theirs)))
    outside = free_names(our_rest) | free_names(their_rest)
    if not letters or has(our_rest, f.Integral) or has(their_rest, f.Integral):
        return None
    base, values = _substitution(elaborate, letters, names_in(left) | names_in(right))
    if {*letters} - {base, *values} or not (values or base.name in outside):
        return None
    elaborate.inference.collect(clues.VARYING, None, base)
    if not isinstance(variable := elaborate(base), Var):
        return None

    def slope(integrals: list[tuple[f.Symbol, Form]], rest: Form) -> Term:
        *bodies, others = fit(elaborate, (*(body for _, body in integrals), rest))
        inner = (elaborate(letter) for letter, _ in integrals)
        terms = [
            body if u == variable else mul(body, Derivative(u, variable)) for body, u in zip(bodies, inner, strict=True)
        ]
        return add(*terms, *[Derivative(others, variable)] * (rest != f.ZERO))

    elaborate.record.notes["an integral without limits is an antiderivative"] = None
    with elaborate.within(elaborate.binding({letter: elaborate(value) for letter, value in values.items()})):
        return Relation("=", slope(ours, our_rest), slope(theirs, their_rest))


def _parted(side: Form) -> tuple[list[tuple[f.Symbol, Form]], Form]:
    """The variable and integrand of each term that is a multiple of an antiderivative, and the other terms."""
    integrals, rest = [], []
    for negative, term in signed_terms(side):
        *factors, last = term.factors if isinstance(term, f.Mul) else (term,)
        match last:
            case f.Integral(f.Symbol() as letter, body, None, None, None) if _is_plain(letter, body, factors):
                integrals.append((letter, f.product([*[f.MINUS_ONE] * negative, *factors, body])))
            case f.Add() if has(last, f.Integral) and (inner := _parted(last))[0] and _pass_out(factors, inner[0]):
                scale = [*[f.MINUS_ONE] * negative, *factors]
                integrals += [(letter, f.product([*scale, body])) for letter, body in inner[0]]
                rest.append(f.product([*scale, inner[1]]))
            case _:
                rest.append(f.Neg(term) if negative else term)
    return integrals, f.added(rest)


def _pass_out(factors: list[Form], integrals: list[tuple[f.Symbol, Form]]) -> bool:
    return all(_is_plain(letter, body, factors) for letter, body in integrals)


def _is_plain(letter: f.Symbol, body: Form, factors: list[Form]) -> bool:
    """An integral against a density runs over the whole space."""
    weighted = has(body, f.Density) or any(
        call.function.name in conventions.PROBABILITIES for call in find(f.Call, body)
    )
    return not weighted and all(letter.name not in names_in(factor) for factor in factors)


def _substitution(
    elaborate: Elaborator, letters: list[f.Symbol], present: frozenset[object]
) -> tuple[f.Symbol, dict[Form, Form]]:
    """After `u = x^2`, x is the variable of the whole relation, and u has that value."""
    for letter in letters:
        definition = latest_definition(elaborate, letter)
        used = find(f.Symbol, definition.property.value) if definition else []
        bases = {s for s in used if is_plain(s) and (s in letters or s.name in present & {*conventions.VARIABLES})}
        if definition and len(bases) == 1:
            return bases.pop(), {letter: elaborate.use(definition).value}
    return letters[0], {}
