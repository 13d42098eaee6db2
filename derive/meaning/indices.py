"""Index mistakes that show without any evaluation: a sum whose body does not use its index."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.meaning.errors import ReadingError
from derive.meaning.forms import INDEX_LETTERS, free_letters, letters_in, name_of, operands, unbolded
from derive.meaning.links import Link
from derive.meaning.notation import resolve
from derive.syntax import Node


@dataclass(frozen=True)
class IndexSlip:
    side: int  # 0 for the left
    message: str
    start: int = 0  # the words to replace, and what with
    end: int = 0
    replacement: tuple[str, ...] = ()
    fix: str = ""


def index_slips(link: Link) -> Iterator[IndexSlip]:
    forms = {}
    for side, words in enumerate((link.left, link.right)):
        try:
            forms[side] = resolve(words, link.notation())[0]
        except ReadingError:
            continue
    for side, whole in forms.items():
        if side or link.first:
            elsewhere = frozenset().union(*(free_letters(other) for place, other in forms.items() if place != side))
            yield from _in(
                whole,
                whole,
                link,
                side,
                elsewhere
                | free_letters(link.head or whole.with_children(()))
                - (free_letters(whole) if link.head == whole else frozenset()),
            )


def _in(node: Node, whole: Node, link: Link, side: int, bound: frozenset[str]) -> Iterator[IndexSlip]:
    if node.kind in ("sum", "prod", "stack"):
        index, low, high, body = node.children
        if node.kind != "stack" and not index.children and index.end > index.start:
            slip = (
                _lost(node, whole, link, side, bound)
                if index.text not in letters_in(body)
                else _early(node, link, side)
            )
            yield from filter(None, [slip])
        bound |= {index.text}
    if node.kind != "symbol":
        for child in node.children:
            yield from _in(child, whole, link, side, bound)


def _lost(total: Node, whole: Node, link: Link, side: int, bound: frozenset[str]) -> IndexSlip | None:
    index, low, high, body = total.children
    names = [part for part in operands(body) if part.kind == "symbol"]
    hidden = any(
        index.text in letters_in(found.value) - {found.head.text} and index.text in free_letters(found.value)
        for found in link.scope.definitions
        if found.head in names
    )
    if hidden or any(
        index.text in part.text
        for part in body.walk()
        if part.kind in ("sub", "sup", "opaque", "expect") and not part.children
    ):
        return None
    word = "sum" if total.kind == "sum" else "product"
    loose = (free_letters(body) & INDEX_LETTERS) - bound - letters_in(low) - letters_in(high)
    for name in names:
        for script in name.children:
            if script.text in loose and not any(other.text == script.text and not other.children for other in names):
                message = f"the {word} runs over {index.text}, but its body uses {script.text}"
                return IndexSlip(
                    side, message, index.start, index.end, (script.text,), f"let the {word} run over {script.text}"
                )
    summed = {part.children[0].text for part in whole.walk() if part.kind == "sum"}
    for name in names:
        if not name.children and name.text in (summed & free_letters(whole)) - bound - letters_in(high) - letters_in(
            low
        ):
            message = f"the {word} runs over {index.text}, but its body uses {name.text}"
            return IndexSlip(
                side, message, index.start, index.end, (name.text,), f"let the {word} run over {name.text}"
            )
        letter, count = unbolded(name.text), len(name.children)
        longer = any((letter, "#" * more) in link.scope.carriers for more in range(count + 1, 4))
        if (
            count
            and longer
            and (letter, index.text) in link.scope.carriers
            and (letter, "#" * count) not in link.scope.carriers
        ):
            return IndexSlip(side, f"the {word} runs over {index.text}, but {name_of(name)} has lost that index")
    for name in names:
        if not name.children and name.end > name.start and (unbolded(name.text), index.text) in link.scope.carriers:
            if any(other.children and other.text == name.text for other in names):
                continue
            message = f"the {word} runs over {index.text}, but {name_of(name)} has lost that index"
            raised = (unbolded(name.text), f"({index.text})") in link.scope.carriers
            script = ("^", "{", "(", index.text, ")", "}") if raised else ("_", index.text)
            return IndexSlip(
                side, message, name.start + 1, name.start + 1, script, f"give {name.text} the index {index.text}"
            )
    return None


def _early(total: Node, link: Link, side: int) -> IndexSlip | None:
    """A sum from 0 over a family that was introduced from 1, up to the same end."""
    index, low, high, body = total.children
    if low.text != "0" or low.kind != "number":
        return None
    for name in (part for part in operands(body) if part.kind == "symbol"):
        for said in link.scope.declarations:
            slots = said.slots(name) or ()
            if (
                [name.children[slot].text for slot in slots] == [index.text]
                and said.ranges[0][1].text == "1"
                and said.ranges[0][2] == high
            ):
                message = f"the sum starts at {index.text} = 0, but {name_of(said.head)} is numbered from 1"
                return IndexSlip(side, message, low.start, low.end, ("1",), "start at 1")
    return None
