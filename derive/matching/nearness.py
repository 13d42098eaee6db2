"""A cheap look at whether one slip could part a formula from a result, and of which kind, before any edit is tried."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.matching.letters import Applied, Letter
from derive.matching.renaming import LEVEL, Expression, rounded
from derive.matching.values import UNDEFINED, Value, Values
from derive.matching.writings import expressions_of, in_one_base


class Change(Enum):
    """What an edit does to the value of a formula whose letters are all equal."""

    NOTHING = auto()  # a name, a transpose or an order
    SIGN = auto()
    POWER = auto()
    NUMBER = auto()
    LETTER = auto()  # a factor
    OPERATION = auto()


_CHANGES: tuple[tuple[Change, Callable[[complex], complex]], ...] = (
    (Change.SIGN, lambda value: -value),
    (Change.POWER, lambda value: value * value),
    (Change.POWER, lambda value: value**0.5),
    (Change.POWER, lambda value: 1 / value),
    (Change.NUMBER, lambda value: value * 2),
    (Change.NUMBER, lambda value: value / 2),
    (Change.NUMBER, lambda value: value + 1),
    (Change.NUMBER, lambda value: value - 1),
    (Change.LETTER, lambda value: value * LEVEL),
    (Change.LETTER, lambda value: value / LEVEL),
)
_SIBLINGS = frozenset({"Sum", "Product", "sin", "cos", "max", "min", r"\max", r"\min"})


def changes_between(entries: Iterable[Expression], side: Form) -> set[Change]:
    found = set[Change]()
    for entry in entries:
        for written in dict.fromkeys((*expressions_of(side), *expressions_of(in_one_base(side)))):
            ours, theirs = _outline(entry.lettered), _outline(written.lettered)
            apart = abs(ours.terms - theirs.terms) + abs(ours.letters - theirs.letters)
            if abs(len(written.letters) - len(entry.letters)) > 1 or apart > 1 + ours.letters // 6:
                continue
            if ours.operations == theirs.operations:
                found |= _reachable(written).get(entry.level, set())
            elif not apart and len(differing := ours.operations ^ theirs.operations) == 2 and differing <= _SIBLINGS:
                found.add(Change.OPERATION)
    return found


class _Outline(NamedTuple):
    operations: frozenset[str]
    terms: int
    letters: int


@lru_cache(maxsize=4096)
def _outline(form: Form) -> _Outline:
    operations, terms, letters = set[str](), 0, 0
    parts = [form]
    for part in parts:  # it grows as we go
        parts += _below(part)
        match part:
            case f.Add(summed):
                terms += len(summed) - 1
            case Letter():
                letters += 1
            case f.Apply(word) | f.Optimum(word) if word in _SIBLINGS:
                operations.add(word)
            case f.Integral():
                operations.add("Sum")
            case f.Binder() | f.Expect() | f.Covariance() | f.Density() | f.Cases() | Applied():
                operations.add(type(part).__name__)
    return _Outline(frozenset(operations), terms, letters)


def _below(form: Form) -> tuple[Form, ...]:
    """Not a letter's indices, nor the limits of a sum."""
    return (form.body,) if isinstance(form, f.Binder) else () if isinstance(form, Letter) else form.children


class _Slipped(Values):
    """One part has its value changed. The parts that do not hold it are worked out once."""

    def __init__(self, expression: Expression) -> None:
        super().__init__(dict.fromkeys(expression.letters, LEVEL), expression.lettering.rooted)
        self._whole = expression.lettered
        self._known: dict[tuple[object, ...], Value] = {}

    def with_change(self, path: tuple[Form, ...], change: Callable[[complex], complex]) -> complex | None:
        """Of the last part of the path, which leads down from the whole."""
        self._above, self._part, self._change, self.bound = set(map(id, path[:-1])), path[-1], change, {}
        try:
            return self(self._whole)
        except UNDEFINED:
            return None

    def __call__(self, form: Form) -> Value:
        if id(form) in self._above:
            return Values.__call__(self, form)
        if (value := self._known.get(key := (id(form), *self.bound.values()))) is None:
            value = self._known[key] = Values.__call__(self, form)
        return self._change(value) if form is self._part else value


@lru_cache(maxsize=256)
def _reachable(written: Expression) -> dict[str, set[Change]]:
    """The values that one change of one part gives, with all letters equal."""
    found, values = {written.level: {Change.NOTHING}}, _Slipped(written)
    paths: list[tuple[Form, ...]] = [(written.lettered,)]
    for path in paths:  # it grows as we go
        paths += [(*path, child) for child in _below(path[-1])]
        for kind, change in _CHANGES:
            found.setdefault(rounded(values.with_change(path, change)), set()).add(kind)
    return found
