"""Numbers: recurring decimals, percentages and mixed fractions."""

from __future__ import annotations

from fractions import Fraction

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.notation.conditions import comparisons
from derive.forms.notation.items import Items
from derive.forms.notation.resolver import Resolver, Unit, reads, unit_rule
from derive.syntax import Node


@reads("number")
def plain(_: Resolver, node: Node) -> Form:
    return f.Number(node.text.removesuffix("..."), continues=node.text.endswith("..."))


@reads("recurring")
def recurring(_: Resolver, node: Node) -> Form:
    start, period = node.text.split()
    value = Fraction(start) + Fraction(int(period), (10 ** len(period) - 1) * 10 ** len(start.partition(".")[2]))
    return f.Div(f.number(value.numerator), f.number(value.denominator))


@unit_rule
def with_unit(resolve: Resolver, items: Items, place: int) -> Unit | None:
    if place + 1 == len(items):
        return None
    item, following = items[place : place + 2]
    if following.text == r"\%":
        return f.InUnit(resolve.single(item), f.PER_CENT), place + 2
    if following.text.startswith(r"\unit{"):
        return f.InUnit(resolve.single(item), following.text[6:-1]), place + 2
    if item.kind != "number":
        return None
    if item.text == "1" and following.kind == "group" and (tests := comparisons(resolve, following)):
        return f.indicator(tests), place + 2
    alone = all(other.kind == "mark" for other in (*items[:place][-1:], *items[place + 2 :][:1]))
    # Under `strict` a number before a fraction multiplies it, as any other factor does.
    mixed = alone and item.text.isdigit() and _is_proper_fraction(following)
    if mixed and resolve.notation.conventional != resolve.chosen(Choice.MIXED_NUMBERS_MULTIPLY):
        return f.Add((resolve.single(item), resolve.single(following))), place + 2
    return None


def _is_proper_fraction(item: Node) -> bool:
    whole = item.kind == "frac" and all(part.text.isdigit() for part in item.children)
    return whole and int(item.children[0].text) < int(item.children[1].text)
