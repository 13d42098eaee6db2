"""The sets after `\\in`: ℝ and its powers, the integers, intervals and ranges."""

from __future__ import annotations

import re

from derive.meaning.forms import ONE, number, symbol
from derive.meaning.notation import Notation, resolve
from derive.meaning.notation.resolver import core, scripts_of
from derive.meaning.scope import Declaration
from derive.syntax import EMPTY, Node, parse

_NUMBERS = re.compile(r"\\math(?:bb|cal|bf)\{([RZN])\}")
_ZERO = number(0)


def membership(words: tuple[str, ...], notation: Notation) -> Declaration | None:
    """What being in the set says of a name. The declaration's head is still to be filled in."""
    tree = parse(words)

    def value(node: Node) -> Node:
        return resolve(words[node.start : node.end], notation)[0]

    base = core(tree)
    below, above = scripts_of(tree)
    sign = "".join(words[below.start : below.end]) + (above.text if above.kind == "mark" else "")
    dims: tuple[Node, ...] = ()
    if above and above.kind != "mark":
        inside = words[above.start : above.end]
        cut = inside.index(r"\times") if r"\times" in inside else len(inside)
        dims = (resolve(inside[:cut], notation)[0], resolve(inside[cut + 1 :], notation)[0] if inside[cut:] else ONE)
    if match := _NUMBERS.fullmatch(base.text):
        return _numbers(match[1], sign, dims)
    if base.kind != "group" or base.children[0].kind != "list":
        return None
    members = base.children[0].children
    if base.text == r"\{":
        return _integers([EMPTY if member.kind == "dots" else value(member) for member in members], dims)
    if len(members) != 2:
        return None
    low, high = (EMPTY if symbol(r"\infty") in set((end := value(member)).walk()) else end for member in members)
    return Declaration(EMPTY, dims, False, low, high, base.text == "(", words[base.end - 1] == ")")


def _numbers(letter: str, sign: str, dims: tuple[Node, ...]) -> Declaration | None:
    integer = letter != "R"
    if not sign:
        return Declaration(EMPTY, dims, integer, ONE if letter == "N" else EMPTY)
    if sign in (">0", "+", "++", "*"):
        return Declaration(EMPTY, dims, integer, ONE if integer else _ZERO, low_open=not integer)
    if sign in (r"\ge0", "0", "0+"):
        return Declaration(EMPTY, dims, integer, _ZERO)
    if sign in ("<0", "-", r"\le0"):
        return Declaration(EMPTY, dims, integer, high=_ZERO, high_open=sign != r"\le0")
    return None


def _integers(members: list[Node], dims: tuple[Node, ...]) -> Declaration | None:
    listed = members[: members.index(EMPTY)] if EMPTY in members else members
    values = [int(member.text) for member in listed if member.text.isdigit()]
    consecutive = (
        len(values) == len(listed) and values == list(range(values[0], values[0] + len(values))) if values else False
    )
    if consecutive or (len(listed) == 1 and EMPTY in members):
        return Declaration(EMPTY, dims, True, members[0], members[-1])
    return None
