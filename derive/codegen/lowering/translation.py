"""A term's entry at a row and a column, in index notation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.codegen.errors import Unsupported
from derive.codegen.lowering.definiteness import Definiteness
from derive.codegen.lowering.densities import log_density, support
from derive.codegen.lowering.parameters import Declarations
from derive.codegen.lowering.ranges import Range, clipped, count_between
from derive.codegen.tensors import algebra as a
from derive.codegen.tensors import matrices
from derive.codegen.tensors import nodes as n
from derive.codegen.tensors.differentiation import derivative
from derive.codegen.tensors.logarithms import times_logarithm
from derive.codegen.tensors.nodes import Array, Index, Node, Parameter
from derive.codegen.tensors.nodes import Function as F
from derive.codegen.tensors.signs import is_nonnegative
from derive.codegen.tensors.stability import stabilised

Axis = Index | None  # a side of length 1 has no index
_CONSTANTS = {"pi": n.PI, "inf": n.INFINITY, "e": n.Call(F.EXP, (n.ONE,))}
_COMPARISONS = {"=": F.EQUAL, "!=": F.UNEQUAL, "<": F.LESS, "<=": F.AT_MOST, ">": F.LESS, ">=": F.AT_MOST}


@dataclass(frozen=True)
class Translator:
    declarations: Declarations
    parameters: Mapping[t.Var, Parameter]
    broadcasts: bool = False
    counters: Mapping[t.Var, Node] = field(default_factory=dict)  # the values of bound indices
    covariances: frozenset[t.Term] = frozenset()
    is_masked: bool = False  # the value is discarded at some indices, where a subscript may be out of range
    defined: dict[str, str] = field(default_factory=dict)  # the document's names, by the form of their values

    def axes(self, term: t.Term) -> tuple[Axis, Axis]:
        rows, columns = t.rows_and_columns(term)
        return self._axis(rows), self._axis(columns)

    def array(self, term: t.Term) -> Array:
        axes = self.axes(term)
        return Array(_present(*axes), self.entry(term, *axes))

    def sizes(self, variable: t.Var) -> list[Node]:
        """The shape in which a variable is passed: the members of a family come first."""
        counts = []
        for axis in variable.over:
            if axis.low is None or axis.high is None or t.INFINITY in axis.high.walk():
                raise Unsupported(f"{t.to_latex(variable).replace('#', axis.index.name)} needs a finite range")
            if any(other.index in axis.low.free | axis.high.free for other in variable.over):
                raise Unsupported(f"the ranges of {variable.name.replace('#', '·')} do not make a rectangular array")
            counts.append(count_between(self.entry(axis.low), self.entry(axis.high)))
        return counts + [axis.size for axis in _present(*self.axes(variable))]

    def is_broadcast(self, variable: t.Var) -> bool:
        return self.broadcasts and not (variable.over or self.parameters[variable].whole)

    def _axis(self, size: t.Term) -> Axis:
        length = a.opened(self.entry(size))
        if length.free:
            raise Unsupported(f"the size {t.to_latex(size)} changes from term to term")
        return None if size == t.ONE else Index(length)

    def entry(self, term: t.Term, row: Axis = None, column: Axis = None) -> Node:
        match term:
            case t.Num(value) | t.Rounded(value):
                return n.Number(value)
            case t.Const(name):
                return _CONSTANTS[name]
            case t.Var() if term in self.counters:
                return self.counters[term]
            case t.Var():
                return self._variable(term, (), row, column)
            case t.Member(family, indices):
                return self._variable(family, indices, row, column)
            case t.Named(name, value):
                node = self.entry(value, row, column)
                self.defined[stabilised(node).form] = name
                return node
            case t.Add(parts):
                return a.add(*[self.entry(part, row, column) for part in parts])
            case t.Mul(factors):
                return self._product(factors, row, column)
            case t.Div(numerator, denominator):
                return a.divide(self.entry(numerator, row, column), self.entry(denominator))
            case t.Pow(base, exponent) if row and column:
                return matrices.power(self._matrix(base), self.entry(exponent), row, column)
            case t.Pow(base, exponent):
                return a.power(self.entry(base), self.entry(exponent))
            case t.Apply(function, arguments):
                return _applied(function, [self.entry(argument) for argument in arguments])
            case t.Relation(op, left, right) if not left.shape:
                sides = self.entry(left), self.entry(right)
                return a.call(_COMPARISONS[op], *(sides[::-1] if op[0] == ">" else sides))
            case t.Cases():
                return self._cases(term, row, column)
            case t.Density(law, point):
                return a.call(F.EXP, self._log_density(law, point))
            case t.Sum(variable, body, low, high) | t.Product(variable, body, low, high):
                span = Range.between(self.entry(low), self.entry(high))
                inner = replace(self, is_masked=self.is_masked or bool(span.low.free or span.high.free))
                each = inner.counting(variable, span.value).entry(body, row, column)
                return span.sum(each) if isinstance(term, t.Sum) else span.product(each)
            case t.Derivative(body, by):
                return self._derivative(body, by, row, column)
            case t.At(variable, body, value):
                return self._at(variable, body, value, row, column)
        return self._matrix_entry(term, row, column)

    def _matrix_entry(self, term: t.Term, row: Axis, column: Axis) -> Node:
        match term:
            case t.Transpose(matrix):
                return self.entry(matrix, column, row)
            case t.Trace(matrix):
                axis = self.axes(matrix)[0]
                return a.multiply(self.entry(matrix, axis, axis), summed=_present(axis))
            case t.Det(matrix):
                return matrices.determinant(self._matrix(matrix)) if matrix.shape else self.entry(matrix)
            case t.Norm(operand, order):
                return matrices.norm(self.array(operand), order)
            case t.Entry(matrix, indices):
                array = self.array(matrix)
                return self._take(array, [a.subtract(self.entry(index), n.ONE) for index in indices])
            case t.Identity():
                return a.delta(row, column) if row and column else n.ONE
            case t.Filled(value, _):
                return self.entry(value)
            case t.Diag(vector):
                each = a.entry(self.array(vector), *_present(row))
                return a.multiply(each, a.delta(row, column)) if row and column else each
            case t.Stack(variable, body, _):
                return self.counting(variable, a.add(n.Position(row), n.ONE) if row else n.ONE).entry(
                    body, None, column
                )
            case t.Block(rows):
                return matrices.concatenate([self._block_row(cells, column) for cells in rows], row)
            case t.Call(name):
                raise Unsupported(f"{name.replace('#', '·')} is an unknown function: define it with `let`")
        raise Unsupported(f"there is no code for {t.to_latex(term)}")

    def counting(self, variable: t.Var, value: Node) -> Translator:
        return replace(self, counters={**self.counters, variable: value})

    def _variable(self, variable: t.Var, subscripts: Sequence[t.Term], row: Axis, column: Axis) -> Node:
        parameter = self.parameters[variable]
        if self.is_broadcast(variable):
            return a.argument(parameter, [n.BROADCAST])
        members = [Index(size) for size in self.sizes(variable)[: len(subscripts)]] if subscripts else []
        if row and column and self.declarations.is_diagonal(variable):
            value = a.multiply(a.argument(parameter, [*members, row, row]), a.delta(row, column))
        else:
            value = a.argument(parameter, [*members, *_present(row, column)])
        return self._take(Array(tuple(members), value), self._positions(variable, subscripts))

    def _positions(self, family: t.Var, subscripts: Sequence[t.Term]) -> list[Node]:
        firsts = [self.entry(axis.low or t.ONE) for axis in family.over]
        return [a.subtract(self.entry(subscript), first) for subscript, first in zip(subscripts, firsts, strict=True)]

    def _take(self, array: Array, positions: list[Node]) -> Node:
        if self.is_masked:
            positions = [clipped(at, axis) for at, axis in zip(positions, array.axes, strict=True)]
        return a.take(array, positions)

    def _product(self, factors: Sequence[t.Term], row: Axis, column: Axis) -> Node:
        last = max((place for place, factor in enumerate(factors) if factor.shape), default=None)
        parts, inner, left = [], [], row
        for place, factor in enumerate(factors):
            if not factor.shape:
                parts.append(self.entry(factor))
                continue
            right = column if place == last else self.axes(factor)[1]
            inner += [right] if right and place != last else []
            parts.append(self.entry(factor, left, right))
            left = right
        return a.multiply(*parts, summed=inner)

    def _matrix(self, term: t.Term) -> Array:
        return replace(self.array(term), definite=Definiteness(self._is_nonnegative, self.covariances).holds(term))

    def _is_nonnegative(self, term: t.Term) -> bool:
        # It may stand under a sum that this translator has not entered.
        unknown = [v for v in term.free if v not in self.parameters and v not in self.counters]
        inner = replace(self, counters={**self.counters, **{v: n.Argument(Parameter(f"?{v.name}")) for v in unknown}})
        return is_nonnegative(inner.array(term).body)

    def _block_row(self, cells: Sequence[t.Term], column: Axis) -> Array:
        row = self.axes(cells[0])[0]
        widths = [self.axes(cell)[1] for cell in cells]
        pieces = [Array(_present(w), self.entry(cell, row, w)) for cell, w in zip(cells, widths, strict=True)]
        return Array(_present(row), matrices.concatenate(pieces, column))

    def _all(self, conditions: Sequence[t.Relation]) -> Node:
        return a.call(F.AND, *map(self.entry, conditions))

    def _cases(self, term: t.Cases, row: Axis, column: Axis) -> Node:
        result: Node = n.NAN
        for conditions, value in reversed(list(zip(term.conditions, term.values, strict=True))):
            chosen = replace(self, is_masked=True).entry(value, row, column)
            result = a.call(F.WHERE, self._all(conditions), chosen, result)
        return result

    def _log_density(self, law: t.Law, point: t.Term) -> Node:
        inner = replace(self, covariances=self.covariances | {x for x in law.parameters[1:] if law.name == "Normal"})
        inside = self._all(support(law, point))
        logarithm = replace(inner, is_masked=self.is_masked or inside != n.ONE).entry(log_density(law, point))
        return a.call(F.WHERE, inside, logarithm, a.negate(n.INFINITY))

    def _derivative(self, body: t.Term, by: t.Term, row: Axis, column: Axis) -> Node:
        own: tuple[Axis, Axis]
        along: tuple[Axis, ...]
        if body.shape and by.shape:  # a Jacobian
            own, along = (row, None), (column,)
        else:
            own, along = ((row, column), ()) if body.shape else ((None, None), (row, column))
        variable = t.root_variable(by)
        assert variable is not None
        if variable not in self.parameters or variable in self.counters:
            raise Unsupported(f"{variable.name} is an index, so there is no derivative by it")
        axes = tuple(Index(size) for size in self.sizes(variable))
        gradient = derivative(stabilised(self.entry(body, *own)), self.parameters[variable], axes)
        return a.take(Array(axes, gradient), self._place(by) + [n.Position(axis) for axis in _present(*along)])

    def _place(self, by: t.Term) -> list[Node]:
        match by:
            case t.Member(family, indices):
                return self._positions(family, indices)
            case t.Entry(matrix, indices):
                return self._place(matrix) + [a.subtract(self.entry(index), n.ONE) for index in indices]
        return []

    def _at(self, variable: t.Var, body: t.Term, value: t.Term, row: Axis, column: Axis) -> Node:
        parameter = self.declarations.parameter(variable, f"?{len(self.parameters)}")
        inner = replace(self, parameters={**self.parameters, variable: parameter})
        point = self.array(value)
        if self.broadcasts:
            point = Array((n.BROADCAST,), point.body)
        return a.replaced(inner.entry(body, row, column), parameter, point)


def _present(*axes: Axis) -> tuple[Index, ...]:
    return tuple(axis for axis in axes if axis)


_COMPOSED: dict[str, Callable[..., Node]] = {
    "sqrt": lambda x: a.power(x, n.HALF),
    "factorial": lambda x: a.call(F.GAMMA, a.add(x, n.ONE)),
    "digamma": lambda x: a.call(F.POLYGAMMA, n.ZERO, x),
    "delta": lambda i, j: a.call(F.EQUAL, i, j),
    "xlogy": lambda x, y: times_logarithm(x, stabilised(y)),
}


def _applied(function: str, arguments: list[Node]) -> Node:
    if function in _COMPOSED:
        return _COMPOSED[function](*arguments)
    if function.upper() not in F.__members__:
        raise Unsupported(f"there is no code for the function {function}")
    if len(arguments) > 2:
        arguments = [_applied(function, arguments[:-1]), arguments[-1]]
    return a.call(F[function.upper()], *arguments)
