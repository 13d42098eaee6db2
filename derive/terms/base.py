"""What every term shares: immutability, structural equality, a shape and generic traversal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar, dataclass_transform

# () for a scalar, else (rows, columns). A vector is a column; a 1 x 1 result is a scalar.
Shape = tuple["Term", ...]
T = TypeVar("T")
_NOTHING: frozenset[Any] = frozenset()


class ShapeError(Exception):
    """Operands that cannot fit. `sizes` are the two sizes that would have to be equal, if that would mend it."""

    def __init__(self, message: str, sizes: tuple[Term, Term] | None = None) -> None:
        super().__init__(message)
        self.sizes = sizes


class Term:
    """A typed expression. Constructors check shapes and never simplify."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    shape: Shape
    free: frozenset[Any]  # the variables that occur unbound; those inside a declaration are not included
    children: tuple[Term, ...]
    _fields: tuple[Any, ...]
    _hash: int

    def __post_init__(self) -> None:
        state = self.__dict__
        state["_fields"] = fields = tuple(state.values())  # the dataclass has set just its fields, in order
        state["_hash"] = hash((type(self).__name__, fields))
        state["children"] = self._children()
        state["shape"] = self._shape()
        state["free"] = self._free()

    def _children(self) -> tuple[Term, ...]:
        return tuple(terms_in(self._fields))

    def _shape(self) -> Shape:
        return ()

    def _free(self) -> frozenset[Any]:
        free: frozenset[Any] = _NOTHING
        for child in self.children:
            if not child.free <= free:  # sharing a child's set saves most of them
                free = free | child.free if free else child.free
        return free

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        return isinstance(other, Term) and self._hash == other._hash and self._same(other)

    def _same(self, other: Term) -> bool:
        return type(self) is type(other) and self._fields == other._fields

    def __reduce__(self) -> tuple[Any, ...]:
        # Hashes of strings differ between processes, so a term is rebuilt and not copied.
        return type(self), self._fields

    def map(self, change: Callable[[Term], Term]) -> Term:
        """This term with `change` applied to each child. Binders get no care: see `substitute`."""
        if not self.children:
            return self
        fields = map_terms(self._fields, change)
        return self if fields == self._fields else type(self)(*fields)

    def walk(self) -> Iterator[Term]:
        """This term and each distinct one below it, parents first."""
        seen, stack = set(), [self]
        while stack:
            term = stack.pop()
            if term not in seen:
                seen.add(term)
                yield term
                stack.extend(reversed(term.children))


def terms_in(values: tuple[Any, ...]) -> Iterator[Term]:
    for value in values:
        if isinstance(value, Term):
            yield value
        elif type(value) is tuple:
            yield from terms_in(value)


def map_terms(value: Any, change: Callable[[Term], Term]) -> Any:
    if isinstance(value, Term):
        return change(value)
    if type(value) is tuple:
        return tuple([map_terms(item, change) for item in value])
    return value


@dataclass_transform(frozen_default=True, eq_default=False)
def node(cls: type[T]) -> type[T]:
    return dataclass(frozen=True, eq=False)(cls)
