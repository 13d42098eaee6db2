"""The wrong name or index."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derive.edits.sides import Side
from derive.edits.slips import Copy, Slip
from derive.forms import conventions
from derive.forms.notation.items import core
from derive.syntax import Node

_CONSTANTS = ("e", r"\pi", r"\infty")

_INDEX_LETTERS = frozenset(letter.latex for letter in conventions.INDICES)


def other_name(side: Side) -> Iterator[Slip]:
    others = [(text, copy) for text, copy in side.distinct("names") if text not in _CONSTANTS]
    for name in side.names:
        if (old := side.text(name)) not in _CONSTANTS:
            yield from (side.replace(name, f"change {old} to {text}", copy) for text, copy in others if text != old)


def number_for_name(side: Side) -> Iterator[Slip]:
    numbers = dict.fromkeys(node.text for node in side.values if node.kind == "number")
    for name in (name for name in side.names if name.kind == "name"):
        yield from (side.replace(name, f"change {name.text} to {text}", *text) for text in numbers)


def _calls(side: Side) -> list[Node]:
    """Each name with the round brackets after it."""
    return [
        Node("call", core(name).text, (), name.start, bracket.end)
        for items in side.products
        for name, bracket in zip(items, items[1:], strict=False)
        if core(name).kind == "name"
        and bracket.kind == "group"
        and bracket.text == "("
        and bracket.children[0].kind != "sum"
    ]


def other_call(side: Side) -> Iterator[Slip]:
    others = {side.other.text(call): side.other.copy(call) for call in _calls(side.other)}
    for call in _calls(side):
        old = side.text(call)
        yield from (side.replace(call, f"change {old} to {text}", copy) for text, copy in others.items() if text != old)


def swapped(side: Side) -> Iterator[Slip]:
    for first, second in combinations(side.names[:14], 2):
        if side.text(first) != side.text(second):
            yield side.swap(first, second, f"swap {side.text(first)} and {side.text(second)}")


def _index_words(side: Side) -> list[Node]:
    """The letters and digits in subscripts and in `^{(n)}`, and the index under each sum sign."""
    found = []
    for node in side.tree.walk():
        if node.kind == "scripted":
            base, below, above = node.children
            scripts = (
                below.children[0] if below.kind == "relation" else below,
                above if above.kind == "group" and base.kind == "name" else below.with_children(()),
            )
            found += [
                part
                for script in scripts
                for part in script.walk()
                if part.kind == "name" or (part.kind == "number" and len(part.text) == 1)
            ]
    return list({part.start: part for part in found}.values())


def _role(script: str) -> str:
    return "digit" if script.isdigit() else "index" if script in _INDEX_LETTERS else "label"


def other_index(side: Side) -> Iterator[Slip]:
    own = _index_words(side)
    letters = dict.fromkeys(part.text for part in (*own, *_index_words(side.other)))
    for part in own:
        for letter in letters:
            if letter != part.text and _role(letter) == _role(part.text):
                yield side.replace(part, f"change the index {part.text} to {letter}", letter)


def lost_index(side: Side) -> Iterator[Slip]:
    scripts: dict[tuple[str, str], Copy] = {}
    for owner in (side, side.other):
        for name in owner.names:
            if name.kind == "scripted":
                scripts[core(name).text, owner.text(name)] = Copy(owner.number, name.start + 1, name.end)
    bound = {part.text for part in _index_words(side)} & _INDEX_LETTERS
    for name in side.names:
        if name.kind == "name":
            known = [(text, copy) for (letter, text), copy in scripts.items() if letter == name.text]
            yield from (side.edit(name.end, name.end, f"change {name.text} to {text}", copy) for text, copy in known)
            for index in sorted(bound) if not known and name.text not in bound else ():
                yield side.edit(name.end, name.end, f"give {name.text} the index {index}", "_", index)


def any_value(side: Side) -> Iterator[Slip]:
    """A number that should be a name, or a name that should carry a hat or a bar."""
    for node in side.values:
        if node.kind == "number":
            for text, copy in side.distinct("names"):
                yield side.replace(node, f"change {node.text} to {text}", copy)
    for name in side.names:
        for accent in ("hat", "bar") if name.kind == "name" else ():
            yield side.replace(name, f"put a {accent} on {name.text}", rf"\{accent}{{{name.text}}}")
