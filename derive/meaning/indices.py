"""Index mistakes that show without any evaluation: a sum that does not use its index, or that starts too early."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from derive.meaning.errors import ReadingError
from derive.meaning.forms import INDEX_LETTERS, free_letters, is_plain, letters_in, name_of, operands, unbolded
from derive.meaning.links import Link
from derive.meaning.notation import resolve
from derive.syntax import EMPTY, Node

_NOUNS = {"sum": "sum", "prod": "product"}


@dataclass(frozen=True)
class IndexSlip:
    side: int  # 0 for the left
    message: str
    fix: str = ""
    start: int = 0  # the words to replace, and what with
    end: int = 0
    replacement: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Total:
    """A sum or a product in its surroundings."""

    node: Node
    whole: Node
    side: int
    known: frozenset[str]  # the indices that are bound around it, or that the relation is about
    link: Link

    @property
    def index(self) -> Node:
        return self.node.children[0]

    @property
    def names(self) -> list[Node]:
        return [part for part in operands(self.node.children[3]) if part.kind == "symbol"]

    def complaint(self, what: str) -> str:
        return f"the {_NOUNS[self.node.kind]} runs over {self.index.text}, but {what}"


def index_slips(link: Link) -> Iterator[IndexSlip]:
    sides = [EMPTY, EMPTY]
    for side, words in enumerate((link.left, link.right)):
        with suppress(ReadingError):
            sides[side] = resolve(words, link.notation())[0]
    for side in (0, 1) if link.first else (1,):
        others = {sides[1 - side], link.head or EMPTY} - {sides[side]}
        known = frozenset().union(*map(free_letters, others))
        for node, around in _totals(sides[side], known):
            total = _Total(node, sides[side], side, around, link)
            if total.index.text in letters_in(node.children[3]):
                yield from _early_start(total)
            elif not _hides_index(total):
                yield from _other_index(total)
                yield from _lost_index(total)


def _totals(node: Node, known: frozenset[str]) -> Iterator[tuple[Node, frozenset[str]]]:
    if node.kind in (*_NOUNS, "stack"):
        index = node.children[0]
        if node.kind != "stack" and is_plain(index) and index.end > index.start:  # the author wrote it
            yield node, known
        known |= {index.text}
    for child in node.children if node.kind != "symbol" else ():
        yield from _totals(child, known)


def _hides_index(total: _Total) -> bool:
    """The body may use the index through a definition, or in notation that was not read."""
    index, names = total.index.text, total.names
    if any(index in free_letters(found.value) for found in total.link.scope.definitions if found.head in names):
        return True
    unread = (part for part in total.node.children[3].walk() if part.kind in ("sub", "sup") and not part.children)
    measures = (part for part in total.node.children[3].walk() if part.kind in ("opaque", "expect", "covariance"))
    return any(index in part.text for part in (*unread, *measures))


def _other_index(total: _Total) -> Iterator[IndexSlip]:
    """The body has an index that nothing binds, or the variable of a neighbouring sum."""
    index, low, high, body = total.node.children
    unbound = free_letters(body) - total.known - letters_in(low) - letters_in(high)
    plain = {name.text for name in total.names if is_plain(name)}
    scripts = {script.text for name in total.names for script in name.children}
    summed = {part.children[0].text for part in total.whole.walk() if part.kind == "sum"}
    for letter in sorted(unbound & ((scripts & INDEX_LETTERS) - plain | (plain & summed))):
        fix = f"let the {_NOUNS[total.node.kind]} run over {letter}"
        yield IndexSlip(total.side, total.complaint(f"its body uses {letter}"), fix, index.start, index.end, (letter,))


def _lost_index(total: _Total) -> Iterator[IndexSlip]:
    """The body has a name that carries this index elsewhere."""
    index, carriers = total.index.text, total.link.scope.carriers
    for name in total.names:
        letter, count = unbolded(name.text), len(name.children)
        if (letter, index) not in carriers:
            continue
        message = total.complaint(f"{name_of(name)} has lost that index")
        if count:
            longer = any((letter, "#" * more) in carriers for more in range(count + 1, 4))
            if longer and (letter, "#" * count) not in carriers:
                yield IndexSlip(total.side, message)
        elif name.end > name.start and not any(other.children and other.text == name.text for other in total.names):
            script = ("^", "{", "(", index, ")", "}") if (letter, f"({index})") in carriers else ("_", index)
            end = name.start + 1
            yield IndexSlip(total.side, message, f"give {name.text} the index {index}", end, end, script)


def _early_start(total: _Total) -> Iterator[IndexSlip]:
    """A sum from 0 over a family that was introduced from 1, up to the same end."""
    index, low, high, _ = total.node.children
    for name in total.names if low.text == "0" else ():
        for said in total.link.scope.declarations:
            used = [name.children[slot].text for slot in said.slots(name) or ()]
            if used == [index.text] and said.ranges[0][1].text == "1" and said.ranges[0][2] == high:
                message = f"the sum starts at {index.text} = 0, but {name_of(said.head)} is numbered from 1"
                yield IndexSlip(total.side, message, "start at 1", low.start, low.end, ("1",))
