"""What every form shares: immutability, structural equality, a span and generic traversal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from operator import is_
from typing import Any, NamedTuple, Self, TypeVar, dataclass_transform

from derive.records import Record, with_fields

T = TypeVar("T", bound="Form")


class Span(NamedTuple):
    """Some words of a side: from `start` up to, and not including, `end`."""

    start: int
    end: int


class Form(Record):
    """An expression whose notation is settled (calls told from products, operators with their operands), untyped."""

    span: Span | None = None  # outside equality; None for what the author did not write
    children: tuple[Form, ...]
    kinds: frozenset[type]  # of this form and of all below it
    _hash: int
    _likeness: object  # shared by forms that were found equal, so that no two are compared in depth twice

    def __init__(self, *fields: Any, **named: Any) -> None:
        if named or len(fields) != len(self.__match_args__):
            fields = self._completed(fields, named)
        state, kinds, children = self.__dict__, self._own_kinds, _forms_in(fields)
        for place, name in enumerate(self.__match_args__):
            state[name] = fields[place]
        for child in children:
            kinds = child.kinds if kinds <= child.kinds else kinds | child.kinds
        state["children"], state["kinds"], state["_likeness"] = tuple(children), kinds, object()
        state["_fields"], state["_hash"] = fields, hash((type(self), fields))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self) or self._hash != other._hash:
            return False
        if self._likeness is not other._likeness:
            if self._fields != other._fields:
                return False
            other.__dict__["_likeness"] = self._likeness
        return True

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._fields!r}"

    def __reduce__(self) -> tuple[Any, ...]:
        # Hashes of strings differ between processes, so a form is rebuilt and not copied.
        return type(self), self._fields, {"span": self.span}

    def at(self, start: int, end: int) -> Self:
        """This form as written at these words, unless it has a place already, as what stands in brackets has."""
        if self.span:
            return self
        placed = object.__new__(type(self))
        placed.__dict__.update(self.__dict__, span=Span(start, end))
        return placed

    def map(self, change: Callable[[Form], Form]) -> Self:
        """The same object where nothing changes."""
        if not self.children:
            return self
        fields = _mapped(self._fields, change)
        return self if all(map(is_, _forms_in(fields), self.children)) else type(self)(*fields)

    def with_children(self, children: Iterable[Form]) -> Self:
        remaining = iter(children)
        return self.map(lambda _: next(remaining))

    @property
    def construct(self) -> tuple[Any, ...]:
        """All of it but its children."""
        return type(self).__name__, _mapped(self._fields, lambda _: ...)

    def walk(self) -> Iterator[Form]:
        stack: list[Form] = [self]
        while stack:
            part = stack.pop()
            yield part
            stack.extend(reversed(part.children))


def _forms_in(values: tuple[Any, ...]) -> list[Form]:
    found: list[Form] = []
    for value in values:
        if type(value) is tuple:
            found += _forms_in(value) if value else ()
        elif isinstance(value, Form):
            found.append(value)
    return found


def _mapped(value: Any, change: Callable[[Form], Any]) -> Any:
    if isinstance(value, Form):
        return change(value)
    return tuple([_mapped(item, change) for item in value]) if type(value) is tuple else value


@dataclass_transform(frozen_default=True, eq_default=False)
def construct(cls: type[T]) -> type[T]:
    return with_fields(cls)
