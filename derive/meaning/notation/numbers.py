"""Numbers: recurring decimals, percentages, degrees and mixed fractions."""

from __future__ import annotations

from fractions import Fraction

from derive.meaning.forms import ONE, form, number
from derive.meaning.notation.conditions import comparisons, indicator
from derive.meaning.notation.positions import is_whole
from derive.meaning.notation.resolver import Items, Resolver, Unit, reads, scripts_of, unit_rule
from derive.meaning.notation.special import degrees
from derive.syntax import Node


@reads("number")
def plain(_: Resolver, node: Node) -> Node:
    return node


@reads("recurring")
def recurring(_: Resolver, node: Node) -> Node:
    start, period = node.text.split()
    value = Fraction(start) + Fraction(int(period), (10 ** len(period) - 1) * 10 ** len(start.partition(".")[2]))
    return form("div", number(value.numerator), number(value.denominator))


@unit_rule
def with_unit(resolve: Resolver, items: Items, place: int) -> Unit | None:
    item = items[place]
    following = items[place + 1] if place + 1 < len(items) else item
    if following.text == r"\%" and following is not item:
        return form("div", resolve.single(item), number(100)), place + 2
    if item == ONE and following.kind == "group" and (tests := comparisons(resolve, following)):
        return indicator(tests), place + 2
    if scripts_of(item)[1].text == r"\circ" and item.children[0].kind == "number":
        return degrees(item.children[0]), place + 1
    if len(items) == 2 and is_whole(item) and _is_proper_fraction(following) and resolve.option("mixed fractions"):
        return form("add", item, form("div", *following.children)), place + 2
    return None


def _is_proper_fraction(item: Node) -> bool:
    whole = item.kind == "frac" and all(map(is_whole, item.children))
    return whole and int(item.children[0].text) < int(item.children[1].text)
