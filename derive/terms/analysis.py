"""Binders, calculus and probability."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from derive.terms.algebra import Entry, Relation
from derive.terms.atoms import ONE, Law, Member, Num, Var
from derive.terms.base import Shape, ShapeError, Term, node
from derive.terms.shapes import describe, matrix_shape, require_same, require_scalar, rows_and_columns


@node
class Binder(Term):
    """`variable` is bound in `body`, and not in the fields that follow. It hides an equal variable outside."""

    variable: Var
    body: Term

    def _shape(self) -> Shape:
        if any(self.variable in size.free for size in self.body.shape):
            raise ShapeError("the shape of its terms changes with their index")
        return self.body.shape

    def _free(self) -> frozenset[Any]:
        outside = [term.free for term in (*self.children[2:], *self.variable.dims)]
        return (self.body.free - {self.variable}).union(*outside)


@node
class Sum(Binder):
    """Over the integers from `low` to `high`, which may be infinite. It is 0 when `high` < `low`."""

    low: Term
    high: Term


@node
class Product(Binder):
    low: Term
    high: Term

    def _shape(self) -> Shape:
        require_scalar(self.body, "a factor of an indexed product")
        return ()


@node
class Integral(Binder):
    """From `low` to `high`, signed. A vector variable runs over its whole space, and has infinite limits."""

    low: Term
    high: Term


@node
class Limit(Binder):
    point: Term
    side: str = ""  # "+", "-" or both


@node
class At(Binder):
    """`body` where the variable equals `value`: what a substitution into a derivative leaves."""

    value: Term


@node
class Between(Binder):
    """`body` at `high` less `body` at `low`, as of an antiderivative. At an infinite end it is the limit."""

    low: Term
    high: Term


@node
class Stack(Binder):
    """The rows `body` (scalars or row vectors) for variable = 1..size, one below the other: (x_1, ..., x_n)^T."""

    size: Term

    def _shape(self) -> Shape:
        rows, columns = rows_and_columns(self.body)
        require_same(matrix_shape(rows, ONE), (), "stack")
        return matrix_shape(self.size, columns)


@node
class Derivative(Term):
    """The partial derivative by a variable, a member of a family, or an entry of either.

    A scalar by a matrix has that matrix's shape, with the entries taken as independent whatever its traits.
    A vector by a vector is the Jacobian, with a row for each entry of `body`.
    """

    body: Term
    by: Term

    def _shape(self) -> Shape:
        body, by = self.body.shape, self.by.shape
        if not (body and by):
            return body or by
        if body[1] != ONE or by[1] != ONE:
            raise ShapeError(f"the derivative of {describe(body)} by {describe(by)} is not a matrix")
        return body[0], by[0]


def root_variable(place: Term) -> Var | None:
    """The variable that a name, a member or an entry belongs to."""
    while isinstance(place, Member | Entry):
        place = place.children[0]
    return place if isinstance(place, Var) else None


@node
class Expect(Term):
    """The expectation over every random variable in `body`."""

    body: Term

    def _shape(self) -> Shape:
        return self.body.shape


@node
class Covariance(Term):
    """E[(left - E left)(right - E right)^T], of scalars or columns. A variance has `left == right`."""

    left: Term
    right: Term

    def _shape(self) -> Shape:
        shapes = rows_and_columns(self.left), rows_and_columns(self.right)
        for shape in shapes:
            if shape[1] != ONE:
                raise ShapeError(f"a covariance needs a column vector, not {describe(shape)}", (shape[1], ONE))
        return matrix_shape(shapes[0][0], shapes[1][0])


@node
class Density(Term):
    """The density or mass of a named law at `point`: 0 outside its support, undefined for invalid parameters."""

    law: Law
    point: Term

    def _shape(self) -> Shape:
        if self.law.name == "Normal":
            mean, spread = self.law.parameters
            rows, columns = rows_and_columns(self.point)
            require_same(matrix_shape(ONE, columns), (), "take a normal density with")
            require_same(self.point.shape, mean.shape, "subtract")
            require_same(spread.shape, matrix_shape(rows, rows), "match the covariances")
        else:
            require_same(self.point.shape, shape_of_law(self.law), f"take the {self.law.name} law at")
        return ()


def shape_of_law(law: Law) -> Shape:
    """The shape of a variable that has this named law."""
    if law.name == "Normal":
        return law.parameters[0].shape
    *scalars, last = law.parameters
    over_categories = law.name in ("Categorical", "Multinomial", "Dirichlet")
    for parameter in scalars if over_categories else law.parameters:
        require_scalar(parameter, f"an argument of the {law.name} law")
    if over_categories and last.shape[1:] != (ONE,):
        raise ShapeError(f"the {law.name} law needs a column vector, not {describe(last.shape)}")
    return () if law.name == "Categorical" else last.shape


@node
class Optimum(Term):
    """The least or greatest value of `body` as the variables run over their domains, within the constraints.

    With `wants_point`, it is where that value is taken: a family of numbers, or several numbers, make a column.
    """

    sense: str  # "min" or "max"
    variables: tuple[Var, ...]
    body: Term
    constraints: tuple[Relation, ...] = ()
    wants_point: bool = False

    def _shape(self) -> Shape:
        require_scalar(self.body, "an objective")
        first, *others = self.variables
        if not self.wants_point:
            return ()
        if not others and not first.over:
            return first.dims
        if not others and not first.dims and len(first.over) == 1 and (count := first.over[0].high):
            return matrix_shape(count, ONE)
        if any(variable.dims or variable.over for variable in self.variables):
            return ()  # several arrays make no single array
        return Num(Fraction(len(self.variables))), ONE

    def _free(self) -> frozenset[Any]:
        sizes = [size.free for size in self.shape]
        return (super()._free() - set(self.variables)).union(*sizes)
