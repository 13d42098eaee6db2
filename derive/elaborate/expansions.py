"""Expansions: with O(·), with dots at the end, or after ≈. They claim that the terms shown are Taylor's."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from derive.elaborate import limits
from derive.elaborate.elaborator import Elaborator, elaborates
from derive.elaborate.shapes import fit
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError, Reason
from derive.forms.queries import find, free_names, has, is_plain, is_whole, label_of, operands, rewrite, signed_terms
from derive.terms import ZERO, Limit, Relation, Term, Var, add, apply, div, fresh, mul, power, sub, substitute, zeros


class Small(NamedTuple):
    """h, or x - a."""

    variable: f.Symbol
    centre: Form = f.ZERO

    @property
    def form(self) -> Form:
        return self.variable if self.centre == f.ZERO else f.less(self.variable, self.centre)

    @property
    def is_usual(self) -> bool:
        name = self.variable.name.unbolded
        return (name in conventions.SMALL or name.letter.startswith("\\Delta ")) and self.centre == f.ZERO


@elaborates(f.Remainder)
def remainder(_: Elaborator, form: f.Remainder) -> Term:
    if form.size is None:
        raise ReadingError("the pattern behind the dots was not found")
    raise ReadingError("it has a term O(·)", Reason.NOT_EXACT)


def relation(elaborate: Elaborator, sign: str, left: Form, right: Form) -> Relation | None:
    """The sides differ by less than the last power that they are exact to."""
    rests = [*_remainders(left), *_remainders(right)]
    if sign == "=" and not rests:
        return limits.relation(elaborate, left, right)
    if not elaborate.infers or not (sign == r"\approx" or (sign == "=" and rests)):
        return None
    if f.ZERO in (sides := [_without_remainders(side) for side in (left, right)]):
        return None
    if first_terms := _first_terms(left, right):
        elaborate.record.notes["the dots stand for the later terms of the series"] = None
        elaborate.record.tentative = True  # some of its terms may be 0, and not shown
        return Relation("=", *fit(elaborate, first_terms))
    if all(find(f.Remainder, side) == [f.Remainder()] for side in (left, right)):
        elaborate.record.notes["the dots stand for the same terms on both sides"] = None
        elaborate.record.tentative = True
        return Relation("=", *fit(elaborate, sides))
    if any(operands(side).count(f.Remainder()) > 1 for side in (left, right)):
        return None  # a product of two series is exact to fewer orders than it shows
    shown = sides[0] if rests and not has(right, f.Remainder) else sides[1]
    for small in _candidates(*[rest.size for rest in rests if rest.size] or [shown]):
        order = _order(small, shown, rests)
        is_elsewhere = not small.is_usual and elaborate.scope.settles(Choice.AT_INFINITY)
        if order is not None and not is_elsewhere and all(_is_smooth(side, small) for side in (left, right)):
            elaborate.record.tentative |= sign != "="
            return _agree(elaborate, sides, small, order)
    return None


def _first_terms(*sides: Form) -> tuple[Form, Form] | None:
    """Of a series, as many as the other side writes out before its dots."""
    for series, written in (sides, sides[::-1]):
        match series, written:
            case f.Sum(_, _, f.Number() as low, f.INFINITY), f.Add((*shown, f.Remainder(None))) if low.is_whole:
                if len(shown) > 1 and not has(f.Row((series, *shown)), f.Remainder):
                    return replace(series, high=f.number(int(low.digits) + len(shown) - 1)), f.added(shown)
    return None


def _remainders(form: Form) -> list[f.Remainder]:
    """Each as large as the factors around it make it: O(h³) / 2h is O(h²)."""
    if not has(form, f.Remainder) or isinstance(form, f.Remainder):
        return find(f.Remainder, form)
    found = []
    for place, child in enumerate(form.children):
        is_scaled = isinstance(form, f.Mul) or (isinstance(form, f.Div) and not place)
        others = [*form.children[:place], *form.children[place + 1 :]]
        is_monomial = is_scaled and not any(has(other, f.Add, f.Call, f.Slope) for other in others)
        for rest in _remainders(child):
            if is_monomial and rest.size:
                rest = replace(rest, size=form.with_children([*others[:place], rest.size, *others[place:]]))
            found.append(rest)
    return found


def _without_remainders(side: Form) -> Form:
    def drop(part: Form) -> Form | None:
        if isinstance(part, f.Add):
            kept = (term for term in part.terms if not isinstance(signed_terms(term)[0][1], f.Remainder))
            return f.added([rewrite(term, drop) for term in kept])
        return None

    return f.ZERO if isinstance(side, f.Remainder) else rewrite(side, drop)


def _candidates(*forms: Form) -> list[Small]:
    letters = [Small(symbol) for symbol in find(f.Symbol, *forms) if is_plain(symbol)]
    shifted = [
        Small(first, second.operand)
        for first, second, *others in (total.terms for total in find(f.Add, *forms))
        if is_plain(first) and isinstance(second, f.Neg) and not others and first.name not in free_names(second)
    ]
    variables = (*conventions.VARIABLES, f.symbol(r"\theta").name)
    others = [small for small in (*shifted, *letters) if small.variable.name.unbolded in variables]
    return list(dict.fromkeys((*(small for small in letters if small.is_usual), *others)))


def _order(small: Small, shown: Form, rests: list[f.Remainder]) -> int | None:
    """The highest power that is exact. None if the terms do not rise towards the remainder, as at infinity."""
    degrees = [_degree(term, small) for _, term in signed_terms(shown)]
    known = [degree for degree in degrees if degree is not None]
    sizes = [(_degree(rest.size, small), rest.little) for rest in rests if rest.size]
    is_shifted = any(total != small.form for rest in rests for total in find(f.Add, rest))
    if is_shifted or any(not size or size < 0 for size, _ in sizes):
        return None
    if not sizes:
        rises = known == degrees and max(known) > 0 and (not rests or known == sorted(known))
        return max(known) if rises else None
    exact = [size - (not little) for size, little in sizes if size]
    is_clear = small.is_usual or (known == degrees and max(known) <= exact[-1])
    return exact[-1] if is_clear and exact[-1] == min(exact) else None


def _degree(form: Form, small: Small) -> int | None:
    if form == small.form:
        return 1
    if small.variable not in operands(form):
        return 0
    parts = form.arguments if isinstance(form, f.Call) else form.children
    degrees = [degree for part in parts if (degree := _degree(part, small)) is not None]
    match form, degrees if len(degrees) == len(parts) else None:
        case f.Add() | f.Neg() | f.Transpose() | f.Norm() | f.Trace(), [*_]:
            return max(degrees)
        case f.Call(), [*_] if small.is_usual:
            return max(degrees)
        case f.Mul() | f.Inner(), [*_]:
            return sum(degrees)
        case f.Pow(_, exponent), [degree, 0] if is_whole(exponent):
            return degree * int(exponent.digits)
        case f.Div(_, bottom), [top, below] if not below or not has(bottom, f.Add):
            return top - below
    return None


def _is_smooth(side: Form, small: Small) -> bool:
    """`h log h` and `h^{3/2}` lie between two powers, and the order of `O(h^2) / f(h)` is not known."""
    for part in operands(side):
        match part:
            case f.Div(top, bottom) if has(top, f.Remainder) and has(bottom, f.Add, f.Call, f.Slope):
                if small.variable in operands(bottom):
                    return False
                continue
            case f.Log(inside) | f.Apply("log" | "sqrt", (inside,)):
                pass
            case f.Pow(inside, exponent) if not is_whole(exponent) and exponent != f.MINUS_ONE:
                pass
            case _:
                continue
        if all(_degree(term, small) for _, term in signed_terms(inside)) and inside != small.variable:
            return False
        if inside == small.form:
            return False
    return True


def _agree(elaborate: Elaborator, sides: list[Form], small: Small, order: int) -> Relation | None:
    left, right = fit(elaborate, sides)
    variable, centre = fit(elaborate, (small.variable, small.centre))
    if not isinstance(variable, Var) or variable not in left.free | right.free:
        return None
    step = fresh(Var("s"), left.free | right.free)
    offset = mul(step, sub(variable, centre)) if variable.shape else step
    gap = substitute(sub(left, right), {variable: offset if centre == ZERO else add(centre, offset)})
    near = f"{label_of(small.variable)} = {label_of(small.centre)}"
    elaborate.record.notes[f"it is an expansion about {near}, exact to order {order}"] = None
    ratio = div(gap, power(step, order)) if order else gap
    bounded = ratio if gap.shape else apply("arctan", ratio)  # so that it has a limit where a low term is wrong
    return Relation("=", Limit(step, bounded, ZERO, "+"), zeros(gap.shape))
