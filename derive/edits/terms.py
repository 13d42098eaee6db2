"""A term or an operator too many, too few, or of the wrong kind."""

from __future__ import annotations

from collections.abc import Iterator

from derive.edits.sides import Piece, Side, unsigned
from derive.edits.slips import Slip, Splice
from derive.forms.notation.items import core

_WRAPPERS = {"an expectation": (("E", "["), ("]",)), "bars": (("|",), ("|",)), "a root": ((r"\sqrt", "{"), ("}",))}
_WRAPPERS |= {"a logarithm": ((r"\ln", "("), (")",)), "a trace": ((r"\operatorname{tr}", "("), (")",))}


def doubled_function(side: Side) -> Iterator[Slip]:
    for items in side.products:
        for first, second in zip(items, items[1:], strict=False):
            if first.kind == "operator" and first == second:
                yield side.edit(first.start, second.start, f"drop one {first.text}")


def big_operator(side: Side) -> Iterator[Slip]:
    for place, word in enumerate(side.words):
        if other := {r"\sum": r"\prod", r"\prod": r"\sum"}.get(word):
            yield side.edit(place, place + 1, f"change {word} to {other}", other)


def stray(side: Side) -> Iterator[Slip]:
    for node in side.values:
        for term in node.children if node.kind == "sum" else ():
            plus_follows = term is node.children[0] and side.words[term.end] == "+"
            yield side.edit(term.start, term.end + plus_follows, f"drop the term {side.text(unsigned(term))}")


def wrapped(side: Side) -> Iterator[Slip]:
    for node in dict.fromkeys((side.tree, *(item for item in side.factors if core(item).kind == "name"))):
        for name, (opening, closing) in _WRAPPERS.items():
            splices = (Splice(node.start, node.start, opening), Splice(node.end, node.end, closing))
            yield Slip(side.number, f"put {side.text(node)} inside {name}", splices)


def missing(side: Side) -> Iterator[Slip]:
    parts = (*side.distinct("terms"), *side.distinct("factors"))
    candidates: dict[str, tuple[Piece, ...]] = {"1": ("1",)}
    candidates |= {text: (copy,) for text, copy in parts if len(text) < 24}
    candidates |= {f"{text}^2": (copy, "^", "2") for text, copy in side.distinct("names")}
    ends = [
        len(side.words),
        *(node.children[0].end for node in side.values if node.kind == "group" and node.text == "("),
    ]
    for end in ends[:4]:
        for text, pieces in candidates.items():
            for sign, verb in (("+", "add"), ("-", "subtract")):
                yield side.edit(end, end, f"{verb} {text}", sign, *pieces)
