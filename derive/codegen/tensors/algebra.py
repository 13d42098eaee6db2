"""Building nodes. Products are flattened and like terms collected, but nothing is expanded: that would cancel."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from derive.codegen.tensors.nodes import (
    MINUS_ONE,
    ONE,
    ZERO,
    Argument,
    Array,
    Call,
    Delta,
    Function,
    Index,
    Node,
    Number,
    Operation,
    Operator,
    Parameter,
    Position,
    Product,
    Sum,
)
from derive.codegen.tensors.signs import is_integer, is_nonnegative, is_positive

_LARGEST_EXACT_POWER = 64


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def argument(parameter: Parameter, indices: Sequence[Index] = ()) -> Node:
    return Argument(parameter, (*indices[:-2], *_in_order(indices[-2:])) if parameter.symmetric else tuple(indices))


def delta(row: Index, column: Index) -> Node:
    return ONE if row is column else Delta(*_in_order((row, column)))


def _in_order(indices: Iterable[Index]) -> list[Index]:
    return sorted(indices, key=lambda index: index.serial)


def terms_of(node: Node) -> tuple[Node, ...]:
    return node.terms if isinstance(node, Sum) else () if node == ZERO else (node,)


def as_product(node: Node) -> Product:
    if isinstance(node, Number):
        return Product(node.value, ())
    return node if isinstance(node, Product) else Product(Fraction(1), (node,))


def as_power(node: Node) -> tuple[Node, Fraction]:
    match node:
        case Call(Function.POWER, (base, Number(exponent))):
            return base, exponent
    return node, Fraction(1)


def unclamped(count: Node) -> Node:
    """n - 2, of the number of terms max(n - 2, 0)."""
    match count:
        case Call(Function.MAX, (difference, Number(0))):
            return difference
    return count


def without_coefficient(node: Node) -> tuple[Fraction, Node]:
    whole = as_product(node)
    return whole.coefficient, assembled(Fraction(1), whole.factors, whole.summed)


def assembled(coefficient: Fraction, factors: Sequence[Node], summed: Sequence[Index] = ()) -> Node:
    """The product of factors that are in normal form together already."""
    if not factors or not coefficient:
        return Number(coefficient)
    if coefficient == 1 and len(factors) == 1 and not summed:
        return factors[0]
    return Product(coefficient, tuple(factors), tuple(summed))


def add(*terms: Node) -> Node:
    coefficients: dict[Node, Fraction] = {}
    for term in terms:
        for part in terms_of(term):
            coefficient, core = without_coefficient(part)
            coefficients[core] = coefficients.get(core, 0) + coefficient
    parts = [(coefficient, as_product(core)) for core, coefficient in coefficients.items() if coefficient]
    kept = [assembled(coefficient, core.factors, core.summed) for coefficient, core in parts]
    return Sum(tuple(kept)) if len(kept) > 1 else kept[0] if kept else ZERO


def opened(node: Node) -> Node:
    """With numbers multiplied into the sums that they stand before: a - (b - c) becomes a - b + c."""
    match node:
        case Sum(terms):
            return add(*map(opened, terms))
        case Product(coefficient, (Sum(terms),), ()):
            return add(*[opened(multiply(Number(coefficient), term)) for term in terms])
    return node


def negate(node: Node) -> Node:
    return multiply(MINUS_ONE, node)


def subtract(left: Node, right: Node) -> Node:
    return opened(add(left, negate(right)))


def divide(numerator: Node, denominator: Node) -> Node:
    return multiply(numerator, power(denominator, MINUS_ONE))


def multiply(*factors: Node, summed: Sequence[Index] = ()) -> Node:
    coefficient, flat, bound = Fraction(1), [], list(summed)
    for factor in factors:
        inner = as_product(factor)
        fresh = {index: Index(index.size) for index in inner.summed}
        coefficient *= inner.coefficient
        flat += [renamed(part, fresh) for part in inner.factors]
        bound += fresh.values()
    for place, factor in enumerate(flat):
        if isinstance(factor, Delta) and (factor.row in bound or factor.column in bound):
            old, new = (factor.column, factor.row) if factor.column in bound else (factor.row, factor.column)
            rest = [renamed(other, {old: new}) for other in flat[:place] + flat[place + 1 :]]
            return multiply(Number(coefficient), *rest, summed=[index for index in bound if index is not old])
    used = {index for factor in flat for index in factor.free}
    collected = _collected(flat) + [index.size for index in bound if index not in used]
    bound = [index for index in bound if index in used]
    if collected != flat:
        return multiply(Number(coefficient), *collected, summed=bound)
    return assembled(coefficient, flat, bound)


def _collected(factors: list[Node]) -> list[Node]:
    exponents: dict[Node, list[Fraction]] = {}
    for factor in factors:
        base, exponent = as_power(factor)
        exponents.setdefault(base, []).append(exponent)
    if len(exponents) == len(factors):
        return list(factors)
    return [power(base, Number(sum(found, Fraction(0)))) for base, found in exponents.items()]


def power(base: Node, exponent: Node) -> Node:
    if exponent == ZERO or base == ONE:
        return ONE
    if exponent == ONE:
        return base
    whole = int(exponent.value) if isinstance(exponent, Number) and exponent.value.denominator == 1 else None
    small = whole is not None and abs(whole) <= _LARGEST_EXACT_POWER
    match base:
        case Number(value) if small and whole is not None and (value or whole > 0):
            return Number(value**whole)
        case Delta() if is_positive(exponent):
            return base
        case Product(coefficient, factors, ()) if small:
            return multiply(*[power(factor, exponent) for factor in (Number(coefficient), *factors)])
        case Product(coefficient) if small and coefficient != 1:
            return multiply(power(Number(coefficient), exponent), power(without_coefficient(base)[1], exponent))
        case Call(Function.POWER, (inner, first)) if whole is not None or is_nonnegative(inner):
            return power(inner, multiply(first, exponent))
        case Call(Function.ABS, (inner,)) if whole is not None and whole % 2 == 0:
            return power(inner, exponent)
    return Call(Function.POWER, (base, exponent))


def call(function: Function, *arguments: Node) -> Node:
    match function, arguments:
        case Function.POWER, (base, exponent):
            return power(base, exponent)
        case Function.EXP, (Number(value),) if value == 0:
            return ONE
        case Function.LOG | Function.GAMMALN, (Number(value),) if value == 1:
            return ZERO
        case (Function.EXP, (Call(Function.LOG, (inner,)),)) | (Function.LOG, (Call(Function.EXP, (inner,)),)):
            return inner
        case Function.ABS, (inner,) if is_nonnegative(inner):
            return inner
        case Function.FLOOR | Function.CEIL, (inner,) if is_integer(inner):
            return inner
        case Function.SIGN | Function.GAMMASGN, (inner,) if is_positive(inner):
            return ONE
        case Function.MAX, (inner, Number(value)) if value == 0 and is_nonnegative(inner):
            return inner
        case Function.LESS, (left, right) if is_positive(subtract(right, left)):
            return ONE
        case Function.AT_MOST, (left, right) if is_nonnegative(subtract(right, left)):
            return ONE
        case Function.EQUAL | Function.UNEQUAL, (left, right) if left == right:
            return ONE if function is Function.EQUAL else ZERO
        case Function.EQUAL, _ if found := _as_delta(*arguments):
            return found
        case Function.AND, _:
            open_conditions = tuple(condition for condition in arguments if condition != ONE)
            return Call(function, open_conditions) if len(open_conditions) > 1 else (*open_conditions, ONE)[0]
        case Function.WHERE, (condition, chosen, other):
            if isinstance(condition, Number) or chosen == other:
                return other if condition == ZERO else chosen
            if isinstance(condition, Delta) and other == ZERO:
                return multiply(condition, renamed(chosen, {condition.column: condition.row}))
    return Call(function, arguments)


def _as_delta(left: Node, right: Node) -> Node | None:
    gap = subtract(left, right)
    if len(gap.free) == 2:
        i, j = gap.free
        difference = subtract(Position(i), Position(j))
        if i.size == j.size and ZERO in (subtract(gap, difference), add(gap, difference)):
            return delta(i, j)
    return None


def operation(operator: Operator, *operands: Node, indices: Sequence[Index] = ()) -> Node:
    if operator is Operator.TAKE:
        assert isinstance(operands[0], Array)
        return take(operands[0], operands[1:])
    return Operation(operator, operands, tuple(indices))


def take(array: Array, positions: Sequence[Node]) -> Node:
    """An axis that is taken at a plain index of its own size needs no look-up."""
    pairs = list(zip(array.axes, positions, strict=True))
    plain = {axis: at.index for axis, at in pairs if isinstance(at, Position) and at.index.size == axis.size}
    rest = {axis: at for axis, at in pairs if axis not in plain and axis in array.body.free}
    body = renamed(array.body, plain)
    if not rest:
        return body
    if isinstance(body, Product) and not body.summed:
        parts = [take(Array(tuple(rest), factor), list(rest.values())) for factor in body.factors]
        return multiply(Number(body.coefficient), *parts)
    if isinstance(body, Delta):
        return call(Function.EQUAL, *[rest.get(index, Position(index)) for index in body.free])
    return Operation(Operator.TAKE, (Array(tuple(rest), body), *rest.values()))


def entry(array: Array, *indices: Index) -> Node:
    return renamed(array.body, dict(zip(array.axes, indices, strict=True)))


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with `change` applied to each child."""
    children = [change(child) for child in node.children]
    if all(new is old for new, old in zip(children, node.children, strict=True)):
        return node
    match node:
        case Product(coefficient, _, summed):
            return multiply(Number(coefficient), *children, summed=summed)
        case Call(function):
            return call(function, *children)
        case Array():
            return replace(node, body=children[0])
        case Operation(operator, _, indices):
            return operation(operator, *children, indices=indices)
    return add(*children)


def renamed(node: Node, names: Mapping[Index, Index]) -> Node:
    """With other free indices. Bound ones are renewed on the way, so that none is captured."""
    names = {old: new for old, new in names.items() if old in node.free and old is not new}
    if not names:
        return node
    match node:
        case Argument(parameter, indices):
            return argument(parameter, [names.get(index, index) for index in indices])
        case Position(index):
            return Position(names[index])
        case Delta(row, column):
            return delta(names.get(row, row), names.get(column, column))
        case Product(coefficient, factors, summed):
            names |= {index: Index(index.size) for index in summed}
            parts = [renamed(factor, names) for factor in factors]
            return multiply(Number(coefficient), *parts, summed=[names[index] for index in summed])
        case Array(axes, body, definite):
            names |= {axis: Index(axis.size) for axis in axes}
            return Array(tuple(names[axis] for axis in axes), renamed(body, names), definite)
        case Operation(operator, operands, indices):
            parts = [renamed(operand, names) for operand in operands]
            return operation(operator, *parts, indices=[names.get(index, index) for index in indices])
    return rebuilt(node, lambda child: renamed(child, names))


def replaced(node: Node, parameter: Parameter, value: Array) -> Node:
    """With an array in the place of a parameter."""
    if isinstance(node, Argument) and node.parameter == parameter:
        return entry(value, *node.indices)
    return rebuilt(node, lambda child: replaced(child, parameter, value))


def uses(node: Node, parameter: Parameter) -> bool:
    return any(isinstance(part, Argument) and part.parameter == parameter for part in node.walk())
