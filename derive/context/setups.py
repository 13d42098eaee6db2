"""The laws and the equations by which a document sets up a model, and so gives each letter its part."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TypeVar

from derive.context.statements import Sentence, Statement
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import find, signed_terms

T = TypeVar("T")
StatedLaw = tuple[Form | None, f.Law]  # with its variable
_MOST_LAWS, _LOOK_BACK = 10, 150  # laws, and statements


class Setups:
    def __init__(self) -> None:
        self._sides: dict[int, Sequence[Form]] = {}
        self._laws: list[tuple[int, StatedLaw]] = []
        self._sums: list[tuple[int, tuple[Form, list[Form]]]] = []  # such as y = Hx + v, by its terms

    def observe(self, statement: Statement, sides: Sequence[Form]) -> None:
        self._sides[number := statement.number] = sides
        match sides:
            case [*subject, f.Law() as law] if statement.signs[:1] == [r"\sim"]:
                self._laws.append((number, (subject[0] if subject else None, law)))
            case [f.Symbol() as total, f.Add() as terms] if not find(f.Neg, terms):
                self._sums.append((number, (total, [term for _, term in signed_terms(terms)])))
        self._laws += [(number, (density.point, density.law)) for density in find(f.Density, *sides)]

    def sides_of(self, number: int) -> Sequence[Form]:
        return self._sides.get(number, ())

    def laws_at(self, sentence: Sentence) -> tuple[StatedLaw, ...]:
        """The latest first. With v ~ N(0, R), the equation y = Hx + v says that y ~ N(Hx, R)."""
        laws = list(dict.fromkeys(_recent(self._laws, sentence)))[:_MOST_LAWS]
        noises = {
            subject.name: law for subject, law in laws[::-1] if isinstance(subject, f.Symbol) and law.name == "Normal"
        }
        for total, (*signal, noise) in _recent(self._sums, sentence) if noises else ():
            if isinstance(noise, f.Symbol) and noise.name in noises:
                laws.append((total, f.Law("Normal", (f.added(signal), noises[noise.name].parameters[1]))))
        return tuple(dict.fromkeys(laws))[: 2 * _MOST_LAWS]

    def names_in(self, sentence: Sentence) -> tuple[f.Symbol, ...]:
        sides = (side for found in sentence.statements for side in self.sides_of(found.number))
        return tuple(dict.fromkeys(find(f.Symbol, *sides)))

    def negated_in(self, sentence: Sentence) -> Iterator[tuple[f.Symbol, Form]]:
        """The a of x = -a y + e and of x + a y = e, in the running text. Each with that right side."""
        for statement in sentence.statements:
            sides = self.sides_of(statement.number)
            if len(sides) == 2 and f.ZERO not in sides and statement.signs == ["="] and not statement.formula.display:
                moved = [term for negative, term in signed_terms(sides[0])[1:] if not negative]
                subtracted = [term for negative, term in signed_terms(sides[1]) if negative]
                yield from ((symbol, sides[1]) for symbol in find(f.Symbol, *moved, *subtracted))


def _recent(filed: list[tuple[int, T]], sentence: Sentence) -> list[T]:
    start = bisect_left(filed, sentence.first - _LOOK_BACK, key=itemgetter(0))
    return [item for _, item in reversed(filed[start : bisect_right(filed, sentence.last, key=itemgetter(0))])]
