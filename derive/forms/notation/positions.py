"""Arithmetic on forms, as far as it takes to find the pattern behind dots."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import all_names, is_whole, names_in, signed_terms

_MAX_EXPONENT, _MAX_BITS = 64, 2000


def linear(form: Form) -> dict[Form, int]:
    """How often each term is added. The constant is filed under 1."""
    total: Counter[Form] = Counter()
    for negative, term in signed_terms(form):
        unit, count = (f.ONE, int(term.digits)) if is_whole(term) else (term, 1)
        total[unit] += -count if negative else count
    return {term: count for term, count in total.items() if count}


def plus(*parts: Form) -> Form:
    """The sum, with like terms gathered and the constant last."""
    terms = []
    for term, count in sorted(linear(f.Add(parts)).items(), key=lambda entry: (entry[0] == f.ONE, entry[1] < 0)):
        size = f.number(abs(count))
        multiple = size if term == f.ONE else term if size == f.ONE else f.Mul((size, term))
        terms.append(multiple if count > 0 else f.Neg(multiple))
    return f.added(terms)


def minus(left: Form, right: Form) -> Form:
    return plus(left, f.Neg(right))


def shifted(position: Form, steps: int) -> Form:
    return plus(position, f.number(int(steps)))


def fingerprint(form: Form, values: Mapping[Form, Fraction] = {}) -> Fraction:
    """The form's value, with an arbitrary number for each name and each operation that is not plain arithmetic.

    Forms that are equal by arithmetic, such as `x^0` and `1`, have the same one.
    """
    if form in values:
        return values[form]
    if values and not all_names(values).isdisjoint(names_in(form)):
        return _from_parts(form, values)
    return _as_written(form)


@lru_cache(maxsize=1024)
def _as_written(form: Form) -> Fraction:
    return _from_parts(form, {})


def _from_parts(form: Form, values: Mapping[Form, Fraction]) -> Fraction:
    parts = [fingerprint(child, values) for child in form.children if not isinstance(child, f.Times)]
    exact = _arithmetic(form, parts)
    if exact is not None and max(exact.numerator.bit_length(), exact.denominator.bit_length()) < _MAX_BITS:
        return exact
    kind = form.raised if isinstance(form, f.Script) and parts else form.construct
    return Fraction(zlib.crc32(repr((kind, [hash(part) for part in parts])).encode(errors="replace")), 10007)


def _arithmetic(form: Form, parts: list[Fraction]) -> Fraction | None:
    small = bool(parts) and parts[-1].denominator == 1 and abs(parts[-1]) <= _MAX_EXPONENT
    match form, parts:
        case f.Number(digits, False), _:
            return Fraction(digits)
        case f.Add(), _:
            return sum(parts, Fraction(0))
        case f.Mul(), _:
            return math.prod(parts, start=Fraction(1))
        case f.Neg(), [value]:
            return -value
        case f.Div(), [top, bottom] if bottom:
            return top / bottom
        case f.Pow(), [base, exponent] if small and (base or exponent >= 0):
            return base ** int(exponent)
        case f.Apply("factorial"), [value] if small and value >= 0:
            return Fraction(math.factorial(int(value)))
    return None
