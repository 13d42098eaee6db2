"""All that a document has established, filed by statement, and the part of it that one relation can reach."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from derive.meaning.forms import MINUS_ONE, form, is_bold, is_capital, key_of, letters_in, name_of, operands, unbolded
from derive.meaning.prose import merged
from derive.meaning.scope import Declaration, Definition, Scope
from derive.syntax import Node

T = TypeVar("T")
_CANDIDATES = 4  # definitions of one name that are kept in view
_MAX_DEFINITIONS = 20
_NAMES_TO_KNOW_STRANGERS = 12  # in a shorter text, most names occur once
_LOOK_BACK = 12  # entries under one key


@dataclass(frozen=True)
class View:
    """Where a relation stands."""

    number: int
    horizon: int  # later statements up to this one explain it
    floor: int  # nothing before this is remembered: a `reset`
    section: int  # where its section starts
    last_section: int
    strict: bool = False
    topics: tuple[str, ...] = ()


class _Files(Generic[T]):
    """Entries by key, each with the number of its statement."""

    def __init__(self) -> None:
        self.numbers: dict[object, list[int]] = defaultdict(list)
        self.entries: dict[object, list[T]] = defaultdict(list)

    def add(self, key: object, number: int, entry: T) -> None:
        self.numbers[key].append(number)
        self.entries[key].append(entry)

    def latest(self, key: object, view: View, floor: int, count: int = _LOOK_BACK) -> Iterator[tuple[int, T]]:
        numbers = self.numbers.get(key, [])
        end = bisect_right(numbers, view.horizon)
        for place in range(end - 1, max(end - count, 0) - 1, -1):
            if numbers[place] >= floor:
                yield numbers[place], self.entries[key][place]

    def first(self, key: object, view: View, floor: int) -> T | None:
        return next((entry for _, entry in self.latest(key, view, floor, 1)), None)


class Memory:
    def __init__(self) -> None:
        self.declarations = _Files[Declaration]()
        self.definitions = _Files[Definition]()
        self.firm = _Files[Declaration | Definition]()
        self.assumptions = _Files[Node]()
        self.habits = _Files[bool]()
        self.carried: dict[str, set[str]] = defaultdict(set)
        self.mentions: dict[str, set[int]] = defaultdict(set)  # the statements that have each name
        self.bold_vectors = False

    def add(self, number: int, fact: Declaration | Definition | Node) -> None:
        """A bare form is a relation that is assumed."""
        if isinstance(fact, Node):
            self.assumptions.add(None, number, fact)
        elif isinstance(fact, Declaration):
            self._declare(number, fact)
        else:
            self._define(number, fact)

    def _declare(self, number: int, declaration: Declaration) -> None:
        (self.firm if declaration.firm else self.declarations).add(declaration.head.text, number, declaration)
        if declaration.firm:
            for letter in Scope(declarations=(declaration,)).firm_sizes:
                self.firm.add(letter, number, declaration)

    def _define(self, number: int, definition: Definition) -> None:
        definition, head = replace(definition, origin=number), definition.head
        if definition.firm:
            self.firm.add((head.children[0] if head.kind == "call" else head).text, number, definition)
        else:
            self.definitions.add(_filed_under(head), number, definition)
        if head.kind == "call":
            self.habits.add(("function", head.children[0].text), number, True)

    def observe(self, number: int, side: Node) -> None:
        """Note how a form uses its letters."""
        for part in side.walk():
            inner = part.children[0] if part.children else part
            if part.kind == "call" and all(argument.kind == "symbol" for argument in part.children[1:]):
                self.habits.add(("function", inner.text), number, True)
            elif inner.kind == "symbol" and (
                part.kind == "transpose"
                or (part.kind == "pow" and part.children[1] == MINUS_ONE and is_capital(inner.text))
            ):
                self.habits.add(("matrix", key_of(inner)), number, True)
            elif part.kind == "symbol":
                self.bold_vectors |= is_bold(part.text) and not is_capital(part.text) and not part.text[-2].isdigit()
                self.mentions[key_of(part)].add(number)
                self.habits.add(("scripts", unbolded(part.text), len(part.children)), number, True)
                for script in part.children:
                    for written in {script.text, f"({script.text})" if script.kind == "sup" else script.text}:
                        self.carried[unbolded(part.text)].add(written)
                        self.habits.add(("carries", unbolded(part.text), written), number, True)

    def scope(self, view: View, sides: Sequence[Node], letters: frozenset[str] = frozenset()) -> Scope:
        """What the sides can reach. `letters` are those written, which matters where a side can't be read."""
        assumptions = [found for _, found in self.assumptions.latest(None, view, view.floor, 100)]
        written = [Node("symbol", letter) for letter in sorted(letters)]
        facts, reached = self._reach(view, [*sides, *assumptions, *written])
        declarations = tuple(found for found in facts if isinstance(found, Declaration))
        definitions = sorted((found for found in facts if isinstance(found, Definition)), key=lambda f: -f.origin)
        firm = Scope(view.strict, declarations, tuple(definitions), tuple(reversed(assumptions)))
        functions = {found.head.children[0].text for found in definitions if found.firm and found.head.kind == "call"}
        if view.strict:
            return replace(firm, functions=tuple(sorted(functions)))
        others = letters_in(form("row", *reached)) - firm.firm_letters
        functions |= {letter for letter in others if self.habits.first(("function", letter), view, view.floor)}
        matrices = (key for key in _keys(reached) if self.habits.first(("matrix", key), view, view.last_section))
        strangers = (key for key in _keys(sides) if self.mentions.get(key) == {view.number})
        return replace(
            firm,
            functions=tuple(sorted(functions)),
            matrices=tuple(sorted(matrices)),
            carriers=self._carriers(view, letters_in(form("row", *sides))),
            bold_vectors=self.bold_vectors,
            topics=view.topics,
            strangers=tuple(sorted(strangers)) if len(self.mentions) >= _NAMES_TO_KNOW_STRANGERS else (),
        )

    def _reach(self, view: View, start: list[Node]) -> tuple[list[Declaration | Definition], list[Node]]:
        """The facts about the names in these forms, about the names in those facts, and so on; and all those forms."""
        facts: dict[Declaration | Definition, None] = {}
        forms, letters, visited, room = list(start), set[str](), set[Node](), 0 if view.strict else _MAX_DEFINITIONS
        for side in forms:  # it grows as we go
            found: list[Declaration | Definition] = []
            for letter in sorted(letters_in(side) - letters):
                letters.add(letter)
                found += (*self._firm(letter, view), *self._said(letter, view))
            for part in operands(side):
                if room > 0 and part not in visited:
                    visited.add(part)
                    defined = [definition for definition in self._defined(part, view) if definition not in facts]
                    found += defined
                    room -= len(defined)
            for fact in found:
                if fact not in facts:
                    facts[fact] = None
                    forms += fact.parts if isinstance(fact, Declaration) else (fact.value, fact.head)
        return list(facts), forms

    def _carriers(self, view: View, letters: frozenset[str]) -> tuple[tuple[str, str], ...]:
        pairs = (
            (unbolded(letter), index)
            for letter in letters
            for index in self.carried.get(unbolded(letter), ())
            if index.strip("()") in letters
        )
        found = {pair for pair in pairs if self.habits.first(("carries", *pair), view, view.section)}
        earlier = replace(view, horizon=view.number - 1)
        counts = ((letter, count) for letter in {letter for letter, _ in found} for count in (1, 2, 3))
        found |= {
            (letter, "#" * count)
            for letter, count in counts
            if self.habits.first(("scripts", letter, count), earlier, view.floor)
        }
        return tuple(sorted(found))

    def _firm(self, letter: str, view: View) -> list[Declaration | Definition]:
        """The latest directive on each name with this letter."""
        latest: dict[object, Declaration | Definition] = {}
        for _, found in self.firm.latest(letter, replace(view, horizon=view.number), view.floor, 100):
            latest.setdefault(name_of(found.head.children[0] if found.head.kind == "call" else found.head), found)
        return list(latest.values())

    def _said(self, letter: str, view: View) -> list[Declaration]:
        latest: dict[str, Declaration] = {}
        found = [] if view.strict else list(self.declarations.latest(letter, view, max(view.floor, view.last_section)))
        for _, said in reversed(found):
            name = name_of(said.head)
            latest[name] = merged(latest[name], said) if name in latest else said
        return list(latest.values())

    def _defined(self, use: Node, view: View) -> list[Definition]:
        if use.kind == "derivative" and use.children[0].kind == "symbol":  # of a function, named without arguments
            function = key_of(use.children[0]) + "()"
            extra = [
                found
                for number, found in self.definitions.latest(function, view, view.floor, 2)
                if number < view.number
            ]
        else:
            extra = []
        found: list[Definition] = []
        if (key := _filed_under(use)) not in self.definitions.numbers:
            return extra
        for number, definition in self.definitions.latest(key, view, view.floor):
            if number != view.number and definition not in found and definition.bind(use) is not None:
                found.append(replace(definition, fresh=False) if number < view.section else definition)
        return found[:_CANDIDATES] + extra


def _keys(forms: Sequence[Node]) -> set[str]:
    return {key_of(part) for side in forms for part in operands(side) if part.kind == "symbol"}


def _filed_under(head: Node) -> object:
    return key_of(head) if head.kind in ("symbol", "call", "slope") else head
