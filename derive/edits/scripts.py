"""A lost or stray square, inverse or transpose."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from derive.edits.sides import Piece, Side
from derive.edits.slips import Copy, Slip, Splice
from derive.forms.names import name
from derive.forms.notation.items import core
from derive.syntax import Node

_TRANSPOSES = ("T", r"\top", r"\mathrm{T}")


def _raised(side: Side, item: Node, message: str, *power: Piece) -> Slip:
    script = ("^", *power) if len(power) == 1 else ("^", "{", *power, "}")
    taken = item.kind == "scripted" and item.children[2]
    if taken or item.kind in ("frac", "integral", "number", "factorial"):
        return Slip(
            side.number, message, (Splice(item.start, item.start, ("(",)), Splice(item.end, item.end, (")", *script)))
        )
    return (
        side.replace(item, message, side.copy(item), *script)
        if side.words[item.start - 1 : item.start] in (("^",), (r"\sqrt",))
        else side.edit(item.end, item.end, message, *script)
    )


def _power(item: Node) -> Node | None:
    above = item.children[2] if item.kind == "scripted" else None
    return above if above and above.kind != "group" else None


def exponent(side: Side) -> Iterator[Slip]:
    for item in side.factors:
        text, above = side.text(item), _power(item)
        if above and above.text not in _TRANSPOSES and core(item).text != "e":
            yield side.edit(*side.script(above), f"drop the exponent of {text}")
            if above.kind != "signed":
                yield side.before(above, f"negate the exponent of {text}", "-")
        elif not above and core(item).kind in ("name", "group") and core(item).text != "e":
            yield _raised(side, item, f"square {text}", "2")
            is_inverted_opposite = f"{text}^{{-1}}" in map(side.other.text, side.other.factors)
            if core(item).kind == "group" or name(core(item).text).is_capital or is_inverted_opposite:
                yield _raised(side, item, f"invert {text}", "-", "1")


def transpose(side: Side) -> Iterator[Slip]:
    words = (*side.words, *side.other.words)
    mark = next(
        (word for before, word in zip(words, words[1:], strict=False) if before in "^{" and word in _TRANSPOSES), None
    )
    for item in side.factors:
        above, letter = _power(item), core(item).text
        if above and above.text in _TRANSPOSES:
            yield side.edit(*side.script(above), f"do not transpose {side.text(core(item))}")
        elif core(item).kind in ("name", "group") and (mark or name(letter).is_capital or name(letter).is_bold):
            yield _raised(side, item, f"transpose {side.text(item)}", mark or r"\top")


def moved_transpose(side: Side) -> Iterator[Slip]:
    """`u^T u` for `u u^T`, or `A^T S A` for `A S A^T`."""
    for items in side.products:
        for one, other in permutations(items, 2):
            above = _power(one)
            if above and above.text in _TRANSPOSES and not _power(other) and core(one) == core(other):
                start, end = side.script(above)
                splices = (Splice(start, end, ()), Splice(other.end, other.end, (Copy(side.number, start, end),)))
                yield Slip(side.number, f"transpose the other {side.text(other)}", splices)


def prime(side: Side) -> Iterator[Slip]:
    for place, word in enumerate(side.words):
        if word == "'" and side.words[place + 1 : place + 2] == ("(",):
            yield side.edit(place, place + 1, "drop a prime")
            yield side.edit(place, place + 1, "add a prime", "'", "'")
