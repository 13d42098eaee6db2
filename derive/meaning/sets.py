"""The sets after `\\in`: ℝ and its powers, the integers, intervals and ranges."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.meaning.forms import ONE, number, symbol
from derive.meaning.notation import Notation, resolve
from derive.meaning.notation.positions import minus
from derive.meaning.notation.resolver import closer_of, core, parts_of, scripts_of, separators_of
from derive.meaning.scope import Declaration
from derive.syntax import EMPTY, Node, parse

Words = tuple[str, ...]
_NUMBERS = re.compile(r"\\math(?:bb|cal|bf)\{([RZN])\}")
_ZERO = number(0)
_BOUNDS = {"+": (">", "0"), "++": (">", "0"), "-": ("<", "0"), "0": (r"\ge", "0"), "0+": (r"\ge", "0")}
_ORDERS = ("<", ">", r"\le", r"\ge")


def membership(words: Words, notation: Notation) -> Declaration | None:
    """What being in the set says of a name. The declaration's head is still to be filled in."""
    tree = parse(words)
    base, (below, above) = core(tree), scripts_of(tree)
    bound, power = words[below.start : below.end], words[above.start : above.end]
    if above.kind in ("mark", "relation"):
        bound, power = bound + power, ()
    if power.count(r"\times") > 1:
        return None
    if match := _NUMBERS.fullmatch(base.text):
        found = _numbers(match[1], bound, notation)
    else:
        found = _listed(words, base, notation) if base.kind == "group" and not bound else None
    return found and replace(found, dims=_dimensions(power, notation))


def _dimensions(power: Words, notation: Notation) -> tuple[Node, ...]:
    if not power:
        return ()
    times = "x" if len(power) == 3 and power[1] == "x" else r"\times"
    if times not in power:
        return resolve(power, notation)[0], ONE
    cut = 1 if times == "x" else power.index(times)
    return resolve(power[:cut], notation)[0], resolve(power[cut + 1 :], notation)[0]


def _numbers(letter: str, bound: Words, notation: Notation) -> Declaration | None:
    integer = letter != "R"
    if not bound or (letter, bound) == ("N", ("*",)):
        return Declaration(EMPTY, (), integer, ONE if letter == "N" else EMPTY)
    sign, *rest = _BOUNDS.get("".join(bound), bound)
    if sign not in _ORDERS:
        return None
    end = resolve(tuple(rest), notation)[0]
    if sign in ("<", r"\le"):
        return Declaration(EMPTY, (), integer, ONE if letter == "N" else EMPTY, end, high_open=sign == "<")
    if integer and sign == ">" and end == _ZERO:
        return Declaration(EMPTY, (), integer, ONE)
    return Declaration(EMPTY, (), integer, end, low_open=sign == ">")


def _listed(words: Words, group: Node, notation: Notation) -> Declaration | None:
    """An interval, or whole numbers in a row."""
    inside = group.children[0]
    if set(separators_of(inside)) != {","}:
        return None
    members = [
        EMPTY if part.kind == "dots" else resolve(words[part.start : part.end], notation)[0]
        for part in parts_of(inside)
    ]
    if group.text == r"\{":
        return integers(members)
    if len(members) != 2 or group.text not in ("(", "[") or not all(members):
        return None
    low, high = (EMPTY if symbol(r"\infty") in end.walk() else end for end in members)
    return Declaration(EMPTY, (), False, low, high, group.text == "(", closer_of(words, group) == ")")


def integers(members: list[Node]) -> Declaration | None:
    """The range, if the members are whole numbers in a row. `EMPTY` stands for the dots."""
    steps = [minus(later, earlier) for earlier, later in zip(members, members[1:], strict=False) if earlier and later]
    whole = EMPTY in members or all(node.text.isdigit() or node.kind == "neg" for node in members[0].walk())
    if not whole or not set(steps) <= {ONE} or any("." in node.text for end in members for node in end.walk()):
        return None
    return Declaration(EMPTY, (), True, members[0], members[-1])
