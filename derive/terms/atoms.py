"""Numbers, constants, and variables with their declarations."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from derive.terms.base import Shape, ShapeError, Term, node


@node
class Num(Term):
    value: Fraction

    def __new__(cls, value: Fraction) -> Num:
        key = value.as_integer_ratio()  # a fraction is slow to hash
        known = cls._living.get(key)
        return (known and known()) or cls._made(key, (Fraction(value),))


@node
class Rounded(Term):
    """A decimal that claims only its digits: some number within `radius` of `value`."""

    value: Fraction
    radius: Fraction
    text: str


@node
class Const(Term):
    name: str  # "e", "pi" or "inf"


ZERO, ONE, TWO, MINUS_ONE, HALF = (Num(Fraction(value)) for value in ("0", "1", "2", "-1", "1/2"))
E, PI, INFINITY = Const("e"), Const("pi"), Const("inf")


@node
class Domain(Term):
    """Where a scalar, or each entry of a matrix, lies. A bound of None is no bound."""

    integer: bool = False
    low: Term | None = None
    high: Term | None = None
    low_open: bool = False
    high_open: bool = False


REALS = Domain()
POSITIVE = Domain(low=ZERO, low_open=True)
NONNEGATIVE = Domain(low=ZERO)
UNIT_INTERVAL = Domain(low=ZERO, high=ONE, low_open=True, high_open=True)
INTEGERS = Domain(integer=True)
NATURALS = Domain(integer=True, low=ONE)
COUNTS = Domain(integer=True, low=ZERO)

TRAITS = ("symmetric", "positive definite", "positive semidefinite", "invertible", "orthogonal", "diagonal", "unit")
_IMPLIED = {
    "positive definite": ("positive semidefinite", "symmetric", "invertible"),
    "positive semidefinite": ("symmetric",),
    "orthogonal": ("invertible",),
    "diagonal": ("symmetric",),
}


@node
class Law(Term):
    """How a random variable is distributed.

    A key of `LAWS`: given the random variables in its parameters, it is independent of every variable that does not
    rest on it, and of the other members of its family. So `y | w ~ N(w, 1)` is a law whose mean is the random `w`.
    "any": some law with all moments, dependent in any way on the other "any" variables.
    "independent": some law with all moments, independent of all else; each member of a family has its own law.
    "iid": as "independent", but the members of the family share one law.
    """

    name: str
    parameters: tuple[Term, ...] = ()


@node
class Range(Term):
    """One index of a family, with its limits where they are known. Limits may use the earlier indices."""

    index: Var
    low: Term | None = None
    high: Term | None = None


@node
class Var(Term):
    """A variable, with all that is declared of it. It is a leaf: traversal does not enter the declaration.

    `name` is LaTeX, and may be a compound such as `\\sigma^2`. With `over` it is a family, which occurs only inside
    `Member`; its name then has a `#` for each index, as in `x^{(#)}`, and its domain and law may use those indices.
    """

    name: str
    dims: Shape = ()
    domain: Domain = REALS
    traits: tuple[str, ...] = ()
    law: Law | None = None
    over: tuple[Range, ...] = ()

    def _children(self) -> tuple[Term, ...]:
        return ()

    def _shape(self) -> Shape:
        return self.dims

    def _free(self) -> frozenset[Any]:
        return frozenset((self,))

    def has(self, trait: str) -> bool:
        """Whether the trait is declared, or follows from one that is."""
        return any(trait == own or trait in _IMPLIED.get(own, ()) for own in self.traits)


@node
class Member(Term):
    """One member of a family, such as x_n. Indices are integers."""

    family: Var
    indices: tuple[Term, ...]

    def _shape(self) -> Shape:
        if any(index.shape for index in self.indices):
            raise ShapeError("a vector or a matrix is no index")
        return self.family.dims


@node
class Named(Term):
    """A defined name, or a call of a defined function. It means `value`, and prints as `name`."""

    name: str
    value: Term

    def _shape(self) -> Shape:
        return self.value.shape
