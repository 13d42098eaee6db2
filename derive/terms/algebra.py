"""Arithmetic, functions, matrices and relations."""

from __future__ import annotations

from derive.terms.atoms import ONE, Num
from derive.terms.base import Shape, ShapeError, Term, node
from derive.terms.shapes import (
    describe,
    is_vector,
    length,
    matrix_shape,
    require_same,
    require_scalar,
    require_square,
    rows_and_columns,
    same_size,
)

# The built-in functions of scalars, with their number of arguments (None: two or more).
FUNCTIONS: dict[str, int | None] = {
    **dict.fromkeys(("exp", "log", "sqrt", "abs", "sign", "floor", "ceil"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh"), 1),
    **dict.fromkeys(("gamma", "digamma", "factorial", "erf"), 1),
    **dict.fromkeys(("beta", "binomial", "delta"), 2),  # delta is Kronecker's
    **dict.fromkeys(("min", "max"), None),
}


@node
class Add(Term):
    """A sum of terms of one shape. `a - b` is `Add((a, neg(b)))`."""

    terms: tuple[Term, ...]

    def _shape(self) -> Shape:
        for term in self.terms[1:]:
            require_same(self.terms[0].shape, term.shape, "add")
        return self.terms[0].shape


@node
class Mul(Term):
    """A product in the author's order. Scalars stand anywhere; the other factors form one matrix product."""

    factors: tuple[Term, ...]

    def _shape(self) -> Shape:
        shapes = [factor.shape for factor in self.factors if factor.shape]
        for left, right in zip(shapes, shapes[1:], strict=False):
            if not same_size(left[1], right[0]):
                raise ShapeError(f"cannot multiply {describe(left)} by {describe(right)}", (left[1], right[0]))
        return matrix_shape(shapes[0][0], shapes[-1][1]) if shapes else ()


@node
class Div(Term):
    numerator: Term
    denominator: Term

    def _shape(self) -> Shape:
        require_scalar(self.denominator, "a denominator")
        return self.numerator.shape


@node
class Pow(Term):
    """A power. Of a matrix, -1 is the inverse, and a fractional power is that of a positive definite matrix."""

    base: Term
    exponent: Term

    def _shape(self) -> Shape:
        require_scalar(self.exponent, "an exponent")
        require_square(self.base, "a power")
        return self.base.shape


@node
class Apply(Term):
    """A function of `FUNCTIONS`."""

    function: str
    arguments: tuple[Term, ...]

    def _shape(self) -> Shape:
        for argument in self.arguments:
            require_scalar(argument, f"the argument of {self.function}")
        return ()


@node
class Call(Term):
    """An unknown smooth function, of arguments of any shape. One name with other argument shapes is another function.

    `name` is LaTeX. If it has a `#` for each argument, they are printed there, and otherwise in brackets after it.
    """

    name: str
    arguments: tuple[Term, ...]
    dims: Shape = ()
    positive: bool = False

    def _shape(self) -> Shape:
        return self.dims


@node
class Transpose(Term):
    matrix: Term

    def _shape(self) -> Shape:
        return self.matrix.shape[::-1]


@node
class Trace(Term):
    matrix: Term

    def _shape(self) -> Shape:
        require_square(self.matrix, "a trace")
        return ()


@node
class Det(Term):
    matrix: Term

    def _shape(self) -> Shape:
        require_square(self.matrix, "a determinant")
        return ()


@node
class Norm(Term):
    """A norm of all the entries: of a matrix, "2" is the Frobenius norm."""

    operand: Term
    order: str = "2"  # "1", "2" or "inf"


@node
class Entry(Term):
    """An entry, counted from 1: one index for a row or column vector, two for a matrix."""

    matrix: Term
    indices: tuple[Term, ...]

    def _shape(self) -> Shape:
        if not self.matrix.shape or len(self.indices) != (1 if is_vector(self.matrix) else 2):
            raise ShapeError(f"{describe(self.matrix.shape)} has no entry with {len(self.indices)} indices")
        for index in self.indices:
            require_scalar(index, "an index")
        return ()


@node
class Identity(Term):
    size: Term

    def _shape(self) -> Shape:
        return matrix_shape(self.size, self.size)


@node
class Filled(Term):
    """A matrix whose entries all equal one scalar: zeros, or ones."""

    value: Term
    dims: Shape

    def _shape(self) -> Shape:
        return matrix_shape(*self.dims)


@node
class Diag(Term):
    """The diagonal matrix with a vector's entries."""

    vector: Term

    def _shape(self) -> Shape:
        if self.vector.shape and not is_vector(self.vector):
            raise ShapeError(f"a diagonal needs a vector, not {describe(self.vector.shape)}")
        return matrix_shape(length(self.vector), length(self.vector))


@node
class Block(Term):
    """A matrix written out in rows, of scalars or of blocks."""

    rows: tuple[tuple[Term, ...], ...]

    def _shape(self) -> Shape:
        if len({len(row) for row in self.rows}) != 1:
            raise ShapeError("the rows of a matrix differ in length")
        heights = [rows_and_columns(row[0])[0] for row in self.rows]
        widths = [rows_and_columns(cell)[1] for cell in self.rows[0]]
        for height, row in zip(heights, self.rows, strict=True):
            for width, cell in zip(widths, row, strict=True):
                require_same(cell.shape, matrix_shape(height, width), "line up the blocks")
        return matrix_shape(_total(heights), _total(widths))


def _total(sizes: list[Term]) -> Term:
    known = sum(size.value for size in sizes if isinstance(size, Num))
    parts = [size for size in sizes if not isinstance(size, Num)] + ([Num(known)] if known else [])
    return Add(tuple(parts)) if len(parts) > 1 else parts[0] if parts else ONE


@node
class Relation(Term):
    """`op` is one of = != < <= > >=. Only = and != compare matrices."""

    op: str
    left: Term
    right: Term

    def _shape(self) -> Shape:
        require_same(self.left.shape, self.right.shape, "compare")
        if self.op not in ("=", "!="):
            require_scalar(self.left, "a side of an inequality")
        return ()


@node
class Cases(Term):
    """The first value whose conditions all hold (none: "otherwise"). Undefined where no case holds."""

    conditions: tuple[tuple[Relation, ...], ...]
    values: tuple[Term, ...]

    def _shape(self) -> Shape:
        for value in self.values[1:]:
            require_same(self.values[0].shape, value.shape, "choose between")
        return self.values[0].shape
