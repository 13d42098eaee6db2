"""Rewriting a formula so that floats can compute it: the forms that an expert reaches for."""

from __future__ import annotations

from fractions import Fraction

from derive.codegen.tensors.algebra import (
    add,
    as_power,
    as_product,
    call,
    divide,
    entry,
    multiply,
    negate,
    number,
    opened,
    operation,
    power,
    rebuilt,
    subtract,
    terms_of,
    without_coefficient,
)
from derive.codegen.tensors.logarithms import has_exponential, logarithm, scaled
from derive.codegen.tensors.nodes import (
    BROADCAST,
    HALF,
    ONE,
    TWO,
    ZERO,
    Argument,
    Array,
    Call,
    Function,
    Node,
    Number,
    Operation,
    Operator,
    Product,
    Sum,
)
from derive.codegen.tensors.signs import is_integer, is_nonnegative, is_positive

F = Function
_GROWING = {F.EXP, F.GAMMA, F.BETA, F.BINOMIAL}


def stabilised(node: Node) -> Node:
    known: dict[Node, Node] = {}

    def visit(part: Node) -> Node:
        if part not in known:
            known[part] = _rewritten(rebuilt(part, visit))
        return known[part]

    return visit(node)


def _rewritten(node: Node) -> Node:
    match node:
        case Call(F.LOG, (inner,)):
            return logarithm(inner)
        case Call(F.POWER, (Call(F.EXP, (inner,)), exponent)):
            return call(F.EXP, multiply(exponent, inner))
        case Call(F.POWER, (base, Number(exponent))) if exponent.denominator > 1 or _is_total(base, exponent):
            size = scaled(node)
            if size.exponent != ZERO and (_is_total(base, exponent) or any(map(_grows, as_product(base).factors))):
                return multiply(exponential(size.exponent), size.rest)
        case Call(F.POWER, (base, exponent)) if not is_integer(exponent) and any(map(_grows, as_product(base).factors)):
            size = scaled(base)
            return multiply(exponential(multiply(exponent, size.exponent)), power(size.rest, exponent))
        case Call(F.POWER, (Sum(terms) as base, exponent)) if (
            _has_varying_exponent(node) and ONE in terms and is_positive(base)
        ):
            return exponential(multiply(exponent, logarithm(base)))  # 1 + x would round a small x away
        case Sum():
            return _complement(node)
        case Product():
            return _with_zero_log_zero(_merged(node))
    return node


def _is_total(base: Node, exponent: Fraction) -> bool:
    """Whether it is a denominator that adds exponentials up, as in a softmax."""
    parts = base.terms if isinstance(base, Sum) else (base,) if as_product(base).summed else ()
    return exponent < 0 and any(map(has_exponential, parts)) and not _as_expm1(base)


def _grows(factor: Node) -> bool:
    match as_power(factor)[0]:
        case Call(function):
            return function in _GROWING
        case Operation(operator):
            return operator in (Operator.DET, Operator.PRODUCT)
    return False


def _merged(node: Product) -> Node:
    """Factors that may overflow apart, as in λᵏ e^-λ / k!, under one exponential."""
    growing = [factor for factor in node.factors if _grows(factor)]
    shrinking = [factor for factor in node.factors if _is_quotient(factor)]
    sums = [factor for factor in node.factors if isinstance(factor, Sum) and any(map(has_exponential, factor.terms))]
    powers = [factor for factor in node.factors if _has_varying_exponent(factor)]
    chosen = growing + (powers if growing else []) + (shrinking + sums if shrinking and growing + sums else [])
    widest = max((set(factor.free) for factor in chosen), key=len, default=set())
    chosen = [factor for factor in dict.fromkeys(chosen) if widest.issuperset(factor.free)]
    if len(chosen) < 2:
        return node
    exponents, rests = zip(*map(scaled, chosen), strict=True)
    others = [factor for factor in node.factors if factor not in chosen]
    merged = multiply(Number(node.coefficient), *others, exponential(add(*exponents)), *rests, summed=node.summed)
    # e^a · expit(b) is best left as it is.
    has_helped = len(growing + powers) > 1 or not any(map(_is_expit, chosen)) or not has_exponential(merged)
    return merged if has_helped else node


def _is_expit(factor: Node) -> bool:
    return isinstance(base := as_power(factor)[0], Call) and base.function is F.EXPIT


def _is_quotient(factor: Node) -> bool:
    base, exponent = as_power(factor)
    if isinstance(base, Call) and base.function is F.NDTR:
        return exponent < 0  # as in the hazard φ(x) / Φ(-x), where both underflow
    return _is_expit(factor) or (isinstance(factor, Call) and factor.function is F.EXP and _has_total(factor))


def _has_total(node: Node) -> bool:
    return any(isinstance(part, Call) and part.function in (F.SHIFT, F.LOGADDEXP) for part in node.walk())


def _has_varying_exponent(factor: Node) -> bool:
    return isinstance(factor, Call) and factor.function is F.POWER and not isinstance(factor.arguments[1], Number)


def exponential(exponent: Node) -> Node:
    """exp(a - log(eᵃ + eᵇ)) is expit(a - b), and exp(aₖ - log Σ eᵃ) a softmax."""
    exponent = opened(exponent)
    for term in terms_of(exponent):
        coefficient, total = without_coefficient(term)
        if coefficient == -1 and isinstance(total, Call) and total.function is F.LOG and _is_weight(total.arguments[0]):
            return divide(exponential(add(exponent, total)), total.arguments[0])
        if coefficient < 0 and coefficient.denominator == 1:
            rest = add(exponent, total)
            options = [(subtract(rest, part), share) for part, share in _shares(total, rest)]
            if options:
                left, share = min(options, key=lambda option: len(terms_of(option[0])))
                if len(terms_of(left)) <= len(terms_of(rest)):
                    return multiply(share, exponential(left))
    return call(F.EXP, exponent)


def _is_weight(node: Node) -> bool:
    return isinstance(node, Argument) and bool(set(node.free) - {BROADCAST})


def _shares(total: Node, rest: Node) -> list[tuple[Node, Node]]:
    """Each part of a logarithm of a sum, with its share exp(part - total)."""
    match total:
        case Call(F.LOGADDEXP, (a, b)):
            return [(a, call(F.EXPIT, subtract(a, b))), (b, call(F.EXPIT, subtract(b, a)))]
        case Operation(Operator.LOGSUMEXP, (Array((axis,)) as array,)) if not _has_signed_weights(array):
            fitting = [index for index in rest.free if index.size == axis.size and index not in total.free]
            return [(entry(array, index), operation(Operator.SOFTMAX, array, indices=[index])) for index in fitting]
    return []


def _has_signed_weights(array: Array) -> bool:
    return any(
        isinstance(x, Call) and x.function is F.LOG and _is_absolute(x.arguments[0]) for x in terms_of(array.body)
    )


def _is_absolute(node: Node) -> bool:
    return isinstance(node, Call) and node.function is F.ABS


def _complement(node: Sum) -> Node:
    """1 - expit(x) is expit(-x), and 1 + erf(x) a normal distribution function."""
    if len(node.terms) != 2:
        is_plain = sum(map(has_exponential, node.terms)) == 1
        return (_as_expm1(node) if is_plain else None) or node
    constant, other = sorted(node.terms, key=lambda term: not isinstance(term, Number))
    coefficient, core = without_coefficient(other)
    if isinstance(constant, Number) and abs(constant.value) == abs(coefficient):
        opposed = constant.value == -coefficient
        match core:
            case Call(F.EXPIT | F.NDTR as function, (x,)) if opposed:
                return multiply(constant, call(function, negate(x)))
            case Call(F.ERF, (x,)):
                return multiply(
                    constant, TWO, call(F.NDTR, multiply(number(-1 if opposed else 1), power(TWO, HALF), x))
                )
    return _as_expm1(node) or node


def _as_expm1(node: Node) -> Node | None:
    for term in terms_of(node):
        match without_coefficient(term):
            case coefficient, Call(F.EXP, (x,)) if Number(-coefficient) in terms_of(node):
                return add(multiply(Number(coefficient), call(F.EXPM1, x)), node, negate(term), Number(coefficient))
    return None


def _with_zero_log_zero(node: Node) -> Node:
    """p log p, or y log p where p is declared to reach 0, is 0 when both are."""
    whole = as_product(node)
    for factor in whole.factors:
        match factor:
            case Call(F.LOG, (inner,)) if not is_positive(inner):
                pass
            case Call(F.LOG1P, (x,)) if not is_positive(inner := add(ONE, x)):
                pass
            case _:
                continue
        for weight in whole.factors:
            is_own = weight in as_product(inner).factors
            is_data = is_nonnegative(inner) and weight.free and set(weight.free) == set(inner.free)
            others = [other for other in whole.factors if other not in (weight, factor)]
            if power(weight, negate(ONE)) in as_product(inner).factors and not is_positive(weight):
                flipped = call(F.XLOGY, weight, divide(ONE, inner))  # p log(q / p)
                return multiply(Number(-whole.coefficient), *others, flipped, summed=whole.summed)
            if weight is not factor and not is_positive(weight) and (is_own or is_data):
                return multiply(Number(whole.coefficient), *others, call(F.XLOGY, weight, inner), summed=whole.summed)
    return node
