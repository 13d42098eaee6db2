"""A wrong sign, operation or comparison."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from derive.edits.sides import Side
from derive.edits.slips import SIGN, Slip, Splice
from derive.forms.notation.items import core, items_of

_WEAKER = {">": (r"\ge",), "<": (r"\le",)}
_REVERSED = {">": ("<",), "<": (">",), r"\ge": (r"\le",), r"\le": (r"\ge",)}
_BOUNDS = {"=": (">", "<", r"\ge", r"\le")}


def flipped(side: Side) -> Iterator[Slip]:
    later = {term.start for node in side.tree.walk() if node.kind == "sum" for term in node.children[1:]}
    for node in side.tree.walk():
        if node.kind == "signed" and node.text in "+-" and node.children[0].kind != "dots":
            if node.text == "+" or node.start in later:
                other = "-" if node.text == "+" else "+"
                yield side.edit(node.start, node.start + 1, f"change {node.text} to {other}", other)
            else:
                yield side.edit(node.start, node.start + 1, "drop the minus sign")


def before_dots(side: Side) -> Iterator[Slip]:
    for node in side.tree.walk():
        if node.kind == "signed" and node.text == "-" and core(items_of(node.children[0])[0]).kind == "dots":
            yield side.edit(node.start, node.start + 1, "change - to +", "+")


def lost_minus(side: Side) -> Iterator[Slip]:
    for term in side.terms:
        if term.kind != "signed" and side.text(term) != "0":
            yield side.before(term, "add a minus sign", "-")


def stray(side: Side) -> Iterator[Slip]:
    for node in side.values:
        for term in node.children[1:] if node.kind == "sum" else ():
            yield side.edit(term.start, term.start + 1, f"multiply in place of {term.text}", r"\cdot")


def missing(side: Side) -> Iterator[Slip]:
    for items in side.products:
        for earlier, item in zip(items, items[1:], strict=False):
            bulky = (
                all(core(part).kind in ("frac", "group") for part in (earlier, item)) or core(item).kind == "operator"
            )
            bulky |= core(earlier).kind == "group" and item.kind == "number"
            if item.text == r"\cdot" or (bulky and core(earlier).kind not in ("operator", "mark")):
                end = item.end if item.kind == "mark" else item.start
                yield from (side.edit(item.start, end, f"put {sign} between the two", sign) for sign in "+-")


def _compared(side: Side, others: Mapping[str, tuple[str, ...]]) -> Iterator[Slip]:
    for sign in others.get(side.sign, ()):
        yield Slip(SIGN, f"change {side.sign} to {sign}", (Splice(0, 1, (sign,)),))


def too_strict(side: Side) -> Iterator[Slip]:
    return _compared(side, _WEAKER)


def wrong_way(side: Side) -> Iterator[Slip]:
    return _compared(side, _REVERSED)


def only_a_bound(side: Side) -> Iterator[Slip]:
    return _compared(side, _BOUNDS)
