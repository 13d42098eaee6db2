"""The value of a lettered form at a point, with a number for each letter.

What has no formula (a probability, an expectation, a sum) gets an arbitrary fixed one. So two forms have one value
if they agree by algebra alone, whatever those are.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from typing import Any
from zlib import crc32

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import bound_by
from derive.matching.letters import Applied, Bound, Letter

Value = Any  # a complex number; in `MatrixValues`, a matrix too
UNDEFINED = (ArithmeticError, ValueError, TypeError, KeyError, RecursionError)
_TINY = 1e-9
_SAMPLES = (0.83, 1.46)  # what every bound variable runs over
_WEIGHTS = {f.Sum: (0.71, 0.58), f.Product: (0.71, 0.58), f.Integral: (0.71, 0.58), f.Stack: (0.37, 0.92)}
_ORDERS = {"<": 1, r"\le": 1, ">": -1, r"\ge": -1}


def _gamma(x: complex) -> complex:
    if abs(x.imag) > _TINY or (x.real < _TINY and abs(x.real - round(x.real)) < _TINY):
        raise ValueError
    return complex(math.gamma(x.real))


def _nonzero(x: complex) -> complex:
    """Rounding must not decide whether x - x is zero, nor on which side of a branch cut a negative number lies."""
    if abs(x) < _TINY**1.5:
        raise ZeroDivisionError
    return complex(x.real) if abs(x.imag) < _TINY * abs(x) else x


_FUNCTIONS: dict[str, Callable[..., complex]] = {
    **{word: getattr(cmath, word) for word in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "gamma": _gamma,
    "factorial": lambda n: _gamma(n + 1),
    "beta": lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    "binomial": lambda n, k: _gamma(n + 1) / (_gamma(k + 1) * _gamma(n - k + 1)),
    "abs": lambda x: complex(abs(x)),
}


@cache
def _phase(tag: str) -> float:
    return crc32(tag.encode(errors="replace")) % 6283 / 1000


class Values:
    """Every letter is a number, so the order of factors and the transposes are lost."""

    def __init__(self, point: Mapping[Form, Value], rooted: frozenset[Form] = frozenset(), log_unit: float = 1) -> None:
        self.point, self.rooted, self.log_unit = point, rooted, log_unit
        self.bound: dict[Form, complex] = {}

    def __call__(self, form: Form) -> Value:
        """Raises one of `UNDEFINED`."""
        return _RULES.get(type(form), _by_linear_algebra)(self, form)

    def _letter(self, form: Letter) -> Value:
        value = self.point[form.key]
        if self.rooted and form.key in self.rooted:
            value = self.power(value, 0.5 + 0j)
        return self.varied(value, self.arbitrary("member", map(self, form.indices))) if form.indices else value

    def _quotient(self, form: f.Div) -> Value:
        return self.times(self(form.numerator), self.power(self(form.denominator), -1 + 0j))

    def _power(self, form: f.Pow) -> Value:
        if isinstance(form.base, f.Symbol) and form.base.name in conventions.EULER:
            return self.function("exp", [self(form.exponent)])
        return self.power(self(form.base), self(form.exponent))

    def _apply(self, word: str, *arguments: Form) -> Value:
        if word == "sqrt":
            return self.power(self(arguments[0]), 0.5 + 0j)
        value = self.function(word, [self(argument) for argument in arguments])
        return value * self.log_unit if word == "log" else value

    def linear_algebra(self, form: Form) -> Value:
        match form:
            case f.Transpose(operand) | f.Trace(operand) | f.Diag(operand):
                return self(operand)
            case f.Bars(operand) | f.Det(operand) | f.Norm(operand, "" | "2" | "F"):
                return complex(abs(self(operand)))
            case f.Inner(left, right) | f.Hadamard(left, right):
                return self(left) * self(right)
        return self._unknown(form)

    def _unknown(self, form: Form) -> Value:
        match form:
            case f.Slope(Applied(_, (first, *_)) as call, order):
                return self.derivative(self(call), [self(first)] * order)
            case f.Derivative(body, by):
                return self.derivative(self(body), [self(part) if part else 1 + 0j for part in by])
            case f.Expect(body, given):
                return self._moment("mean", self(body), given)
            case f.Covariance(left, right, given):
                return self._moment("covariance", self.times(self(left), self(f.Transpose(right))), given)
            case f.Relation(sign, left, right) if sign in _ORDERS:
                return self.arbitrary("order", [self(left), self(right)][:: _ORDERS[sign]])
            case f.Script(_, value):
                return self(value) if value else 1 + 0j
        return self.arbitrary(repr(form.construct), map(self, form.children))

    def _applied(self, function: Letter, arguments: tuple[Form, ...], marks: tuple[f.Separator, ...]) -> complex:
        """The order of the arguments between two bars does not count: p(x, z) is p(z, x)."""
        groups = [self.number(self(function)), 0j]
        for argument, mark in zip(arguments, (f.Separator.COMMA, *marks), strict=False):
            groups += [0j] * (mark is not f.Separator.COMMA)
            groups[-1] += self.arbitrary("argument", [self(argument)])
        return self.arbitrary("divergence" if f.Separator.DOUBLE_BAR in marks else "call", groups)

    def _moment(self, tag: str, body: Value, given: tuple[Form, ...]) -> Value:
        conditions = sum((self.arbitrary("given", [self(part)]) for part in given), 0j)
        return self.times(self.arbitrary(tag, [self.size(body), conditions]), body)

    def _binder(self, form: f.Binder | f.Limit | f.Optimum) -> Value:
        variables = [part.variable if isinstance(part, Bound) else part for part in bound_by(form)]
        outer, bodies = self.bound, []
        for sample in _SAMPLES:
            self.bound = outer | {variable: complex(sample + place) for place, variable in enumerate(variables)}
            bodies.append(self(form.body))
        self.bound = outer
        if isinstance(form, f.Optimum):
            return self.arbitrary(form.operator, [*bodies, complex(len(form.constraints))])
        if isinstance(form, f.Limit):
            return self.arbitrary("limit", [*bodies, self(form.point)])
        weighted = zip(map(complex, _WEIGHTS[type(form)]), bodies, strict=True)
        if isinstance(form, f.Product):
            return reduce(self.times, (self.power(body, weight) for weight, body in weighted))
        return reduce(self.plus, (self.times(weight, body) for weight, body in weighted))

    def arbitrary(self, tag: str, arguments: Iterable[Value]) -> complex:
        """A smooth positive function of the arguments, and another for each tag."""
        mixed = phase = _phase(tag)
        for argument in map(self.number, arguments):
            mixed = 1.7 * math.sin(mixed) + 0.9 * math.asinh(argument.real + 0.61 * argument.imag) + phase
        return complex(0.55 + 0.3 * math.sin(mixed))

    def constant(self, symbol: f.Symbol) -> Value:
        known = {conventions.PI: math.pi, conventions.INFINITY: 97.3} | dict.fromkeys(conventions.EULER, math.e)
        return complex(known.get(symbol.name, symbol.name not in conventions.ZEROS))

    def function(self, word: str, arguments: list[Value]) -> Value:
        if word == "log":
            return cmath.log(_nonzero(arguments[0]))
        if word in _FUNCTIONS:
            return _FUNCTIONS[word](*arguments)
        return self.arbitrary(word, [sum(self.arbitrary(word, [argument]) for argument in arguments)])

    def power(self, base: Value, exponent: Value) -> Value:
        return 0j if abs(base) < _TINY**1.5 and exponent.real > 0 else _nonzero(base) ** exponent

    def product(self, factors: tuple[Form, ...]) -> Value:
        return math.prod([self(factor) for factor in factors if type(factor) is not f.Times])

    def total(self, terms: tuple[Form, ...]) -> Value:
        return sum(map(self, terms))

    def derivative(self, body: Value, by: list[Value]) -> Value:
        return self.arbitrary(f"derivative {len(by)}", [body, *by])

    def times(self, left: Value, right: Value) -> Value:
        return left * right

    def plus(self, left: Value, right: Value) -> Value:
        return left + right

    def varied(self, value: Value, amount: complex) -> Value:
        """Another value of the same kind."""
        return value * (0.4 + amount * (1 + value))

    def number(self, value: Value) -> complex:
        return value

    def size(self, value: Value) -> complex:
        """A number that is the same for the value and its negative."""
        return value * value

    def agree(self, one: Value, other: Value) -> bool:
        return abs(one - other) <= _TINY * max(abs(one), abs(other), 1e-3)


def _by_linear_algebra(values: Values, form: Form) -> Value:
    return values.linear_algebra(form)


# A table, since a `match` on the class takes longer than the arithmetic does.
_RULES: dict[type, Callable[[Values, Any], Value]] = {
    Letter: Values._letter,
    Bound: lambda values, form: values.bound[form.variable],
    f.Number: lambda _, form: complex(form.digits),
    f.Symbol: Values.constant,
    f.Add: lambda values, form: values.total(form.terms),
    f.Neg: lambda values, form: -values(form.operand),
    f.Mul: lambda values, form: values.product(form.factors),
    f.Div: Values._quotient,
    f.Pow: Values._power,
    f.Log: lambda values, form: values._apply("log", form.operand),
    f.Apply: lambda values, form: values._apply(form.function, *form.arguments),
    Applied: lambda values, form: values._applied(form.function, form.arguments, form.separators),
    **dict.fromkeys((f.Sum, f.Product, f.Integral, f.Stack, f.Limit, f.Optimum), Values._binder),
}
