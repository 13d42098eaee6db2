"""What the declarations show of a node's sign."""

from __future__ import annotations

from fractions import Fraction
from math import inf

from derive.codegen.tensors.nodes import (
    Argument,
    Call,
    Delta,
    Function,
    Node,
    Number,
    Operation,
    Operator,
    Position,
    Product,
    Sum,
)

HAIR = 1e-12  # stands for "more than 0"; bounds only ever decide a sign

_F = Function
_POSITIVE = {_F.PI, _F.EXP, _F.SMALL_EXP, _F.COSH, _F.EXPIT, _F.NDTR}
_NONNEGATIVE = {_F.ABS, _F.EQUAL, _F.UNEQUAL, _F.LESS, _F.AT_MOST, _F.AND}
_KEEP_SIGN = {_F.GAMMA, _F.BETA, _F.LOG1P, _F.EXPM1, _F.TANH, _F.SINH, _F.MIN, _F.GROUP}


def is_positive(node: Node) -> bool:
    return _bounds(node)[0] > 0


def is_nonnegative(node: Node) -> bool:
    return _bounds(node)[0] >= 0


def is_integer(node: Node) -> bool:
    match node:
        case Number(value):
            return value.denominator == 1
        case Argument(parameter):
            return parameter.integer
        case Product(coefficient, factors):
            return coefficient.denominator == 1 and all(map(is_integer, factors))
        case Sum(parts) | Call(_F.MIN | _F.MAX | _F.ABS, parts):
            return all(map(is_integer, parts))
        case Call(_F.POWER, (base, exponent)):
            return is_integer(base) and is_integer(exponent) and is_nonnegative(exponent)
        case Operation(Operator.TAKE | Operator.MAX):
            return is_integer(node.array.body)
    return isinstance(node, Position | Delta) or (isinstance(node, Call) and node.function in (_F.FLOOR, _F.CEIL))


def _bounds(node: Node) -> tuple[float, float]:
    match node:
        case Number(value):
            return (float(value), float(value)) if abs(value) < 1e300 else (-inf, inf)
        case Argument(parameter):
            return parameter.low, parameter.high
        case Position() | Delta():
            return 0, inf
        case Sum(terms):
            lows, highs = zip(*map(_bounds, terms), strict=True)
            return sum(lows), sum(highs)
        case Product(coefficient, factors, summed):
            low, high = _bounds(factors[0]) if len(factors) == 1 and not summed else (_least(factors), inf)
            if low > 0 and not all(is_positive(index.size) for index in summed):
                low = 0
            scale = max(float(min(abs(coefficient), Fraction(10**300))), 1e-300)
            return (scale * low, scale * high) if coefficient > 0 else (-scale * high, -scale * low)
        case Call(function, arguments):
            return _of_call(function, arguments)
        case Operation(Operator.TAKE | Operator.MAX):
            return _bounds(node.array.body)
        case Operation(Operator.PRODUCT | Operator.CUMSUM | Operator.REVERSE_CUMSUM | Operator.CUMPROD):
            return _least((node.array.body,)), inf
        case Operation(Operator.SOFTMAX):
            return HAIR, 1
        case Operation(Operator.DET) if node.array.definite:
            return 0, inf
    return -inf, inf


def _least(factors: tuple[Node, ...]) -> float:
    low = min(_bounds(factor)[0] for factor in factors)
    return HAIR if low > 0 else 0 if low == 0 else -inf


def _of_call(function: Function, arguments: tuple[Node, ...]) -> tuple[float, float]:
    if function in _POSITIVE:
        return HAIR, 1 - HAIR if function in (_F.EXPIT, _F.NDTR) else inf
    if function in _NONNEGATIVE:
        return 0, inf
    if function in _KEEP_SIGN:
        low = _least(arguments)
        return (low if low > 0 or function not in (_F.GAMMA, _F.BETA) else -inf), inf
    match function, arguments:
        case _F.POWER, (base, Number(value)) if value.denominator > 1 or value.numerator % 2 == 0:
            return (HAIR if value < 0 or is_positive(base) else 0), inf
        case _F.POWER, (base, exponent):
            low = _least((base,))
            return (HAIR if low == 0 and _bounds(exponent)[1] < 0 else low), inf
        case _F.MAX, _:
            return max(_bounds(argument)[0] for argument in arguments), inf
        case _F.WHERE, (_, *values):
            return _least(tuple(values)), inf
    return -inf, inf
