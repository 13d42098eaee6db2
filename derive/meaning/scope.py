"""What came before a relation: declarations, definitions and habits of notation. All of it is immutable."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from derive.meaning.forms import (
    INDEX_LETTERS,
    PROBABILITY_LETTERS,
    is_plain,
    key_of,
    letters_in,
    operands,
    plain_letter,
    root_symbol,
)
from derive.syntax import EMPTY, Node

IndexRange = tuple[Node, Node, Node]  # the index, and its limits


@dataclass(frozen=True)
class Declaration:
    """What is said of a name. `firm` ones come from directives, the others from prose."""

    head: Node
    dims: tuple[Node, ...] | None = None  # () for a scalar; a size may be EMPTY, for one without a name
    integer: bool = False
    low: Node = EMPTY
    high: Node = EMPTY
    low_open: bool = False
    high_open: bool = False
    traits: tuple[str, ...] = ()
    law: Node = EMPTY
    ranges: tuple[IndexRange, ...] = ()
    firm: bool = False

    @property
    def parts(self) -> tuple[Node, ...]:
        limits = (limit for _, low, high in self.ranges for limit in (low, high))
        return (*(self.dims or ()), self.low, self.high, self.law, *limits)

    def slots(self, use: Node) -> tuple[int, ...] | None:
        """If the use is of this name, the places of its scripts that are indices of the family."""
        indices = [index.text for index, _, _ in self.ranges]
        if use.text != self.head.text or len(use.children) != len(self.head.children):
            return None
        slots = []
        for place, (own, used) in enumerate(zip(self.head.children, use.children, strict=True)):
            if own.kind != used.kind or (own.text != used.text and (own.text not in indices or not used.children)):
                return None
            slots += [place] * (own.text in indices)
        return tuple(slots)


@dataclass(frozen=True)
class Definition:
    """`head` equals `value`. A head is a name or a call, or any other side that an earlier relation stated."""

    head: Node
    value: Node
    firm: bool = False
    fresh: bool = True  # still so surely in force that an alarm may rest on it
    convention: str = ""  # in words, if nobody wrote it down
    indices: tuple[str, ...] = ()  # the indices that a directive ranges over
    origin: int = field(default=-1, compare=False, repr=False)  # which statement of the document it was

    def __hash__(self) -> int:
        return self.head._hash ^ self.value._hash

    @cached_property
    def key(self) -> str:
        return key_of(self.head)

    def bind(self, use: Node, bound: frozenset[str] = INDEX_LETTERS) -> dict[Node, Node] | None:
        """What the parameters stand for in a use, or None if the use is of something else."""
        head = self.head
        if head.kind == use.kind == "slope" and head.text == use.text:
            head, use = head.children[0], use.children[0]
        if head.kind != use.kind or head.kind not in ("symbol", "call"):
            return {} if head == use else None
        if head.kind == "symbol":
            return self._bind_scripts(head, use, bound)
        values = self._bind_scripts(head.children[0], use.children[0], bound)
        if values is None or len(head.children) != len(use.children):
            return None
        density = head.children[0].text in PROBABILITY_LETTERS and not self.firm
        if density and head.text.replace(";", "|") != use.text.replace(";", "|"):
            return None
        for parameter, argument in zip(head.children[1:], use.children[1:], strict=True):
            if not self._bind_argument(parameter, argument, density, values):
                return None
        return values

    def _bind_scripts(self, head: Node, use: Node, bound: frozenset[str]) -> dict[Node, Node] | None:
        if head.text != use.text or len(head.children) != len(use.children):
            return None
        values = {}
        for own, used in zip(head.children, use.children, strict=True):
            is_index = bool(own.children and used.children) and is_plain(own.children[0])
            varies = own.text in self.indices or (
                own.text in letters_in(self.value) and own.text in INDEX_LETTERS and bool(letters_in(used) & bound)
            )
            if own.kind == used.kind and is_index and varies:
                values[own.children[0]] = used.children[0]
            elif own != used:
                return None
        return values

    def _bind_argument(self, parameter: Node, argument: Node, density: bool, values: dict[Node, Node]) -> bool:
        same_relation = parameter.kind == argument.kind == "relation" and parameter.text == argument.text
        if same_relation and parameter.children[0] == argument.children[0]:
            return self._bind_argument(parameter.children[1], argument.children[1], False, values)
        name, used = root_symbol(parameter), root_symbol(argument)
        if name is None or parameter.kind in ("relation", "stack") or not (self.firm or name in self._names):
            return parameter == argument
        if density and (used is None or plain_letter(used.text) != plain_letter(name.text)):
            return False
        if parameter.kind == "pow":  # a function of \sigma^2
            squared = argument.kind == "pow" and argument.children[1] == parameter.children[1]
            if not squared and parameter.children[1].text != "2":
                return False
            argument = argument.children[0] if squared else Node("apply", "sqrt", (argument,))
        values[name] = argument
        return True

    @cached_property
    def _names(self) -> frozenset[Node]:
        return frozenset(node for node in operands(self.value) if node.kind == "symbol")


@dataclass(frozen=True)
class Scope:
    """Cut down to what one relation can reach, this is part of the key of its cached verdict."""

    strict: bool = False
    declarations: tuple[Declaration, ...] = ()  # the latest first
    definitions: tuple[Definition, ...] = ()  # the latest first
    assumptions: tuple[Node, ...] = ()
    functions: tuple[str, ...] = ()  # letters that were defined or used as functions
    matrices: tuple[str, ...] = ()  # names that were transposed or inverted
    carriers: tuple[tuple[str, str], ...] = ()  # a letter, and an index that it has carried, or ## for two at once
    bold_vectors: bool = False  # the author sets vectors in bold, so plain small letters are scalars
    topics: tuple[str, ...] = ()  # "independence", "symmetry" and "matrices", if the prose nearby speaks of them
    strangers: tuple[str, ...] = ()  # names that no other statement has

    def declared(self, use: Node) -> tuple[Declaration, tuple[int, ...]] | None:
        for declaration in self._by_letter.get(use.text, ()):
            if (slots := declaration.slots(use)) is not None:
                return declaration, slots
        return None

    @cached_property
    def _by_letter(self) -> dict[str, list[Declaration]]:
        table: dict[str, list[Declaration]] = {}
        for declaration in sorted(self.declarations, key=lambda found: (not found.firm, bool(found.ranges))):
            table.setdefault(declaration.head.text, []).append(declaration)
        return table

    @cached_property
    def firm_letters(self) -> frozenset[str]:
        heads = [found.head for found in self.declarations if found.firm]
        heads += [found.head for found in self.definitions if found.firm]
        heads = [head.children[0] if head.kind == "call" else head for head in heads]
        return frozenset(head.text for head in heads) | self.firm_sizes

    @cached_property
    def firm_sizes(self) -> frozenset[str]:
        """The letters that directives use as sizes: they are declared by that use."""
        sizes = []
        for found in self.declarations:
            if found.firm:
                sizes += [*(found.dims or ()), *(high for _, _, high in found.ranges)]
                sizes += [found.high] * found.integer
        return frozenset().union(*map(letters_in, sizes))
