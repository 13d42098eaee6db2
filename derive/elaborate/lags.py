"""The lag operator of a time series, and its differences: (1 - B)y_t is y_t - y_{t-1}."""

from __future__ import annotations

from derive.context import facts
from derive.context.recurrences import with_index
from derive.context.scope import Scope
from derive.elaborate.elaborator import Elaborator
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.notation.positions import minus
from derive.forms.queries import all_names, find, has, is_plain, is_whole, names_in, rewrite

_TIME, _DIFFERENCE = f.symbol("t"), f.symbol(r"\Delta")
_HIGHEST_POWER = 4


def applied(elaborate: Elaborator, product: f.Mul) -> Form | None:
    """The product, with the operator among its factors applied to all that follows."""
    if not elaborate.infers or not _is_series(product.factors[-1]):
        return None
    for place, factor in enumerate(rewrite(written, _as_power) for written in product.factors[:-1]):
        if not _is_series(factor) and (operator := _operator_in(elaborate, factor)):
            rest = [one for one in product.factors[place + 1 :] if not isinstance(one, f.Times)]
            if value := _acting(factor, operator, f.product(rest)):
                meaning = "the change since t - 1" if operator == _DIFFERENCE else "the lag operator"
                elaborate.record.notes[f"{operator.name.latex} is {meaning}"] = None
                return f.product([*product.factors[:place], value])
    return None


def is_backward(scope: Scope) -> bool:
    """Nothing suggests that Δ is the forward difference."""
    stated = all_names(form for fact in scope.known for form in (fact.subject, *fact.property.forms) if form)
    is_stated = any(name.letter.startswith(_DIFFERENCE.name.letter) for name in stated)
    return not is_stated and not scope.speaks_of(facts.Topic.NUMERICAL_METHODS)


def _as_power(part: Form) -> Form | None:
    """Elsewhere the 12 of B^{12} marks a block."""
    if is_plain(part) and part.name.with_labels() in conventions.LAGS and (lag := "".join(part.name.labels)).isdigit():
        return f.Pow(f.Symbol(part.name.with_labels()), f.Number(lag))
    return None


def _is_series(form: Form) -> bool:
    return any(_TIME in script.walk() for symbol in find(f.Symbol, form) for script in symbol.scripts)


def _operator_in(elaborate: Elaborator, factor: Form) -> f.Symbol | None:
    for letter in filter(is_plain, find(f.Symbol, factor)):
        if elaborate.believes(letter, facts.Lag):
            return letter
        if _is_likely(elaborate, letter, factor) and not elaborate.scope.definitions_of(letter):
            elaborate.record.tentative = True
            return letter
    return None


def _is_likely(elaborate: Elaborator, letter: f.Symbol, factor: Form) -> bool:
    """One side has it as in 1 - φB or Δ², and the other has earlier members instead."""
    is_usual = letter.name in conventions.LAGS and (has(factor, f.Pow) or f.ONE in factor.children)
    if not is_usual and not (letter == _DIFFERENCE and isinstance(factor, f.Pow) and is_backward(elaborate.scope)):
        return False
    others = [side for side in elaborate.sides if letter.name not in names_in(side)]
    scripts = (script.value for symbol in find(f.Symbol, *others) for script in symbol.scripts)
    return any(isinstance(value, f.Add) and _TIME in value.terms for value in scripts)


def _acting(polynomial: Form, operator: f.Symbol, series: Form) -> Form | None:
    if operator not in find(f.Symbol, polynomial):
        return f.Mul((polynomial, series))
    match polynomial:
        case f.Symbol():
            return f.less(series, _earlier(series, f.ONE)) if operator == _DIFFERENCE else _earlier(series, f.ONE)
        case f.Pow(base, steps) if base == operator != _DIFFERENCE:
            return _earlier(series, steps)
        case f.Pow(base, steps) if is_whole(steps) and 0 < int(steps.digits) <= _HIGHEST_POWER:
            return _acting(f.Mul((base,) * int(steps.digits)), operator, series)
        case f.Mul((*outer, inner)):
            value = series if isinstance(inner, f.Times) else _acting(inner, operator, series)
            return _acting(f.Mul(tuple(outer)), operator, value) if outer and value else value
        case f.Add() | f.Neg():
            parts = {part: _acting(part, operator, series) for part in polynomial.children}
            return polynomial.map(lambda part: parts[part] or part) if all(parts.values()) else None
    return None


def _earlier(series: Form, steps: Form) -> Form:
    return with_index(series, _TIME, minus(_TIME, steps))
