"""The chain rule in index notation.

The prover differentiates too, but expands as it goes: for log(1 + e⁻ᶻ) it gives eᶻ/(eᶻ + 1) - 1, which overflows for
one sign of z and cancels for the other. This keeps the shape that the author wrote.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.codegen.errors import Unsupported
from derive.codegen.tensors.algebra import (
    add,
    as_product,
    call,
    delta,
    divide,
    entry,
    multiply,
    negate,
    number,
    operation,
    power,
    subtract,
)
from derive.codegen.tensors.nodes import (
    BROADCAST,
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    TWO,
    ZERO,
    Argument,
    Array,
    Call,
    Function,
    Index,
    Node,
    Number,
    Operation,
    Operator,
    Parameter,
    Product,
    Sum,
)
from derive.codegen.tensors.signs import is_positive

F = Function
_STEPWISE = {F.SIGN, F.FLOOR, F.CEIL, F.GAMMASGN, F.EQUAL, F.UNEQUAL, F.LESS, F.AT_MOST, F.AND, F.SHIFT}


def derivative(node: Node, parameter: Parameter, indices: tuple[Index, ...]) -> Node:
    """By the parameter's entry at `indices`, which must not occur in the node."""
    return _Differentiator(parameter, indices).of(node)


@dataclass
class _Differentiator:
    parameter: Parameter
    indices: tuple[Index, ...]
    _known: dict[Node, Node] = field(default_factory=dict)

    def of(self, node: Node) -> Node:
        if node not in self._known:
            self._known[node] = self._of(node)
        return self._known[node]

    def _of(self, node: Node) -> Node:
        match node:
            case Argument(parameter, indices) if parameter == self.parameter:
                return multiply(*map(delta, [index for index in indices if index is not BROADCAST], self.indices))
            case Sum(terms):
                return _factored(add(*map(self.of, terms)))
            case Product(coefficient, factors, summed):
                changed = [(*factors[:k], self.of(factor), *factors[k + 1 :]) for k, factor in enumerate(factors)]
                return add(*[_times(Number(coefficient), *parts, summed=summed) for parts in changed])
            case Array(_, body):
                return self.of(body)
            case Call(function) if function in _STEPWISE:
                return ZERO
            case Call() | Operation() if all(self.of(child) == ZERO for child in node.children):
                return ZERO
            case Call(function, arguments):
                return self._of_call(function, arguments)
            case Operation():
                return self._of_operation(node)
        return ZERO

    def _of_call(self, function: Function, arguments: tuple[Node, ...]) -> Node:
        if function is F.WHERE:
            return call(F.WHERE, arguments[0], *map(self.of, arguments[1:]))
        changes = [(place, self.of(inner)) for place, inner in enumerate(arguments)]
        return add(*[_times(_slope(function, arguments, place), by) for place, by in changes if by != ZERO])

    def _of_operation(self, node: Operation) -> Node:
        array, change = node.array, self.of(node.array)
        axes = tuple(Index(axis.size) for axis in array.axes)
        at_axes = entry(Array(array.axes, change), *axes)

        def inverse(*indices: Index) -> Node:
            return operation(Operator.INVERSE, array, indices=indices)

        match node.operator:
            case Operator.TAKE | Operator.CUMSUM | Operator.REVERSE_CUMSUM | Operator.CONCATENATE:
                parts = [Array(part.axes, self.of(part)) if isinstance(part, Array) else part for part in node.operands]
                return operation(node.operator, *parts, indices=node.indices)
            case Operator.INVERSE:
                row, column = node.indices
                return _times(MINUS_ONE, inverse(row, axes[0]), at_axes, inverse(axes[1], column), summed=axes)
            case Operator.LOG_ABS_DET:
                return _times(inverse(*axes[::-1]), at_axes, summed=axes)
            case Operator.DET:
                return _times(node, inverse(*axes[::-1]), at_axes, summed=axes)
            case Operator.DET_SIGN:
                return ZERO
            case Operator.LOGSUMEXP:
                return _times(operation(Operator.SOFTMAX, array, indices=axes), at_axes, summed=axes)
            case Operator.SOFTMAX:
                own = entry(Array(array.axes, change), *node.indices)
                mean = self.of(operation(Operator.LOGSUMEXP, array))
                return subtract(_times(node, own), _times(node, mean))
            case Operator.PRODUCT if is_positive(array.body):
                return _times(node, divide(at_axes, entry(array, *axes)), summed=axes)
            case Operator.PRODUCT:  # a factor may be 0
                others = call(F.WHERE, delta(array.axes[0], axes[0]), ONE, array.body)
                return _times(operation(Operator.PRODUCT, Array(array.axes, others)), at_axes, summed=axes)
            case Operator.MAX:
                return _times(call(F.EQUAL, entry(array, *axes), node), at_axes, summed=axes)
        raise Unsupported(f"there is no code for the derivative of a {node.operator.name.lower().replace('_', ' ')}")


def _factored(node: Node) -> Node:
    """aₙ xₙ + bₙ xₙ as (aₙ + bₙ) xₙ, which goes through the data once."""
    if not isinstance(node, Sum):
        return node
    first, *others = products = [as_product(term) for term in node.terms]
    shared = [x for x in first.factors if len(x.free) > 1 and all(x in other.factors for other in others)]
    shared = [x for x in shared if not any(index in x.free for product in products for index in product.summed)]
    rests = [
        multiply(Number(p.coefficient), *[x for x in p.factors if x not in shared], summed=p.summed) for p in products
    ]
    return multiply(add(*rests), *shared) if shared else node


def _times(*factors: Node, summed: tuple[Index, ...] = ()) -> Node:
    return ZERO if ZERO in factors else multiply(*factors, summed=summed)


def _slope(function: Function, arguments: tuple[Node, ...], place: int) -> Node:
    """The partial derivative of a function by its argument at `place`."""
    x, value, other = arguments[place], Call(function, arguments), arguments[place - 1]
    square = power(x, TWO)

    def digamma(*terms: Node) -> Node:
        return call(F.POLYGAMMA, ZERO, add(*terms))

    match function:
        case F.POWER:
            return multiply(value, call(F.LOG, other)) if place else multiply(other, power(x, subtract(other, ONE)))
        case F.EXP | F.SMALL_EXP:
            return value
        case F.EXPM1:
            return call(F.EXP, x)
        case F.LOG:
            return divide(ONE, x)
        case F.LOG1P:
            return divide(ONE, add(ONE, x))
        case F.XLOGY:
            return divide(other, x) if place else call(F.LOG, other)
        case F.LOGADDEXP:
            return call(F.EXPIT, subtract(x, other))
        case F.EXPIT:
            return multiply(value, call(F.EXPIT, negate(x)))
        case F.ABS:
            return call(F.SIGN, x)
        case F.MAX | F.MIN:  # a tie goes to the first argument
            return call(F.LESS if place else F.AT_MOST, *((other, x) if function is F.MAX else (x, other)))
        case F.SIN:
            return call(F.COS, x)
        case F.COS:
            return negate(call(F.SIN, x))
        case F.TAN:
            return add(ONE, power(value, TWO))
        case F.SINH:
            return call(F.COSH, x)
        case F.COSH:
            return call(F.SINH, x)
        case F.TANH:
            return subtract(ONE, power(value, TWO))
        case F.ARCSIN | F.ARCCOS:
            return divide(ONE if function is F.ARCSIN else MINUS_ONE, power(subtract(ONE, square), HALF))
        case F.ARCTAN:
            return divide(ONE, add(ONE, square))
        case F.ERF:
            return divide(multiply(TWO, call(F.EXP, negate(square))), power(PI, HALF))
        case F.NDTR | F.LOG_NDTR:
            exponent = subtract(divide(square, number(-2)), value if function is F.LOG_NDTR else ZERO)
            return divide(call(F.EXP, exponent), power(multiply(TWO, PI), HALF))
        case F.GAMMALN:
            return digamma(x)
        case F.GAMMA:
            return multiply(value, digamma(x))
        case F.POLYGAMMA:
            return call(F.POLYGAMMA, add(other, ONE), x)
        case F.BETALN:
            return subtract(digamma(x), digamma(x, other))
        case F.BETA:
            return multiply(value, subtract(digamma(x), digamma(x, other)))
        case F.BINOMIAL:
            own, rest = digamma(x, ONE), digamma(subtract(*arguments), ONE)
            return multiply(value, subtract(rest, own) if place else subtract(own, rest))
    raise Unsupported(f"there is no code for the derivative of {function.name.lower()}")
