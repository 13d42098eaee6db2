"""NumPy for each kind of node."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from derive.codegen.emit import code as c
from derive.codegen.emit import linear_algebra, products, reshaping
from derive.codegen.emit.arrays import Axes, Value, entrywise, on_diagonals, reduced
from derive.codegen.emit.code import Code
from derive.codegen.tensors import algebra as a
from derive.codegen.tensors import nodes as n
from derive.codegen.tensors.nodes import Function as F
from derive.codegen.tensors.nodes import Index, Node, Operator
from derive.codegen.tensors.ordering import Planner
from derive.codegen.tensors.signs import is_integer

_CONSTANTS = {F.PI: "np.pi", F.INFINITY: "np.inf", F.NAN: "np.nan"}
_OPERATORS = {F.EQUAL: "==", F.UNEQUAL: "!=", F.LESS: "<", F.AT_MOST: "<=", F.AND: "&"}
_SPECIAL = {F.GAMMA, F.POLYGAMMA, F.BETA, F.ERF, F.EXPIT, F.XLOGY, F.GAMMALN, F.GAMMASGN, F.BETALN, F.NDTR, F.LOG_NDTR}
_RENAMED = {F.MIN: "np.minimum", F.MAX: "np.maximum", F.BINOMIAL: "special.binom", F.SMALL_EXP: "np.exp"}
_REDUCTIONS = {Operator.PRODUCT: "np.prod", Operator.MAX: "np.max", Operator.LOGSUMEXP: "special.logsumexp"}
_RESHAPING = {
    Operator.TAKE: reshaping.take,
    Operator.CONCATENATE: reshaping.concatenate,
    Operator.CUMSUM: reshaping.running,
    Operator.REVERSE_CUMSUM: reshaping.running,
    Operator.CUMPROD: reshaping.running,
}


@dataclass(frozen=True)
class Guard:
    """When a subscript is out of range, and which arguments and sizes that depends on."""

    condition: Code
    names: tuple[str, ...]


class Emitter:
    """`wish` is the order in which the caller would like the axes. It is followed where that is free."""

    def __init__(self, results: Sequence[Node], names: Mapping[str, str], in_ints: bool = False) -> None:
        self.guards: list[Guard] = []
        self._names, self._in_ints = names, in_ints
        self._known: dict[str, tuple[Node, Value]] = {}
        self.planner = Planner(results, self._known)
        self.solves: defaultdict[Code, set[tuple[bool, Code]]] = defaultdict(set)  # the right sides of each matrix
        self.factored: set[Code] = set()
        self._ints = self if in_ints else Emitter((), {}, True)
        self._ints.guards = self.guards

    @staticmethod
    def prepared(results: Sequence[n.Array], names: Mapping[str, str]) -> Emitter:
        """A rehearsal shows which matrices are worth factoring."""
        rehearsal, emitter = Emitter(results, names), Emitter(results, names)
        for result in results:
            rehearsal.value(result.body, result.axes)
        emitter.factored = {matrix for matrix, sides in rehearsal.solves.items() if len(sides) > 1}
        return emitter

    def value(self, node: Node, wish: Axes = ()) -> Value:
        if node.form not in self._known:
            value = on_diagonals(self._fresh(node, wish))
            if lost := [index for index in node.free if index not in value.axes and index is not n.BROADCAST]:
                value = self.spread(value, (*value.axes, *lost))  # terms have cancelled on the way
            if name := self._names.get(node.form):
                value = replace(value, code=value.code.named(name))
            elif not node.free and all(not part.parts for part in value.code.parts) and _is_arithmetic(node):
                value = replace(value, code=replace(value.code, is_cheap=True))
            self._known[node.form] = node, value
        first, value = self._known[node.form]
        now = dict(zip(first.free, node.free, strict=True))
        return replace(value, axes=tuple(now[index] for index in value.axes))

    def integer(self, node: Node) -> Value:
        """A size or a position."""
        value = self._ints.value(node)
        is_rounded = any(isinstance(part, n.Call) and part.function in (F.FLOOR, F.CEIL) for part in node.walk())
        if is_integer(node) and not is_rounded:
            return value
        return replace(value, code=c.suffixed(value.code, ".astype(int)") if value.axes else c.call("int", value.code))

    def require_in_order(self, *pairs: tuple[Node, Node]) -> None:
        """Guard a subscript. Declared bounds are not trusted here, since a wrong entry would be picked in silence."""
        gaps = {pair: a.subtract(pair[1], pair[0]) for pair in pairs}
        gaps = {pair: gap for pair, gap in gaps.items() if not (isinstance(gap, n.Number) and gap.value >= 0)}
        if not gaps:
            return
        faults = [self._ints._condition(n.Call(F.LESS, (large, small))) for small, large in gaps]
        fault = reduce(lambda x, y: entrywise(partial(_operated, "|"), [x, y]), faults)
        names = {part.parameter.name for gap in gaps.values() for part in gap.walk() if isinstance(part, n.Argument)}
        guard = Guard(c.call("np.any", fault.code) if fault.axes else fault.code, tuple(sorted(names)))
        if guard not in self.guards:
            self.guards.append(guard)

    def size(self, index: Index) -> Code:
        return self.integer(index.size).code

    def spread(self, value: Value, axes: Axes) -> Value:
        """With exactly these axes, though it may not depend on them all."""
        if len(value.axes) == len(axes):
            return value.arranged(axes)
        sizes = [self.size(index) for index in axes if index is not n.BROADCAST]
        if n.BROADCAST in axes:
            return Value(c.binary(value.aligned(axes), "*", c.call("np.ones", c.sequence("()", sizes))), axes)
        shape = sizes[0] if len(sizes) == 1 else c.sequence("()", sizes)
        if value.code.template in ("0", "1"):
            return Value(c.call("np.zeros" if value.code.template == "0" else "np.ones", shape), axes)
        return Value(c.call("np.full", shape, value.aligned(axes), dtype="float"), axes)

    def array(self, array: n.Array) -> Value:
        """Its own axes come last, unless it has them all and they can stay as they are."""
        value = self.value(array.body, array.axes)
        if set(array.axes) <= set(value.axes):
            return value
        return self.spread(value, (*[index for index in value.axes if index not in array.axes], *array.axes))

    def _fresh(self, node: Node, wish: Axes) -> Value:
        match node:
            case n.Number(value):
                return Value(c.literal(value))
            case n.Argument(parameter, indices):
                return Value(Code(parameter.name), indices, is_symmetric=node.is_symmetric and len(node.free) == 2)
            case n.Position(index):
                return self._range(index, n.ZERO)
            case n.Delta(row, column):
                return Value(c.call("np.eye", self.size(row), role="identity"), (row, column), is_symmetric=True)
            case n.Sum(terms):
                return self._sum(terms, wish)
            case n.Product():
                return products.product(self, node, wish)
            case n.Call(function, arguments):
                return self._call(function, arguments, wish)
        assert isinstance(node, n.Operation)
        return self._operation(node, wish)

    def _range(self, index: Index, start: Node) -> Value:
        ends = [self.integer(end).code for end in (start, a.opened(a.add(start, index.size)))]
        options = {} if self._in_ints else {"dtype": "float"}
        return Value(c.call("np.arange", *ends[start == n.ZERO :], role="steps", **options), (index,))

    def _sum(self, terms: tuple[Node, ...], wish: Axes) -> Value:
        varying = [term for term in terms if term.free]
        constant = [term for term in terms if not term.free]
        if len(varying) == 1 and isinstance(varying[0], n.Position) and all(map(is_integer, constant)):
            return self._range(varying[0].index, a.add(*constant))
        ordered = _in_cheap_order(terms)
        total = self.value(ordered[0], wish)
        for term in ordered[1:]:
            operator, term = ("-", a.negate(term)) if _is_negative(term) else ("+", term)
            total = entrywise(partial(_operated, operator), [total, self.value(term, total.axes or wish)], wish)
        return replace(total, code=total.code.called("position" if self._in_ints else _role_of_sum(terms)))

    def _call(self, function: F, arguments: tuple[Node, ...], wish: Axes) -> Value:
        match function, arguments:
            case _, ():
                return Value(Code(_CONSTANTS[function]))
            case F.GROUP | F.SHIFT, (inner,):
                return self.value(inner, wish)
            case F.ONES, (n.Position(index),):
                return self.spread(self.value(n.ONE), (index,))
            case F.POWER, (base, exponent):
                return self._power(base, exponent, wish)
            case F.POLYGAMMA, (n.ZERO, x):
                return self._applied("special.digamma", [x], wish)
            case F.XLOGY, (x, y) if n.ONE in a.terms_of(y):
                return self._applied("special.xlog1py", [x, a.subtract(y, n.ONE)], wish)
            case F.WHERE, (condition, *choices):
                values = [self._condition(condition), *[self.value(choice, wish) for choice in choices]]
                if all(map(is_integer, choices)) and not self._in_ints:  # or else the result would hold ints
                    values[-1] = replace(values[-1], code=c.as_float(values[-1].code))
                return entrywise(partial(c.call, "np.where"), values, wish)
            case F.MIN | F.MAX, _ if not any(argument.free for argument in arguments):
                return self._applied(function.name.lower(), arguments, wish)
        if function in _OPERATORS:
            return entrywise(
                lambda x: c.call("np.where", x, Code("1.0"), Code("0.0")),
                [self._condition(n.Call(function, arguments))],
            )
        module = "special" if function in _SPECIAL else "np"
        return self._applied(_RENAMED.get(function, f"{module}.{function.name.lower()}"), arguments, wish)

    def _applied(self, name: str, arguments: Sequence[Node], wish: Axes) -> Value:
        role = f"{name.rpartition('.')[2]}_term"
        return entrywise(partial(c.call, name, role=role), [self.value(x, wish) for x in arguments], wish)

    def _condition(self, node: Node) -> Value:
        match node:
            case n.Call(F.AND, (*others, last)):
                first = others[0] if len(others) == 1 else n.Call(F.AND, tuple(others))
                value = entrywise(partial(_operated, "&"), [self._condition(first), self._condition(last)])
            case n.Call(function, (left, right)) if function in _OPERATORS:
                operator = _OPERATORS[function]
                if isinstance(left, n.Number) or (right.free and not left.free):
                    left, operator, right = right, operator.replace("<", ">"), left
                value = entrywise(partial(_operated, operator), [self.value(left), self.value(right)])
            case _:
                value = self.value(node)
        return replace(value, code=value.code.called("holds"))

    def _power(self, base: Node, exponent: Node, wish: Axes) -> Value:
        if _is_negative(exponent) and isinstance(exponent, n.Number):
            return entrywise(partial(c.binary, Code("1"), "/"), [self.value(a.power(base, a.negate(exponent)), wish)])
        if exponent == n.HALF:
            match base:
                case n.Product(1, (n.Call(F.POWER, (inner, n.TWO)),), summed) if summed and not base.free:
                    return Value(c.call("np.linalg.norm", self.value(inner).code, role="norm"))
            return self._applied("np.sqrt", [base], wish)
        if base.free and exponent in (a.number(3), a.number(4)):  # NumPy's general power is many times slower
            square = self.value(a.power(base, n.TWO), wish)
            if exponent == a.number(4):
                return entrywise(c.raised, [square, self.value(n.TWO)])
            return entrywise(partial(_operated, "*"), [square, self.value(base, wish)])
        values = [self.value(base, wish), self.value(exponent, wish)]
        if is_integer(base) and not isinstance(exponent, n.Number) and not self._in_ints:
            return entrywise(partial(c.call, "np.float_power"), values, wish)  # ints would overflow
        return entrywise(c.raised, values, wish)

    def _operation(self, node: n.Operation, wish: Axes) -> Value:
        if node.operator in _RESHAPING:
            return _RESHAPING[node.operator](self, node)
        if node.operator in _REDUCTIONS:
            return reduced(
                _REDUCTIONS[node.operator],
                self.array(node.array),
                node.array.axes,
                node.operator.name.lower() + "_term",
            )
        if node.operator is Operator.SOFTMAX:
            value = self.array(node.array)
            names = dict(zip(node.array.axes, node.indices, strict=True))
            code = reduced("special.softmax", value, node.array.axes, "weights").code
            return Value(code, tuple(names.get(index, index) for index in value.axes))
        return linear_algebra.operation(self, node)


def _operated(operator: str, left: Code, right: Code) -> Code:
    return c.binary(left, operator, right)


def _is_negative(node: Node) -> bool:
    return a.as_product(node).coefficient < 0


def _in_cheap_order(terms: tuple[Node, ...]) -> list[Node]:
    """Small terms are added together before they meet the large ones, and a plus sign comes first."""
    everything = {index for term in terms for index in term.free}
    small = [term for term in terms if len(term.free) < len(everything)]
    ordered = list(terms)
    if len(small) > 1 and {index for term in small for index in term.free} < everything:
        is_taken = all(map(_is_negative, small))
        together = a.negate(n.Sum(tuple(map(a.negate, small)))) if is_taken else n.Sum(tuple(small))
        ordered = [term for term in terms if term not in small] + [together]
    elif not everything:
        ordered.sort(key=lambda term: isinstance(term, n.Number))
    first = next((term for term in ordered if not _is_negative(term)), ordered[0])
    return [first, *[term for term in ordered if term is not first]]


def _role_of_sum(terms: tuple[Node, ...]) -> str:
    if len(terms) != 2 or not any(map(_is_negative, terms)):
        return "total"
    if isinstance(terms[0], n.Argument) and terms[0].free and set(terms[0].free) != set(terms[1].free):
        return "centered"
    return "residual" if set(terms[0].free) - {n.BROADCAST} else "difference"


def _is_arithmetic(node: Node) -> bool:
    return isinstance(node, n.Sum) or (isinstance(node, n.Product) and not node.summed)
