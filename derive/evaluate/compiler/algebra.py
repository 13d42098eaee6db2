"""The translation of numbers, variables, arithmetic, functions and matrices."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from operator import add

from flint import arb, fmpq

from derive import terms as t
from derive.evaluate.arithmetic import matrices
from derive.evaluate.arithmetic.budget import meter
from derive.evaluate.arithmetic.failures import Inconclusive, OutOfRange, Undefined
from derive.evaluate.arithmetic.functions import FUNCTIONS, complement, indicator, power, reciprocal
from derive.evaluate.arithmetic.polynomials import Kind, Poly, image
from derive.evaluate.arithmetic.values import Q1, Value, bounded, is_zero, times
from derive.evaluate.compiler.unknown import unknown_function
from derive.evaluate.points.environment import (
    Code,
    Environment,
    compiled,
    compiled_dims,
    compiled_integer,
    dependencies,
    memoised,
    slot_of,
    translate,
    weight,
)


def exact(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def shaped(code: Code, term: t.Term) -> Code:
    """Code that computes a matrix, made to give a scalar if the term is one."""
    return code if term.shape else lambda env: matrices.entry(code(env), 0, 0)


def applied(function: Callable[..., Value], operand: t.Term, *others: t.Term) -> Code:
    """A function of some terms. Where it is undefined, the condition is one on `operand`."""
    first, rest = compiled(operand), [compiled(other) for other in others]

    def run(env: Environment) -> Value:
        value = first(env)
        try:
            return function(value, *[code(env) for code in rest]) if rest else function(value)
        except Undefined as error:
            raise error.blame(operand) from None

    return run


@translate.register
def _number(term: t.Num) -> Code:
    value = exact(term.value)
    return lambda _: value


@translate.register
def _rounded(term: t.Rounded) -> Code:
    return lambda _: arb(exact(term.value), exact(term.radius))


@translate.register
def _constant(term: t.Const) -> Code:
    if term == t.INFINITY:
        raise Inconclusive("it calculates with infinity")
    value = arb.pi if term == t.PI else arb.const_e
    return lambda _: value()


@translate.register
def _variable(term: t.Var) -> Code:
    slot = slot_of(term)
    return lambda env: env[slot]


@translate.register
def _named(term: t.Named) -> Code:
    return memoised(compiled(term.value), dependencies(term))


@translate.register
def _member(term: t.Member) -> Code:
    slot, indices = slot_of(term.family), [compiled_integer(index) for index in term.indices]

    def run(env: Environment) -> Value:
        try:
            return env[slot](tuple([index(env) for index in indices]))
        except OutOfRange as error:
            error.indices = error.indices or term.indices
            raise

    return run


def _folded(combine: Callable[[Value, Value], Value], codes: list[Code]) -> Code:
    first, *rest = codes
    if not rest:
        return first

    def run(env: Environment) -> Value:
        value = first(env)
        for code in rest:
            value = combine(value, code(env))
        return value

    return run


def _product_of_scalars(codes: list[Code]) -> Code:
    if len(codes) == 2:
        left, right = codes
        return lambda env: bounded(left(env) * right(env))
    return _folded(lambda a, b: bounded(a * b), codes)


@translate.register
def _add(term: t.Add) -> Code:
    return _folded(add, [compiled(part) for part in term.terms])


@translate.register
def _mul(term: t.Mul) -> Code:
    scalars = [compiled(factor) for factor in term.factors if not factor.shape]
    chain = [compiled(factor) for factor in term.factors if factor.shape]
    if not chain:
        return _product_of_scalars(scalars)
    product = shaped(_folded(times, chain), term)
    return _folded(times, [_product_of_scalars(scalars), product]) if scalars else product


@translate.register
def _div(term: t.Div) -> Code:
    numerator, factor = compiled(term.numerator), applied(reciprocal, term.denominator)
    return lambda env: times(numerator(env), factor(env))


@translate.register
def _pow(term: t.Pow) -> Code:
    match term:
        case t.Pow(t.E, exponent):
            return applied(FUNCTIONS["exp"], exponent)
        case t.Pow(base, exponent) if base.shape:
            return memoised(applied(matrices.matrix_power, base, exponent), dependencies(term))
        case t.Pow(t.Norm(operand, "2") | t.Apply("abs", (operand,)), t.Num(value)) if value % 2 == 0:
            half = exact(value / 2)
            return applied(lambda x: power(matrices.squared_norm(x), half), operand)
        case t.Pow(base, t.TWO):
            return applied(lambda x: bounded(x * x), base)
    return applied(power, term.base, term.exponent)


@translate.register
def _apply(term: t.Apply) -> Code:
    return applied(FUNCTIONS[term.function], *term.arguments)


@translate.register
def _call(term: t.Call) -> Code:
    arguments, dims = [compiled(argument) for argument in term.arguments], compiled_dims(term.dims)

    def run(env: Environment) -> Value:
        values = [code(env) for code in arguments]
        label = f"{env.point.seed} {term.name} {[matrices.dims_of(value) for value in values]}"
        inputs = [scalar for value in values for scalar in matrices.entries(value)]
        shape = dims(env)
        outputs = [
            unknown_function(f"{label} {place}", len(inputs), term.positive)(inputs)
            for place in range(shape[0] * shape[1] if shape else 1)
        ]
        return matrices.assemble(shape[0], shape[1], outputs) if shape else outputs[0]

    return run


def _of_matrix(function: Callable[[Value], Value], matrix: t.Term) -> Code:
    """Each of these operations leaves a scalar as it is."""
    return applied(function, matrix) if matrix.shape else compiled(matrix)


@translate.register
def _transpose(term: t.Transpose) -> Code:
    return _of_matrix(matrices.transpose, term.matrix)


@translate.register
def _trace(term: t.Trace) -> Code:
    return _of_matrix(matrices.trace, term.matrix)


@translate.register
def _det(term: t.Det) -> Code:
    return _of_matrix(matrices.det, term.matrix)


@translate.register
def _diag(term: t.Diag) -> Code:
    return _of_matrix(lambda vector: matrices.diagonal(matrices.entries(vector)), term.vector)


@translate.register
def _norm(term: t.Norm) -> Code:
    return applied(lambda value: matrices.norm(value, term.order), term.operand)


def locate(term: t.Entry, dims: tuple[int, ...], indices: list[int]) -> tuple[int, int]:
    """The row and column of an entry, counted from 0."""
    row, column = indices if len(indices) == 2 else (indices[0], 1) if dims[1] == 1 else (1, indices[0])
    if not (1 <= row <= dims[0] and 1 <= column <= dims[1]):
        place = ", ".join(map(str, indices))
        error = OutOfRange(f"{t.to_latex(term)} is entry {place} of a {dims[0]} × {dims[1]} matrix")
        error.indices = term.indices
        raise error
    return row - 1, column - 1


@translate.register
def _entry(term: t.Entry) -> Code:
    matrix = compiled(term.matrix if isinstance(term.matrix, t.Var | t.Member) else t.Named("", term.matrix))
    indices = [compiled_integer(index) for index in term.indices]

    def run(env: Environment) -> Value:
        value = matrix(env)
        return matrices.entry(value, *locate(term, matrices.dims_of(value), [code(env) for code in indices]))

    return run


@translate.register
def _identity(term: t.Identity) -> Code:
    dims = compiled_dims((term.size, term.size))
    return shaped(lambda env: matrices.identity(dims(env)[0]), term)


@translate.register
def _filled(term: t.Filled) -> Code:
    value, dims = compiled(term.value), compiled_dims(term.dims)

    def run(env: Environment) -> Value:
        rows, columns = dims(env)
        return times(value(env), matrices.assemble(rows, columns, [Q1] * (rows * columns)))

    return shaped(run, term)


@translate.register
def _block(term: t.Block) -> Code:
    cells = [[compiled(cell) for cell in row] for row in term.rows]

    def run(env: Environment) -> Value:
        bands = [zip(*[matrices.rows_of(cell(env)) for cell in row], strict=True) for row in cells]
        return matrices.from_rows([sum(pieces, []) for band in bands for pieces in band])

    return shaped(run, term)


@translate.register
def _stack(term: t.Stack) -> Code:
    slot, body, dims = slot_of(term.variable), compiled(term.body), compiled_dims((term.size, t.ONE))

    def run(env: Environment) -> Value:
        inner, rows = env.child(), []
        for index in range(dims(env)[0]):
            meter.spend(weight(term.body))
            inner[slot] = fmpq(index + 1)
            rows.append(matrices.entries(body(inner)))
        return matrices.from_rows(rows)

    return shaped(run, term)


@translate.register
def _relation(term: t.Relation) -> Code:
    """1 where it holds, else 0."""
    if term.left.shape:
        return applied(lambda gap: indicator(term.op, matrices.squared_norm(gap)), t.sub(term.left, term.right))
    return applied(lambda gap: indicator(term.op, gap), t.sub(term.left, term.right))


def _no_case(gate: Value) -> Value:
    if type(gate) is Poly:
        return image(Kind.SMOOTH, _no_case, gate)
    if is_zero(gate):
        return gate
    raise Undefined(r"\text{one of the cases holds}")


@translate.register
def _cases(term: t.Cases) -> Code:
    tests = [[compiled(test) for test in case] for case in term.conditions]
    values = [compiled(value) for value in term.values]

    def run(env: Environment) -> Value:
        """Under an expectation a test is not yet decided, so each value is multiplied by its gate."""
        total, undecided = None, Q1
        for case, code in zip(tests, values, strict=True):
            gate = Q1
            for test in case:
                gate = gate if is_zero(gate) else gate * test(env)
            if is_zero(gate):
                continue
            value = code(env)
            part = times(undecided * gate, value)
            total = part if total is None else total + part
            undecided = undecided * complement(gate)
            if is_zero(undecided):
                return total
        missing = _no_case(undecided)
        return total + times(missing, matrices.unit(matrices.dims_of(total), 0))

    return run
