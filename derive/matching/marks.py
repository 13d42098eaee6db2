"""The operations that no rearranging takes out of a formula. They rule out most results before any is read."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import operands


class Mark(Enum):
    """Each by its LaTeX."""

    LOGARITHM = r"\\(?:log|ln)"
    EXPONENTIAL = r"\\exp|(?<![a-zA-Z\\])e\^|\\(?:sinh|cosh|tanh)"
    CIRCULAR = r"\\(?:arc)?(?:sin|cos|tan)(?![a-z])"
    GAMMA = r"\\Gamma\(|(?<![a-zA-Z\\])B\(|\\binom|!"
    TOTAL = r"\\(?:sum|prod|[lc]?dots|i+nt(?![a-z]))"
    EXTREME = r"\\(?:max|min)(?![a-z])"


_OF_FUNCTIONS = {
    Mark.LOGARITHM: "log",
    Mark.EXPONENTIAL: "exp sinh cosh tanh",
    Mark.CIRCULAR: "sin cos tan arcsin arccos arctan",
    Mark.GAMMA: "gamma beta binomial factorial",
    Mark.EXTREME: "max min",
}
_BY_FUNCTION = {function: mark for mark, functions in _OF_FUNCTIONS.items() for function in functions.split()}
_BY_KIND = {f.Log: Mark.LOGARITHM, f.Optimum: Mark.EXTREME} | dict.fromkeys((f.Sum, f.Product, f.Integral), Mark.TOTAL)
_ANY = re.compile("|".join(f"(?P<{mark.name}>{mark.value})" for mark in Mark))


def marks_in(latex: str) -> frozenset[Mark]:
    return frozenset(Mark[str(found.lastgroup)] for found in _ANY.finditer(latex))


@lru_cache(maxsize=1024)
def marks_of(form: Form) -> frozenset[Mark]:
    return frozenset(filter(None, map(_mark, operands(form))))


def _mark(part: Form) -> Mark | None:
    match part:
        case f.Apply(function):
            return _BY_FUNCTION.get(function)
        case f.Pow(f.Symbol(name, ()), _) if name in conventions.EULER:
            return Mark.EXPONENTIAL
    return _BY_KIND.get(type(part))
