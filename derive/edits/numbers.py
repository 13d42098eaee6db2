"""A wrong digit or limit, or a count that is off by one."""

from __future__ import annotations

from collections.abc import Iterator

from derive.edits.sides import Side
from derive.edits.slips import Slip
from derive.syntax import Node

_COUNTS = frozenset("nNmMKTHd")


def digit(side: Side) -> Iterator[Slip]:
    scripted = [node.children for node in side.tree.walk() if node.kind == "scripted"]
    below = {part.start: base.kind == "operator" for base, script, _ in scripted for part in script.walk() if part}
    exponents = {above.start for _, _, above in scripted if above}
    for node in side.tree.walk():
        if node.kind != "number" or below.get(node.start) is False:  # an index is another kind of slip
            continue
        digits = node.text.removesuffix("...")
        written = Node("number", digits, (), node.start, node.start + len(digits))
        for text in _near(digits):
            unlikely = text in ("0", "1") if node.start in exponents else node.start in below and text == "2" != digits
            if not unlikely:
                yield side.replace(written, f"change {digits} to {text}", *text)


def _near(text: str) -> list[str]:
    if text.isdigit() and int(text) < 10:
        value = int(text)
        return [
            str(other)
            for other in dict.fromkeys((value - 1, value + 1, value // 2, value * 2))
            if other >= 0 and other != value
        ]
    places = [place for place, character in enumerate(text[:14]) if character != "."]
    changed = [text[:place] + digit + text[place + 1 :] for place in places for digit in "0123456789"]
    shortened = [text[:place] + text[place + 1 :] for place in places]
    swapped = [text[:place] + text[place + 1 : place + 2] + text[place] + text[place + 2 :] for place in places]
    found = dict.fromkeys((*changed, *shortened, *swapped))
    return [
        other for other in found if other != text and other[0] != "." and not (other[0] == "0" and other[1:2].isdigit())
    ]


def off_by_one(side: Side) -> Iterator[Slip]:
    alone = {term.start for term in side.terms if term.kind == "name"}
    for node in side.tree.walk():
        if node.kind == "name" and (
            node.text in _COUNTS or (node.text in "ijkt" and side.words[node.start - 1] in "{_^")
        ):
            bare = (
                node.start in alone
                or side.words[node.start - 1] in ("^", "_")
                or side.words[node.start - 1 : node.end + 1 : 2] == ("{", "}")
            )
            for sign in "-+":
                pieces = (side.copy(node), sign, "1")
                yield side.replace(
                    node, f"change {node.text} to {node.text} {sign} 1", *(pieces if bare else ("(", *pieces, ")"))
                )
        elif node.kind == "sum" and len(node.children) == 2 and side.text(last := node.children[1]) in ("-1", "+1"):
            yield side.edit(last.start, last.end, f"drop the {side.text(last)}")


def limit(side: Side) -> Iterator[Slip]:
    for node in side.tree.walk():
        if node.kind == "integral" and node.children[0] and node.children[1]:
            yield from _limits(side, node.children[0], (("-", r"\infty"), ("0",)))
            yield from _limits(
                side,
                node.children[1],
                ((r"\infty",), *((name,) for name in side.other.words if len(name) == 1 and name.isalpha())),
            )


def _limits(side: Side, node: Node, others: tuple[tuple[str, ...], ...]) -> Iterator[Slip]:
    for words in dict.fromkeys(others):
        yield side.replace(node, f"change the limit {side.text(node)} to {''.join(words)}", *words)
