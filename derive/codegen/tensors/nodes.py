"""The nodes of an expression in index notation. Build them with `algebra`, which keeps them in normal form."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from itertools import count
from math import inf


class Function(Enum):
    """Applied entry by entry."""

    PI = auto()
    INFINITY = auto()
    NAN = auto()

    POWER = auto()
    EXP = auto()
    LOG = auto()
    ABS = auto()
    SIGN = auto()
    FLOOR = auto()
    CEIL = auto()
    MIN = auto()
    MAX = auto()
    SIN = auto()
    COS = auto()
    TAN = auto()
    ARCSIN = auto()
    ARCCOS = auto()
    ARCTAN = auto()
    SINH = auto()
    COSH = auto()
    TANH = auto()
    GAMMA = auto()
    POLYGAMMA = auto()
    BETA = auto()
    BINOMIAL = auto()
    ERF = auto()

    LOG1P = auto()
    EXPM1 = auto()
    LOGADDEXP = auto()
    EXPIT = auto()
    XLOGY = auto()
    GAMMALN = auto()
    GAMMASGN = auto()
    BETALN = auto()
    NDTR = auto()
    LOG_NDTR = auto()

    EQUAL = auto()
    UNEQUAL = auto()
    LESS = auto()
    AT_MOST = auto()
    AND = auto()
    WHERE = auto()

    SMALL_EXP = auto()  # of what is known not to be positive, so it cannot overflow
    SHIFT = auto()  # its argument, which cancels out of the whole, and so needs no derivative
    ONES = auto()  # 1 all along the axis of its argument, a position: a right side to solve for
    GROUP = auto()  # its argument, computed as a whole


class Operator(Enum):
    """Applied to whole arrays."""

    INVERSE = auto()
    DET = auto()
    LOG_ABS_DET = auto()
    DET_SIGN = auto()
    MATRIX_POWER = auto()
    CHOLESKY = auto()
    SOLVE = auto()  # A⁻¹ b
    WHITEN = auto()  # L⁻¹ b, where A = L Lᵀ

    PRODUCT = auto()
    MAX = auto()
    LOGSUMEXP = auto()
    SOFTMAX = auto()
    CUMSUM = auto()
    REVERSE_CUMSUM = auto()
    CUMPROD = auto()
    CONCATENATE = auto()
    TAKE = auto()  # the array at the positions that follow it, counted from 0


@dataclass(frozen=True)
class Parameter:
    """An input or a size, with the bounds of its entries. An open bound is moved inwards by a hair."""

    name: str
    low: float = -inf
    high: float = inf
    integer: bool = False
    whole: bool = False  # held in ints, since it is a size or picks an entry
    symmetric: bool = False
    definite: bool = False
    fixed: int | None = None  # the value of a size that has a letter only for the test


@dataclass(frozen=True, eq=False)
class Index:
    """Runs from 0 to `size` - 1. Two indices are the same only if they are one object."""

    size: Node
    serial: int = field(default_factory=count().__next__)


class Node:
    """`form` is the structure but for the names of indices, and `free` lists the unbound ones in a matching order.

    So Σᵢ wᵢ xₙᵢ equals Σⱼ xₙⱼ wⱼ, and has the same form as Σᵢ wᵢ xₘᵢ.
    """

    @property
    def children(self) -> tuple[Node, ...]:
        return ()

    @property
    def form(self) -> str:
        return self._identity[0]

    @property
    def free(self) -> tuple[Index, ...]:
        return self._identity[1]

    @property
    def is_symmetric(self) -> bool:
        """Whether it has two free indices, whose order makes no difference."""
        return False

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        """What the children do not show: a label, the node's own indices, and those that it binds."""
        return None, (), ()

    @cached_property
    def _identity(self) -> tuple[str, tuple[Index, ...]]:
        label, own, bound = self._outline()
        commutes = isinstance(self, Sum | Product)
        children = sorted(self.children, key=lambda x: (x.is_symmetric, x.form)) if commutes else self.children
        numbers: dict[Index, int] = {}

        def numbered(indices: tuple[Index, ...]) -> list[int]:
            return [numbers.setdefault(index, len(numbers)) for index in indices]

        def used(child: Node) -> tuple[str, list[int]]:
            return child.form, sorted(numbered(child.free)) if child.is_symmetric else numbered(child.free)

        uses = [numbered(own), *map(used, children)]
        binds = sorted(numbered(bound)) if commutes else numbered(bound)
        text = repr((type(self).__name__, label, uses, binds, [index.size.form for index in numbers]))
        free = tuple(index for index in numbers if index not in bound)
        return hashlib.blake2b(text.encode(), digest_size=12).hexdigest(), free

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self.form)

    def walk(self) -> Iterator[Node]:
        """This node and one of each form below it."""
        seen: set[str] = set()
        stack = [self]
        while stack:
            node = stack.pop()
            if node.form not in seen:
                seen.add(node.form)
                yield node
                stack.extend(reversed(node.children))


@dataclass(frozen=True, eq=False)
class Number(Node):
    value: Fraction

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        return self.value, (), ()


@dataclass(frozen=True, eq=False)
class Argument(Node):
    """An entry of a parameter."""

    parameter: Parameter
    indices: tuple[Index, ...] = ()

    @property
    def is_symmetric(self) -> bool:
        return self.parameter.symmetric and len(self.indices) == 2

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        return self.parameter.name, self.indices, ()


@dataclass(frozen=True, eq=False)
class Position(Node):
    """The value of an index."""

    index: Index

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        return None, (self.index,), ()


@dataclass(frozen=True, eq=False)
class Delta(Node):
    """An entry of the identity matrix."""

    row: Index
    column: Index

    @property
    def is_symmetric(self) -> bool:
        return True

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        return None, (self.row, self.column), ()


@dataclass(frozen=True, eq=False)
class Sum(Node):
    terms: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.terms


@dataclass(frozen=True, eq=False)
class Product(Node):
    """The product of the factors, added up over the indices `summed`. No factor is a number or a product."""

    coefficient: Fraction
    factors: tuple[Node, ...]
    summed: tuple[Index, ...] = ()

    @property
    def children(self) -> tuple[Node, ...]:
        return self.factors

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        return self.coefficient, (), self.summed


@dataclass(frozen=True, eq=False)
class Call(Node):
    function: Function
    arguments: tuple[Node, ...] = ()

    @property
    def children(self) -> tuple[Node, ...]:
        return self.arguments

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        return self.function.name, (), ()


@dataclass(frozen=True, eq=False)
class Array(Node):
    """`body` for all values of `axes`. A `definite` matrix is symmetric, and positive definite unless singular."""

    axes: tuple[Index, ...]
    body: Node
    definite: bool = False

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.body,)

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        return self.definite, (), self.axes


@dataclass(frozen=True, eq=False)
class Operation(Node):
    """The entry at `indices` of an operator's result. Indices that are free in the operands make it a batch."""

    operator: Operator
    operands: tuple[Node, ...]
    indices: tuple[Index, ...] = ()

    @property
    def array(self) -> Array:
        assert isinstance(self.operands[0], Array)
        return self.operands[0]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.operands

    def _outline(self) -> tuple[object, tuple[Index, ...], tuple[Index, ...]]:
        return self.operator.name, self.indices, ()


ZERO, ONE, TWO, HALF, MINUS_ONE = (Number(Fraction(value)) for value in ("0", "1", "2", "1/2", "-1"))
PI, INFINITY, NAN = Call(Function.PI), Call(Function.INFINITY), Call(Function.NAN)

# Stands for however many leading axes the scalar arguments of a broadcasting function come with.
BROADCAST = Index(Argument(Parameter("...")))
