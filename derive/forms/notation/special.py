"""Functions that are short for a formula in the built-in ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.forms.base import Form
from derive.forms.constructs import (
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Add,
    Conjugate,
    Density,
    Derivative,
    Div,
    Evaluated,
    Law,
    Mul,
    Neg,
    Pow,
    Product,
    Symbol,
    apply,
    less,
    symbol,
)
from derive.forms.queries import all_names

IMAGINARY_UNIT = symbol(r"\mathrm{i}")
_STAND_IN = symbol(r"\xi")


def _reciprocal(function: str) -> Callable[[Form], Form]:
    return lambda x: Div(ONE, apply(function, x))


def _log_of_root(x: Form, shift: Form) -> Form:
    return apply("log", Add((x, apply("sqrt", Add((Pow(x, TWO), shift))))))


def positive_part(x: Form) -> Form:
    return apply("max", x, ZERO)


SHORTHANDS: dict[str, Callable[[Form], Form]] = {
    "cot": lambda x: Div(apply("cos", x), apply("sin", x)),
    "sec": _reciprocal("cos"),
    "csc": _reciprocal("sin"),
    "coth": _reciprocal("tanh"),
    "sech": _reciprocal("cosh"),
    "csch": _reciprocal("sinh"),
    "arcsinh": lambda x: _log_of_root(x, ONE),
    "arccosh": lambda x: _log_of_root(x, MINUS_ONE),
    "arctanh": lambda x: Div(apply("log", Div(Add((ONE, x)), less(ONE, x))), TWO),
    "erfc": lambda x: less(ONE, apply("erf", x)),
    "re": lambda z: Div(Add((z, Conjugate(z))), TWO),
    "im": lambda z: Div(less(z, Conjugate(z)), Mul((TWO, IMAGINARY_UNIT))),
}
# Notes define these for themselves, often with a scale, so these meanings serve only where they do not.
CUSTOMARY: dict[str, Callable[[Form], Form]] = {
    "sigmoid": lambda x: Div(ONE, Add((ONE, apply("exp", Neg(x))))),
    "logit": lambda x: apply("log", Div(x, less(ONE, x))),
    "softplus": lambda x: apply("log", Add((ONE, apply("exp", x)))),
    "relu": positive_part,
    "normal density": lambda x: Density(Law("Normal", (ZERO, ONE)), x),
}


def unused_index(*forms: Form) -> Symbol:
    taken = all_names(forms)
    return next(index for index in map(symbol, (*"ijklmr", r"\iota")) if index.name not in taken)


def double_factorial(value: Form) -> Form:
    index, last = unused_index(value), less(apply("ceil", Div(value, TWO)), ONE)
    return Product(index, less(value, Mul((TWO, index))), ZERO, last)


def multinomial(total: Form, counts: Sequence[Form]) -> Form:
    return Div(apply("factorial", total), Mul(tuple(apply("factorial", count) for count in counts)))


def differentiated(function: Callable[[Form], Form], point: Form, order: int) -> Form:
    return Evaluated(Derivative(function(_STAND_IN), (_STAND_IN,) * order), point, None, _STAND_IN)
