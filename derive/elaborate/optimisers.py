"""Maxima and minima. Two `\\arg\\max` or `\\arg\\min` agree if one objective is an increasing function of the other."""

from __future__ import annotations

from dataclasses import replace

from derive.elaborate import clues
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.limits import stands_in_arithmetic
from derive.elaborate.shapes import fit
from derive.elaborate.variables import as_if_free
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import Name
from derive.forms.queries import all_names, find, rewrite, spell
from derive.terms import (
    Apply,
    Call,
    Density,
    Div,
    Mul,
    Named,
    Norm,
    Num,
    Pow,
    Product,
    Relation,
    Term,
    Var,
    apply,
    div,
    index,
    neg,
    sub,
    substitute,
    variables,
)

_EXTREMES = {r"\max": "max", r"\sup": "max", r"\min": "min", r"\inf": "min"}
_FEWEST_POINTS, _MOST_OPTIMA = 3, 4


def are_comparable(left: Form, right: Form) -> bool:
    """Both seek the place of an optimum, over the same set."""
    if not (isinstance(left, f.Optimum) and isinstance(right, f.Optimum)):
        return False
    are_places = left.operator.startswith(r"\arg") and right.operator.startswith(r"\arg")
    return are_places and bool(left.variables) and (left.under, left.constraints) == (right.under, right.constraints)


def relation(elaborate: Elaborator, left: Form, right: Form) -> Relation | None:
    """An affine function keeps the ratio of two differences, and an increasing one keeps its sign."""
    if not (isinstance(left, f.Optimum) and isinstance(right, f.Optimum) and are_comparable(left, right)):
        return _values(elaborate, left, right)
    logs = elaborate.chooses(Choice.LOG_OBJECTIVE)
    if not elaborate.chooses(Choice.RESCALED_OBJECTIVE) and not logs:
        return None
    for symbol in left.variables:
        elaborate.inference.collect(clues.VARYING, None, symbol)
    letters = {symbol.name.unbolded for symbol in left.variables}
    scripts = all_names(script for symbol in find(f.Symbol, left, right) for script in symbol.scripts)
    if not scripts & letters <= conventions.INDICES:  # L_θ would pass for a constant
        return None
    indices: dict[Form, Term] = {f.Symbol(letter): index(letter.latex) for letter in sorted(scripts & letters)}
    with elaborate.within(elaborate.binding(indices)):
        objectives = elaborate(left.body), elaborate(right.body)
    varying = _of_letters(letters, [*left.variables, *find(f.Symbol, left, right)], variables(*objectives))
    if any(objective.shape or objective.free.isdisjoint(varying) for objective in objectives):
        return None
    shown = ", ".join(map(spell, left.variables))
    elaborate.record.notes[f"what does not show {shown} does not depend on it"] = None

    def ratio(objective: Term, operator: str) -> Term:
        value = apply("log", objective) if logs and _is_product(objective) else objective
        value = neg(value) if operator.endswith("min") else value
        second, third = (
            substitute(value, {name: replace(name, name=rf"\{accent}{{{name.name}}}") for name in varying})
            for accent in ("check", "breve")
        )
        return div(sub(second, value), apply("abs", sub(third, value)))

    return Relation("=", ratio(objectives[0], left.operator), ratio(objectives[1], right.operator))


def _values(elaborate: Elaborator, left: Form, right: Form) -> Relation | None:
    """An equation among k maxima and minima holds over any set if it does over the k points where they are reached."""
    optima = list(dict.fromkeys(find(f.Optimum, left, right)))
    if not 1 < len(optima) <= _MOST_OPTIMA or not all(map(_shows_its_variables, optima)):
        return None
    if not all(stands_in_arithmetic(side, f.Optimum) for side in (left, right)):
        return None
    if not elaborate.chooses(Choice.ATTAINED):
        return None
    elaborate.record.tentative = True
    names: dict[Form, Form] = {found: f.symbol(f"max{place}?") for place, found in enumerate(optima)}
    values = {names[found]: _best(elaborate, found, max(len(optima), _FEWEST_POINTS)) for found in optima}
    with elaborate.within(elaborate.binding(values)):
        return Relation("=", *fit(elaborate, [rewrite(side, names.get) for side in (left, right)]))


def _shows_its_variables(form: f.Optimum) -> bool:
    if form.operator not in _EXTREMES or not form.variables or form.constraints or "}^{" in form.under:
        return False
    symbols = find(f.Symbol, form.body)
    letters = {variable.name.bare for variable in form.variables}
    scripts = all_names(script for symbol in symbols for script in symbol.scripts)
    has_entries = any(symbol.name.bare in letters and symbol not in form.variables for symbol in symbols)
    is_label = not scripts & letters <= conventions.INDICES  # L_θ would pass for a constant
    is_called = any(call.function.name.bare in letters for call in find(f.Call, form.body))
    return set(form.variables) <= set(form.body.walk()) and not (has_entries or is_label or is_called)


def _best(elaborate: Elaborator, form: f.Optimum, count: int) -> Term:
    where, likes = form.under, dict[Form, Var]()
    for letter in form.variables:
        elaborate.inference.collect(clues.VARYING, None, letter)
        elaborate.record.notes[f"what does not show {spell(letter)} does not depend on it"] = None
        where = where.replace(spell(letter), letter.name.bare.latex)  # a and a' run over one set
        likes[letter] = index("i") if letter.name in conventions.INDICES else as_if_free(elaborate, letter)

    def at(place: int) -> Term:
        points = (replace(like, name=f"({place}, {axis}){where}") for axis, like in enumerate(likes.values(), 1))
        with elaborate.within(elaborate.binding(dict(zip(likes, points, strict=True)))):
            return elaborate(form.body)

    return apply(_EXTREMES[form.operator], *map(at, range(1, count + 1)))


def _of_letters(letters: set[Name], symbols: list[f.Symbol], present: list[Var]) -> list[Var]:
    """A vector varies with its entries, and a family with its members."""
    own = {symbol.name.latex for symbol in symbols if symbol.name.unbolded in letters}
    return [name for name in present if name.name.partition("_")[0] in own]


def _is_product(term: Term) -> bool:
    """Of factors that are never negative, at least one of them more than a number."""
    match term:
        case Named(_, inner) | Pow(inner, _):
            return _is_product(inner)
        case Mul() | Div():
            signed = any(isinstance(part, Num) and part.value < 0 for part in term.children)
            return not signed and any(map(_is_product, term.children))
        case Call():
            return term.positive
    return isinstance(term, Density | Product | Norm) or (
        isinstance(term, Apply) and term.function in ("exp", "sqrt", "abs")
    )
