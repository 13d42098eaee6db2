"""The ways to tell the letters of what an author wrote."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import name
from derive.forms.queries import find, has, operands, rewrite, signed_terms
from derive.matching.letters import Lettering, Style, has_squared_deviation
from derive.matching.renaming import MOST_LETTERS, Expression

_ACRONYM = re.compile(r"[RTE]?SS[A-Z]?|R?MS[A-Z]?|[TF][PN]|S[ED]")  # sums of squares, counts of errors
_MOST_GROUPS = 4  # beyond this, only none, one, all but one, or all of them are closed


@lru_cache(maxsize=512)
def expressions_of(form: Form, closing: bool = True) -> tuple[Expression, ...]:
    """`closing` lets calls, derivatives and predictors stand for single letters."""
    found: dict[tuple[Form, frozenset[Form]], Expression] = {}
    has_deviation = has_squared_deviation(form)
    for closed in _closings(form) if closing else [frozenset[Form]()]:
        for squares in (False, True)[: 1 + has_deviation]:
            lettering = Lettering((form,), Style(closed, squares))
            if squares and not lettering.rooted:
                continue
            expression = Expression(form, lettering)
            if len(expression.letters) <= MOST_LETTERS:
                found.setdefault((expression.lettered, lettering.rooted), expression)
    return tuple(found.values())


def _closings(form: Form) -> Iterator[frozenset[Form]]:
    """All the calls of one function are closed together, or none of them."""
    groups: dict[object, set[Form]] = {}
    for part in operands(form):
        if isinstance(part, f.Call):
            groups.setdefault(part.function.name, set()).add(part)
        elif isinstance(part, f.Slope | f.Derivative | f.Entry) or _is_moment_of_name(part):
            groups.setdefault(type(part), set()).add(part)
        if predictor := predictor_in(part):
            groups.setdefault(f.Inner, set()).add(predictor)
    count = len(groups)
    for size in range(count + 1) if count <= _MOST_GROUPS else (0, 1, count - 1, count):
        yield from (frozenset().union(*chosen) for chosen in combinations(groups.values(), size))


def _is_moment_of_name(form: Form) -> bool:
    return isinstance(form, f.Expect | f.Covariance) and isinstance(form.children[0], f.Symbol)


def predictor_in(form: Form) -> Form | None:
    """A linear predictor, such as w^T x + b, which stands where a result has one letter."""
    match form:
        case f.Apply("exp", (exponent,)) | f.Pow(f.Symbol(), exponent) if isinstance(form, f.Apply) or _is_e(form.base):
            inside = exponent.operand if isinstance(exponent, f.Neg) else exponent
            is_linear = all(not negative and _is_monomial(term) for negative, term in signed_terms(inside))
            return inside if isinstance(inside, f.Add) and is_linear else None
        case f.Mul((f.Transpose(f.Symbol() as one), f.Symbol() | f.Call() as other)) | f.Inner(
            f.Symbol() as one, f.Symbol() as other
        ):
            return form if one != other else None
        case f.Mul((f.Symbol() as left, f.Times(False), f.Symbol() as right)) if (
            left.name.is_bold and right.name.is_bold
        ):
            return form
    return None


def _is_e(form: Form) -> bool:
    return isinstance(form, f.Symbol) and form.name in conventions.EULER


def _is_monomial(term: Form) -> bool:
    return not has(term, f.Pow, f.Div, f.Add, f.Neg, f.Number, f.Apply, f.Log)


@lru_cache(maxsize=8192)
def tidied(form: Form) -> Form:
    """With one spelling for what notes write in several ways."""
    if isinstance(form, f.Symbol) or not form.children:
        return form
    if (word := acronym(form)) and _ACRONYM.fullmatch(word.name.letter):
        return word
    match form:
        case f.Call(function, (f.Mul((f.Symbol(unit, ()), f.Symbol() as frequency)),)) if (
            unit in conventions.IMAGINARY_UNITS
        ):
            return f.Call(function, (frequency,))  # engineers write X(jω) for X(ω)
    if any(tidied(child) != child for child in form.children):
        form = form.map(tidied)
    return _gradient(form) if isinstance(form, f.Derivative) else form


def acronym(form: Form) -> f.Symbol | None:
    """A run of capitals as one name."""
    factors = form.factors if isinstance(form, f.Mul) else ()
    letters = [part for part in factors if isinstance(part, f.Symbol) and part.name.is_capital]
    if not letters or len(letters) < len(form.children) or any(part.scripts for part in letters[:-1]):
        return None
    word = "".join(part.name.latex for part in letters)
    return f.Symbol(name(rf"\operatorname{{{word}}}"), letters[-1].scripts) if re.fullmatch("[A-Z]+", word) else None


def _gradient(form: f.Derivative) -> Form:
    """∇_x f(x) is ∇f(x), and in ∇f(x)^T v it reaches over f(x) alone."""
    first, *rest = form.body.factors if isinstance(form.body, f.Mul) else (form.body,)
    match first:
        case f.Transpose(f.Call() as call) | f.Pow(f.Call() as call, f.MINUS_ONE) if form.partial:
            slope = tidied(replace(form, body=call))
            return f.product([first.map(lambda part: slope if part is call else part), *rest])
        case f.Call(_, (variable, *_)) if set(form.by) <= {None, variable} and not any(map(_has_call, rest)):
            return f.product([f.Slope(first, len(form.by)), *rest])
        case f.Log(f.Call()) if rest and form.partial:
            return f.product([replace(form, body=first), *rest])
    return form


def _has_call(form: Form) -> bool:
    return has(form, f.Call)


def substituted(form: Form, values: Mapping[Form, Form]) -> Form:
    """Scripts and the names of functions stay as they are."""

    def change(part: Form) -> Form | None:
        if part not in values and isinstance(part, f.Call):
            return f.Call(part.function, tuple(rewrite(own, change) for own in part.arguments), part.separators)
        return values.get(part, part if isinstance(part, f.Symbol) else None)

    return rewrite(form, change)


@lru_cache(maxsize=512)
def in_one_base(form: Form) -> Form:
    """With log₂ read as a logarithm whose base is not written."""

    def plain(part: Form) -> Form | None:
        match part:
            case f.Div(f.Apply("log", (operand,)), f.Apply("log", (f.TWO,))):
                return f.Log(in_one_base(operand))
        return None

    return rewrite(form, plain) if any(part.function == "log" for part in find(f.Apply, form)) else form
