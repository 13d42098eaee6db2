"""All that a document has established, filed by statement, and the part of it that one relation can reach."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from derive.meaning.forms import MINUS_ONE, is_bold, is_capital, key_of, letters_in, name_of, operands, unbolded
from derive.meaning.prose import merged
from derive.meaning.scope import Declaration, Definition, Scope
from derive.syntax import Node

T = TypeVar("T")
_CANDIDATES = 4  # definitions of one name that are kept in view
_MAX_DEFINITIONS = 20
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

    def declare(self, number: int, declaration: Declaration) -> None:
        (self.firm if declaration.firm else self.declarations).add(declaration.head.text, number, declaration)
        if declaration.firm:
            for letter in Scope(declarations=(declaration,)).firm_sizes:
                self.firm.add(letter, number, declaration)

    def define(self, number: int, definition: Definition) -> None:
        definition, head = replace(definition, origin=number), definition.head
        if definition.firm:
            self.firm.add((head.children[0] if head.kind == "call" else head).text, number, definition)
        else:
            self.definitions.add(_filed_under(head), number, definition)
        if head.kind == "call":
            self.habits.add(("function", head.children[0].text), number, True)

    def assume(self, number: int, relation: Node) -> None:
        self.assumptions.add(None, number, relation)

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
        """What the sides can reach through their names, and through the names in what those mean."""
        assumptions = [found for _, found in self.assumptions.latest(None, view, view.floor, 100)]
        declarations: dict[Declaration, None] = {}
        definitions: dict[Definition, None] = {}
        waiting, known, keys = (
            [*sides, *assumptions, *(Node("symbol", letter) for letter in sorted(letters))],
            set[str](),
            set[str](),
        )
        visited = set[Node]()
        own_keys = {key_of(part) for side in sides for part in operands(side) if part.kind == "symbol"}
        while waiting:
            side = waiting.pop(0)
            for letter in sorted(letters_in(side) - known):
                known.add(letter)
                for found in (*self._firm(letter, view), *self._said(letter, view)):
                    if isinstance(found, Declaration):
                        declarations[found] = None
                        waiting += found.parts
                    else:
                        definitions[found] = None
                        waiting.append(found.value)
            for part in operands(side):
                if part not in visited and not view.strict:
                    visited.add(part)
                    keys.update([key_of(part)] if part.kind == "symbol" else [])
                    for definition in self._defined(part, view) if len(definitions) < _MAX_DEFINITIONS else ():
                        if definition not in definitions:
                            definitions[definition] = None
                            waiting += [definition.value, definition.head]
        return Scope(
            view.strict,
            tuple(declarations),
            tuple(sorted(definitions, key=lambda found: -found.origin)),
            tuple(reversed(assumptions)),
            tuple(sorted(letter for letter in known if self._is_function(letter, view, definitions, declarations))),
            tuple(sorted(key for key in keys if self.habits.first(("matrix", key), view, view.last_section))),
            () if view.strict else self._carriers(view, frozenset().union(*map(letters_in, sides))),
            self.bold_vectors and not view.strict,
            view.topics,
            tuple(
                sorted(key for key in own_keys if self.mentions.get(key) == {view.number} and len(self.mentions) > 12)
            ),
        )

    def _is_function(
        self, letter: str, view: View, definitions: dict[Definition, None], declarations: dict[Declaration, None]
    ) -> bool:
        if any(
            found.firm and found.head.kind == "call" and found.head.children[0].text == letter for found in definitions
        ):
            return True
        firm = any(found.firm and found.head.text == letter for found in (*declarations, *definitions))
        return not firm and not view.strict and bool(self.habits.first(("function", letter), view, view.floor))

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


def _filed_under(head: Node) -> object:
    return key_of(head) if head.kind in ("symbol", "call", "slope") else head
