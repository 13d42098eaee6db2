"""What every term shares: immutability, one object for each value, a shape and generic traversal."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from threading import RLock
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform
from weakref import ref

from derive.records import Record, with_fields

# () for a scalar, else (rows, columns). A vector is a column; a 1 x 1 result is a scalar.
Shape = tuple["Term", ...]
T = TypeVar("T", bound="Term")
_NOTHING: frozenset[Any] = frozenset()
_REGISTRY = RLock()
_RECENT: deque[Term] = deque(maxlen=2000)  # kept alive, since the next pass over a formula makes most of them again


class ShapeError(Exception):
    """Operands that cannot fit. `sizes` are the two sizes that would have to be equal, if that would mend it."""

    def __init__(self, message: str, sizes: tuple[Term, Term] | None = None) -> None:
        super().__init__(message)
        self.sizes = sizes


class Term(Record):
    """A typed expression. Constructors check shapes and never simplify.

    Equal terms are one object, so comparing and hashing them costs nothing, and a shape is worked out once.
    """

    shape: Shape
    free: frozenset[Any]  # the variables that occur unbound; those inside a declaration are not included
    kinds: frozenset[type[Term]]  # of this term and of all below it
    children: tuple[Term, ...]
    _living: ClassVar[dict[object, ref[Any]]]  # the terms of this class, by their fields

    def __new__(cls, *fields: Any, **named: Any) -> Self:
        if named or len(fields) != len(cls.__match_args__):
            fields = cls._completed(fields, named)
        known = cls._living.get(fields)
        return (known and known()) or cls._made(fields, fields)

    @classmethod
    def _made(cls, key: object, fields: tuple[Any, ...]) -> Self:
        term = object.__new__(cls)
        state = term.__dict__
        state.update(zip(cls.__match_args__, fields, strict=False), _fields=fields)
        state["children"] = term._children()
        state["shape"] = term._shape()
        state["free"] = term._free()
        kinds = cls._own_kinds
        for child in term.children:
            kinds = child.kinds if kinds <= child.kinds else kinds | child.kinds
        state["kinds"] = kinds
        with _REGISTRY:  # another thread may have made it meanwhile
            if (known := cls._living.get(key)) and (twin := known()):
                return twin
            cls._living[key] = ref(term, partial(_forget, _REGISTRY, cls._living, key))
        _RECENT.append(term)
        return term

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

    def contains(self, *kinds: type[Term]) -> bool:
        """Whether this term, or one below it, is of any of these kinds."""
        return not self.kinds.isdisjoint(kinds)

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


def _forget(lock: RLock, living: dict[object, ref[Any]], key: object, dead: ref[Any]) -> None:
    """It uses no global, since terms also die while the interpreter clears those."""
    with lock:
        if living.get(key) is dead:
            del living[key]


def terms_in(values: tuple[Any, ...]) -> list[Term]:
    found = []
    for value in values:
        if type(value) is tuple:
            found += terms_in(value)
        elif isinstance(value, Term):
            found.append(value)
    return found


def map_terms(value: Any, change: Callable[[Term], Term]) -> Any:
    if isinstance(value, Term):
        return change(value)
    if type(value) is tuple:
        return tuple([map_terms(item, change) for item in value])
    return value


@dataclass_transform(frozen_default=True, eq_default=False)
def node(cls: type[T]) -> type[T]:
    cls._living = {}
    return with_fields(cls)
