"""A factor that is missing, stray, out of order or upside down."""

from __future__ import annotations

from collections.abc import Iterator

from derive.edits.sides import Piece, Side, unsigned
from derive.edits.slips import Slip
from derive.forms.conventions import IMAGINARY_UNITS
from derive.forms.names import name
from derive.forms.notation.items import core


def _counts(side: Side) -> list[str]:
    """The upper limits of the sums, and the letters that usually count something."""
    limits = [
        node.children[2].text
        for owner in (side, side.other)
        for node in owner.tree.walk()
        if node.kind == "scripted" and node.children[0].kind == "operator" and node.children[2].kind == "name"
    ]
    usual = [word for word in (*side.words, *side.other.words) if word in ("n", "N", "M")]
    return [letter for letter in dict.fromkeys((*limits, *usual)) if letter != r"\infty"]


def _times(side: Side, factors: list[tuple[str, tuple[Piece, ...]]]) -> Iterator[Slip]:
    for term in map(unsigned, side.terms):
        if term and side.text(term) != "0":
            digit_follows = side.words[term.start].isdigit()
            for text, pieces in factors:
                if side.text(term) == "1":
                    yield side.replace(term, f"change 1 to {text}", *pieces)
                else:
                    yield side.before(term, f"multiply by {text}", *pieces, *(r"\cdot",) * digit_follows)


def _reciprocal(piece: Piece) -> tuple[Piece, ...]:
    return (r"\frac", "{", "1", "}", "{", piece, "}")


def two(side: Side) -> Iterator[Slip]:
    """The commonest factor to be lost or left over."""
    yield from _times(side, [("2", ("2",)), ("1/2", _reciprocal("2"))])
    for items in side.products:
        if len(items) > 1 and side.text(items[0]) == "2" and items[1].kind != "mark":
            yield side.edit(items[0].start, items[0].end, "drop the factor 2")


def missing(side: Side) -> Iterator[Slip]:
    letters = ["2", *_counts(side)]
    yield from _times(
        side, [found for letter in letters for found in ((letter, (letter,)), (f"1/{letter}", _reciprocal(letter)))]
    )


def imaginary_unit(side: Side) -> Iterator[Slip]:
    """The i that a sine or a derivative brings down from an exponent."""
    units = [found for found in side.names if name(found.text) in IMAGINARY_UNITS and "_" not in side.words]
    for unit in units[:1]:
        yield from _times(side, [(unit.text, (unit.text,)), (f"1/{unit.text}", _reciprocal(unit.text))])


def lost_inverse(side: Side) -> Iterator[Slip]:
    inverses = [(text, copy) for text, copy in side.distinct("factors") if text.endswith("^{-1}") and text[0] != "("]
    for items in side.products:
        for item in items[1:]:
            yield from (side.before(item, f"insert {text}", copy) for text, copy in inverses)
        for item in items[1:][-1:]:
            yield from (side.edit(item.end, item.end, f"insert {text}", copy) for text, copy in inverses)


def lost_name(side: Side) -> Iterator[Slip]:
    if set(side.letters).isdisjoint(side.words):
        lost = [
            (text, copy) for text, copy in side.distinct("factors") if side.both[copy.side][copy.start] in side.letters
        ]
        yield from _times(
            side, [found for text, copy in lost for found in ((text, (copy,)), (f"1/{text}", _reciprocal(copy)))]
        )


def own_name(side: Side) -> Iterator[Slip]:
    """A name that the side has elsewhere, as the 1/a that an inner derivative leaves."""
    own = {side.text(found): side.copy(found) for found in side.names if found.text not in ("e", r"\infty")}
    yield from _times(side, [(text, (copy,)) for text, copy in own.items()])
    yield from _times(side, [(f"1/{text}", _reciprocal(copy)) for text, copy in own.items()])


def any_name(side: Side) -> Iterator[Slip]:
    factors: list[tuple[str, tuple[Piece, ...]]] = [(letter, (letter,)) for letter in side.letters]
    for text, copy in side.distinct("factors"):
        if len(text) < 14 and not text.isdigit():
            factors += [(text, (copy,)), (f"1/{text}", _reciprocal(copy))]
    yield from _times(side, list(dict(factors).items()))
    for item in side.factors:
        if core(item).kind in ("name", "group") and not (item.kind == "scripted" and item.children[2]):
            for letter in side.letters:
                yield side.edit(item.end, item.end, f"raise {side.text(item)} to the power {letter}", "^", letter)


def stray(side: Side) -> Iterator[Slip]:
    for items in side.products:
        for place, item in enumerate(items):
            if len(items) > 1 and item in side.factors and len(side.text(item)) < 16:
                dotted = [other for other in items[max(0, place - 1) : place + 2] if other.text == r"\cdot"][:1]
                start, end = min(part.start for part in (item, *dotted)), max(part.end for part in (item, *dotted))
                yield side.edit(start, end, f"drop the factor {side.text(item)}")


def order(side: Side) -> Iterator[Slip]:
    for items in side.products:
        for first, second in zip(items, items[1:], strict=False):
            if all(
                core(item).kind == "group" or name(core(item).text).is_capital or name(core(item).text).is_bold
                for item in (first, second)
            ):
                yield side.swap(first, second, f"swap {side.text(first)} and {side.text(second)}")


def inverted(side: Side) -> Iterator[Slip]:
    for node in side.values:
        if node.kind == "frac" and side.words[node.start + 1] == "{":
            yield side.swap(node.children[0], node.children[1], "turn the fraction upside down")
