"""Immutable classes whose fields are declared as a dataclass's are, and whose methods are written once in their base.

`dataclass` compiles several methods for each class, at every start. Forms, terms and facts have over a hundred classes.
"""

from __future__ import annotations

from dataclasses import MISSING, FrozenInstanceError, dataclass, fields
from typing import Any, ClassVar, NoReturn, TypeVar, dataclass_transform

R = TypeVar("R", bound="Record")


class Record:
    __match_args__: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[tuple[Any, ...]]  # of every field
    _fields: tuple[Any, ...]  # their values
    _required: ClassVar[int]
    _own_kinds: ClassVar[frozenset[type]]  # its class, and those that it extends

    @classmethod
    def _completed(cls, given: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        """The value of every field, from the arguments of a call."""
        if not named and cls._required <= len(given) <= len(cls._defaults):
            return given + cls._defaults[len(given) :]
        rest = list(map(named.pop, cls.__match_args__[len(given) :], cls._defaults[len(given) :]))
        if named or len(given) > len(cls._defaults) or any(value is MISSING for value in rest):
            raise TypeError(f"{cls.__name__} takes {', '.join(cls.__match_args__)}")
        return (*given, *rest)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in zip(self.__match_args__, self._fields, strict=True))
        return f"{type(self).__name__}({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._fields


@dataclass_transform(frozen_default=True)
class Value(Record):
    """Each subclass behaves as a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        with_fields(cls)

    def __init__(self, *fields: Any, **named: Any) -> None:
        if named or len(fields) != len(self.__match_args__):
            fields = self._completed(fields, named)
        self.__dict__.update(zip(self.__match_args__, fields, strict=False), _fields=fields)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._fields == other._fields

    def __hash__(self) -> int:
        return hash(self._fields)


def with_fields(cls: type[R]) -> type[R]:
    """It then works with `match` and `dataclasses.replace`."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work one out, slowly
    dataclass(init=False, eq=False, repr=False)(cls)
    cls._defaults = tuple(field.default for field in fields(cls))  # type: ignore[arg-type]
    cls._required = sum(default is MISSING for default in cls._defaults)
    cls._own_kinds = frozenset(cls.__mro__)
    return cls
