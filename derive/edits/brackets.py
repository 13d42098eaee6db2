"""A bracket without its partner."""

from __future__ import annotations

from collections.abc import Iterator

from derive.edits.sides import Side
from derive.edits.slips import Slip


def unmatched(side: Side) -> Iterator[Slip]:
    words = side.words
    for opening, closing in ("()", "[]") if not side.tree else ():
        excess = words.count(opening) - words.count(closing)
        if abs(excess) != 1:
            continue
        extra, lacking = (opening, closing) if excess > 0 else (closing, opening)
        yield from (side.edit(place, place + 1, f"drop a {extra}") for place, word in enumerate(words) if word == extra)
        for place in reversed(range(len(words) + 1)) if excess > 0 else range(len(words)):
            if not {"^", "_"} & set(words[max(0, place - 1) : place + 1]):
                yield side.edit(place, place, f"add a {lacking}", lacking)
