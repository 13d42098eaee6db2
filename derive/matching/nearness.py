"""A cheap look at whether one slip could part a formula from a result, and of which kind, before any edit is tried."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.matching.letters import Applied, Letter
from derive.matching.renaming import LEVEL, Expression, level_point, rounded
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
    ARRANGEMENT = auto()  # any other value from as many letters and terms: a bracket, an index, a number
    LOGARITHM = auto()  # one is lost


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
_SIBLINGS = frozenset({f.Sum, f.Product, "sin", "cos", "max", "min", r"\max", r"\min"})
_OPERATIONS = (f.Binder, f.Expect, f.Covariance, f.Density, f.Cases, Applied)
_SILENT_LEVELS = (rounded(None), rounded(0j))
_MOST_UNLIKE = 3  # counts of an outline


def changes_between(entries: Iterable[Expression], side: Form) -> set[Change]:
    writings = dict.fromkeys((*expressions_of(side), *expressions_of(in_one_base(side))))
    return {change for entry in entries for written in writings for change in _changes(entry, written)}


def _changes(entry: Expression, written: Expression) -> set[Change]:
    ours, theirs = _outline(entry.lettered), _outline(written.lettered)
    apart = abs(ours.terms - theirs.terms) + abs(ours.letters - theirs.letters)
    if abs(len(written.letters) - len(entry.letters)) > 1 or apart > 2 + ours.letters // 3:
        return set()
    if differing := ours.operations ^ theirs.operations:
        return {Change.OPERATION} if not apart and len(differing) == 2 and differing <= _SIBLINGS else set()
    if not apart and ours.logarithms == theirs.logarithms + 1:
        return {Change.LOGARITHM}
    unlike = apart + sum(abs(one - other) for one, other in zip(ours.build, theirs.build, strict=True))
    if entry.level in _SILENT_LEVELS and unlike > _MOST_UNLIKE:  # as x - μ makes it, so that only the build can tell
        return set()
    found = _changes_of_one_part(entry, written, has_lost_letter=ours.letters > theirs.letters)
    if unlike <= 1 and written.level == entry.level and _other_colours(entry, written) <= 2:  # two names at most
        found.add(Change.NOTHING)
    return found if unlike else found | {Change.ARRANGEMENT}


def _changes_of_one_part(entry: Expression, written: Expression, has_lost_letter: bool) -> set[Change]:
    """Many reach the result's value with all letters equal. Few do with one letter moved as well."""
    has_as_many = len(written.letters) == len(entry.letters)
    if not has_as_many and not (has_lost_letter and len(written.letters) < len(entry.letters)):
        return set()
    found, variations = set[Change](), _variations(written)
    for kind, alteration in variations.by_level.get(entry.level, ()):
        is_possible = has_lost_letter if kind is Change.LETTER else has_as_many
        if is_possible and kind not in found and variations.has_colours_of(entry, alteration, kind is Change.LETTER):
            found.add(kind)
    return found


def _other_colours(entry: Expression, written: Expression) -> int:
    return sum(max(len(own) - len(entry.colours.get(colour, ())), 0) for colour, own in written.colours.items())


class _Outline(NamedTuple):
    operations: frozenset[object]  # constructs and functions
    terms: int
    letters: int
    logarithms: int
    build: tuple[int, ...]  # how many quotients, minus signs, and powers or functions


@lru_cache(maxsize=4096)
def _outline(form: Form) -> _Outline:
    parts = [form]
    for part in parts:  # it grows as we go
        parts += _below(part)
    count = Counter(map(type, parts))
    words = [part.function for part in parts if isinstance(part, f.Apply)]
    words += [part.operator for part in parts if isinstance(part, f.Optimum)]
    operations = {f.Sum if kind is f.Integral else kind for kind in count if issubclass(kind, _OPERATIONS)}
    return _Outline(
        frozenset({*operations, *_SIBLINGS.intersection(words)}),
        sum(len(part.terms) - 1 for part in parts if isinstance(part, f.Add)),
        count[Letter],
        count[f.Log] + words.count("log"),
        (count[f.Div], count[f.Neg], count[f.Pow] + count[f.Apply] + count[f.Log]),
    )


def _below(form: Form) -> tuple[Form, ...]:
    """Not a letter's indices, nor the limits of a sum."""
    return (form.body,) if isinstance(form, f.Binder) else () if isinstance(form, Letter) else form.children


class _Alteration(NamedTuple):
    path: tuple[Form, ...]  # from the whole down to the part that is changed
    change: Callable[[complex], complex]


class _Altered(Values):
    """One part has its value changed. The parts that do not hold it are worked out once."""

    def __init__(self, expression: Expression, moved: Form | None = None) -> None:
        super().__init__(level_point(expression.letters, moved), expression.lettering.rooted)
        self._whole = expression.lettered
        self._known: dict[tuple[object, ...], Value] = {}

    def under(self, alteration: _Alteration) -> str:
        path, self._change = alteration
        self._above, self._part, self.bound = set(map(id, path[:-1])), path[-1], {}
        try:
            return rounded(self(self._whole))
        except UNDEFINED:
            return rounded(None)

    def __call__(self, form: Form) -> Value:
        if id(form) in self._above:
            return Values.__call__(self, form)
        if (value := self._known.get(key := (id(form), *self.bound.values()))) is None:
            value = self._known[key] = Values.__call__(self, form)
        return self._change(value) if form is self._part else value


class _Variations:
    """The values that one change of one part gives."""

    def __init__(self, written: Expression) -> None:
        self._moved = [_Altered(written, letter) for letter in written.letters]
        self.by_level: dict[str, list[tuple[Change, _Alteration]]] = {}
        level, paths = _Altered(written), list[tuple[Form, ...]]([(written.lettered,)])
        for path in paths:  # it grows as we go
            paths += [(*path, child) for child in _below(path[-1]) if not isinstance(child, f.Times)]
            for kind, change in _CHANGES:
                alteration = _Alteration(path, change)
                self.by_level.setdefault(level.under(alteration), []).append((kind, alteration))

    def has_colours_of(self, entry: Expression, alteration: _Alteration, but_for: int) -> bool:
        """Each letter plays the part of one of the result's, but for so many."""
        left = {colour: len(letters) for colour, letters in entry.colours.items()}
        for values in self._moved:
            colour = values.under(alteration)
            left[colour] = left.get(colour, 0) - 1
            if (but_for := but_for - (left[colour] < 0)) < 0:
                return False
        return True


_variations = lru_cache(maxsize=64)(_Variations)
