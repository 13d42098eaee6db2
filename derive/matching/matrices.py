"""The value of a lettered form where some letters are vectors and matrices, so that order and transposes count."""

from __future__ import annotations

import math
from functools import reduce
from random import Random

from flint import acb, acb_mat

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.matching.values import Value, Values

Shape = tuple[int, ...]  # none for a number


def shape_of(value: Value) -> Shape:
    return (value.nrows(), value.ncols()) if isinstance(value, acb_mat) else ()


def sample(shape: Shape, symmetric: bool, rng: Random) -> Value:
    if not shape or shape == (1, 1):
        return complex(rng.uniform(0.2, 0.9))
    matrix = acb_mat(*shape, [rng.uniform(0.1, 0.9) for _ in range(math.prod(shape))])
    return matrix * matrix.transpose() + _identity(shape[0]) if symmetric else matrix


def transposed(value: Value) -> Value:
    return value.transpose() if isinstance(value, acb_mat) else value


def _identity(size: int) -> acb_mat:
    return acb_mat(size, size, [row == column for row in range(size) for column in range(size)])


def _inverse(matrix: acb_mat) -> acb_mat:
    """X^T X is singular if X was drawn wide, and then any fixed function of it serves."""
    try:
        return matrix.inv()
    except ZeroDivisionError:
        return (matrix + _identity(matrix.nrows())).inv()


def _cells(value: Value) -> list[complex]:
    return [complex(cell) for cell in value.entries()] if isinstance(value, acb_mat) else [value]


def _shaped(shape: Shape, cells: list[complex]) -> Value:
    return acb_mat(*shape, [acb(cell) for cell in cells]) if len(cells) > 1 else cells[0]


def _has_identity(term: Form) -> bool:
    if isinstance(term, f.Symbol) or term == f.ZERO:
        return not isinstance(term, f.Symbol) or term.name in conventions.IDENTITIES | conventions.ZEROS
    return isinstance(term, f.Mul | f.Neg | f.Div) and any(map(_has_identity, term.children))


class MatrixValues(Values):
    """A matrix with one entry is a number. The identity is the number 1, which takes its size in a sum."""

    def linear_algebra(self, form: Form) -> Value:
        match form:
            case f.Transpose(operand):
                return transposed(self(operand))
            case f.Inner(left, right):
                return sum(_cells(self._entrywise(self(left), self(right))))
            case f.Hadamard(left, right):
                return self._entrywise(self(left), self(right))
            case (
                f.Trace(operand) | f.Det(operand) | f.Bars(operand) | f.Diag(operand) | f.Norm(operand, "" | "2" | "F")
            ):
                return self._of_matrix(form, self(operand))
        return super().linear_algebra(form)

    def _of_matrix(self, form: Form, value: Value) -> Value:
        shape = shape_of(value)
        if isinstance(form, f.Trace):
            return complex(value.trace()) if shape else value
        if isinstance(form, f.Diag):
            cells = _cells(value)
            diagonal = [cell * (row == column) for row, cell in enumerate(cells) for column in range(len(cells))]
            return (
                _shaped((len(cells),) * 2, diagonal)
                if 1 in shape
                else _shaped((*shape[:1], 1), cells[:: sum(shape[:1]) + 1])
            )
        if isinstance(form, f.Norm) or not shape or 1 in shape:
            return complex(math.hypot(*map(abs, _cells(value))))
        return complex(value.det())

    def _entrywise(self, left: Value, right: Value) -> Value:
        if shape_of(left) != shape_of(right):
            raise ValueError("the shapes differ")
        return _shaped(shape_of(left), [a * b for a, b in zip(_cells(left), _cells(right), strict=True)])

    def product(self, factors: tuple[Form, ...]) -> Value:
        """A part of it may be a number, as in x^T y A."""
        stack: list[Value] = []
        scale, dotted = 1 + 0j, False
        for factor in factors:
            if isinstance(factor, f.Times):
                dotted = True
                continue
            value = self(factor)
            if dotted and stack and shape_of(stack[-1]) == shape_of(value) and shape_of(value)[1] == 1:
                stack[-1] = transposed(stack[-1])
            while stack and shape_of(value) and shape_of(stack[-1])[1] == shape_of(value)[0]:
                value = self.times(stack.pop(), value)
            if shape_of(value):
                stack.append(value)
            else:
                scale *= value
            dotted = False
        return reduce(self.times, stack, scale)

    def total(self, terms: tuple[Form, ...]) -> Value:
        values = [self(term) for term in terms]
        shape = max(map(shape_of, values))
        for place, term in enumerate(terms):
            if shape and not shape_of(values[place]) and _has_identity(term):
                values[place] = self.times(values[place], _identity(shape[0])) if values[place] else acb_mat(*shape)
        return reduce(self.plus, values)

    def function(self, word: str, arguments: list[Value]) -> Value:
        if len(arguments) == 1 and (shape := shape_of(arguments[0])):
            return _shaped(shape, [Values.function(self, word, [cell]) for cell in _cells(arguments[0])])
        return super().function(word, arguments)

    def power(self, base: Value, exponent: Value) -> Value:
        if shape_of(exponent):
            raise ValueError("a matrix is no exponent")
        if not (shape := shape_of(base)):
            return super().power(base, exponent)
        if shape[0] == shape[1] and exponent in (-2, -1, 2, 3):
            return (_inverse(base) if exponent.real < 0 else base) ** int(abs(exponent))
        if shape[0] != shape[1] and exponent == -1:
            raise ValueError("only a square matrix has an inverse")
        return _shaped(shape, [Values.power(self, cell, exponent) for cell in _cells(base)])

    def derivative(self, body: Value, by: list[Value]) -> Value:
        """A gradient has the shape of its variable, and a Hessian is symmetric."""
        amount = super().derivative(body, by)
        parts = [self.varied(variable, amount) for variable in by]
        if len(parts) == 2 and shape_of(parts[0]) == shape_of(parts[1]) and shape_of(parts[0])[1:] == (1,):
            return parts[0] * parts[1].transpose() + _identity(parts[0].nrows())
        if len(parts) == 1 and shape_of(body)[1:] == (1,) == shape_of(parts[0])[1:]:
            return self.varied(body * parts[0].transpose(), amount)
        return parts[0] if len(parts) == 1 and not shape_of(body) else self.varied(body, amount)

    def times(self, left: Value, right: Value) -> Value:
        if not shape_of(left) and not shape_of(right):
            return left * right
        product = (left if shape_of(left) else acb(left)) * (right if shape_of(right) else acb(right))
        return complex(product[0, 0]) if shape_of(product) == (1, 1) else product

    def plus(self, left: Value, right: Value) -> Value:
        if shape_of(left) != shape_of(right):
            raise ValueError("the shapes differ")
        return left + right

    def varied(self, value: Value, amount: complex) -> Value:
        return _shaped(shape_of(value), [Values.varied(self, cell, amount) for cell in _cells(value)])

    def number(self, value: Value) -> complex:
        return sum((cell / math.sqrt(place) for place, cell in enumerate(_cells(value), 1)), 0j)

    def size(self, value: Value) -> complex:
        return self.number(value) ** 2

    def agree(self, one: Value, other: Value) -> bool:
        pairs = zip(_cells(one), _cells(other), strict=False)
        return shape_of(one) == shape_of(other) and all(Values.agree(self, *pair) for pair in pairs)
