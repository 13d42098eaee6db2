"""Logarithms of what would overflow: exponentials, factorials, determinants, long products, and sums of these."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from derive.codegen.tensors.algebra import (
    add,
    as_power,
    as_product,
    assembled,
    call,
    multiply,
    negate,
    opened,
    operation,
    power,
    subtract,
    terms_of,
)
from derive.codegen.tensors.nodes import (
    HALF,
    ONE,
    ZERO,
    Array,
    Call,
    Function,
    Index,
    Node,
    Number,
    Operation,
    Operator,
    Position,
    Product,
    Sum,
)
from derive.codegen.tensors.signs import is_integer, is_nonnegative, is_positive

F = Function


class Scaled(NamedTuple):
    """The value exp(`exponent`) · `rest`, where the rest is of moderate size."""

    exponent: Node
    rest: Node


def scaled(node: Node) -> Scaled:
    match node:
        case Call(function, arguments):
            return _of_call(function, arguments) or Scaled(ZERO, node)
        case Product(coefficient, factors, summed):
            exponents, rests = zip(*map(scaled, factors), strict=True)
            if all(exponent == ZERO for exponent in exponents):
                return Scaled(ZERO, node)
            whole = Scaled(opened(add(*exponents)), multiply(Number(coefficient), *rests))
            return _of_series(whole, summed) if summed else whole
        case Sum(terms) if any(map(has_exponential, terms)):
            return _of_sum([scaled(term) for term in terms])
        case Operation(Operator.DET, (Array(definite=definite) as matrix,)):
            sign = ONE if definite else operation(Operator.DET_SIGN, matrix)
            return Scaled(operation(Operator.LOG_ABS_DET, matrix), sign)
        case Operation(Operator.PRODUCT, (Array(axes, body),)):
            exponent, rest = scaled(body)
            size, sign = _size_and_sign(rest)
            signs = ONE if sign == ONE else operation(Operator.PRODUCT, Array(axes, sign))
            return Scaled(multiply(add(exponent, logarithm(size)), summed=axes), signs)
        case Operation(Operator.SOFTMAX, (Array((axis,), body) as array,), (index,)):
            own = operation(Operator.TAKE, array, Position(index))
            return Scaled(subtract(own, operation(Operator.LOGSUMEXP, Array((axis,), body))), ONE)
        case Operation(Operator.TAKE, (Array(axes, Operation(Operator.SOFTMAX) as body), *positions)):
            parts = [Array(axes, term) for term in terms_of(scaled(body).exponent)]
            return Scaled(add(*[operation(Operator.TAKE, part, *positions) for part in parts]), ONE)
    return Scaled(ZERO, node)


def has_exponential(node: Node) -> bool:
    return any(
        isinstance(base := as_power(factor)[0], Call) and base.function is F.EXP for factor in as_product(node).factors
    )


def _of_call(function: Function, arguments: tuple[Node, ...]) -> Scaled | None:
    match function, arguments:
        case F.EXP, (x,):
            return Scaled(x, ONE)
        case F.EXPIT, (x,):
            return Scaled(negate(call(F.LOGADDEXP, ZERO, negate(x))), ONE)
        case F.NDTR, (x,):
            return Scaled(call(F.LOG_NDTR, x), ONE)
        case F.COSH, (x,):
            return Scaled(call(F.LOGADDEXP, x, negate(x)), HALF)
        case F.GAMMA, (x,):
            return Scaled(call(F.GAMMALN, x), call(F.GAMMASGN, x))
        case F.BETA, (a, b):
            return Scaled(call(F.BETALN, a, b), multiply(*[call(F.GAMMASGN, x) for x in (a, b, add(a, b))]))
        case F.BINOMIAL, (n, k):
            top, *bottom = (call(F.GAMMALN, add(x, ONE)) for x in (n, k, subtract(n, k)))
            counts = is_integer(n) and is_integer(k) and is_nonnegative(n)
            return Scaled(subtract(top, add(*bottom)), ONE if counts else call(F.SIGN, Call(function, arguments)))
        case F.POWER, (base, exponent):
            return _of_power(base, exponent)
    return None


def _of_power(base: Node, exponent: Node) -> Scaled | None:
    inner, rest = scaled(base)
    if isinstance(exponent, Number):
        return None if inner == ZERO else Scaled(multiply(exponent, inner), power(rest, exponent))
    size, sign = _size_and_sign(rest)
    return Scaled(add(multiply(exponent, inner), times_logarithm(exponent, size)), power(sign, exponent))


def _of_sum(terms: list[Scaled]) -> Scaled:
    if all(is_positive(rest) for _, rest in terms):
        logarithms = sorted([add(exponent, logarithm(rest)) for exponent, rest in terms], key=lambda x: x != ZERO)
        return Scaled(reduce(lambda a, b: call(F.LOGADDEXP, a, b), logarithms), ONE)
    shift = call(F.SHIFT, reduce(lambda a, b: call(F.MAX, a, b), dict.fromkeys(exponent for exponent, _ in terms)))
    return Scaled(shift, add(*[multiply(rest, call(F.SMALL_EXP, subtract(x, shift))) for x, rest in terms]))


def _of_series(term: Scaled, summed: tuple[Index, ...]) -> Scaled:
    """Of the term added up over `summed`. What is the same for every term stays outside."""
    axes = tuple(index for index in summed if index in term.exponent.free)
    if not axes:
        return Scaled(term.exponent, multiply(term.rest, summed=summed))
    rest = as_product(multiply(term.rest, summed=[index for index in summed if index not in axes]))
    varying = [factor for factor in rest.factors if not {*axes, *rest.summed}.isdisjoint(factor.free)]
    weight = assembled(Fraction(1), varying, rest.summed)
    constant = assembled(rest.coefficient, [factor for factor in rest.factors if factor not in varying])
    size, sign = _size_and_sign(weight)
    logarithms = Array(axes, add(logarithm(size), term.exponent))
    total = operation(Operator.LOGSUMEXP, logarithms)
    if sign == ONE:
        return Scaled(total, constant)
    return Scaled(total, multiply(constant, sign, operation(Operator.SOFTMAX, logarithms, indices=axes), summed=axes))


def _size_and_sign(node: Node) -> tuple[Node, Node]:
    return (node, ONE) if is_nonnegative(node) else (call(F.ABS, node), call(F.SIGN, node))


def logarithm(node: Node) -> Node:
    match node:
        case Call(F.POWER, (base, Number() as exponent)) if is_nonnegative(base) or exponent.value.denominator > 1:
            return multiply(exponent, logarithm(base))
        case Call(F.POWER, (base, exponent)) if not is_integer(exponent):
            return times_logarithm(exponent, base)
        case Call(F.ABS, (inner,)) if (size := scaled(inner)).exponent != ZERO:
            return add(size.exponent, ZERO if _is_sign(size.rest) else call(F.LOG, call(F.ABS, size.rest)))
        case Product(coefficient, factors, ()) if any(map(_has_real_exponent, factors)):
            rest = assembled(coefficient, [factor for factor in factors if not _has_real_exponent(factor)])
            return add(*[logarithm(factor) for factor in factors if _has_real_exponent(factor)], logarithm(rest))
        case Call(F.EXPM1, (x,)):
            return add(x, call(F.LOG, negate(call(F.EXPM1, negate(x)))))
        case Sum(terms) if ONE in terms and not any(map(has_exponential, terms)):
            return call(F.LOG1P, subtract(node, ONE))
    exponent, rest = scaled(node)
    if exponent == ZERO:
        return call(F.LOG, node)
    # As is usual, log Γ and its kin stand for the logarithm of the absolute value.
    whole = as_product(rest)
    others = assembled(whole.coefficient, [x for x in whole.factors if not _is_gamma_sign(x)], whole.summed)
    rest = others if is_nonnegative(others) and not whole.summed else rest
    return add(exponent, logarithm(rest) if scaled(rest).exponent == ZERO else call(F.LOG, rest))


def times_logarithm(factor: Node, node: Node) -> Node:
    """With 0 log 0 = 0, as in 0⁰ = 1."""
    if is_positive(node) or is_positive(factor) or scaled(node).exponent != ZERO:
        return multiply(factor, logarithm(node))
    return call(F.XLOGY, factor, node)


def _has_real_exponent(node: Node) -> bool:
    match node:
        case Call(F.POWER, (_, exponent)):
            return not isinstance(exponent, Number) and not is_integer(exponent)
    return False


def _is_gamma_sign(node: Node) -> bool:
    match as_power(node)[0]:
        case Call(F.GAMMASGN) | Call(F.SIGN, (Call(F.BINOMIAL),)):
            return True
    return False


def _is_sign(node: Node) -> bool:
    return node == ONE or _is_gamma_sign(node) or (isinstance(node, Operation) and node.operator is Operator.DET_SIGN)
