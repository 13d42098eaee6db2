"""The renamings of letters under which two forms have one value, found without trying them all.

With all letters equal, a form has a value that no renaming changes. With one letter moved from there, it has a value
that tells that letter's part in it: its colour. A renaming keeps the colours, so only letters that tie are permuted.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, islice, permutations, product

from derive.forms.base import Form
from derive.matching.letters import Lettering, keys_in
from derive.matching.values import UNDEFINED, Value, Values

Renaming = dict[Form, Form]  # from an entry's letters to the author's
LEVEL, _MOVED = 0.3719 + 0j, 0.6143 + 0j
_MIRROR = 1.13
_MOST_TRIED = 720
MOST_LETTERS = 14


class Expression:
    """A form with its letters told in one style."""

    def __init__(self, form: Form, lettering: Lettering) -> None:
        self.form, self.lettering = form, lettering
        self.lettered = lettering.lettered(form)
        self.letters = keys_in(self.lettered)

    def at(self, point: Mapping[Form, Value], log_unit: float = 1) -> complex | None:
        try:
            return Values(point, self.lettering.rooted, log_unit)(self.lettered)
        except UNDEFINED:
            return None

    @cached_property
    def level(self) -> str:
        return rounded(self.at(level_point(self.letters)))

    @property
    def invariant(self) -> tuple[int, str]:
        return len(self.letters), self.level

    @cached_property
    def colours(self) -> dict[str, list[Form]]:
        found: dict[str, list[Form]] = {}
        for letter in self.letters:
            found.setdefault(rounded(self.at(level_point(self.letters, letter))), []).append(letter)
        return found


def rounded(value: complex | None) -> str:
    if value is None:
        return ""
    size = max(abs(value) * 1e-7, 1e-11)
    return " ".join(f"{part:.5e}" if abs(part) > size else "0" for part in (value.real, abs(value.imag)))


def level_point(letters: tuple[Form, ...], moved: Form | None = None) -> dict[Form, Value]:
    return {letter: _MOVED if letter == moved else LEVEL for letter in letters}


def generic_point(letters: tuple[Form, ...]) -> dict[Form, Value]:
    return {letter: complex(0.21 + 0.7 * (0.618034 * count**1.5 % 1)) for count, letter in enumerate(letters, 1)}


def renamings(entry: Expression, written: Expression) -> Iterator[Renaming]:
    if len(entry.letters) != len(written.letters) or entry.level != written.level:
        return
    ours, theirs = entry.colours, written.colours
    if any(len(letters) != len(theirs.get(colour, ())) for colour, letters in ours.items()):
        return
    order = list(chain.from_iterable(ours.values()))
    ties = (islice(permutations(theirs[colour]), _MOST_TRIED) for colour in ours)
    for images in islice(product(*ties), _MOST_TRIED):
        if agree_under(entry, written, renaming := dict(zip(order, chain.from_iterable(images), strict=True))):
            yield renaming


def agree_under(entry: Expression, written: Expression, renaming: Renaming) -> bool:
    """At a point and at its mirror image, where each difference has the other sign: |x - y| is not x - y."""
    point = generic_point(tuple(renaming))
    for at in (point, {letter: _MIRROR - value for letter, value in point.items()}):
        value, other = entry.at(at), written.at(renamed(at, renaming))
        if value is None or other is None or not Values({}).agree(value, other):
            return False
    return True


def renamed(point: Mapping[Form, Value], renaming: Renaming) -> dict[Form, Value]:
    return {image: point[letter] for letter, image in renaming.items()}
