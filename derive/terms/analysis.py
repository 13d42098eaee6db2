"""Binders, calculus and probability."""

from __future__ import annotations

from typing import Any

from derive.terms.algebra import Entry
from derive.terms.atoms import ONE, Law, Member, Var
from derive.terms.base import Shape, ShapeError, Term, node
from derive.terms.shapes import describe, matrix_shape, require_same, require_scalar, rows_and_columns


@node
class Binder(Term):
    """`variable` is bound in `body`, and not in the fields that follow. It hides an equal variable outside."""

    variable: Var
    body: Term

    def _shape(self) -> Shape:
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
            for term in (self.point, *self.law.parameters):
                require_scalar(term, f"an argument of the {self.law.name} law")
        return ()
