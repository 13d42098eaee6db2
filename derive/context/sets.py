"""The sets after `\\in`: ℝ and its powers, the integers, intervals and ranges."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.context.facts import Bounded, Complex, Shaped
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.notation import Notation, resolve
from derive.forms.notation.items import closer_of, core, parts_of, scripts_of, separators_of
from derive.forms.notation.positions import minus
from derive.forms.notation.resolver import Words
from derive.forms.queries import is_whole
from derive.syntax import Node, parse
from derive.syntax.vocabulary import LESS, ORDERS

_NUMBERS = re.compile(r"\\math(?:bb|cal|bf|rm)\{([RZN])\}")
_BOUNDS = {"+": (">", "0"), "++": (">", "0"), "-": ("<", "0"), "0": (r"\ge", "0"), "0+": (r"\ge", "0")}


def membership(words: Words, notation: Notation) -> tuple[Shaped, Bounded | Complex] | None:
    """What being in the set says of a name, if it is one that we know."""
    tree = parse(words)
    base, (below, above) = core(tree), scripts_of(tree)
    bound, power = words[below.start : below.end], words[above.start : above.end]
    if above.kind in ("mark", "relation"):
        bound, power = bound + power, ()
    if power.count(r"\times") > 1:
        return None
    found: Bounded | Complex | None
    if base.text == r"\mathbb{C}" and not bound:
        found = Complex()
    elif match := _NUMBERS.fullmatch(base.text):
        found = _numbers(match[1], bound, notation)
    else:
        found = _listed(words, base, notation) if base.kind == "group" and not bound else None
    return (Shaped(dimensions(power, notation)), found) if found else None


def dimensions(power: Words, notation: Notation) -> tuple[Form, ...]:
    if not power:
        return ()
    times = "x" if len(power) == 3 and power[1] == "x" else r"\times"
    if times not in power:
        return resolve(power, notation).form, f.ONE
    cut = 1 if times == "x" else power.index(times)
    return resolve(power[:cut], notation).form, resolve(power[cut + 1 :], notation).form


def _numbers(letter: str, bound: Words, notation: Notation) -> Bounded | None:
    integer, least = letter != "R", f.ONE if letter == "N" else None
    if not bound or (letter, bound) == ("N", ("*",)):
        return Bounded(integer, least)
    sign, *rest = _BOUNDS.get("".join(bound), bound)
    if sign not in ORDERS:
        return None
    end = resolve(tuple(rest), notation).form
    if sign in LESS:
        return Bounded(integer, least, end, high_open=sign == "<")
    if integer and sign == ">" and end == f.ZERO:
        return Bounded(integer, f.ONE)
    return Bounded(integer, end, low_open=sign == ">")


def _listed(words: Words, group: Node, notation: Notation) -> Bounded | None:
    """An interval, or whole numbers in a row."""
    inside = group.children[0]
    if set(separators_of(inside)) != {","}:
        return None
    members = [resolve(words[part.start : part.end], notation).form for part in parts_of(inside)]
    if group.text == r"\{":
        return integers(members)
    if len(members) != 2 or group.text not in ("(", "[") or f.DOTS in members:
        return None
    low, high = (None if f.INFINITY in end.walk() else end for end in members)
    return Bounded(False, low, high, group.text == "(", closer_of(words, group) == ")")


def integers(members: Sequence[Form]) -> Bounded | None:
    """The range, if the members are whole numbers in a row, perhaps with dots."""
    steps = {minus(later, one) for one, later in zip(members, members[1:], strict=False) if f.DOTS not in (one, later)}
    whole = f.DOTS in members or all(is_whole(part) or isinstance(part, f.Neg) for part in members[0].walk())
    decimal = any(isinstance(part, f.Number) and not part.is_whole for end in members for part in end.walk())
    if not whole or decimal or not steps <= {f.ONE}:
        return None
    low, high = (None if end == f.DOTS else end for end in (members[0], members[-1]))
    return Bounded(True, low, high)


def listed(words: Words, notation: Notation) -> list[Form]:
    return [resolve(words[part.start : part.end], notation).form for part in parts_of(parse(words))]
